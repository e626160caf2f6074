"""What every Gaussian discriminant shares: its rule, and the fast paths that one Cholesky factor allows."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.numerics.gaussian import Densities, class_covariances, leave_one_out
from fourfold.numerics.gaussian_trial import GaussianTrial
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.pen import Pen
from fourfold.records import record


@record("fourfold.GaussianRule")
class GaussianRule:
    """The Bayes rule for Gaussian class densities."""

    densities: Densities

    def scores(self, X: Array) -> Array:
        return self.densities.scores(X)

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        densities, shared = self.densities, len(self.densities.whiteners) == 1
        pen.reserve(len(densities.means) * len(inputs) * (1 if shared else len(inputs) // 2))
        whitening = densities.whitening()
        weights = (whitening @ densities.means[:, :, None])[:, :, 0]
        constants = densities.log_priors - (densities.means**2).sum(axis=1) / 2
        if shared:
            return pen.linears(weights, inputs, constants - weights @ densities.centre)
        constants += np.log(np.diagonal(densities.whiteners, axis1=1, axis2=2)).sum(axis=1)
        centred, classes = pen.centred(inputs, densities.centre), zip(whitening, weights, constants, strict=True)
        return [pen.quadratic(-each @ each.T / 2, row, centred, c - constants.max()) for each, row, c in classes]


class GaussianFamily:
    """A base for discriminants with Cᵢ = (1 − shrinkage)((1 − pooling)Sᵢ + pooling·S) + shrinkage·diag(S)."""

    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}

    @property
    def blend(self) -> tuple[float, float]:
        """The pooling and the shrinkage."""
        raise NotImplementedError

    def fit(self, data: DataView) -> GaussianRule:
        return GaussianRule(Densities.fit(data.moments, data.priors, *self.blend))

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array] | None:
        if len(data.column_names) >= len(data):  # The rule then works in the span of the rows, which mixes columns.
            return None
        return Densities.fit(data.moments, data.priors, *self.blend).prefix_scores

    def trial(self, data: DataView, X: Array, soft: bool) -> GaussianTrial:
        return GaussianTrial(class_covariances(data.moments, *self.blend), data.priors, X, soft)

    def leave_one_out(self, data: DataView) -> Array | None:
        pooling, shrinkage = self.blend
        if shrinkage or data.has("weights") or (scores := leave_one_out(data.moments, data.X, data.y, pooling)) is None:
            return None
        return scores + np.log(data.priors if data.has("priors") else data.counts - np.eye(len(data.classes))[data.y])
