"""The normal equations P·wᵢ = θᵢ of a Φ-discriminant, from class moments."""

import attrs
import numpy as np

from fourfold import Array
from fourfold.numerics import Covariances, Moments


@attrs.frozen(eq=False)
class NormalEquations:
    """P/n and θᵢ/n for the terms (x − centre)·scale. The term 1, if there is one, adds the prior to each estimate."""

    centre: Array
    products: Covariances
    targets: Array
    intercepts: Array

    @classmethod
    def of(cls, moments: Moments, priors: Array, constant: bool) -> "NormalEquations":
        centre = priors @ moments.means if constant else np.zeros(len(moments.origin))
        means = moments.offsets + (moments.origin - centre)
        mix = priors / np.where(moments.counts > 0, moments.counts, 1)
        sizes = np.sqrt(mix @ moments.squares + priors @ means**2)
        scale = moments.scale if constant else 1 / np.where(sizes > 0, sizes, np.inf)
        products = Covariances(moments, scale, mix[None], np.ones(1), np.sqrt(priors)[:, None] * means * scale)
        intercepts = priors if constant else np.zeros(len(priors))
        return cls(centre, products, priors[:, None] * means * scale, intercepts)


def pair_sums(loss: Array) -> tuple[float, Array]:
    """Over the pairs j < k, with z = L[:, k] − L[:, j]: the sum of Rⱼₖ = max z², and the sum of zz'."""
    worst = sum(float(np.square(loss[:, j + 1 :] - loss[:, j, None]).max(axis=0).sum()) for j in range(len(loss) - 1))
    centred = loss - loss.mean(axis=1, keepdims=True)
    return worst, len(loss) * centred @ centred.T
