"""The function of rival similarity."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import DistanceScorer, Variables, distance_scale


@attrs.frozen
class Fris:
    """How much nearer each row is to its own class than to a rival: the mean of (r₂ − r₁) / (r₂ + r₁).

    r₁ is the distance to the nearest other row of its class, and r₂ to the nearest row of another. It suits `knn`.
    A row never sees its own group, nor with `time` any row that is not earlier. It counts as 0 if it lacks either
    neighbour or coincides with both, so features of few values score about 0 until there are several. The time
    grows with the square of the rows.

    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "fris"
    honours: ClassVar[set[str]] = {"weights", "priors"}
    scale: bool = settings.flag(True)

    def bind(self, data: DataView) -> "FrisScorer":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else 1.0
        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        order = np.argsort(data.y, kind="stable")
        data_by_class = data.take(order)
        return FrisScorer((data.X[order] - data.centre) * scale, variables, data_by_class)


@attrs.frozen(eq=False, slots=False)
class FrisScorer(DistanceScorer):
    """The rows are in the order of their classes, so that one pass finds the nearest of each class."""

    empty: ClassVar[float] = 0.0
    data: DataView

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        y = self.data.y
        squares[:, self.data.hidden_from(rows)] = np.inf
        starts = np.flatnonzero(np.diff(y, prepend=-1))
        distances = np.sqrt(np.minimum.reduceat(squares, starts, axis=2))
        is_own = y[rows, None] == y[starts]
        own = distances[:, is_own]
        rival = np.where(is_own, np.inf, distances).min(axis=2)
        decided = np.isfinite(own + rival) & (own + rival > 0)
        own = np.where(decided, own, 1)
        rival = np.where(decided, rival, 1)
        return np.asarray((rival - own) / (rival + own) @ self.data.mass[rows] / len(y))
