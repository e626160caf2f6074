"""The Mahalanobis distance between class means."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, settings
from fourfold.numerics import CEILING, Covariances, FormScorer, Pairs, chi_square_limit, contrasts


@attrs.frozen
class Mahalanobis:
    """The squared distance between class means, in units of the pooled covariance: d'S⁻¹d.

    It suits `lda`, and cannot see classes that differ only in spread.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −8 ln(mean of exp(−value/8)). With "mean", or two classes, `branch_and_bound` runs compiled.
    """

    name: ClassVar[str] = "mahalanobis"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("soft", "mean", "worst")

    def bind(self, data: DataView) -> "MahalanobisScorer":
        moments = data.moments
        pairs = Pairs.of(data.priors, self.pairs, softness=8, ceiling=CEILING)
        means = moments.deviations * moments.scale
        differences = pairs.differences(means)
        # The mean of dd' over the pairs is the scatter of the means over Σ qᵢqⱼ, so s − 1 vectors stand for them all.
        rising = contrasts(means, data.priors) / np.sqrt((1 - data.priors @ data.priors) / 2)
        return MahalanobisScorer(
            Covariances.pooled(moments),
            lambda _, forms: pairs.combine(forms[1]),
            np.stack([np.zeros_like(differences), differences]),
            rising=rising if self.pairs == "mean" or len(means) == 2 else None,
            pairs=pairs,
        )


@attrs.frozen(eq=False, slots=False)
class MahalanobisScorer(FormScorer):
    pairs: Pairs = attrs.field(kw_only=True)

    def chance(self, width: int) -> float:
        """Useless columns gain (1/nᵢ + 1/nⱼ + the distance so far / n) times χ²."""
        moments = self.covariances.moments
        return self.pairs.chance(moments, width) + self.reach / moments.rows * chi_square_limit(width)
