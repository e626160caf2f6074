"""Minimum redundancy, maximum relevance."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold_entropy.bins import Bins


@attrs.frozen
class Mrmr:
    """Relevance less redundancy: the mean of I(feature; class), less the mean of I(feature; another feature).

    It needs only tables of two features, so it stays sound for many features and few rows. It cannot see features
    that tell the class only together. Being made of means, it compares subsets of one size only.

    `bins` is the number of bins of equal weight for each feature. Left out, it is the fourth root of the number of
    rows. A feature with no more values than there are bins, or classes, keeps its own. Text with more levels has those
    merged that say most alike about the class.
    """

    name: ClassVar[str] = "mrmr"
    one_size_only: ClassVar[bool] = True
    honours: ClassVar[set[str]] = {"weights", "priors"}
    bins: int | None = settings.whole(None, 2)

    def bind(self, data: DataView) -> "MrmrScorer":
        bins = Bins.of(data, self.bins)
        return MrmrScorer(bins, bins.information(data.y, np.arange(len(bins.codes))))


@attrs.frozen(eq=False)
class MrmrScorer:
    empty: ClassVar[float] = 0.0
    bins: Bins
    relevance: Array
    _shared: dict[int, Array] = attrs.field(factory=dict, init=False)

    def score(self, columns: Sequence[int]) -> float:
        features = self.bins.features(columns)
        redundancy = self._redundancy(features)[features].sum() / 2
        return float(_balance(self.relevance[features].sum(), redundancy, len(features)))

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        return self._changes(columns, candidates, 1)

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        return self._changes(columns, candidates, -1)

    def chance(self, width: int) -> float:
        return self.bins.chance(width)

    def _changes(self, columns: Sequence[int], candidates: Indices, sign: int) -> Array | None:
        features = self.bins.features(columns)
        changed = self.bins.owners[candidates]
        if (np.bincount(self.bins.owners)[changed] > 1).any():  # One indicator is not a whole feature.
            return None
        shared = self._redundancy(features)
        relevance = self.relevance[features].sum() + sign * self.relevance[changed]
        return _balance(relevance, shared[features].sum() / 2 + sign * shared[changed], len(features) + sign)

    def _redundancy(self, features: Indices) -> Array:
        """For every feature, the sum of its information with each of these but itself."""
        everything = np.arange(len(self.relevance))
        total = np.zeros(len(self.relevance))
        for feature in features.tolist():
            if feature not in self._shared:
                self._shared[feature] = self.bins.information(self.bins.codes[feature], everything)
                self._shared[feature][feature] = 0
            total += self._shared[feature]
        return total


def _balance(relevance: Array, redundancy: Array, size: int) -> Array:
    """The score from sums over the features and over their pairs."""
    return relevance / max(size, 1) - redundancy / max(size * (size - 1) / 2, 1)
