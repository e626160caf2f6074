"""From a regression's outputs to probabilities: softmax(slope·outputs + shifts), fitted to held-out outputs."""

import numpy as np

from fourfold import Array
from fourfold.numerics import softmax

_STANDARD_ERRORS = 2


def calibrated(outputs: Array, truth: Array, mass: Array) -> tuple[float, Array]:
    """The likeliest slope, at least 1, and shifts.

    `mass` says how many cases each row counts as.

    The shifts rescue a class that lies between others, whose output may never be the highest. They stay 0, so that the
    highest output wins, unless they lower the errors by two standard errors.
    """
    rows, classes = truth.shape
    cases = max(rows, mass.sum())
    targets = (cases * truth + 1) / (cases + classes)  # One more case of each class keeps the slope finite.
    point = np.append(_slope(outputs, targets, mass), np.zeros(classes))
    right = truth[np.arange(rows), outputs.argmax(axis=1)]
    if (right == 0).sum() > _STANDARD_ERRORS**2:  # Fewer errors than that cannot be mended beyond doubt.
        shifted = _newton(point, outputs, targets, mass)
        gains = mass * (truth[np.arange(rows), (shifted[0] * outputs + shifted[1:]).argmax(axis=1)] - right)
        if gains.sum() > _STANDARD_ERRORS * np.linalg.norm(gains):
            point = shifted
    return float(point[0]), point[1:]


def _slope(outputs: Array, targets: Array, mass: Array) -> float:
    """Newton's method on the slope alone, in steps that are too short to run away."""
    gaps = np.ascontiguousarray(outputs.T)
    gaps = gaps - gaps.max(axis=0)
    wanted = mass @ (targets.T * gaps).sum(axis=0)
    slope = float(len(gaps))
    for _ in range(50):
        odds = np.exp(slope * gaps)
        totals = odds.sum(axis=0)
        odds *= gaps
        mean = odds.sum(axis=0) / totals
        variance = (odds * gaps).sum(axis=0) / totals - mean**2
        step = float((wanted - mass @ mean) / (mass @ variance + 1e-6))
        if slope == 1 and step <= 0:
            break
        slope = max(slope + min(max(step, -slope / 3), slope), 1.0)
        if abs(step) < 1e-2:
            break
    return slope


def _newton(point: Array, outputs: Array, targets: Array, mass: Array) -> Array:
    """The same on the slope and the shifts together."""
    for _ in range(50):
        gradient, hessian = _derivatives(point, outputs, targets, mass)
        step = np.linalg.solve(hessian, gradient)
        if point[0] == 1 and step[0] <= 0:
            step[0] = 0
            step[1:] = np.linalg.solve(hessian[1:, 1:], gradient[1:])
        step /= max(1, 3 * abs(step[0]) / point[0], np.abs(step[1:]).max())
        point = point + step
        point[0] = max(point[0], 1)
        if np.abs(step).max() < 1e-2:
            break
    return point


def _derivatives(point: Array, outputs: Array, targets: Array, mass: Array) -> tuple[Array, Array]:
    """The gradient of the log likelihood, and the Hessian of its negative.

    The Hessian has a floor, since a common shift changes nothing.
    """
    probabilities = softmax(point[0] * outputs + point[1:])
    offsets = outputs - np.einsum("ij,ij->i", probabilities, outputs)[:, None]
    weighted = probabilities * mass[:, None]
    gradient = np.append((mass @ (targets * offsets)).sum(), mass @ (targets - probabilities))
    hessian = np.diag(np.append((weighted * offsets**2).sum(), mass @ probabilities) + 1e-6)
    hessian[1:, 1:] -= weighted.T @ probabilities
    hessian[0, 1:] = hessian[1:, 0] = mass @ (probabilities * offsets)
    return gradient, hessian
