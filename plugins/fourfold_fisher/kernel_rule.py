"""The rules of `kda` with a Gaussian, polynomial or linear kernel."""

from collections.abc import Sequence
from typing import ClassVar, Self

import attrs
import numpy as np

from fourfold import Array, Indices, Pen, record
from fourfold.numerics import row_blocks, softmax
from fourfold_fisher.kernel_ridge import Regression, kernel_blocks
from fourfold_fisher.kernels import GaussianKernel, Kernel, PolynomialKernel

_LEAST_TOTAL = 1e-100


@record("fourfold_fisher.KernelRule")
class KernelRule:
    """Class i's output is offsets[i] + Σⱼ coefficients[j, i]·k(u, landmarks[j]), where u = (x − origin)·scale.

    Its score is slope·output + shifts[i]. `tuned` says whether the kernel or the ridge was picked from several.
    """

    has_intercept: ClassVar[bool] = True
    kernel: Kernel
    ridge: float
    tuned: bool
    origin: Array
    scale: Array
    landmarks: Array
    coefficients: Array
    offsets: Array
    slope: float
    shifts: Array

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"kda tuned itself to {self.kernel} and a ridge of {self.ridge:.3g}.",) if self.tuned else ()

    def outputs(self, X: Array) -> Array:
        """The regression's estimates of the class indicators."""
        return self._outputs((X - self.origin) * self.scale)

    def scores(self, X: Array) -> Array:
        return self.slope * self.outputs(X) + self.shifts

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def refitted(self, regression: Regression) -> Self:
        """With the same kernel, ridge and scale, fitted to the rows of a regression."""
        decomposition = next(attrs.evolve(regression, has_intercept=self.has_intercept).decomposed([self.kernel]))
        coefficients, offsets = decomposition.solution(max(self.ridge, decomposition.least))
        return attrs.evolve(self, landmarks=decomposition.landmarks, coefficients=coefficients, offsets=offsets)  # type: ignore[misc]

    def held_out(self, regression: Regression, folds: Sequence[tuple[Indices, Indices]]) -> Array:
        """The outputs of the test rows of one fold after another, each from a fit to its fold's training rows."""
        return np.concatenate(
            [self.refitted(regression.on(train))._outputs(regression.X[test]) for train, test in folds]
        )

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        return self.mixtures(pen, inputs, self.slope * np.eye(len(self.shifts)), self.shifts)

    def mixtures(self, pen: Pen, inputs: Sequence[str], weights: Array, constants: Array) -> list[str]:
        """Expressions for weights·outputs + constants."""
        coefficients = weights @ self.coefficients.T
        offsets = weights @ self.offsets + constants
        if isinstance(self.kernel, PolynomialKernel) and self.kernel.degree == 1:
            slopes = coefficients @ self.landmarks * self.scale
            offsets += self.kernel.constant * coefficients.sum(axis=1)
            return pen.linears(slopes, inputs, offsets - slopes @ self.origin)
        pen.reserve(self.landmarks.size + coefficients.size)
        expressions = self.kernel.expressions(pen, self._scaled(pen, inputs), self.landmarks)
        kernels = [pen.define(f"k{number}", kernel) for number, kernel in enumerate(expressions, 1)]
        return pen.linears(coefficients, kernels, offsets)

    def _outputs(self, U: Array) -> Array:
        blocks = kernel_blocks(self.kernel, U, self.landmarks)
        return np.concatenate([block @ self.coefficients for _, block in blocks]) + self.offsets

    def _scaled(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        return [
            pen.define(f"u_{each}", pen.linear([scale], [f"({pen.linear([1], [each], -origin)})"]))
            for each, origin, scale in zip(inputs, self.origin, self.scale, strict=True)
        ]


@record("fourfold_fisher.NarrowKernelRule")
class NarrowKernelRule(KernelRule):
    """Class i's output is fᵢ / Σ|f|, where fᵢ = Σⱼ coefficients[j, i]·k(u, landmarks[j]) has no intercept.

    A factor common to all the kernels cancels. So each is taken relative to the largest, and never underflows.
    """

    has_intercept: ClassVar[bool] = False
    kernel: GaussianKernel

    @property
    def notes(self) -> tuple[str, ...]:
        narrow = (
            f"In kda, {self.kernel} hardly reaches from one row to another, so the rule goes by the nearest rows. "
            "A wider kernel may do better."
        )
        return (*super().notes, narrow)

    def mixtures(self, pen: Pen, inputs: Sequence[str], weights: Array, constants: Array) -> list[str]:
        pen.reserve(self.landmarks.size + self.coefficients.size)
        distances = pen.squared_distances(self.landmarks, self._scaled(pen, inputs))
        squares = [pen.define(f"d{number}", distance) for number, distance in enumerate(distances, 1)]
        least = pen.define("nearest", f"min({', '.join(squares)})" if squares[1:] else squares[0])
        width = pen.number(2 * self.kernel.sigma**2)
        kernels = [pen.define(f"k{at}", f"exp(({least} - {each}) / {width})") for at, each in enumerate(squares, 1)]
        expressions = pen.linears(self.coefficients.T, kernels, np.zeros(len(self.shifts)))
        sums = [pen.define(f"f{number}", each) for number, each in enumerate(expressions, 1)]
        total = pen.define("total", pen.linear([1] * len(sums), [f"abs({each})" for each in sums], _LEAST_TOTAL))
        outputs = [pen.define(f"share{number}", f"{each} / {total}") for number, each in enumerate(sums, 1)]
        return pen.linears(weights, outputs, constants)

    def _outputs(self, U: Array) -> Array:
        sums = np.empty((len(U), self.coefficients.shape[1]))
        for rows in row_blocks(len(U), len(self.landmarks)):
            squares = self.kernel.base(U[rows], self.landmarks)
            sums[rows] = self.kernel.of(squares - squares.min(axis=1, keepdims=True)) @ self.coefficients
        return np.asarray(sums / (np.abs(sums).sum(axis=1, keepdims=True) + _LEAST_TOTAL))
