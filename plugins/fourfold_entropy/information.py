"""The mutual information of the class and the features."""

from collections.abc import Sequence
from itertools import accumulate
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold_entropy.bins import Bins, crossed


@attrs.frozen
class Information:
    """What the features tell of the class: I = H(class) − H(class | features), in nats, on bins fixed once.

    It sees any kind of dependence. But the cells multiply with each feature, and once each holds one class, all
    additions tie. So it suits a few features of many rows; for more, use `mrmr` or `entropy`. After Lewis.

    `joint=False` adds up the information of single features, and so cannot see that two say the same.
    `bins` is the number of bins of equal weight for each feature. Left out, it is the fourth root of the number of
    rows. A feature with no more values than there are bins, or classes, keeps its own. For the joint score, text with
    more levels has those merged that say most alike about the class, so that it makes no more cells than a number.
    """

    name: ClassVar[str] = "information"
    honours: ClassVar[set[str]] = {"weights", "priors"}
    joint: bool = settings.flag(True)
    bins: int | None = settings.whole(None, 2)

    @property
    def offers(self) -> set[str]:
        return {"monotone"} if self.joint else {"monotone", "additive"}

    def bind(self, data: DataView) -> "JointScorer | SumScorer":
        bins = Bins.of(data, self.bins, merge=self.joint)
        if self.joint:
            return JointScorer(bins)
        features = bins.information(data.y, np.arange(len(bins.codes)))
        return SumScorer(bins, (features / np.bincount(bins.owners))[bins.owners])


@attrs.frozen(eq=False)
class JointScorer:
    empty: ClassVar[float] = 0.0
    bins: Bins

    def score(self, columns: Sequence[int]) -> float:
        return self._information(self._cells(self.bins.features(columns))[-1])

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        bins = self.bins
        added = self.bins.owners[candidates]
        cells = self._cells(bins.features(columns))[-1]
        conditional_entropy = bins.entropies(crossed(cells, bins.y), added) - bins.entropies(cells, added)
        return np.maximum(bins.entropy(bins.y) - conditional_entropy, 0)

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        """Without a feature, the cells are where those of the features before it meet those of the ones after."""
        features = self.bins.owners[list(columns)]
        before = self._cells(features)
        after = self._cells(features[::-1])[::-1]
        places = map(list(columns).index, candidates.tolist())
        return np.array([self._information(crossed(before[place], after[place + 1])) for place in places])

    def chance(self, width: int) -> float:
        return self.bins.chance(width)

    def _cells(self, features: Indices) -> list[Indices]:
        """The partition of the rows by each number of leading features, from none to all."""
        return list(accumulate(self.bins.codes[features], crossed, initial=np.zeros_like(self.bins.y)))

    def _information(self, cells: Indices) -> float:
        bins = self.bins
        return max(bins.entropy(bins.y) + bins.entropy(cells) - bins.entropy(crossed(cells, bins.y)), 0)


@attrs.frozen(eq=False)
class SumScorer:
    """`values` holds each column's information. The indicators of a text feature have equal parts of its own."""

    empty: ClassVar[float] = 0.0
    bins: Bins
    values: Array

    def score(self, columns: Sequence[int]) -> float:
        return float(self.values[list(columns)].sum())

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) + self.values[candidates]

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) - self.values[candidates]

    def chance(self, width: int) -> float:
        return self.bins.chance(width)
