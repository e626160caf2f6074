"""Fisher's ratio of the scatter between the classes to that within them."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView
from fourfold.numerics import CEILING, Covariances, FormScorer, chi_square_limit, contrasts


@attrs.frozen
class Fisher:
    """The scatter between the classes over that within them: tr(W⁻¹(T − W)).

    For two classes it ranks subsets as `wilks` does. With more, one distant class can outweigh the rest, which
    `wilks` and `mahalanobis` resist better.
    """

    name: ClassVar[str] = "fisher"
    offers: ClassVar[set[str]] = {"monotone"}
    honours: ClassVar[set[str]] = {"weights"}

    def bind(self, data: DataView) -> FormScorer:
        moments = data.moments
        between = contrasts(moments.deviations * moments.scale, moments.counts / moments.total)
        vectors = np.stack([np.zeros_like(between), between])
        return FisherScorer(Covariances.within(moments), _trace, vectors, between)


def _trace(log_determinants: Array, forms: Array) -> Array:
    return np.asarray(np.minimum(forms[1].sum(axis=0), CEILING))


class FisherScorer(FormScorer):
    def chance(self, width: int) -> float:
        """For useless columns, n times the gain is χ² on width·(s − 1) degrees of freedom, times 1 + the mean root."""
        moments = self.covariances.moments
        roots = max(len(moments.counts) - 1, 1)
        return chi_square_limit(width * roots) * (1 + self.reach / roots) / max(moments.rows - roots - width - 2, 1)
