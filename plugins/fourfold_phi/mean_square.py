"""The mean-square bound ε, which serves both as a feature criterion and as a discriminant criterion."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Judge, Outcome, settings
from fourfold.numerics import FormScorer, chi_square_limit
from fourfold_phi.least_squares import NormalEquations, pair_sums


@attrs.frozen
class MeanSquare:
    """How near a Φ-discriminant can come to the Bayes rule: −ε, where ε = Σ over j < k of Rⱼₖ − θⱼₖ'P⁻¹θⱼₖ/n.

    P = ΣΦΦ' over all rows, θⱼₖ = Σ (L[i][k] − L[i][j])·Φ over the rows of each class i, and Rⱼₖ is the largest
    (L[i][k] − L[i][j])². ε bounds the mean-square distance to the Bayes discriminants. `constant` adds the term 1.
    """

    name: ClassVar[str] = "mean_square"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights"}
    constant: bool = settings.flag(True)

    def bind(self, data: DataView) -> FormScorer:
        equations = NormalEquations.of(data.moments, data.priors, self.constant)
        worst, products = pair_sums(data.loss)
        start = equations.intercepts @ products @ equations.intercepts - worst
        # One vector for each pair of classes sums to the same form as one for each eigenvector of Σzz'.
        values, axes = np.linalg.eigh(products)
        vectors = (axes * np.sqrt(np.maximum(values, 0)))[:, values > 1e-12 * values[-1]].T @ equations.targets

        def combine(_: Array, forms: Array) -> Array:
            scores = start + forms[0].sum(axis=0)
            return np.where(scores < -1e-9 * worst, scores, 0.0)  # Perfect fits tie, however they were rounded.

        return _Scorer(equations.products, combine, vectors[None], vectors, data)


@attrs.frozen(eq=False, slots=False)
class _Scorer(FormScorer):
    data: DataView = attrs.field(default=None)

    def chance(self, width: int) -> float:
        """Useless columns explain about χ²/n of the variance of each z."""
        priors = self.data.priors
        freedom = len(self.data.classes) - 1
        variance = np.trace(pair_sums(self.data.loss)[1] @ (np.diag(priors) - np.outer(priors, priors)))
        return float(variance * chi_square_limit(width * freedom) / freedom / self.data.cases)


@attrs.frozen
class MeanSquareJudge(Judge):
    """The squared error of the pairwise discriminants: a row of class i loses Σ over j < k of Rⱼₖ − 2zuⱼₖ + uⱼₖ².

    Here z = L[i][k] − L[i][j]. For phi on its own training rows, the mean is ε. It also judges any rule that gives
    probabilities.
    """

    name: ClassVar[str] = "mean_square"
    needs: ClassVar[set[str]] = {"estimates"}
    honours: ClassVar[set[str]] = {"loss"}

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        assert outcome.estimates is not None
        worst, products = pair_sums(test.loss)
        pulled = outcome.estimates @ products
        return np.asarray(
            worst + (pulled * outcome.estimates).sum(axis=2) - 2 * pulled[:, np.arange(len(test)), test.y]
        )
