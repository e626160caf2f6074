"""The compiled loop that sends rows down the trees."""

import numpy as np

from fourfold import Array, Indices, Mask
from fourfold.numerics.compiling import compiled

_BLOCK = 512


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
    """Outputs x rows: the sum of each output's leaves. The arguments are those of a TreeEnsemble.

    A tree's nodes lie together, each before its children. So every split is tried in turn on a whole block of rows,
    and moves those that have reached it. That has no branch to mispredict, and is quicker than following each row.
    """
    sums = np.zeros((outputs, cells.shape[1]))
    places = np.empty(_BLOCK, dtype=np.int64)
    for first in range(0, cells.shape[1], _BLOCK):
        count = min(_BLOCK, cells.shape[1] - first)
        for tree in range(len(roots)):
            for row in range(count):
                places[row] = roots[tree]
            for node in range(roots[tree], roots[tree + 1] if tree + 1 < len(roots) else len(features)):
                if features[node] < 0:
                    continue
                column = cells[features[node], first : first + count]
                left = np.int64(children[node])
                threshold = thresholds[node]
                if is_category[features[node]]:
                    goes_left = left_levels[int(threshold)]
                    for row in range(count):
                        child = left + 1 - goes_left[np.uint32(column[row])]
                        places[row] = child if places[row] == node else places[row]
                elif missing_left[node]:  # A comparison with a missing value is false.
                    for row in range(count):
                        child = left + (column[row] > threshold)
                        places[row] = child if places[row] == node else places[row]
                else:
                    for row in range(count):
                        child = left + 1 - (column[row] <= threshold)
                        places[row] = child if places[row] == node else places[row]
            own = sums[tree % outputs, first : first + count]
            for row in range(count):
                own[row] += values[np.uint64(places[row])]
    return sums
