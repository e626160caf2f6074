"""The kernels of `kda`."""

from collections.abc import Sequence

import numpy as np

from fourfold import Array, Pen, record

_FEW_COLUMNS = 16
"""On more columns than this, a matrix product gives the distances sooner than a loop over the pairs."""


@record("fourfold_fisher.GaussianKernel")
class GaussianKernel:
    """exp(−‖x − y‖²/2σ²). A kernel is a function, `of`, of a `base` matrix that all its settings share."""

    sigma: float

    def __str__(self) -> str:
        return f"a Gaussian kernel of width {self.sigma:.3g}"

    @staticmethod
    def base(first: Array, second: Array) -> Array:
        """Squared distances. About the mean, the expansion of ‖x − y‖² keeps its digits."""
        centre = second.mean(axis=0)
        first = first - centre
        second = second - centre
        squares: Array = first @ (-2 * second.T)
        squares += np.einsum("ij,ij->i", first, first)[:, None]
        squares += np.einsum("ij,ij->i", second, second)
        return np.maximum(squares, 0, out=squares)

    def of(self, base: Array) -> Array:
        # The floor keeps out subnormal numbers, on which arithmetic is many times slower.
        exponents: Array = base * (-0.5 / self.sigma**2)
        return np.exp(np.maximum(exponents, -100, out=exponents), out=exponents)

    def expressions(self, pen: Pen, inputs: Sequence[str], landmarks: Array) -> list[str]:
        distances = pen.squared_distances(landmarks, inputs)
        return [f"exp(-({distance}) / {pen.number(2 * self.sigma * self.sigma)})" for distance in distances]


@record("fourfold_fisher.PolynomialKernel")
class PolynomialKernel:
    """(x'y + c)ᵈ, which is the linear kernel at degree 1."""

    degree: int
    constant: float

    def __str__(self) -> str:
        return "a linear kernel" if self.degree == 1 else f"a polynomial kernel of degree {self.degree}"

    @staticmethod
    def base(first: Array, second: Array) -> Array:
        return first @ second.T

    def of(self, base: Array) -> Array:
        return (base + self.constant) ** self.degree

    def expressions(self, pen: Pen, inputs: Sequence[str], landmarks: Array) -> list[str]:
        products = pen.linears(landmarks, inputs, np.full(len(landmarks), self.constant))
        return [f"({product})**{self.degree}" for product in products]


Kernel = GaussianKernel | PolynomialKernel


def median_distance(points: Array) -> float:
    """Between two points that differ, since coarse columns make most rows coincide. It is 1 if none do."""
    from scipy.spatial.distance import pdist

    squares: Array
    if points.shape[1] <= _FEW_COLUMNS:
        squares = pdist(points, "sqeuclidean")
    else:
        squares = GaussianKernel.base(points, points).ravel()
    together = np.count_nonzero(squares <= 1e-12 * squares.max(initial=0))
    apart = len(squares) - together
    if not apart:
        return 1.0
    middle = together + apart // 2
    squares.partition(middle)
    upper = squares[middle]
    lower = upper if apart % 2 else squares[:middle].max()
    return float(np.sqrt((lower + upper) / 2))
