"""The whole points that fit some conditions best, when the risk is a logistic curve of their total."""

import numpy as np

from fourfold import Array, Indices
from fourfold_points.search import RIDGE, logistic


def whole_points(met: Array, y: Array, mass: Array, most: int) -> tuple[Indices, float, float]:
    """The points, and the slope and intercept of the log odds. `met` is rows x conditions, and none gets 0 points.

    The search starts from the regression's weights at several scales. It then changes one condition's points at a time,
    while that lowers the loss. Of equally good points it takes the smallest.
    """
    # Rows that meet the same conditions are counted together.
    _, first, pattern = np.unique(met @ 2.0 ** np.arange(met.shape[1]), return_index=True, return_inverse=True)
    patterns = met[first]
    cases = np.bincount(pattern, mass).astype(float)
    rates = np.bincount(pattern, mass * y) / cases
    design = np.vstack([np.ones(len(patterns)), patterns.T])
    fitted = logistic(design, rates, cases, np.zeros(len(design)))[0]
    weights = fitted[1:]
    signs = np.where(weights < 0, -1, 1)
    scales = np.arange(1, most + 0.75, 0.5)[:, None] / (np.abs(weights).max() or 1)
    tried = signs * np.clip(np.rint(np.abs(weights) * scales), 1, most)
    moves = np.vstack([np.zeros(len(weights)), np.eye(len(weights)), -np.eye(len(weights))])
    least = np.inf
    while True:
        slopes, intercepts, losses = _rated(tried, patterns, rates, cases, fitted)
        best = int(np.lexsort((np.abs(tried).sum(axis=1), losses.round(6)))[0])
        if losses[best] > least - 1e-4:
            break
        least = losses[best]
        found = tried[best].astype(np.intp), float(slopes[best]), float(intercepts[best])
        tried = tried[best] + moves
        tried = tried[((tried != 0) & (np.abs(tried) <= most)).all(axis=1)]
    return found


def _rated(points: Array, patterns: Array, rates: Array, cases: Array, fitted: Array) -> tuple[Array, Array, Array]:
    """For each row of points, the best slope and intercept, and their loss, starting near the `fitted` weights."""
    totals = points @ patterns.T
    squares = np.square(points).sum(axis=1)
    slopes = points @ fitted[1:] / squares
    intercepts = fitted[0] + (fitted[1:] @ patterns.T - slopes[:, None] * totals) @ cases / cases.sum()
    for _ in range(3):
        chances = 0.5 + np.tanh((slopes[:, None] * totals + intercepts[:, None]) / 2) / 2
        residuals = cases * (rates - chances)
        curvature = cases * chances * (1 - chances)
        flat = curvature.sum(axis=1) + 1e-6
        centres = (curvature * totals).sum(axis=1) / flat
        centred = totals - centres[:, None]
        steps = (residuals * centred).sum(axis=1) - RIDGE * squares * slopes
        steps /= (curvature * centred**2).sum(axis=1) + RIDGE * squares
        slopes = slopes + steps
        intercepts = intercepts + np.clip(residuals.sum(axis=1) / flat, -2, 2) - centres * steps
    odds = slopes[:, None] * totals + intercepts[:, None]
    return slopes, intercepts, (np.logaddexp(0, odds) - rates * odds) @ cases + RIDGE * squares * slopes**2 / 2
