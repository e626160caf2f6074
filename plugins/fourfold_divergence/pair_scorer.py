"""Whole steps for the Gaussian criteria that are more than determinants and quadratic forms."""

from collections.abc import Sequence
from typing import ClassVar, Self

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold.numerics import Covariances, Factors, Pairs, own_covariances


@attrs.frozen(eq=False)
class PairScorer:
    """A function of each class's covariance and of the `differences` of their means.

    A subclass gives each pair's value from the factors of a subset, as pairs x subsets.
    """

    empty: ClassVar[float] = 0.0
    covariances: Covariances
    pairs: Pairs
    differences: Array

    @classmethod
    def of(cls, data: DataView, pairs: Pairs) -> Self:
        moments = data.moments
        differences = pairs.differences(moments.deviations * moments.scale)
        return cls(own_covariances(moments, data.X, data.space.categories), pairs, differences)

    def values(self, factors: Factors) -> Array:
        """On the subset itself."""
        raise NotImplementedError

    def added(self, factors: Factors, candidates: Indices) -> Array:
        """With each candidate added."""
        raise NotImplementedError

    def removed(self, factors: Factors) -> Array:
        """With each independent column removed."""
        raise NotImplementedError

    def score(self, columns: Sequence[int]) -> float:
        return float(self.pairs.combine(self.values(Factors.of(self.covariances, columns)))[0])

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.pairs.combine(self.added(Factors.of(self.covariances, columns), candidates))

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        factors = Factors.of(self.covariances, columns)
        whole = self.values(factors)
        remaining = self.removed(factors)
        scores = dict.fromkeys(columns, float(self.pairs.combine(whole)[0]))
        scores.update(zip(factors.columns.tolist(), self.pairs.combine(remaining).tolist(), strict=True))
        # Subtracting loses the digits of a huge value that one column dominates.
        afresh = factors.replaceable() | ((remaining < 1e-2 * whole) & (whole > 1e3)).any(axis=0)
        for column in np.intersect1d(factors.columns[afresh], candidates).tolist():
            scores[column] = self.score([other for other in columns if other != column])
        return np.array([scores[column] for column in candidates.tolist()])
