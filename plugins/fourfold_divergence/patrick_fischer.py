"""The Patrick-Fischer distance between Parzen densities."""

import math
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import DistanceScorer, Pairs, Variables, distance_scale


@attrs.frozen
class PatrickFischer:
    """The distance between class densities of any shape: √∫(qᵢpᵢ − qⱼpⱼ)², for Gaussian Parzen densities p.

    A density thins with every feature, so the score compares subsets of one size only. A text feature counts as one
    dimension. The time grows with the square of the rows.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −ln(mean of exp(−value)).
    `width` is the kernel's standard deviation. Left out, it is (4 / ((p + 2)n))^(1/(p + 4)) for p features and n rows.
    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "patrick_fischer"
    one_size_only: ClassVar[bool] = True
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("mean", "worst", "soft")
    width: float | None = settings.number(None, 0, above=True)
    scale: bool = settings.flag(True)

    def bind(self, data: DataView) -> "ParzenScorer":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else 1.0
        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        shares = np.eye(len(data.classes))[data.y] * data.mass[:, None] / len(data)
        pairs = Pairs.of(data.priors, self.pairs)
        return ParzenScorer((data.X - data.centre) * scale, variables, pairs, shares, self.width)


@attrs.frozen(eq=False, slots=False)
class ParzenScorer(DistanceScorer):
    """Two kernels of width h whose centres are r apart have a product that integrates to exp(−r²/4h²) / (4πh²)^(p/2).

    `shares`, rows x classes, holds each row's part of its class's prior.
    """

    pairs: Pairs
    shares: Array
    width: float | None

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        squares *= -1 / (4 * self._width(size) ** 2)
        return self.shares[rows].T @ (np.exp(squares, out=squares) @ self.shares)

    def finish(self, totals: Array, size: int) -> Array:
        own = np.diagonal(totals, axis1=1, axis2=2).T
        integrals = self.pairs.sums(own) - 2 * totals[:, self.pairs.first, self.pairs.second].T
        # Over hundreds of features the constant would leave the range of a float, and make every subset tie.
        exponent = np.clip(-size / 4 * math.log(4 * math.pi * self._width(size) ** 2), -600, 600)
        return self.pairs.combine(np.sqrt(np.maximum(integrals, 0)) * math.exp(exponent))

    def chance(self, width: int) -> float:
        """Width gains nothing, since a text feature's indicators share one variance."""
        return 0.0

    def _width(self, size: int) -> float:
        return self.width or float((4 / ((size + 2) * len(self.X))) ** (1 / (size + 4)))
