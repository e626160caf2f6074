"""The compiled loops. Importing this loads numba."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled

_TIE = 1e-7


@compiled
def correct(X: Array, y: Indices, stakes: Array, epochs: int, weights: Array, best: Array) -> bool:
    """Fixed-increment correction of `weights`, keeping in `best` those of least loss. Says if no row is left wrong.

    `stakes` is rows x decisions. Weights are counted on all rows when they end a pass, or outlast all before them.
    """
    scores = np.empty(len(weights))
    least = np.inf
    run = 0
    longest = 0
    for _ in range(epochs):
        for row in range(len(X)):
            decided = _decide(X, row, y[row], weights, scores)
            stake = stakes[row, decided]
            if (stake > 0 and run > longest) or row == len(X) - 1:
                longest = max(run, longest)
                loss = 0.0
                for other in range(len(X)):
                    loss += stakes[other, _decide(X, other, y[other], weights, scores)]
                    if loss >= least:
                        break
                if loss < least:
                    least = loss * (1 - _TIE)
                    for cell in range(weights.size):
                        best.flat[cell] = weights.flat[cell]
                if least == 0:
                    return True
            run = 0 if stake > 0 else run + 1
            for column in range(X.shape[1] if stake > 0 else 0):
                weights[y[row], column] += stake * X[row, column]
                weights[decided, column] -= stake * X[row, column]
    return False


@compiled
def follow(X: Array, y: Indices, stakes: Array, weights: Array, total: Array) -> bool:
    """One pass of correction, which adds the `weights` to `total` after each row. Says if no row was wrong."""
    scores = np.empty(len(weights))
    all_right = True
    for row in range(len(X)):
        decided = _decide(X, row, y[row], weights, scores)
        stake = stakes[row, decided]
        all_right &= decided == y[row]
        for column in range(X.shape[1]):
            weights[y[row], column] += stake * X[row, column]
            weights[decided, column] -= stake * X[row, column]
            for each in range(len(weights)):
                total[each, column] += weights[each, column]
    return all_right


@compiled
def _decide(X: Array, row: int, label: int, weights: Array, scores: Array) -> int:
    """The class with the highest score. A tie goes against the row's own."""
    decided = 0
    for each in range(len(weights)):
        score = -2 * _TIE if each == label else 0.0
        for column in range(X.shape[1]):
            score += weights[each, column] * X[row, column]
        scores[each] = score
        if score > scores[decided] + _TIE:
            decided = each
    return decided


@compiled
def raise_margins(basis: Array, margins: Array, steps: int) -> None:
    """Ho and Kashyap's b ← b + ρ(e + |e|), where e = Yw − b and Yw is b's projection on an orthonormal basis.

    It stops when Yw is positive, or when no margin rises.
    """
    for _ in range(steps):
        fitted = np.dot(basis, np.dot(margins, basis))
        separated = True
        settled = True
        for row in range(len(margins)):
            separated &= fitted[row] > _TIE * margins[row]
            settled &= fitted[row] < (1 + _TIE) * margins[row]
        if separated or settled:
            return
        for row in range(len(margins)):
            margins[row] += 1.8 * max(fitted[row] - margins[row], 0.0)
