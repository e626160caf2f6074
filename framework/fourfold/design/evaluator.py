"""The one way from a search to a criterion.

A search deals in tuples of features and asks which is better. The Evaluator turns features into columns, takes a
scorer's fast paths, remembers and counts the scores, reports progress, and settles ties and NaNs.
"""

import copy
import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Array, Indices, Mask
from fourfold.data.view import DataView
from fourfold.numerics.forms import QuadraticForm
from fourfold.plugin.capabilities import ScorerExtras, has
from fourfold.plugin.contracts import FeatureCriterion, Scorer, Step
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags

Features: TypeAlias = tuple[int, ...]

TIE = 1e-10
"""Merits that differ by less than this share of their size are equal."""

_MOST_REMEMBERED = 1 << 18
_SHUFFLES = 12


@attrs.define
class _Count:
    """How many sets have been scored, and how many the search expects; 0 if it does not know."""

    done: int = 0
    expected: int = 0


class Evaluator:
    """What a search scores and compares sets of features with.

    Sets are compared by *merit*: the criterion's score, less what their categories and sensors could gain by their
    number of columns alone. NaN counts as −inf.

    Args:
        data: The rows to learn from.
        criterion: The feature criterion.

    Attributes:
        required: The features that every set must hold.
        free: The others, among which a search picks.
        offers: What the criterion offers, such as "monotone".
        allowances: What is taken off the score for each feature.
        weighs_price: Whether gains are divided by prices. `by_price` sets it.

    Example:
        >>> import fourfold as ff
        >>> wilks = ff.System("forward", "wilks").feature_criterion
        >>> evaluator = ff.Evaluator(ff.read_table("sample:iris").view, wilks)
        >>> evaluator.ranking()
        (2, 3, 0, 1)
        >>> evaluator.grown((2,))
        (2, 1)
    """

    def __init__(self, data: DataView, criterion: FeatureCriterion) -> None:
        self.data = data
        self.criterion = criterion
        self.scorer = criterion.bind(data)
        self.offers = Tags.of(criterion).offers
        if data.space.derived:  # Two sensors then give more together than their sum.
            self.offers -= {"additive"}
        self._additions = self.scorer.additions if has(self.scorer, ScorerExtras.additions) else None
        self._removals = self.scorer.removals if has(self.scorer, ScorerExtras.removals) else None
        self.required: Features = data.required
        self.free: Features = tuple(sorted(set(range(len(data.features))) - set(data.required)))
        self.allowances = _allowances(data, criterion, self.scorer)
        self._has_allowances = bool(self.allowances.any())
        self._one_column_each = len(data.features) == len(data.column_names)
        self._only_columns = np.argsort(data.space.owners)
        self._entangled = sorted({feature for needs in data.space.derived.values() for feature in needs})
        self._scores: dict[frozenset[int], float] = {}
        self._count = _Count()
        self.weighs_price = False

    @property
    def evaluations(self) -> int:
        """How many sets the criterion has scored."""
        return self._count.done

    def expect(self, evaluations: int) -> None:
        """Say how much work is left, so that progress can be shown.

        Args:
            evaluations: About how many more scores the search will ask for, or 0 if that is unknown.
        """
        self._count.expected = self.evaluations + evaluations if evaluations else 0
        self.count(0)

    def count(self, evaluations: int) -> None:
        """Add scores that a compiled search worked out for itself.

        Args:
            evaluations: How many.
        """
        self._count.done += evaluations
        if self._count.expected:
            progress.reach(self.evaluations / self._count.expected)

    def by_price(self) -> "Evaluator":
        """The same, but its best addition gains most, and its best removal loses least, for each unit of price."""
        other = copy.copy(self)
        other.weighs_price = True
        return other

    def quadratic(self) -> QuadraticForm | None:
        """A quadratic form with which the score rises, if the criterion has one."""
        return self.scorer.quadratic() if has(self.scorer, ScorerExtras.quadratic) else None

    # One set

    def score(self, features: Iterable[int]) -> float:
        """The criterion's own score. For a monotone criterion, no subset has more merit than this.

        Args:
            features: A set, as positions in `data.features`.
        """
        key = frozenset(features)
        if key not in self._scores:
            if len(self._scores) > _MOST_REMEMBERED:
                self._scores.clear()
            if key:
                self._scores[key] = float(self.scorer.score(self.data.space.columns_of(sorted(key))))
                self.count(1)
            else:
                self._scores[key] = float(self.scorer.empty) if has(self.scorer, ScorerExtras.empty) else math.nan
        return self._scores[key]

    def merit(self, features: Sequence[int]) -> float:
        """The score less the allowances, or −inf where the score is NaN.

        Args:
            features: A set, as positions in `data.features`.
        """
        score = self.score(features)
        return -math.inf if math.isnan(score) else score - self._allowance(features)

    def beats(self, features: Sequence[int], other: Sequence[int], margin: float = 0.0) -> bool:
        """Whether a set has more merit than another, by more than a tie and a margin; by price, if no dearer.

        Args:
            features: The challenger.
            other: The set to beat.
            margin: The least gain that counts.
        """
        if self.weighs_price and len(features) <= len(other) and self.data.price(features) > self.data.price(other):
            return False
        return exceeds(self.merit(features) - margin, self.merit(other))

    def best(self, sets: Iterable[Features]) -> Features:
        """The set of most merit. Ties go to the smaller, then to the one with the earlier features.

        Args:
            sets: One or more sets of features.
        """
        remaining = iter(sets)
        best = next(remaining)
        most = self.merit(best)
        for each in remaining:
            merit = self.merit(each)
            earlier = not exceeds(most, merit) and (len(each), sorted(each)) < (len(best), sorted(best))
            if earlier or exceeds(merit, most):
                best = each
                most = merit
        return best

    def step(self, features: Features, key: Hashable = None, proven: bool | None = None) -> Step:
        """The proposal of a set.

        Args:
            features: A set, as positions in `data.features`.
            key: What matches it across folds. Left out, it is the size.
            proven: For an exact search, whether this set is certainly the best.
        """
        key = len(features) if key is None else key
        score = self.score(features) if features else None
        extractor = Subset(self.data.space.columns_of(features))
        return Step(f"{key}, by price" if self.weighs_price else key, extractor, score, proven, self.evaluations)

    # Every one-feature change

    def additions(self, features: Features, candidates: Sequence[int] | Indices) -> Array:
        """The criterion's score with each candidate added.

        Args:
            features: A set, as positions in `data.features`.
            candidates: Features outside it.
        """
        return self._changes(features, np.asarray(candidates, dtype=np.intp), adding=True)

    def removals(self, features: Features, candidates: Sequence[int] | Indices) -> Array:
        """The criterion's score with each candidate removed.

        Args:
            features: A set, as positions in `data.features`.
            candidates: Features in it.
        """
        return self._changes(features, np.asarray(candidates, dtype=np.intp), adding=False)

    def merits_with(self, features: Features, candidates: Sequence[int]) -> Array:
        """The merit with each candidate added.

        Args:
            features: A set, as positions in `data.features`.
            candidates: Features outside it.
        """
        merits = _ranked(self.additions(features, candidates))
        if not self._has_allowances:
            return merits
        return merits - self._allowance(features) - self.allowances[list(candidates)]

    def only_chance_is_left(self, features: Features) -> bool:
        """Whether no addition gains more than a useless feature could. False if the criterion cannot tell.

        Args:
            features: A set, as positions in `data.features`.
        """
        candidates = sorted(set(self.free).difference(features))
        if not has(self.scorer, ScorerExtras.chance) or not candidates or "monotone" not in self.offers:
            return False
        return bool(self.merits_with(features, candidates).max() - self.merit(features) < self.scorer.chance(1))

    def ranking(self) -> Features:
        """The free features by their merit beside the required ones, best first."""
        merits = self.merits_with(self.required, self.free)
        if self.weighs_price:
            merits = self._per_price(self.required, np.array(self.free), merits, 1)
        order = np.argsort(-merits, kind="stable").tolist()
        tiers = np.cumsum([0] + [exceeds(merits[a], merits[b]) for a, b in itertools.pairwise(order)])
        return tuple(self.free[position] for _, position in sorted(zip(tiers, order, strict=False)))

    def grown(self, features: Features, among: Iterable[int] | None = None) -> Features:
        """The set with its best addition at the end.

        Args:
            features: A set, as positions in `data.features`.
            among: The features that may be added. Left out, any may.
        """
        unused = np.ones(len(self.allowances), dtype=bool)
        if among is not None:
            unused = np.isin(np.arange(len(unused)), list(among))
        unused[list(features)] = False
        candidates = unused.nonzero()[0]
        return (*features, self._choose(features, candidates, self.additions(features, candidates), 1))

    def shrunk(self, features: Features) -> Features:
        """The set without its least useful feature, which is never a required one.

        Args:
            features: A set, as positions in `data.features`.
        """
        candidates = np.array(sorted(set(features).difference(self.required), reverse=True), dtype=np.intp)
        dropped = self._choose(features, candidates, self.removals(features, candidates), -1)
        return tuple(feature for feature in features if feature != dropped)

    def usefulness(self, features: Features) -> Array:
        """For each feature of a set, the criterion's importance of it, or else the merit that its removal would lose.

        It is infinite for a required feature. By price, it is for each unit that its removal would save.

        Args:
            features: A set, as positions in `data.features`.
        """
        if has(self.scorer, ScorerExtras.importances):
            columns = self.data.space.columns_of(features)
            shares = self.scorer.importances(columns)
            by_feature = np.bincount(self.data.space.owners[list(columns)], shares, len(self.allowances))
            for column, needs in self.data.space.derived.items():
                if column in columns:  # It is lost with any of its sensors, and not only with the first.
                    by_feature[list(needs[1:])] += shares[columns.index(column)]
            losses: Array = by_feature[list(features)].astype(float)
            self.count(1)
        else:
            merits = _ranked(self.removals(features, features)) + self.allowances[list(features)]
            now = self.score(features)
            losses = (now if math.isfinite(now) else 0.0) - merits
        if self.weighs_price:
            left = np.array([self.data.price([each for each in features if each != gone]) for gone in features])
            losses = _worth_for_price(losses, self.data.price(features) - left)
        finite = np.abs(losses[np.isfinite(losses)]).max(initial=0) or 1.0
        return np.where(np.isin(features, self.required), np.inf, np.minimum(losses / finite, 2).round(9))

    def most_useful(self, features: Features, size: int) -> Features:
        """So many features of a set, those of the greatest `usefulness`, in the order that they had.

        Args:
            features: A set, as positions in `data.features`.
            size: How many to keep.
        """
        if size >= len(features):
            return features
        kept = np.argsort(-self.usefulness(features), kind="stable")[:size]
        return tuple(features[place] for place in np.sort(kept).tolist())

    def _choose(self, features: Features, candidates: Indices, scores: Array, sign: int) -> int:
        """The first candidate among those whose addition (sign 1) or removal (−1) is best."""
        merits = _ranked(scores)
        if self._has_allowances:
            merits -= self._allowance(features) + sign * self.allowances[candidates]
        if self.weighs_price:
            merits = self._per_price(features, candidates, merits, sign)
        most = float(merits.max())
        least_tied = most - TIE * abs(most) if math.isfinite(most) else most
        position = int((merits >= least_tied).argmax())
        feature = int(candidates[position])
        self._scores.setdefault(frozenset(features) ^ {feature}, float(scores[position]))
        return feature

    def _per_price(self, features: Features, candidates: Indices, merits: Array, sign: int) -> Array:
        """How good each addition (sign 1) or removal (−1) is for its price."""
        finite = np.isfinite(merits)
        if not finite.any():
            return merits
        now = self.merit(features)
        if not math.isfinite(now):  # The criterion has no score for this set, so one is supposed.
            now = min(0.0, float(merits[finite].min() - 0.1 * np.ptp(merits[finite])))
        kinds = self.data.space.priced_like[candidates] if sign > 0 else candidates
        _, firsts, places = np.unique(kinds, return_index=True, return_inverse=True)
        prices = np.array([self.data.price(list(set(features) ^ {each})) for each in candidates[firsts].tolist()])[
            places
        ]
        changes = np.abs(prices - self.data.price(features))
        return sign * _worth_for_price(sign * (merits - now), changes)

    def _changes(self, features: Features, candidates: Indices, adding: bool) -> Array:
        scores = np.empty(len(candidates))
        slow = np.ones(len(candidates), dtype=bool)
        batch = self._additions if adding else self._removals
        if batch is not None and len(candidates) and (adding or len(features) > 1):
            if self._one_column_each:
                single = slow
                columns = self._only_columns[candidates]
            else:
                blocks = [self.data.blocks[feature] for feature in candidates.tolist()]
                single = np.array([len(block) == 1 for block in blocks]) & ~np.isin(candidates, self._entangled)
                columns = np.array([block[0] for block in blocks], dtype=np.intp)[single]
            if len(columns) and (found := batch(self.data.space.columns_of(features), columns)) is not None:
                self.count(len(columns))
                scores[single] = found
                slow = ~single
        if adding and slow.any() and not self._one_column_each:
            slow = self._add_blocks(features, candidates, scores, slow)
        for position in slow.nonzero()[0].tolist():
            scores[position] = self.score(set(features) ^ {int(candidates[position])})
        return scores

    def _add_blocks(self, features: Features, candidates: Indices, scores: Array, unscored: Mask) -> Mask:
        """Fill in the scores of candidates with several columns, a width at a time, and return those still unscored."""
        if not has(self.scorer, ScorerExtras.block_additions):
            return unscored
        blocks = [self.data.blocks[feature] for feature in candidates.tolist()]
        widths = np.array([len(block) for block in blocks])
        widths[np.isin(candidates, self._entangled)] = 0  # What these bring depends on what is there already.
        columns = self.data.space.columns_of(features)
        unscored = unscored.copy()
        for width in np.unique(widths[unscored & (widths > 0)]).tolist():
            alike = np.flatnonzero(unscored & (widths == width))
            found = self.scorer.block_additions(columns, np.array([blocks[each] for each in alike.tolist()]))
            if found is not None:
                self.count(len(alike))
                scores[alike] = found
                unscored[alike] = False
        return unscored

    def _allowance(self, features: Sequence[int]) -> float:
        return float(self.allowances[list(features)].sum()) if self._has_allowances else 0.0


def exceeds(merit: float, other: float) -> bool:
    """Whether one merit is higher than another by more than a tie."""
    return bool(merit > other and (math.isinf(merit) or merit - other > TIE * abs(merit)))


def _allowances(data: DataView, criterion: FeatureCriterion, scorer: Scorer) -> Array:
    """For each feature, how much more it could score by chance than one useless column could.

    A scorer may know this in closed form. Otherwise the feature is scored after its rows are shuffled.
    """
    allowed = np.zeros(len(data.features))
    if len(data.features) == len(data.column_names):
        return allowed
    for feature, block in enumerate(data.blocks):
        dimensions = int(data.space.dimensions[feature])
        if dimensions == 1:
            continue
        if has(scorer, ScorerExtras.chance):
            allowed[feature] = scorer.chance(dimensions) - scorer.chance(1)
            continue
        alone = data.select(block)
        generator = np.random.default_rng([data.seed, feature])
        commonest = int((alone.centre * alone.space.indicators).argmax())
        shuffled = [criterion.bind(alone.shuffled(generator)) for _ in range(_SHUFFLES)]
        scores = np.array([[each.score(tuple(range(len(block)))), each.score((commonest,))] for each in shuffled])
        if np.isfinite(scores).all():
            wide, narrow = scores.mean(axis=0) + 2.5 * scores.std(axis=0, ddof=1)
            allowed[feature] = max(wide - narrow, 0)
    return allowed


def _worth_for_price(worths: Array, prices: Array) -> Array:
    """What each feature adds to the merit, for each unit of its price.

    A negative worth is multiplied by the price instead. Divided, it would make the dearer of two equals look better.
    """
    shares = np.maximum(prices / (prices.max() or 1), 1e-9)
    return np.where(worths > 0, worths / shares, worths * shares)


def _ranked(scores: Array) -> Array:
    return np.fmax(scores, -np.inf)
