"""The entropy of the class given the features, from nearest neighbours."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import DistanceScorer, Variables, distance_scale, nearest


@attrs.frozen
class Entropy:
    """Minus the doubt that remains about the class: −H(class | features) = the mean of ln p(row's class | row).

    p is the class's share among the row's nearest neighbours, with one more neighbour shared out by the priors. So
    it needs no bins and assumes no shape. A row never sees its own group, nor with `time` any row that is not
    earlier. The score is in nats, and the time grows with the square of the rows.

    `k` is the number of neighbours, and rows that tie for the last places share them. Left out, it is √n for n rows.
    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "entropy"
    honours: ClassVar[set[str]] = {"weights", "priors"}
    k: int | None = settings.whole(None)
    scale: bool = settings.flag(True)

    def bind(self, data: DataView) -> "EntropyScorer":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else 1.0
        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        members = np.eye(len(data.classes))[data.y] * data.mass[:, None]
        k = self.k or round(len(data) ** 0.5)
        return EntropyScorer((data.X - data.centre) * scale, variables, data, members, k)


@attrs.frozen(eq=False, slots=False)
class EntropyScorer(DistanceScorer):
    """`members`, rows x classes, holds each row's weight under its class."""

    data: DataView
    members: Array
    k: int

    @property
    def empty(self) -> float:
        return float(self.data.priors @ np.log(self.data.priors))

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        data = self.data
        squares[:, data.hidden_from(rows)] = np.inf
        votes = nearest(squares, self.k) @ self.members + data.priors
        shares = votes[:, np.arange(len(rows)), data.y[rows]] / votes.sum(axis=2)
        return np.asarray(np.log(shares) @ data.mass[rows] / len(data))

    def chance(self, width: int) -> float:
        """Width gains nothing, since no row votes for itself."""
        return 0.0
