"""The separation that the best linear rule achieves between Gaussian classes."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import CEILING, Factors, Pairs, Pencil, largest_separation
from fourfold_divergence.pair_scorer import PairScorer


@attrs.frozen
class AndersonBahadur:
    """The margin of the best linear rule, in standard deviations: the largest w'd / (√(w'Sᵢw) + √(w'Sⱼw)).

    The best w is (τSᵢ + (1 − τ)Sⱼ)⁻¹d for some τ between 0 and 1. For Gaussian classes, the minimax linear rule
    errs on each as often as a standard normal variable exceeds this value.
    Text of three levels or more, and a two-valued column that is constant in some class, count by their means alone.
    A class whose covariance is singular on the whole table borrows one row's worth of the pooled covariance.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −ln(mean of exp(−value)).
    """

    name: ClassVar[str] = "anderson_bahadur"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("worst", "mean", "soft")

    def bind(self, data: DataView) -> "SeparationScorer":
        return SeparationScorer.of(data, Pairs.of(data.priors, self.pairs, ceiling=CEILING**0.5 / 2))


class SeparationScorer(PairScorer):
    """One pencil for each pair serves every τ and every candidate, at O(p) for each."""

    def values(self, factors: Factors) -> Array:
        return self._pencil(factors).minimax()[1]

    def added(self, factors: Factors, candidates: Indices) -> Array:
        """The form gains the square of the candidate's unexplained difference, over its unexplained variance."""
        pencil = self._pencil(factors)
        first = self.pairs.first + 1
        second = self.pairs.second + 1
        rows, residuals, independent = factors.border(candidates)
        # The candidate's slopes on the basis in each class. Its slopes in the blend are a weighted mean of the two.
        own, other = (
            (factors.lower[side].swapaxes(1, 2) @ pencil.basis).swapaxes(1, 2) @ rows[side] / shares
            for side, shares in ((first, pencil.shares), (second, 1 - pencil.shares))
        )
        unexplained = self.differences[:, candidates] - (other * pencil.differences).sum(axis=1)
        shifts = (own - other) * pencil.shares * pencil.differences
        misfits = (own - other) ** 2 * pencil.shares * (1 - pencil.shares)

        def form(tau: Array) -> Array:
            precisions = pencil.precisions(tau)
            difference = unexplained - tau * np.einsum("kpm,...kpm->...km", shifts, precisions)
            variance = tau * residuals[first] + (1 - tau) * residuals[second]
            variance += tau * (1 - tau) * np.einsum("kpm,...kpm->...km", misfits, precisions)
            return np.asarray(pencil.form(precisions) + independent * difference**2 / variance)

        return largest_separation(form, unexplained.shape)[1]

    def removed(self, factors: Factors) -> Array:
        """Without column k, d'A⁻¹d loses (A⁻¹d)ₖ² / (A⁻¹)ₖₖ."""
        pencil = self._pencil(factors)
        basis = pencil.basis.swapaxes(1, 2)
        terms = np.stack([basis * pencil.differences, basis**2])

        def form(tau: Array) -> Array:
            precisions = pencil.precisions(tau)
            solved, diagonal = (np.einsum("kpm,...kpm->...km", each, precisions) for each in terms)
            return np.asarray(pencil.form(precisions) - solved**2 / diagonal)

        return largest_separation(form, (len(basis), len(factors.kept)))[1]

    def chance(self, width: int) -> float:
        """With equal covariances the value is √(d'S⁻¹d) / 2."""
        return float(np.sqrt(self.pairs.chance(self.covariances.moments, width)) / 2)

    def _pencil(self, factors: Factors) -> Pencil:
        lower = factors.lower[1:]
        return Pencil.of(lower[self.pairs.first], lower[self.pairs.second], self.differences[:, factors.columns])
