"""The decomposition of a Gaussian kernel whose rank is low, as it is on a few columns. The kernel is never formed."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from fourfold import Array, Indices
from fourfold_fisher.kernel_ridge import ROUNDING, Decomposition, Nystrom, Regression, Whole
from fourfold_fisher.kernels import GaussianKernel, Kernel

_MOST_RANK = 0.55
"""Past this share of the landmarks, it is quicker to decompose the whole kernel."""
_MOST_CELLS = 1 << 23


def decomposed(
    regression: Regression, kernels: Sequence[Kernel], cases: Array, tolerance: float
) -> Iterator[Decomposition]:
    """As `Regression.decomposed`, with each kernel within a tolerance where that saves time.

    If every row is a landmark, the tolerance holds for the new `cases` too.
    """
    from fourfold_fisher.loops import gaussian_factor

    points = regression.X
    if len(regression.landmarks) == len(points):
        points = np.concatenate([points, cases])
        eligible = np.ones(len(points), dtype=bool)
    else:
        eligible = np.bincount(regression.landmarks, minlength=len(points)) > 0
    by_column = np.ascontiguousarray(points.T)
    most = min(int(_MOST_RANK * len(regression.landmarks)), _MOST_CELLS // len(points))
    too_narrow = 0.0  # A narrower kernel than one that was given up has a higher rank still.
    for kernel in kernels:
        assert isinstance(kernel, GaussianKernel)
        if kernel.sigma > too_narrow:
            factor, pivots = gaussian_factor(by_column, eligible, kernel.sigma, tolerance, most)
            if len(pivots):
                yield LowRank.of_factor(regression, kernel, points, factor, pivots)
                continue
            too_narrow = kernel.sigma
        if 2 < len(regression.landmarks) == len(regression.X):
            yield Whole.of(regression, kernel, kernel.of(kernel.base(regression.X, regression.X)))
        else:
            yield from regression.decomposed([kernel])


@attrs.frozen(eq=False)
class LowRank(Nystrom):
    """The landmarks are the pivots of the kernel's factor, which gives every row's features at no further cost."""

    basis: Array

    @classmethod
    def of_factor(
        cls, regression: Regression, kernel: Kernel, points: Array, factor: Array, pivots: Indices
    ) -> "LowRank":
        from scipy.linalg import eigh, solve_triangular

        upper = np.triu(factor[:, pivots])
        features = factor[:, : len(regression.X)]
        mean = features @ regression.shares
        features = (features - mean[:, None]) * np.sqrt(regression.weights)
        values, vectors = eigh(features @ features.T, check_finite=False, driver="evd")
        basis = features.T @ vectors
        return cls(
            regression,
            kernel,
            landmarks=points[pivots],
            mean_kernel=mean @ upper,
            lift=solve_triangular(upper, vectors, check_finite=False),
            projections=basis.T @ regression.targets,
            diagonal=np.maximum(values, 0),
            least=ROUNDING * float(regression.weights.sum()),
            basis=basis,
        )

    def _basis(self, rows: Indices) -> Array:
        return self.basis.take(rows, axis=0)
