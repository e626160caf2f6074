"""The Euclidean distance between class means."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import Moments, Pairs


@attrs.frozen
class MeanDistance:
    """The distance between class means: ‖d‖, on standardised columns.

    It is the cheapest criterion, and suits `minimum_distance`. It ignores correlation, so a near copy of a good
    feature looks as good again.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −ln(mean of exp(−value)).
    `scale=False` keeps the columns' own units.
    """

    name: ClassVar[str] = "mean_distance"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("mean", "worst", "soft")
    scale: bool = settings.flag(True)

    def bind(self, data: DataView) -> "MeanDistanceScorer":
        moments = data.moments
        pairs = Pairs.of(data.priors, self.pairs)
        squares = pairs.differences(moments.deviations) ** 2
        if self.scale:
            # An indicator is divided by the root of its level's share, so two levels count as one column of 0 and 1.
            squares *= moments.scale**2 * np.where(data.space.indicators, 1 - moments.centre, 1)
        return MeanDistanceScorer(moments, pairs, squares)


@attrs.frozen(eq=False)
class MeanDistanceScorer:
    empty: ClassVar[float] = 0.0
    moments: Moments
    pairs: Pairs
    squares: Array

    def score(self, columns: Sequence[int]) -> float:
        return float(self.pairs.combine(np.sqrt(self._total(columns)))[0])

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.pairs.combine(np.sqrt(self._total(columns) + self.squares[:, candidates]))

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        # Adding the terms before and after each one loses no digits, as subtracting it would.
        terms = np.pad(self.squares[:, candidates], ((0, 0), (1, 1)))
        others = terms.cumsum(axis=1)[:, :-2] + terms[:, ::-1].cumsum(axis=1)[:, -3::-1]
        return self.pairs.combine(np.sqrt(self._total(np.setdiff1d(columns, candidates)) + others))

    def chance(self, width: int) -> float:
        return float(np.sqrt(self.pairs.chance(self.moments, width)))

    def _total(self, columns: Sequence[int] | Indices) -> Array:
        return np.asarray(self.squares[:, list(columns)].sum(axis=1, keepdims=True))
