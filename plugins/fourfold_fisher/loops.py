"""The compiled loop of `kda`. Importing this loads numba."""

import numpy as np

from fourfold import Array
from fourfold.numerics.compiling import compiled


@compiled
def tridiagonal_forms(diagonal: Array, beside: Array, vectors: Array) -> Array:
    """q'T⁻¹q for each column q. With T = LDL' it is Σ (L⁻¹q)²/D, and L has one entry below its diagonal."""
    solved = np.zeros(vectors.shape[1])
    sums = np.zeros(vectors.shape[1])
    pivot = 1.0
    for place in range(len(diagonal)):
        link = beside[place - 1] if place else 0.0
        carried = link / pivot
        pivot = diagonal[place] - carried * link
        share = 1 / pivot
        for each in range(len(sums)):
            solved[each] = vectors[place, each] - carried * solved[each]
            sums[each] += solved[each] * solved[each] * share
    return sums
