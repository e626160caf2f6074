"""Which held-out cases are ranked against one another, and how well they are.

Each split has a model of its own. If a split holds more of a class, its model has learned from less of it, and scores
all its cases lower. Ranked together, the splits then give too low an AUC.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.splits import Split
from fourfold.data.view import DataView
from fourfold.evaluation.cases import Splitting
from fourfold.numerics.probabilities import auc_terms

_JOINED = 5


def strata_of(truths: Indices, splits: Indices, splitting: Splitting) -> Indices:
    """For decisions with these classes from these splits, a number that is shared by those to be ranked together.

    That is the split. But folds that share out every class evenly have no bias to remove, and are pooled.
    """
    counts = _counts(truths, splits)
    even = splitting.scheme == "folds" and not splitting.grouped and counts.all() and np.ptp(counts, axis=0).max() <= 1
    return np.zeros_like(splits) if even else splits


def joined_splits(data: DataView, pairs: Sequence[Split]) -> list[Split]:
    """A few larger splits to rank the cases in, if most of these hold one class, as in leaving one out. Else none.

    Each tests on the test rows of several, and trains on the rows that all of those train on. So whatever the given
    splits keep apart stays apart.
    """
    tests = [test for _, test in pairs]
    counts = _counts(data.y[np.concatenate(tests)], np.repeat(np.arange(len(tests)), list(map(len, tests))))
    others = counts.sum(axis=1, keepdims=True) - counts
    mixed = (counts > 0) & (others > 0)
    own_paired, others_paired = (2 * (side * mixed).sum(axis=0) >= side.sum(axis=0) for side in (counts, others))
    if (own_paired | others_paired).all():
        return []
    order = np.arange(len(pairs))
    if data.has("time"):  # The first stretch has too little before it to learn from.
        teams = np.array_split(order, _JOINED + 1)[1:]
    else:
        order = np.random.default_rng(data.seed).permutation(order)
        by_class = [order[counts.argmax(axis=1)[order] == label] for label in range(counts.shape[1])]
        teams = [np.concatenate([each[first::_JOINED] for each in by_class]) for first in range(_JOINED)]
    joined = [
        (reduce(np.intersect1d, (pairs[at][0] for at in team)), reduce(np.union1d, (tests[at] for at in team)))
        for team in teams
        if len(team)
    ]
    return [(train, test) for train, test in joined if len(train) and np.ptp(data.y[test])]


def _counts(truths: Indices, splits: Indices) -> Indices:
    """Splits x the classes that occur."""
    classes = np.unique(truths, return_inverse=True)[1]
    counts = np.zeros((splits.max() + 1, classes.max() + 1), dtype=np.intp)
    np.add.at(counts, (splits, classes), 1)
    return counts


@attrs.frozen(eq=False, slots=False)
class Concordance:
    """How some `evidence` ranks the `positive` decisions above the others of their stratum.

    A stratum with masses m and n on the two sides counts by mn/(m + n), as in van Elteren's test. So one that has a
    single class counts for nothing.
    """

    evidence: Array
    positive: Mask
    mass: Array
    strata: Indices

    @cached_property
    def shares(self) -> Array:
        """Each decision's part in the area. They sum to 1, or are all 0 if no stratum has both sides."""
        positives, negatives = (np.bincount(self.strata, self.mass * side) for side in (self.positive, ~self.positive))
        products = positives * negatives
        shares = self.mass * (products / np.where(products > 0, positives + negatives, 1) ** 2)[self.strata]
        return np.asarray(shares / (shares.sum() or 1))

    @property
    def area(self) -> float:
        return float(self.shares @ self._terms)

    @property
    def residuals(self) -> Array:
        """How far each decision moves the area. Summed within independent units, they give its variance."""
        return self.shares * (self._terms - self.area)

    def errs_within(self, units: Indices) -> bool:
        """Whether most of the area comes from units that hold a tied or misranked pair of their own."""
        lowest, highest = np.full(units.max() + 1, np.inf), np.full(units.max() + 1, -np.inf)
        np.minimum.at(lowest, units[self.positive], self.evidence[self.positive])
        np.maximum.at(highest, units[~self.positive], self.evidence[~self.positive])
        return bool(self.shares @ (lowest <= highest)[units] > 0.5)

    def curve(self) -> tuple[Array, Array]:
        """The ROC curve with that area: at each share of false alarms, the mean over the strata of the share found."""
        curves = [(*self._curve_of(rows), self.shares[rows].sum()) for rows in self._each_stratum()]
        grid = np.unique(np.concatenate([x for x, _, _ in curves]))
        # A curve may rise straight up, so each point of the grid is approached from both sides.
        before = sum(share * np.interp(-grid, -x[::-1], y[::-1]) for x, y, share in curves)
        after = sum(share * np.interp(grid, x, y) for x, y, share in curves)
        return np.repeat(grid, 2), np.column_stack([before, after]).ravel()

    @cached_property
    def _terms(self) -> Array:
        terms = np.zeros(len(self.mass))
        for rows in self._each_stratum():
            terms[rows] = auc_terms(self.evidence[rows], self.positive[rows], self.mass[rows])
        return terms

    def _each_stratum(self) -> Iterator[Indices]:
        """The decisions of each that has both sides."""
        counted = np.flatnonzero(self.shares)
        ordered = counted[np.argsort(self.strata[counted], kind="stable")]
        yield from np.split(ordered, np.flatnonzero(np.diff(self.strata[ordered])) + 1)

    def _curve_of(self, rows: Indices) -> tuple[Array, Array]:
        from sklearn.metrics import roc_curve

        ranks = np.unique(self.evidence[rows], return_inverse=True)[1]  # Evidence may be infinite.
        false_alarms, found, _ = roc_curve(self.positive[rows], ranks, sample_weight=self.mass[rows])
        return false_alarms, found
