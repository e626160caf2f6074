"""Wilks' lambda."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, settings
from fourfold.numerics import CEILING, FLOOR, Covariances, FormScorer, Moments, chi_square_limit


@attrs.frozen
class Wilks:
    """How little of the scatter lies within the classes: −ln Λ, where Λ = det W / det T.

    It is the likelihood ratio for equal means. For two classes 1 − Λ is the R² of regressing the class on the
    features. `ridge` is added to the diagonals of W and T, as a share of each column's total scatter. Where there are
    more features than rows, a ridge of about 3 keeps a search from fitting their chance correlations.
    """

    name: ClassVar[str] = "wilks"
    title: ClassVar[str] = "Wilks' lambda"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights"}
    ridge: float = settings.number(0, 0, 1e6)

    def bind(self, data: DataView) -> FormScorer:
        return WilksScorer.of(data.moments, self.ridge)


class WilksScorer(FormScorer):
    @classmethod
    def of(cls, moments: Moments, ridge: float = 0) -> "WilksScorer":
        covariances = Covariances.within(moments)
        if ridge:
            covariances = attrs.evolve(covariances, ridge=np.tile(ridge * (moments.scale > 0), (2, 1)).astype(float))
        # For two classes, det T / det W is 1 + c·d'W⁻¹d.
        rising = np.diff(moments.deviations, axis=0) * moments.scale if len(moments.counts) == 2 else None
        # Once every direction parts the classes perfectly, only rounding is left to rank by, so such sets tie.
        ceiling = np.log(CEILING) - (len(moments.counts) - 2) * np.log(FLOOR)
        return cls(covariances, lambda logs, _: np.minimum(logs[0] - logs[1], ceiling), rising=rising)

    def chance(self, width: int) -> float:
        """Bartlett: for useless columns, −n ln Λ is χ² on width·(s − 1) degrees of freedom."""
        moments = self.covariances.moments
        classes = len(moments.counts)
        gain = chi_square_limit(width * (classes - 1)) / max(moments.rows - 1 - (width + classes) / 2, 1)
        ridge = self.covariances.ridge
        return gain if ridge is None else gain / (1 + float(ridge.max()))
