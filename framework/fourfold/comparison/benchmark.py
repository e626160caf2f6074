"""The trials of every entrant on one table."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.comparison.cache import Cache, digest
from fourfold.comparison.entrants import BASELINE, Entrants
from fourfold.comparison.estimator import Estimator
from fourfold.comparison.leaderboard import Leaderboard
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.design.system import System
from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.evaluation.cases import table_of
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.fold_result import FoldResult
from fourfold.evaluation.metrics import ERROR
from fourfold.evaluation.result import Result
from fourfold.evaluation.review import with_cautions
from fourfold.evaluation.validation import Validation
from fourfold.hookspecs import Metric


@attrs.define
class Benchmark:
    """`outcomes` has, for each entrant and split, a FoldResult, the reason for a failure, or None until it is run.

    A separate test table is the one split None. `keys` has the cache keys of the entrants that can be cached.
    `folds` has, for each split, every row's fold in its repeat, if there are such folds. The last `joined` splits
    are only for the AUC.
    """

    data: Dataset
    validation: Validation
    entrants: Mapping[str, System | Estimator]
    splits: Sequence[Split | None]
    outcomes: dict[str, list[FoldResult | str | None]]
    keys: dict[str, list[str]]
    folds: Sequence[Indices | None]
    joined: int

    @classmethod
    def of(cls, data: Dataset, validation: Validation, entrants: Entrants, store: Cache | None) -> "Benchmark":
        """With the refusals, and the trials that the cache holds, filled in."""
        pairs = validation.splits(data) if validation.test is None else []
        joined = validation.joined(data, pairs)
        splits: Sequence[Split | None] = [*pairs, *joined] if pairs else [None]
        folds = [*validation.folds_of(data, pairs), *[None] * len(joined)] or [None]
        tested = None if validation.test is None else _test_of(data, validation)
        outcomes: dict[str, list[FoldResult | str | None]] = {name: [None] * len(splits) for name in entrants.named}
        made = cls(data, validation, entrants.named, splits, outcomes, {}, folds, len(joined))
        too_slow = entrants.too_slow_for(data)
        split_keys = []
        if store:
            table_key = digest(store.data_key(data), tested)
            split_keys = [digest(table_key, *each) for each in zip(splits, folds, strict=True)]
        for name, entrant in entrants.named.items():
            if name in too_slow:
                made.outcomes[name] = [too_slow[name]] * len(splits)
                continue
            try:
                entrant.check(data)
            except FourfoldError as error:
                made.outcomes[name] = [str(error)] * len(splits)
                continue
            if store is None:
                continue
            if (entrant_key := store.entrant_key(entrant)) is None:
                reason = "some of its code is not in an installed package, so a change to it could go unnoticed"
                warnings.warn(f'"{name}" is not cached: {reason}.', FourfoldWarning, stacklevel=3)
                continue
            made.keys[name] = [digest(entrant_key, key) for key in split_keys]
            made.outcomes[name] = [store.get(key) for key in made.keys[name]]
        return made

    def pending(self) -> Iterator[tuple[str, int]]:
        """The entrant and the split of each trial that is still to be run."""
        for name, outcomes in self.outcomes.items():
            yield from ((name, split) for split, outcome in enumerate(outcomes) if outcome is None)

    def failures(self) -> dict[str, str]:
        reasons = {name: [each for each in found if isinstance(each, str)] for name, found in self.outcomes.items()}
        return {name: found[0] for name, found in reasons.items() if found}

    def leaderboard(self, metric: Metric, share: float) -> Leaderboard:
        finished = {
            name: [each for each in found if isinstance(each, FoldResult)] for name, found in self.outcomes.items()
        }
        results = {name: self._result(trials) for name, trials in finished.items() if len(trials) == len(self.splits)}
        own = self.splits[: len(self.splits) - self.joined]
        trained = np.mean([len(self.data) if split is None else len(split[0]) for split in own])
        board = Leaderboard(results | {BASELINE: self._baseline(metric)}, float(trained), metric, share)
        if BASELINE in board.unrated:
            raise FourfoldError(
                f"The test rows of each split are all of one class, so there is no {metric.title} to order by."
            )
        return board

    def cautions(self, leaderboard: Leaderboard) -> tuple[Caution, ...]:
        """Those of the best of Fourfold's own systems."""
        for name in (*leaderboard.order, *leaderboard.unrated, *leaderboard.references):
            if isinstance(system := self.entrants.get(name), System):
                checked = with_cautions(leaderboard.results[name], system, self.data, self.validation)
                found = (*checked.guesses, *checked.cautions)
                return tuple(attrs.evolve(each, system=name, title=f'{each.title}, for "{name}"') for each in found)
        return ()

    def _result(self, trials: Sequence[FoldResult]) -> Result:
        if self.validation.test is not None:
            return self.validation.test_result(self.data, trials[0])
        pairs = [split for split in self.splits if split]
        own = len(pairs) - self.joined
        return self.validation.result(self.data, pairs[:own], trials, pairs[own:])

    def _baseline(self, metric: Metric) -> Result:
        """The rule that measures nothing and does best by the metric. Its probabilities are the classes' shares."""
        counts = [len(split[1] if split else self.validation.cases(self.data)[1].y) for split in self.splits]

        def deciding(decisions: Sequence[Indices], shares: Array | None = None) -> Result:
            soft = [None if shares is None else np.tile(shares, (count, 1)) for count in counts]
            pairs = zip(decisions, soft, strict=True)
            return self._result([FoldResult(decided, given, None, (), 0, 0.0, 0.0) for decided, given in pairs])

        blank = deciding([np.full(count, 0) for count in counts])
        shares = np.bincount(blank.held_out.truths, blank.case_weights, len(blank.classes)) / blank.case_weights.sum()
        label = int(shares.argmax()) if metric == ERROR else blank.best_guess
        if metric.rewards_guessing:
            if blank.positive is None:  # Guessing in the classes' shares has a higher mean F1 than any one class.
                random = np.random.default_rng(self.data.seed)
                return deciding([random.choice(len(shares), count, p=shares) for count in counts], shares)
            label = blank.positive
        return deciding([np.full(count, label) for count in counts], shares)


def _test_of(data: Dataset, validation: Validation) -> tuple[object, ...]:
    """All of a test table that a result depends on. An outside estimator may read more than the usable features."""
    X, cases = validation.cases(data)
    return table_of(data, X), cases, X
