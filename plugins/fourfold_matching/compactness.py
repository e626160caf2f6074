"""Zagoruiko's compactness."""

from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import FLOOR, DistanceScorer, Pairs, Variables, distance_scale, row_blocks


@attrs.frozen
class Compactness:
    """The mean distance between two classes over those within them: Dᵢⱼ / (Dᵢ + Dⱼ).

    It is about ½ for classes that coincide. Distances within a group are left out, and a class that is left with
    none takes the mean of the other classes'. The time grows with the square of the rows. After Zagoruiko.

    Even a feature that is as good as the first tends to lower it, so it compares subsets of one size only.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −ln(mean of exp(−value)).
    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "compactness"
    one_size_only: ClassVar[bool] = True
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("worst", "mean", "soft")
    scale: bool = settings.flag(True)

    def bind(self, data: DataView) -> "CompactnessScorer":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else 1.0
        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        members = np.eye(len(data.classes))[data.y] * data.mass[:, None]
        pairs = Pairs.of(data.priors, self.pairs)
        return CompactnessScorer((data.X - data.centre) * scale, variables, data, pairs, members)


@attrs.frozen(eq=False, slots=False)
class CompactnessScorer(DistanceScorer):
    """`members`, rows x classes, holds each row's weight under its class."""

    empty: ClassVar[float] = 0.5
    data: DataView
    pairs: Pairs
    members: Array

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        squares[:, self.data.hidden_from(rows)] = 0
        sums = self.members[rows].T @ (np.sqrt(squares, out=squares) @ self.members)
        return np.asarray(sums + sums.swapaxes(1, 2))  # With `time`, only the later of two rows sees the other.

    def finish(self, totals: Array, size: int) -> Array:
        means = totals / np.where(self._counts > 0, self._counts, np.inf)
        known = np.diagonal(self._counts) > 0
        own = np.diagonal(means, axis1=1, axis2=2).T
        within = self.pairs.sums(np.where(known[:, None], own, own.sum(axis=0) / max(known.sum(), 1)))
        between = means[:, self.pairs.first, self.pairs.second].T
        ratios = np.full(between.shape, self.empty)
        np.divide(between, np.maximum(within, FLOOR * between), out=ratios, where=(between > 0) & known.any())
        return self.pairs.combine(ratios)

    def chance(self, width: int) -> float:
        """Width gains nothing, since a text feature's indicators share one variance."""
        return 0.0

    @cached_property
    def _counts(self) -> Array:
        """The weight of the pairs of rows in each sum: its value if every distance were 1."""
        total = len(self.X)
        tallies = (self.tally(np.ones((1, len(rows), total)), rows, 0)[0] for rows in row_blocks(total, total))
        return np.asarray(sum(tallies))
