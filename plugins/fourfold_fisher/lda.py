"""Linear discriminant analysis."""

from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, GaussianFamily, GaussianRule, GaussianStatistics, record, settings


@attrs.frozen
class Lda(GaussianFamily):
    """Linear discriminant analysis: decide by cᵢ + wᵢ'x, with wᵢ = C⁻¹mᵢ and cᵢ = ln qᵢ − mᵢ'wᵢ/2.

    C = (1 − shrinkage)·S + shrinkage·diag(S), where S is the pooled covariance. `recognizer.rule` also has
    `classifying_functions()`, the canonical `variates(X)` with their `shares`, and Mahalanobis `distances(X)`.
    """

    name: ClassVar[str] = "lda"
    title: ClassVar[str] = "linear discriminant analysis"
    shrinkage: float = settings.number(0, 0, 1)

    @property
    def blend(self) -> tuple[float, float]:
        return 1, self.shrinkage

    def fit(self, data: DataView) -> "LdaRule":
        densities, statistics = GaussianStatistics.fit(data, *self.blend)
        return LdaRule(densities, statistics=statistics)


@record("fourfold_fisher.LdaRule")
class LdaRule(GaussianRule):
    def classifying_functions(self) -> tuple[Array, Array]:
        """The constants cᵢ and the weights wᵢ (classes x columns), in the units of the table."""
        whitening = self._whitening
        means = self.densities.means + self.densities.centre @ whitening
        return self.densities.log_priors - (means**2).sum(axis=1) / 2, means @ whitening.T

    def distances(self, X: Array) -> Array:
        """The squared Mahalanobis distance of each row from each class mean."""
        whitened = (X - self.densities.centre) @ self._whitening
        return np.stack([((whitened - mean) ** 2).sum(axis=1) for mean in self.densities.means], axis=1)

    def variates(self, X: Array) -> Array:
        """Each row's canonical variates, which have unit variance within the classes."""
        return (X - self.densities.centre) @ self.directions

    @property
    def directions(self) -> Array:
        """Columns x canonical variates."""
        return self._whitening @ self._canonical[1].T

    @property
    def shares(self) -> Array:
        """Each canonical variate's share of the separation."""
        separation = self._canonical[0] ** 2
        return np.asarray(separation / (separation.sum() or 1))

    @cached_property
    def _whitening(self) -> Array:
        return np.asarray(self.densities.whitening()[0])

    @cached_property
    def _canonical(self) -> tuple[Array, Array]:
        priors = np.exp(self.densities.log_priors)
        means = self.densities.means
        _, lengths, axes = np.linalg.svd(np.sqrt(priors)[:, None] * (means - priors @ means), full_matrices=False)
        return lengths[: len(priors) - 1], axes[: len(priors) - 1]
