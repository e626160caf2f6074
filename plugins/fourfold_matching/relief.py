"""ReliefF."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import nearest, row_blocks, stratified_sample


@attrs.frozen
class Relief:
    """ReliefF: how much more a feature differs from a row's nearest rows of other classes than from those of its own.

    A feature's weight is the mean over the rows of Σ P(c)/(1 − P(own))·(its mean difference from the `k` nearest rows
    of class c), less its mean difference from the `k` nearest of the row's own class. A difference is a share of the
    feature's range, or 0 or 1 for text, and the distance between rows is the sum of the differences. A set scores the
    sum of its weights, so `individual` finds the best.

    Neighbours are found on all the features, so it sees features that tell the class only together. It cannot see that
    two say the same. With `recursive` they are found again on the features that remain, which helps among much noise.
    A row never sees its own group, nor with `time` any row that is not earlier. Rows that tie for the last places share
    them. The mean is over at most `samples` rows, drawn at random from each class. After Kononenko (1994).
    """

    name: ClassVar[str] = "relief"
    offers: ClassVar[set[str]] = {"additive"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    k: int = settings.whole(10)
    samples: int = settings.whole(2000)

    def bind(self, data: DataView) -> "ReliefScorer":
        spans = np.where(data.moments.scale > 0, np.ptp(data.X, axis=0), np.inf)
        for columns in map(list, data.space.categories):
            spans[columns] = 2  # Two levels differ in two indicators.
        drawn, stands_for = stratified_sample(data.y, self.samples, data.seed)
        return ReliefScorer((data.X - data.centre) / spans, data, drawn, data.mass[drawn] * stands_for, self.k)


@attrs.frozen(eq=False, slots=False)
class ReliefScorer:
    """`X` is scaled so that the difference in a column is the absolute one.

    The mean is over the rows `drawn`, which have this `mass`.
    """

    empty: ClassVar[float] = 0.0
    X: Array
    data: DataView
    drawn: Indices
    mass: Array
    k: int

    def score(self, columns: Sequence[int]) -> float:
        return float(self._weights[list(columns)].sum())

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) + self._weights[candidates]

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) - self._weights[candidates]

    def chance(self, width: int) -> float:
        """Width gains nothing, since a useless feature differs as much from one class as from another."""
        return 0.0

    def importances(self, columns: Sequence[int]) -> Array:
        """Each feature's weight on these columns alone, above the least, and shared out among its columns."""
        weights = self._weights_on(self.X[:, list(columns)])
        owners = np.unique(self.data.space.owners[list(columns)], return_inverse=True)[1]
        by_feature = np.bincount(owners, weights)
        return np.asarray(((by_feature - by_feature.min()) / np.bincount(owners))[owners])

    @cached_property
    def _weights(self) -> Array:
        return self._weights_on(self.X)

    def _weights_on(self, X: Array) -> Array:
        from scipy.spatial.distance import cdist

        X = np.ascontiguousarray(X)
        total = np.zeros(X.shape[1])
        for block in row_blocks(len(self.drawn), len(X)):
            rows = self.drawn[block]
            distances = cdist(X[rows], X, "cityblock")
            distances[self.data.hidden_from(rows)] = np.inf
            for row, mass, shares in zip(rows.tolist(), self.mass[block], self._shares(distances, rows), strict=True):
                near = np.flatnonzero(shares)
                total += mass * shares[near] @ np.abs(X[near] - X[row])
        return np.asarray(total / self.mass.sum())

    def _shares(self, distances: Array, rows: Indices) -> Array:
        """Rows x all rows. A row's neighbours of its own class share −1, and those of the other classes share 1.

        A row that sees none of its own class, or none of another, counts for nothing.
        """
        data = self.data
        shares = np.zeros(distances.shape)
        seen = np.zeros((len(rows), len(data.classes)), dtype=bool)
        for label in np.unique(data.y).tolist():
            members = data.y == label
            votes = nearest(distances[:, members], self.k) * data.mass[members]
            sums = votes.sum(axis=1, keepdims=True)
            seen[:, label] = sums[:, 0] > 0
            shares[:, members] = votes / np.where(sums > 0, sums, 1)
        is_own = data.y[rows, None] == np.arange(len(data.classes))
        rivals = data.priors * (seen & ~is_own)
        totals = rivals.sum(axis=1, keepdims=True)
        factors = rivals / np.where(totals > 0, totals, 1) - is_own
        counted = seen[is_own][:, None] & (totals > 0)
        return np.asarray(shares * (factors * counted)[:, data.y])
