"""The nearest class mean."""

from typing import ClassVar

import attrs

from fourfold import DataView, LinearRule, settings
from fourfold.numerics import distance_scale


@attrs.frozen
class MinimumDistance:
    """The class whose mean is nearest: dᵢ(x) = x'mᵢ − mᵢ'mᵢ / 2.

    This is the Bayes rule for equally likely classes with one spherical covariance. For priors or a loss, use
    `lda(shrinkage=1)`.

    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "minimum_distance"
    honours: ClassVar[set[str]] = {"weights"}
    scale: bool = settings.flag(True)

    def fit(self, data: DataView) -> LinearRule:
        scale = distance_scale(data.moments, data.space.categories) if self.scale else 1.0
        means = data.moments.deviations * scale
        return LinearRule(data.centre, means * scale, -(means**2).sum(axis=1) / 2)
