"""Quadratic discriminant analysis."""

from typing import ClassVar

import attrs

from fourfold import GaussianFamily
from fourfold_bayes.wide_spaces import worth_trying


@attrs.frozen
class Qda(GaussianFamily):
    """Quadratic discriminant analysis: decide by ln qᵢ − ½ ln det Sᵢ − ½ (x − mᵢ)'Sᵢ⁻¹(x − mᵢ).

    It wants many more rows in each class than features. With fewer, use gaussian with some pooling.
    """

    name: ClassVar[str] = "qda"
    title: ClassVar[str] = "quadratic discriminant analysis"
    dense: ClassVar[bool] = True
    screen = staticmethod(worth_trying)

    @property
    def blend(self) -> tuple[float, float]:
        return 0, 0
