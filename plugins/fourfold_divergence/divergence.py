"""The divergence between Gaussian classes."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import CEILING, Factors, Pairs
from fourfold_divergence.pair_scorer import PairScorer


@attrs.frozen
class Divergence:
    """The information that tells Gaussian classes apart: ½ tr(Sᵢ⁻¹Sⱼ + Sⱼ⁻¹Sᵢ) − p + ½ d'(Sᵢ⁻¹ + Sⱼ⁻¹)d.

    It sees differences in spread too, so it suits `qda`. With equal covariances it is `mahalanobis`.
    Text of three levels or more, and a two-valued column that is constant in some class, count by their means alone.
    A class whose covariance is singular on the whole table borrows one row's worth of the pooled covariance.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −8 ln(mean of exp(−value/8)).
    """

    name: ClassVar[str] = "divergence"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("soft", "mean", "worst")

    def bind(self, data: DataView) -> "DivergenceScorer":
        return DivergenceScorer.of(data, Pairs.of(data.priors, self.pairs, softness=8, ceiling=CEILING))


class DivergenceScorer(PairScorer):
    """A pair's value is the mean of its two directions, tr(Sᵢ⁻¹(Sⱼ + dd')) − p = ‖Lᵢ⁻¹[Lⱼ d]‖² − p."""

    def values(self, factors: Factors) -> Array:
        sides = ((whitened**2).sum(axis=(1, 2)) for _, _, whitened in self._directions(factors))
        return np.asarray(sum(sides) / 2 - len(factors.kept))[:, None]

    def added(self, factors: Factors, candidates: Indices) -> Array:
        """Take the candidate's residual from its regression in class i. The trace gains that residual's mean square
        in class j over its variance in class i."""
        rows, residuals, independent = factors.border(candidates)
        gains = np.zeros((len(self.differences), len(candidates)))
        for own, other, whitened in self._directions(factors):
            misfit = whitened.swapaxes(1, 2) @ rows[own]
            misfit[:, :-1] -= rows[other]
            misfit[:, -1] -= self.differences[:, candidates]
            gains += (residuals[other] + np.einsum("kpm,kpm->km", misfit, misfit)) / residuals[own] - 1
        return self.values(factors) + gains * independent / 2

    def removed(self, factors: Factors) -> Array:
        """Without column k, tr(A⁻¹B) loses (A⁻¹BA⁻¹)ₖₖ / (A⁻¹)ₖₖ."""
        losses = np.zeros((len(self.differences), len(factors.kept)))
        for own, _, whitened in self._directions(factors):
            inverse = factors.inverse[own]
            losses += ((whitened.swapaxes(1, 2) @ inverse) ** 2).sum(axis=1) / (inverse**2).sum(axis=1) - 1
        return self.values(factors) - losses / 2

    def chance(self, width: int) -> float:
        return self.pairs.chance(self.covariances.moments, width)

    def _directions(self, factors: Factors) -> list[tuple[Indices, Indices, Array]]:
        """Each way round: the places of Sᵢ and of Sⱼ in the stack, and Lᵢ⁻¹[Lⱼ d]."""
        first = self.pairs.first + 1
        second = self.pairs.second + 1
        differences = self.differences[:, factors.columns]
        return [
            (own, other, factors.inverse[own] @ np.dstack([factors.lower[other], differences]))
            for own, other in ((first, second), (second, first))
        ]
