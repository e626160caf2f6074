"""From a regression's outputs to probabilities: softmax(slope·outputs + shifts), fitted to held-out outputs."""

import numpy as np

from fourfold import Array
from fourfold.numerics import softmax

_STANDARD_ERRORS = 2


def calibrated(outputs: Array, truth: Array, mass: Array) -> tuple[float, Array]:
    """The likeliest slope, at least 1, and shifts.

    The shifts rescue a class that lies between others, whose output may never be the highest. They stay 0, so that the
    highest output wins, unless they lower the errors by two standard errors.
    """
    rows, classes = truth.shape
    targets = (rows * truth + 1) / (rows + classes)  # One more row of each class keeps the slope finite.
    point = _newton(np.append(float(classes), np.zeros(classes)), outputs, targets, mass, free=1)
    right = truth[np.arange(rows), outputs.argmax(axis=1)]
    if (right == 0).sum() > _STANDARD_ERRORS**2:  # Fewer errors than that cannot be mended beyond doubt.
        shifted = _newton(point, outputs, targets, mass, free=classes + 1)
        gains = mass * (truth[np.arange(rows), (shifted[0] * outputs + shifted[1:]).argmax(axis=1)] - right)
        if gains.sum() > _STANDARD_ERRORS * np.linalg.norm(gains):
            point = shifted
    return float(point[0]), point[1:]


def _newton(point: Array, outputs: Array, targets: Array, mass: Array, free: int) -> Array:
    """Newton's method on the first so many of the slope and the shifts, in steps that are too short to run away."""
    for _ in range(50):
        gradient, hessian = _derivatives(point, outputs, targets, mass)
        step = np.zeros(len(point))
        step[:free] = np.linalg.solve(hessian[:free, :free], gradient[:free])
        if point[0] == 1 and step[0] <= 0:
            step[0] = 0
            step[1:free] = np.linalg.solve(hessian[1:free, 1:free], gradient[1:free])
        step /= max(1, 3 * abs(step[0]) / point[0], np.abs(step[1:]).max())
        point = point + step
        point[0] = max(point[0], 1)
        if np.abs(step).max() < 1e-3:
            break
    return point


def _derivatives(point: Array, outputs: Array, targets: Array, mass: Array) -> tuple[Array, Array]:
    """The gradient of the log likelihood, and the Hessian of its negative.

    The Hessian has a floor, since a common shift changes nothing.
    """
    probabilities = softmax(point[0] * outputs + point[1:])
    offsets = outputs - (probabilities * outputs).sum(axis=1, keepdims=True)
    weighted = probabilities * mass[:, None]
    gradient = np.append(mass @ (targets * offsets).sum(axis=1), mass @ (targets - probabilities))
    hessian = np.diag(np.append((weighted * offsets**2).sum(), weighted.sum(axis=0)) + 1e-6)
    hessian[1:, 1:] -= weighted.T @ probabilities
    hessian[0, 1:] = hessian[1:, 0] = (weighted * offsets).sum(axis=0)
    return gradient, hessian
