"""The compiled loops of a fuzzy relation R, cells x classes. Class j gets the largest D(c) ⊗ R(c, j) over the cells.

`starts`, `cells` and `degrees` are those of a Firing. ⊗ is the product, or else the minimum.
"""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled

_TIE = 1e-9


@compiled
def compose(starts: Indices, cells: Indices, degrees: Array, relation: Array, product: bool) -> Array:
    """Cases x classes."""
    outputs = np.zeros((len(starts) - 1, relation.shape[1]))
    for case in range(len(outputs)):
        for label in range(relation.shape[1]):
            best = 0.0
            for entry in range(starts[case], starts[case + 1]):
                degree = degrees[entry]
                strength = relation[cells[entry], label]
                best = max(best, degree * strength if product else min(degree, strength))
            outputs[case, label] = best
    return outputs


@compiled
def gradient(
    starts: Indices, cells: Indices, degrees: Array, relation: Array, product: bool, targets: Array, mass: Array
) -> Array:
    """The derivative by R of ½ Σ mass·(output − target)².

    It flows to the winning cell. Cells that tie share it, and where R ties with D under the minimum, R has it.
    """
    slopes = np.zeros(relation.shape)
    winners = np.empty(len(relation), np.intp)
    for case in range(len(targets)):
        for label in range(relation.shape[1]):
            best = 0.0
            count = 0
            for entry in range(starts[case], starts[case + 1]):
                degree = degrees[entry]
                strength = relation[cells[entry], label]
                value = degree * strength if product else min(degree, strength)
                if value >= best - _TIE:
                    count = 0 if value > best + _TIE else count
                    winners[count] = entry
                    best = max(best, value)
                    count += 1
            miss = mass[case] * (best - targets[case, label]) / count
            for place in range(count if miss else 0):
                degree = degrees[winners[place]]
                cell = cells[winners[place]]
                slopes[cell, label] += miss * (degree if product else 1.0 * (relation[cell, label] <= degree + _TIE))
    return slopes
