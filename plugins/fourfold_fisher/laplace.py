"""`kda` with the Laplace kernel, which learns a weight for each feature.

The weights follow Radhakrishnan and others (2024): a feature matters as much as the fitted outputs change along it.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, Pen, record
from fourfold.numerics import Taming, softmax, stratified_sample
from fourfold_fisher.calibration import calibrated
from fourfold_fisher.centres import local_means

_MOST_ROWS = 8000
_ROWS_FOR_GRADIENTS = 256
_BLOCK_ROWS = 512
_LEAST_ROOM = 0.05
"""No residual grows by more than the inverse of this when its row is left out."""
_ROWS_LEFT_OUT = 100
"""With a ridge that is given, the outputs are calibrated on about so many left-out rows of each class."""


@record("fourfold_fisher.LaplaceRule")
class LaplaceRule:
    """Class i scores offsets[i] + Σⱼ coefficients[j, i]·exp(−‖weights∘z − centres[j]‖), z being the tamed row.

    Each centre is the mean of several training rows, and never one of them.
    """

    taming: Taming
    weights: Array
    centres: Array
    coefficients: Array
    offsets: Array
    importances: Array

    def scores(self, X: Array) -> Array:
        starts = range(0, len(X) or 1, _BLOCK_ROWS)
        blocks = (self.taming.apply(X[start : start + _BLOCK_ROWS]) * self.weights for start in starts)
        outputs = [_kernel_of(_distances(block, self.centres), 1.0) @ self.coefficients for block in blocks]
        return np.concatenate(outputs) + self.offsets

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        pen.reserve(self.centres.size + self.coefficients.size)
        factors = self.weights * self.taming.scale
        columns = zip(inputs, self.taming.expressions(inputs), factors, self.taming.centre, strict=True)
        scaled = [pen.define(f"u_{name}", pen.linear([f], [tamed], -f * centre)) for name, tamed, f, centre in columns]
        distances = enumerate(pen.squared_distances(self.centres, scaled), start=1)
        kernels = [pen.define(f"k{number}", f"exp(-sqrt({distance}))") for number, distance in distances]
        return pen.linears(self.coefficients.T, kernels, self.offsets)


def fit_laplace(data: DataView, ridges: Sequence[float], landmarks: int, rounds: int) -> LaplaceRule:
    """Fit with equal weights, and then so many times more with the weights that the last fit suggests."""
    rows, stands_for = stratified_sample(data.y, _MOST_ROWS, data.seed)
    mass = data.mass[rows] * stands_for / stands_for.min()
    if len(rows) < len(data):
        data = data.take(rows)
    taming = Taming.of(data.X, plain=data.space.indicators)
    Z = taming.apply(data.X)
    # The indicators of a category share one factor, so that any two of its levels are equally far apart.
    base = np.ones(Z.shape[1])
    for block in map(list, data.space.categories):
        spreads = np.where(taming.scale[block] > 0, 1 / np.maximum(taming.scale[block], 1e-300), 0)
        base[block] = spreads / (np.linalg.norm(spreads) or 1)
    Z *= base
    truth = np.eye(len(data.classes))[data.y]
    each = len(data) if len(ridges) > 1 or data.groups is not None else len(data) // (8 * len(data.classes))
    each = max(each, _ROWS_LEFT_OUT)
    held, held_for = stratified_sample(data.y, np.minimum(np.bincount(data.y), each).sum(), data.seed, least=each)
    weights: Array = np.ones(Z.shape[1])
    for done in range(rounds + 1):
        centres = local_means(Z * weights, data.y, landmarks, np.random.default_rng(data.seed))
        fit = _Regression(Z * weights, centres, truth, mass)
        last = done == rounds
        coefficients, left_out = fit.tuned(ridges, held, data) if last else fit.solved(ridges[len(ridges) // 2])
        importances = fit.sensitivities(coefficients) * (Z * weights).var(axis=0)
        if not last:
            weights = _weights_from(importances, data)
    assert left_out is not None
    slope, shifts = calibrated(left_out, truth[held], mass[held] * held_for * len(held) / len(data))
    offsets = slope * fit.intercepts(coefficients) + shifts
    return LaplaceRule(taming, base * weights / fit.length, fit.centres, slope * coefficients, offsets, importances)


def _weights_from(importances: Array, data: DataView) -> Array:
    """The square of a feature's weight is the root of its importance."""
    weights = importances.copy()
    for block in map(list, data.space.categories):
        weights[block] = importances[block].sum()
    weights = (weights / (weights.max() or 1)) ** 0.25
    return np.asarray(np.maximum(weights, 1e-3))


@attrs.define(init=False)
class _Regression:
    """Ridge regression of the class indicators on kernels at the centres: minimise Σ mass·|y − Kα|² + ridge·α'K₀α.

    The points are scaled so that their mean distance from the centres is a half.
    """

    length: float
    centres: Array
    _some: slice
    _points: Array
    _slopes: Array
    _mean_kernel: Array
    _mean_truth: Array
    _weighed: Array
    _gram: Array
    _targets: Array
    _penalty: Array
    _mass: Array
    _truth: Array

    def __init__(self, points: Array, centres: Array, truth: Array, mass: Array) -> None:
        # Each large array is worked on in place, since fresh memory costs more than the arithmetic.
        distances = _distances(points, centres)
        self.length = 2 * float(distances.mean()) or 1.0
        self.centres = centres / self.length
        self._some = slice(None, None, -(-len(points) // _ROWS_FOR_GRADIENTS))
        self._points = points[self._some] / self.length
        self._slopes = np.where(distances[self._some] > 1e-6 * self.length, distances[self._some], np.inf)
        kernel = _kernel_of(distances, self.length)
        np.divide(kernel[self._some], self._slopes, out=self._slopes)
        self._mass = mass
        self._truth = truth
        self._mean_kernel = mass @ kernel / mass.sum()
        self._mean_truth = mass @ truth / mass.sum()
        self._weighed = np.subtract(kernel, self._mean_kernel, out=kernel)
        self._weighed *= np.sqrt(mass)[:, None]
        self._gram = self._weighed.T @ self._weighed
        self._targets = self._weighed.T @ ((truth - self._mean_truth) * np.sqrt(mass)[:, None])
        self._penalty = _kernel_of(_distances(self.centres, self.centres), 1.0)
        self._penalty[np.diag_indices(len(centres))] = 1 + 1e-6

    def solved(self, ridge: float) -> tuple[Array, None]:
        from scipy.linalg import cho_solve

        return cho_solve((self._factor(ridge), True), self._targets, check_finite=False), None

    def tuned(self, ridges: Sequence[float], held: Indices, data: DataView) -> tuple[Array, Array]:
        """The coefficients of the ridge whose left-out outputs for `held` are nearest the truth, and those outputs."""
        fits = [self._left_out(ridge, held, data) for ridge in ridges]
        mass = self._mass[held]
        return min(fits, key=lambda fit: round(float(mass @ ((fit[1] - self._truth[held]) ** 2).sum(axis=1)), 7))

    def intercepts(self, coefficients: Array) -> Array:
        return self._mean_truth - self._mean_kernel @ coefficients

    def sensitivities(self, coefficients: Array) -> Array:
        """For each column, the mean squared derivative of the outputs along it, up to a factor."""
        slopes = self._slopes
        total = np.zeros(self._points.shape[1])
        for output in coefficients.T[1:] if coefficients.shape[1] == 2 else coefficients.T:
            gradients = (slopes @ output)[:, None] * self._points - slopes @ (output[:, None] * self.centres)
            total += self._mass[self._some] @ gradients**2
        return total * self.length**2

    def _factor(self, ridge: float) -> Array:
        from scipy.linalg import cholesky

        system = ridge * self._penalty
        system += self._gram
        return np.asarray(cholesky(system.T, lower=True, overwrite_a=True, check_finite=False))

    def _left_out(self, ridge: float, held: Indices, data: DataView) -> tuple[Array, Array]:
        """The coefficients, and the outputs of each row of `held` without it or its group, which is held whole."""
        from scipy.linalg import cho_solve, solve_triangular

        factor = self._factor(ridge)
        coefficients = cho_solve((factor, True), self._targets, check_finite=False)
        roots = np.sqrt(self._mass[held])[:, None]
        weighed = self._weighed[held]
        residuals = (self._truth[held] - self._mean_truth) * roots - weighed @ coefficients
        basis = solve_triangular(factor, weighed.T, lower=True, overwrite_b=True, check_finite=False)
        basis = np.hstack([basis.T, roots / np.sqrt(self._mass.sum())])  # The intercept leans on each row too.
        groups = np.arange(len(held)) if data.groups is None else data.groups[held]
        return coefficients, self._truth[held] - _without_own_group(residuals, basis, groups) / roots


def _without_own_group(residuals: Array, basis: Array, groups: Indices) -> Array:
    """The residuals of each group under the fit to the others: (I − BB')⁻¹r, for its rows B of the basis."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    found = np.empty_like(residuals)
    for size in np.unique(sizes).tolist():
        rows = order[starts[sizes == size, None] + np.arange(size)]
        B, r = basis[rows], residuals[rows]
        if size == 1:
            found[rows] = r / np.maximum(1 - np.einsum("gij,gij->gi", B, B), _LEAST_ROOM)[:, :, None]
        elif size <= basis.shape[1]:
            found[rows] = np.linalg.solve(np.eye(size) - (1 - _LEAST_ROOM) * B @ B.swapaxes(1, 2), r)
        else:  # Woodbury's identity gives the same from a smaller system.
            inner = np.eye(basis.shape[1]) / (1 - _LEAST_ROOM) - B.swapaxes(1, 2) @ B
            found[rows] = r + B @ np.linalg.solve(inner, B.swapaxes(1, 2) @ r)
    return found


def _kernel_of(distances: Array, length: float) -> Array:
    """It overwrites the distances."""
    distances *= -1 / length
    return np.exp(distances, out=distances)


def _distances(first: Array, second: Array) -> Array:
    """‖a − b‖² = (a, ‖a‖², 1)·(−2b, 1, ‖b‖²), so one product gives all the squares."""
    left = np.column_stack([first, np.einsum("ij,ij->i", first, first), np.ones(len(first))])
    right = np.column_stack([-2 * second, np.ones(len(second)), np.einsum("ij,ij->i", second, second)])
    squares: Array = left @ right.T
    return np.sqrt(np.maximum(squares, 1e-12, out=squares), out=squares)
