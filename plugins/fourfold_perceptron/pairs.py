"""Two-class procedures for any number of classes: a hyperplane for each pair."""

import itertools
from collections.abc import Iterator, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Mask, PairwisePlanes, record
from fourfold.numerics import DEPENDENT, Axes, distance_scale
from fourfold_perceptron.stakes import stakes_of


@attrs.frozen(eq=False)
class Pair:
    """The rows (x, 1) of two classes, with the second's negated: w gets a row right where Yw > 0."""

    Y: Array
    stakes: Array

    def take(self, rows: Mask) -> "Pair":
        return Pair(self.Y[rows], self.stakes[rows])

    def loss(self, w: Array) -> float:
        """What the wrong rows lose. One that only rounding keeps off the hyperplane is wrong."""
        margins = self.Y @ w
        return float(self.stakes[margins <= 1e-9 * np.abs(margins).max()].sum())

    def ho_kashyap(self, steps: int) -> Array:
        """The w of least weighted ‖Yw − b‖², after so many steps of raising b from 1."""
        from fourfold_perceptron.loops import raise_margins

        margins = np.sqrt(self.stakes)
        weighted = self.Y * margins[:, None]
        values, vectors = np.linalg.eigh(weighted.T @ weighted)
        kept = values > DEPENDENT * values.mean()
        whitener = vectors[:, kept] / np.sqrt(values[kept])
        basis = weighted @ whitener
        raise_margins(basis, margins, steps)
        return np.asarray(whitener @ (margins @ basis))

    def widest(self) -> Array | None:
        """The shortest w with Yw ≥ 1, or None if there is none: some mixture of the rows of Y is then zero.

        Both come from the least ‖Y'u‖² + (Σu − 1)² over u ≥ 0. Raises RuntimeError if that search does not settle.
        """
        from scipy.optimize import nnls

        matrix = np.vstack([self.Y.T, np.ones(len(self.Y))])
        target = np.append(np.zeros(self.Y.shape[1]), 1)
        mixture, distance = nnls(matrix, target, maxiter=30 * len(matrix) + len(self.Y))
        return None if distance < 1e-9 else mixture @ self.Y / distance**2


@attrs.frozen(eq=False)
class Pairs:
    """Each pair of classes, on the principal axes of the standardised columns."""

    data: DataView
    axes: Axes

    @classmethod
    def of(cls, data: DataView) -> "Pairs":
        return cls(data, Axes.of(data.moments, distance_scale(data.moments, data.space.categories)))

    def __iter__(self) -> Iterator[Pair]:
        y = self.data.y
        stakes = np.maximum(stakes_of(self.data), 1e-6)
        X = np.column_stack([self.axes.coordinates(self.data.X), np.ones(len(y))])
        for first, second in itertools.combinations(range(len(self.data.classes)), 2):
            rows = np.flatnonzero((y == first) | (y == second))
            own = y[rows] == first
            yield Pair(X[rows] * np.where(own, 1, -1)[:, None], stakes[rows, np.where(own, second, first)])

    def hyperplanes(self, solutions: Sequence[Array]) -> tuple[int, Array, Array, Array]:
        """The fields of a PairwiseRule. Each u gets a mean square of 1 on its pair's rows, so they can be compared."""
        planes = np.array([w / (np.sqrt(np.mean((p.Y @ w) ** 2)) or 1) for p, w in zip(self, solutions, strict=True)])
        return len(self.data.classes), self.data.centre, planes[:, :-1] @ self.axes.directions.T, planes[:, -1]


@record("fourfold_perceptron.PairwiseRule")
class PairwiseRule(PairwisePlanes):
    """The lead of class j over class k is uⱼₖ = −uₖⱼ."""

    lead_name: ClassVar[str] = "u_{}_{}"
