"""The Gaussian rule, anywhere from linear to quadratic."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, GaussianFamily, settings
from fourfold_bayes.wide_spaces import worth_trying

_FEW_ROWS = 20


@attrs.frozen
class Gaussian(GaussianFamily):
    """A bell-shaped density for each class: decide by ln qᵢ − ½ ln det Cᵢ − ½ (x − mᵢ)'Cᵢ⁻¹(x − mᵢ).

    Pooling moves each class's covariance toward the pooled one, A = (1 − pooling)·Sᵢ + pooling·S, and shrinkage
    moves that toward its diagonal, Cᵢ = (1 − shrinkage)·A + shrinkage·diag(S).

    Among alternatives, a pooling under 1 sits out if some class has fewer than three different rows. The mean and the
    covariance of two rows would give them back.
    """

    name: ClassVar[str] = "gaussian"
    dense: ClassVar[bool] = True
    screen = staticmethod(worth_trying)
    pooling: float = settings.number(0, 0, 1)
    shrinkage: float = settings.number(0, 0, 1)

    @property
    def title(self) -> str:
        kind = "linear" if self.pooling == 1 else "regularised" if self.pooling else "quadratic"
        return f"{kind} discriminant analysis"

    @property
    def blend(self) -> tuple[float, float]:
        return self.pooling, self.shrinkage

    def suits(self, data: DataView) -> bool:
        if self.pooling == 1:
            return True
        small = np.flatnonzero(np.bincount(data.y) <= _FEW_ROWS).tolist()
        return all(len(np.unique(data.take(np.flatnonzero(data.y == label)).X, axis=0)) >= 3 for label in small)
