"""The compiled loops of `kda`. Importing this loads numba."""

import numpy as np

from fourfold import Array, Indices, Mask
from fourfold.numerics.compiling import compiled


@compiled
def tridiagonal_forms(diagonal: Array, beside: Array, vectors: Array) -> Array:
    """q'T⁻¹q for each column q. With T = LDL' it is Σ (L⁻¹q)²/D, and L has one entry below its diagonal."""
    solved = np.zeros(vectors.shape[1])
    sums = np.zeros(vectors.shape[1])
    pivot = 1.0
    for place in range(len(diagonal)):
        link = beside[place - 1] if place else 0.0
        carried = link / pivot
        pivot = diagonal[place] - carried * link
        share = 1 / pivot
        for each in range(len(sums)):
            solved[each] = vectors[place, each] - carried * solved[each]
            sums[each] += solved[each] * solved[each] * share
    return sums


@compiled
def gaussian_factor(points: Array, eligible: Mask, sigma: float, tolerance: float, most: int) -> tuple[Array, Indices]:
    """F, with F'F within a tolerance of the Gaussian kernel among the eligible points, and the pivots that gave it.

    `points` is columns x points. This is Cholesky's method with pivoting, which needs the kernel only at the pivots.
    It gives up, and returns no pivots, once it seems that more than `most` of them would be needed.
    """
    count = points.shape[1]
    factor = np.empty((most, count))
    pivots = np.empty(most, np.intp)
    left = np.where(eligible, 1.0, 0.0)
    squares = np.empty(count)
    explained = np.zeros(count)
    for rank in range(most):
        pivot = np.argmax(left)
        largest = left[pivot]
        if largest <= tolerance:
            return factor[:rank], pivots[:rank]
        if 4 * rank > most and largest > tolerance ** (rank / most):
            break
        squares[:] = 0
        for column in range(len(points)):
            centre = points[column, pivot]
            for each in range(count):
                squares[each] += (points[column, each] - centre) ** 2
        if rank:
            np.dot(factor[:rank, pivot].copy(), factor[:rank], explained)
        share = 1 / np.sqrt(largest)
        rate = -0.5 / sigma**2
        for each in range(count):
            value = (np.exp(max(rate * squares[each], -100.0)) - explained[each]) * share
            factor[rank, each] = value
            left[each] -= value * value
        left[pivot] = 0
        pivots[rank] = pivot
    return factor[:0], pivots[:0]


@compiled
def nearest_points(products: Array, squares: Array, count: int) -> Indices:
    """For each seed, the `count` nearest points. `products` is seeds x points, and `squares` has their squared norms.

    Of two points that are about equally far the earlier is taken, so ties are settled alike whatever the units were.
    """
    nearest = np.zeros((len(products), count), dtype=np.intp)
    least = np.empty(count)
    for seed in range(len(products)):
        for place in range(count):
            least[place] = np.inf
        limit = np.inf
        for point in range(len(squares)):
            farness = squares[point] / 2 - products[seed, point]
            if farness < limit:
                place = count - 1
                while place and farness < least[place - 1] - 1e-8:
                    least[place], nearest[seed, place] = least[place - 1], nearest[seed, place - 1]
                    place -= 1
                least[place], nearest[seed, place] = farness, point
                limit = least[count - 1] - 1e-8
    return nearest
