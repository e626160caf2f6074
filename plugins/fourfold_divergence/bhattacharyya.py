"""The Bhattacharyya distance between Gaussian classes."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, settings
from fourfold.numerics import CEILING, FormScorer, Pairs, own_covariances


@attrs.frozen
class Bhattacharyya:
    """How little Gaussian classes overlap: d'M⁻¹d / 8 + ½ ln(det M / √(det Sᵢ det Sⱼ)), M = (Sᵢ + Sⱼ) / 2.

    A pair's Bayes error is at most √(qᵢqⱼ)·exp(−value). It sees differences in spread too, so it suits `qda`.
    Text of three levels or more, and a two-valued column that is constant in some class, count by their means alone.
    A class whose covariance is singular on the whole table borrows one row's worth of the pooled covariance.

    `pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
    between, as −ln(mean of exp(−value)).
    """

    name: ClassVar[str] = "bhattacharyya"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    pairs: str = settings.one_of("soft", "mean", "worst")

    def bind(self, data: DataView) -> "BhattacharyyaScorer":
        moments = data.moments
        classes = len(data.classes)
        pairs = Pairs.of(data.priors, self.pairs, ceiling=CEILING / 8)
        covariances = own_covariances(moments, data.X, data.space.categories, blends=pairs.sums(np.eye(classes)) / 2)
        own = slice(1, 1 + classes)
        blended = slice(1 + classes, None)
        vectors = np.zeros((len(covariances.mix), 1, len(moments.scale)))
        vectors[blended, 0] = pairs.differences(moments.deviations * moments.scale)

        def combine(log_determinants: Array, forms: Array) -> Array:
            spreads = log_determinants[blended] - pairs.sums(log_determinants[own]) / 2
            return pairs.combine(forms[blended, 0] / 8 + spreads / 2)

        return BhattacharyyaScorer(covariances, combine, vectors, pairs=pairs)


@attrs.frozen(eq=False, slots=False)
class BhattacharyyaScorer(FormScorer):
    pairs: Pairs = attrs.field(kw_only=True)

    def chance(self, width: int) -> float:
        return self.pairs.chance(self.covariances.moments, width) / 8
