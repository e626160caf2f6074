"""Weighted kernel ridge regression with a free intercept, solved for every ridge by one decomposition."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from fourfold import Array, Indices
from fourfold.numerics import stratified_sample
from fourfold_fisher.kernels import Kernel

_BLOCK_CELLS = 1 << 21
ROUNDING = 1e-14
DEPENDENT = 1e-13
"""A landmark is dropped if the others leave less than this share of the largest kernel."""


def kernel_blocks(kernel: Kernel, X: Array, landmarks: Array) -> Iterator[tuple[slice, Array]]:
    """The kernel between the rows and the landmarks, a block of rows at a time."""
    step = max(_BLOCK_CELLS // max(landmarks.shape), 64)
    for start in range(0, len(X) or 1, step):
        rows = slice(start, start + step)
        yield rows, kernel.of(kernel.base(X[rows], landmarks))


@attrs.frozen(eq=False)
class Regression:
    """Fit the targets Y on the rows X. The fit is a sum of kernels at the rows `landmarks`, and an intercept."""

    X: Array
    Y: Array
    weights: Array
    landmarks: Indices
    has_intercept: bool = True

    @property
    def shares(self) -> Array:
        """Each row's share in the means that are taken out. Without an intercept, none are."""
        return np.asarray(self.weights / self.weights.sum()) if self.has_intercept else np.zeros(len(self.X))

    @property
    def targets(self) -> Array:
        """Centred, and multiplied by the roots of the weights."""
        return np.asarray((self.Y - self.shares @ self.Y) * np.sqrt(self.weights)[:, None])

    def on(self, rows: Indices) -> "Regression":
        """The same on some of the rows, with as many landmarks as they allow."""
        landmarks, _ = stratified_sample(self.Y[rows].argmax(axis=1), len(self.landmarks), seed=0)
        return Regression(self.X[rows], self.Y[rows], self.weights[rows], landmarks, self.has_intercept)

    def decomposed(self, kernels: Sequence[Kernel]) -> Iterator["Decomposition"]:
        """Under each of some kernels of one kind."""
        points = self.X[self.landmarks]
        base = kernels[0].base(points, points)
        # On very few columns a few landmarks span all the others, which is as exact and much quicker.
        whole = len(points) == len(self.X) and 2 < len(points) <= 8 * 4 ** min(self.X.shape[1], 16)
        for kernel in kernels:
            yield (Whole if whole and self.has_intercept else Nystrom).of(self, kernel, kernel.of(base))


@attrs.frozen(eq=False)
class Decomposition:
    """The centred kernel as QTQ', with Q orthogonal and T so simple that T + ridge·I is solved at once.

    The coefficients of the kernels at the `landmarks` are lift·(T + ridge·I)⁻¹·projections. `least` is the smallest
    ridge that is not lost in rounding.
    """

    regression: Regression
    kernel: Kernel
    landmarks: Array
    mean_kernel: Array
    lift: Array
    projections: Array
    diagonal: Array
    least: float

    def solution(self, ridge: float) -> tuple[Array, Array]:
        """The coefficients (landmarks x targets), and the intercepts."""
        coefficients = self.lift @ self._solved(ridge, self.projections)
        return coefficients, self.regression.shares @ self.regression.Y - self.mean_kernel @ coefficients

    def outputs(self, X: Array, ridges: Array) -> Array:
        """Ridges x new rows x targets."""
        coefficients, intercepts = map(np.array, zip(*map(self.solution, ridges), strict=True))
        blocks = [block @ coefficients for _, block in kernel_blocks(self.kernel, X, self.landmarks)]
        return np.asarray(np.concatenate(blocks, axis=1) + intercepts[:, None])

    def left_out(self, groups: Indices, ridges: Array) -> Array:
        """Ridges x rows x targets, for groups of one size (groups x rows), each from the fit to all other rows.

        With the hat matrix H and the residuals e, leaving out a group g gives it the residuals (I − H)[g, g]⁻¹e[g].
        """
        rows = groups.ravel()
        residuals, blocks = self._remainders(groups, ridges)
        for each, block in zip(residuals, blocks, strict=True):
            if groups.shape[1] == 1:
                each /= np.maximum(block.reshape(-1, 1), 1e-100)
            else:
                each[:] = np.linalg.solve(block, each.reshape(*groups.shape, -1)).reshape(each.shape)
        return np.asarray(self.regression.Y[rows] - residuals / np.sqrt(self.regression.weights[rows, None]))

    def _solved(self, ridge: float, right: Array) -> Array:
        """(T + ridge·I)⁻¹·right."""
        raise NotImplementedError

    def _remainders(self, groups: Indices, ridges: Array) -> tuple[Array, Iterable[Array]]:
        """For each ridge, e on the groups' rows, and each group's block of I − H. They may share any factor."""
        raise NotImplementedError

    def _fitted(self, basis: Array, ridges: Array) -> Array:
        """basis·(T + ridge·I)⁻¹·projections for each ridge, as one matrix product."""
        solved = np.hstack([self._solved(ridge, self.projections) for ridge in ridges])
        return (basis @ solved).reshape(len(basis), len(ridges), -1).swapaxes(0, 1)

    def _blocks(self, basis: Array, ridge: float, groups: Indices) -> Array:
        """Each group's block of basis·(T + ridge·I)⁻¹·basis'."""
        solved = self._solved(ridge, basis.T).T.reshape(*groups.shape, -1)
        return basis.reshape(solved.shape) @ solved.swapaxes(1, 2)


@attrs.frozen(eq=False)
class Whole(Decomposition):
    """Every row is a landmark, and T is tridiagonal: the first half of an eigendecomposition, which is all it needs.

    With the constant taken out of Q, I − H is ridge·Q(T + ridge·I)⁻¹Q'. Its diagonal is 1 − 1/n − ΣV²λ/(λ + ridge),
    without the subtraction that would lose it under a small ridge.
    """

    off_diagonal: Array

    @classmethod
    def of(cls, regression: Regression, kernel: Kernel, matrix: Array) -> "Whole":
        from scipy.linalg import blas, eigvalsh_tridiagonal, lapack

        shares = regression.shares
        roots = np.sqrt(regression.weights)
        workspace = 64 * len(matrix)
        mean = shares @ matrix
        rounding = ROUNDING * float(regression.weights @ matrix.diagonal())
        matrix -= mean
        matrix -= (mean - mean @ shares)[:, None]
        weighted = bool((roots != 1).any())
        if weighted:
            matrix *= roots
            matrix *= roots[:, None]
        reflectors, diagonal, off_diagonal, factors, _ = lapack.dsytrd(
            matrix.T, lower=1, lwork=workspace, overwrite_a=1
        )
        # Moved one column along, the reflectors are those of a QR factorisation whose first does nothing.
        cells = reflectors.ravel(order="F")
        cells[len(matrix) :] = cells[: -len(matrix)]
        Q = lapack.dorgqr(cells.reshape(matrix.shape, order="F"), np.r_[0, factors], lwork=workspace, overwrite_a=1)[0]
        projections = Q.T @ regression.targets
        Q = blas.dger(-1 / (roots @ roots), roots, roots @ Q, a=Q, overwrite_a=1)
        if weighted:
            Q *= roots[:, None]
        lowest = eigvalsh_tridiagonal(diagonal, off_diagonal, select="i", select_range=(0, 0), check_finite=False)[0]
        least = max(rounding, -2 * float(lowest)) or 1.0
        return cls(regression, kernel, regression.X, mean, Q, projections, diagonal, least, off_diagonal)

    def _solved(self, ridge: float, right: Array) -> Array:
        from scipy.linalg import lapack

        return np.asarray(lapack.dptsv(self.diagonal + ridge, self.off_diagonal, right)[2])

    def _remainders(self, groups: Indices, ridges: Array) -> tuple[Array, Iterable[Array]]:
        from fourfold_fisher.loops import tridiagonal_forms

        rows = groups.ravel()
        vectors = self.lift.T
        weights = self.regression.weights
        if not np.array_equal(rows, np.arange(len(weights))) or (weights != 1).any():
            vectors = vectors.take(rows, axis=1) / np.sqrt(weights[rows])
        residuals = self._fitted(vectors.T, ridges)
        if groups.shape[1] == 1:
            return residuals, (tridiagonal_forms(self.diagonal + ridge, self.off_diagonal, vectors) for ridge in ridges)
        return residuals, (self._blocks(vectors.T, ridge, groups) for ridge in ridges)


class Nystrom(Decomposition):
    """Ridge regression on the features L⁻¹k(x), where LL' is the kernel among the landmarks that are independent.

    T is diagonal, and holds the eigenvalues of the features' scatter.
    """

    @classmethod
    def of(cls, regression: Regression, kernel: Kernel, matrix: Array) -> "Nystrom":
        from scipy.linalg import eigh, lapack, solve_triangular

        lower, order, rank, _ = lapack.dpstrf(matrix, tol=DEPENDENT * matrix.diagonal().max(), lower=1)
        lower = np.asfortranarray(lower[:rank, :rank]) if rank else np.ones((1, 1))
        kept = order[: len(lower)] - 1
        landmarks = regression.X[regression.landmarks[kept]]
        origin = matrix.mean(axis=0)[kept] if regression.has_intercept else np.zeros(len(kept))
        shares = regression.shares
        roots = np.sqrt(regression.weights)
        targets = regression.targets
        mean = np.zeros(len(kept))
        gram = np.zeros(lower.shape)
        cross = np.zeros((len(kept), targets.shape[1]))
        for rows, block in kernel_blocks(kernel, regression.X, landmarks):
            block -= origin
            mean += shares[rows] @ block
            features = solve_triangular(lower, block.T, lower=True, check_finite=False) * roots[rows]
            gram += features @ features.T
            cross += features @ targets[rows]
        shift = solve_triangular(lower, mean, lower=True, check_finite=False)
        values, vectors = eigh(gram - (roots @ roots) * np.outer(shift, shift), check_finite=False, driver="evd")
        lift = solve_triangular(lower, vectors, lower=True, trans="T", check_finite=False)
        least = ROUNDING * float(regression.weights.sum() * matrix.diagonal().mean()) or 1.0
        return cls(regression, kernel, landmarks, origin + mean, lift, vectors.T @ cross, np.maximum(values, 0), least)

    def _solved(self, ridge: float, right: Array) -> Array:
        return np.asarray(right / (self.diagonal + ridge)[:, None])

    def _remainders(self, groups: Indices, ridges: Array) -> tuple[Array, Iterable[Array]]:
        regression = self.regression
        rows = groups.ravel()
        basis = self._basis(rows)
        residuals = regression.targets[rows] - self._fitted(basis, ridges)
        if groups.shape[1] == 1:
            leverages = (1 / (self.diagonal + ridges[:, None])) @ np.square(basis).T
            return residuals, 1 - regression.shares[rows] - leverages
        roots = np.sqrt(regression.shares[groups])
        centring = np.eye(groups.shape[1]) - roots[:, :, None] * roots[:, None, :]
        return residuals, (centring - self._blocks(basis, ridge, groups) for ridge in ridges)

    def _basis(self, rows: Indices) -> Array:
        """The centred features of some rows along the eigenvectors, times the roots of their weights."""
        blocks = kernel_blocks(self.kernel, self.regression.X[rows], self.landmarks)
        basis: Array = np.concatenate([(block - self.mean_kernel) @ self.lift for _, block in blocks])
        basis *= np.sqrt(self.regression.weights[rows, None])
        return basis
