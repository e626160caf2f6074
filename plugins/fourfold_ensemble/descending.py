"""The compiled loop that sends rows down the trees."""

import numpy as np

from fourfold import Array, Indices, Mask
from fourfold.numerics.compiling import compiled


@compiled
def summed(
    cells: Array,
    is_category: Mask,
    roots: Indices,
    features: Indices,
    thresholds: Array,
    missing_left: Mask,
    children: Indices,
    values: Array,
    left_levels: Mask,
    outputs: int,
) -> Array:
    """Rows x outputs: the sum of each output's leaves. The arguments are those of a TreeEnsemble."""
    sums = np.zeros((len(cells), outputs))
    for first in range(0, len(cells), 256):  # A block of rows stays in the cache while every tree reads it.
        for tree in range(len(roots)):
            output = tree % outputs
            for row in range(first, min(first + 256, len(cells))):
                node = roots[tree]
                while features[node] >= 0:
                    cell = cells[row, features[node]]
                    if is_category[features[node]]:
                        left = left_levels[int(thresholds[node]), int(cell)]
                    elif np.isnan(cell):
                        left = missing_left[node]
                    else:
                        left = cell <= thresholds[node]
                    node = children[node] + (0 if left else 1)
                sums[row, output] += values[node]
    return sums
