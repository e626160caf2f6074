"""The linear Gaussian rule on each number of leading columns, where the columns are many."""

from collections.abc import Sequence

import numpy as np

from fourfold.arrays import Array
from fourfold.numerics.cholesky import solve_lower
from fourfold.numerics.gaussian import class_covariances, class_factors
from fourfold.numerics.moments import Moments


class LinearPrefixes:
    """What `Densities.prefix_scores` gives at a pooling of 1, without inverting the factor or whitening any row.

    With C = LL', the weights on the first k columns are L⁻ᵀu, where u is L⁻¹m with zeros after its first k entries.
    """

    def __init__(self, moments: Moments, priors: Array, shrinkage: float) -> None:
        self._kept, lower = class_factors(class_covariances(moments, 1, shrinkage))
        self._lower = lower[0]
        self._centre = moments.centre
        self._scale = moments.scale[self._kept, None]
        self._means = solve_lower(self._lower, moments.deviations.T[self._kept] * self._scale)
        self._log_priors = np.log(priors)
        self._rules: dict[tuple[int, ...], tuple[Array, Array]] = {}

    def scores(self, X: Array, widths: Sequence[int]) -> Array:
        """The log densities, up to a constant, on each number of leading columns: widths x rows x classes."""
        key = tuple(widths)
        if key not in self._rules:
            self._rules[key] = self._rule(widths)
        weights, constants = self._rules[key]
        scores = (X - self._centre) @ weights + constants
        return scores.reshape(len(X), len(widths), len(self._log_priors)).swapaxes(0, 1)

    def _rule(self, widths: Sequence[int]) -> tuple[Array, Array]:
        """The weights and the constant of each width and class."""
        within = self._kept[:, None] < np.asarray(widths)
        means = within[:, :, None] * self._means[:, None, :]
        constants = (self._log_priors - (means**2).sum(axis=0) / 2).ravel()
        weights = np.zeros((len(self._centre), len(constants)))
        side_by_side = means.reshape(len(self._kept), len(constants))
        weights[self._kept] = solve_lower(self._lower, side_by_side, transposed=True) * self._scale
        return weights, constants
