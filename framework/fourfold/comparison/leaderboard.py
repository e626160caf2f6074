"""How systems stand against one another: on one table, and over several."""

import itertools
import math
from collections.abc import Collection, Mapping
from functools import cached_property

import attrs
import numpy as np

from fourfold.comparison.entrants import BASELINE, REFERENCES
from fourfold.comparison.rating import Rating, rating_of
from fourfold.evaluation.closeness import Excess, mean_excess
from fourfold.evaluation.metrics import LOSS
from fourfold.evaluation.result import Result
from fourfold.evaluation.significance import LEVEL, bound_level, holm, signed_rank
from fourfold.hookspecs import Metric

Pair = tuple[str, str]


SHARE_OF_RANKS = 0.5
"""With several tables, the tests over them spend this share of the 5%, and the tables' own tests divide the rest."""


@attrs.frozen(eq=False, slots=False)
class Leaderboard:
    """The results of the systems that finished one table. Each split trained on about `trained` rows.

    The `metric` orders them and drives every test. Those that cannot give it are `unrated`, and take no part.
    Nor do the `references`, which have `ratings` only to be shown.
    """

    results: Mapping[str, Result]
    trained: float
    metric: Metric = LOSS
    share: float = 1.0
    """The share of the 5% that its claims may spend."""

    @cached_property
    def ratings(self) -> dict[str, Rating]:
        return self.rated_by(self.metric)

    def rated_by(self, metric: Metric) -> dict[str, Rating]:
        """For the systems that can give a metric."""
        ratings = {name: rating_of(result, metric, self.trained) for name, result in self.results.items()}
        return {name: rating for name, rating in ratings.items() if rating is not None}

    @property
    def unrated(self) -> list[str]:
        return [name for name in self.results if name not in self.ratings]

    @cached_property
    def order(self) -> list[str]:
        """The systems, best first. If none could be rated, the baseline stands in."""
        systems = [name for name in self.ratings if name not in REFERENCES] or [BASELINE]
        rated = [name for name in systems if name in self.ratings]
        return sorted(rated, key=lambda name: (self.ratings[name].risk, self._cost(name)))

    @property
    def references(self) -> list[str]:
        """The rated rows that are shown after the `order`: "all features" and "baseline"."""
        return [name for name in REFERENCES if name in self.ratings and name not in self.order]

    @property
    def best(self) -> str:
        return self.order[0]

    @cached_property
    def raw_p_values(self) -> dict[Pair, float]:
        """For each pair, with the better first."""
        pairs = itertools.combinations(self.order, 2)
        return {(a, b): self.ratings[a].p_value(self.ratings[b]) for a, b in pairs}

    @cached_property
    def p_values(self) -> dict[Pair, float]:
        """The same after Holm's correction over all the pairs, and divided by the `share`. Read them at 0.05."""
        # A pair that differs has still one tail in use, for its bound.
        return holm(self.raw_p_values, self.share, kept=0.5)

    @property
    def tied(self) -> list[str]:
        """The best, and those that cannot be told apart from it."""
        return [self.best, *(name for name in self.order[1:] if self.p_values[self.best, name] >= LEVEL)]

    @property
    def beats_baseline(self) -> bool:
        """Whether the best is shown to be better than measuring nothing, by a paired test or by its interval."""
        best = self.ratings[self.best]
        baseline = self._baseline and rating_of(self._baseline, self.metric, self.trained)
        if not baseline or best.risk >= baseline.risk:
            return False
        level = LEVEL * self.share / self._systems  # Any of the systems might have come first.
        return best.interval_beats(baseline, level) or best.p_value(baseline) < level

    @property
    def margin(self) -> float:
        """How much worse than the best a system may be and still count as close, on the scale of the metric."""
        return self.margin_of(self.best)

    def margin_of(self, name: str) -> float:
        rating = self.ratings[name]
        baseline = self._baseline and rating_of(self._baseline, self.metric, self.trained)
        return rating.margin(baseline or rating)

    def gain_of(self, name: str) -> float:
        """How much better a system is than the baseline. It is infinite if the baseline has no rating."""
        baseline = self.ratings.get(BASELINE)
        return baseline.risk - self.ratings[name].risk if baseline else math.inf

    @property
    def useful_bounds(self) -> dict[str, float]:
        """Those of the `bounds` that are worth showing."""
        return _useful(self.bounds, self.gain_of(self.best))

    @cached_property
    def bounds(self) -> dict[str, float]:
        """For each system but the best, an upper bound on how much worse it is. They hold together at 95%."""
        level = bound_level(self._systems, self.share)
        return {name: self.excess(name, self.best, level).bound for name in self.order[1:]}

    @property
    def close(self) -> list[str]:
        """The best, and those that are shown to be within the margin of it."""
        return [self.best, *(name for name, bound in self.bounds.items() if bound <= self.margin)]

    @property
    def cheapest(self) -> str:
        """Of those that are close, the one of least price, then measurements, then terms. Unknown is not cheap."""
        return min([name for name in self.close if name == self.best or self.is_counted(name)], key=self._cost)

    def is_counted(self, name: str) -> bool:
        """Whether a system's price, measurements and terms are all known."""
        return all(map(math.isfinite, self._cost(name)))

    def excess(self, name: str, over: str, level: float = LEVEL) -> Excess:
        return self.ratings[name].excess(self.ratings[over], level)

    @cached_property
    def dominance(self) -> dict[Pair, str]:
        """ "strong" if the first errs less with no more measurements and no more terms; "weak" if with just one."""
        found = {}
        for a, b in itertools.combinations(filter(self.is_counted, self.order), 2):
            smaller = sum(mine <= theirs for mine, theirs in zip(self._cost(a)[1:], self._cost(b)[1:], strict=True))
            if smaller and self.ratings[a].risk < self.ratings[b].risk:
                found[a, b] = "strong" if smaller == 2 else "weak"
        return found

    @cached_property
    def front(self) -> list[str]:
        """The Pareto front: no other system is as good in risk, price, measurements and terms, and better in one."""
        # A system of unknown size can be placed on the front only by erring least.
        names = [name for name in self.order if name == self.best or self.is_counted(name)]
        points = {name: np.array([self.ratings[name].risk, *self._cost(name)]) for name in names}
        return [
            name for name, p in points.items() if not any((q <= p).all() and (q < p).any() for q in points.values())
        ]

    @property
    def _baseline(self) -> Result | None:
        return self.results.get(BASELINE)

    @property
    def _systems(self) -> int:
        return len(self.order)

    def _cost(self, name: str) -> tuple[float, float, float]:
        result = self.results[name]
        return _or_infinite(round(result.price, 9)), _or_infinite(result.measurements), _or_infinite(result.terms)


def _useful(bounds: Mapping[str, float], gain: float) -> dict[str, float]:
    """A bound says nothing once it allows a system to lose all that the best gains over the baseline."""
    return {name: bound for name, bound in bounds.items() if bound < gain}


def _or_infinite(cost: float) -> float:
    """An unknown cost comes after every known one."""
    return math.inf if math.isnan(cost) else cost


@attrs.frozen(eq=False)
class Ranking:
    """Over the `tables` that every ranked system finished. Rank 1 is the best.

    `raw_p_values` are Wilcoxon's. `p_values` have Holm's correction over all the pairs, and are divided by the `share`
    of the 5% that the ranks may spend. They count only if Friedman's test finds some difference.
    `bounds`, `margin` and the best's `gain` are as in a Leaderboard, for the mean over the tables. A loss counts in
    them as mistakes.
    """

    tables: tuple[str, ...]
    mean_ranks: dict[str, float]
    friedman: float | None
    p_values: dict[Pair, float]
    measurements: dict[str, float]
    bounds: dict[str, float]
    margin: float
    gain: float
    raw_p_values: dict[Pair, float]
    share: float

    @classmethod
    def of(cls, standings: Mapping[str, Leaderboard], share: float = SHARE_OF_RANKS) -> "Ranking":
        from scipy import stats

        results = {table: board.results for table, board in standings.items()}
        ratings = [board.ratings for board in standings.values()]
        names = [name for name in ratings[0] if name not in REFERENCES and all(name in each for each in ratings)]
        names = names or [BASELINE]
        risks = np.array([[each[name].risk / each[name].unit for name in names] for each in ratings])
        ranks = dict(zip(names, stats.rankdata(risks, axis=1).mean(axis=0).tolist(), strict=True))
        order = sorted(names, key=ranks.__getitem__)
        columns = dict(zip(names, risks.T, strict=True))
        friedman = (
            float(stats.friedmanchisquare(*risks.T).pvalue) if len(names) > 2 and np.ptp(risks, axis=1).any() else None
        )
        pairs = {(a, b): signed_rank(columns[a] - columns[b]) for a, b in itertools.combinations(order, 2)}
        best = order[0]
        level = bound_level(len(order), share)
        return cls(
            tables=tuple(results),
            mean_ranks={name: ranks[name] for name in order},
            friedman=friedman,
            p_values=holm(pairs, share),
            raw_p_values=pairs,
            share=share,
            measurements={
                name: float(np.mean([each[name].measurements for each in results.values()])) for name in order
            },
            bounds={name: _mean_bound(standings.values(), name, best, level) for name in order[1:]},
            margin=float(np.mean([_unit_margin(board, best) for board in standings.values()])),
            gain=float(np.mean([board.gain_of(best) / _unit(board, best) for board in standings.values()])),
        )

    @property
    def useful_bounds(self) -> dict[str, float]:
        """Those of the `bounds` that are worth showing."""
        return _useful(self.bounds, self.gain)

    @property
    def can_tell(self) -> bool:
        """Whether there are enough tables for Wilcoxon's test to find any difference."""
        return 2.0 ** (1 - len(self.tables)) * len(self.p_values) < LEVEL * self.share and bool(self.p_values)

    @property
    def best(self) -> str:
        return next(iter(self.mean_ranks))

    @property
    def tied(self) -> list[str]:
        """The best, and those that cannot be told apart from it."""
        return [name for name in self.mean_ranks if not self.differ(self.best, name)]

    def differ(self, better: str, worse: str) -> bool:
        """Whether the tests tell two systems apart."""
        some_differ = self.friedman is None or self.friedman < LEVEL
        return some_differ and self.p_values.get((better, worse), 1) < LEVEL

    @property
    def close(self) -> list[str]:
        """The best, and those whose mean is shown to be within the margin of its mean."""
        return [self.best, *(name for name, bound in self.bounds.items() if bound <= self.margin)]

    @property
    def cheapest(self) -> str:
        """Of those that are close, the one with the fewest measurements. Prices have no common unit over tables."""
        return min(self.close, key=lambda name: _or_infinite(self.measurements[name]))


def share_of_each(tables: int) -> float:
    """The share of the 5% that each of so many leaderboards may spend."""
    return 1.0 if tables == 1 else (1 - SHARE_OF_RANKS) / tables


def _unit(board: Leaderboard, best: str) -> float:
    """Only a loss has a scale that differs between tables."""
    return board.ratings[best].stake if board.metric.counts_mistakes else 1.0


def _unit_margin(board: Leaderboard, best: str) -> float:
    return board.margin_of(best) / _unit(board, best)


def _mean_bound(standings: Collection[Leaderboard], name: str, best: str, level: float) -> float:
    excesses = []
    for board in standings:
        excess = board.excess(name, best, level)
        unit = _unit(board, best)
        excesses.append(Excess(excess.estimate / unit, excess.reach / unit))
    return mean_excess(excesses, level).bound
