"""The weights with which to mix the probabilities of several rules."""

import numpy as np

from fourfold.arrays import Array

_LEAST_WEIGHT = 0.1
"""A rule that would count for less is left out. It would add little but size and time."""


def blend_weights(residuals: Array) -> Array:
    """The weights, at least 0 and adding up to 1, whose mix of some rules has the least sum of squared residuals.

    Args:
        residuals: For each rule, its held-out probabilities less the truth, in any shape. Weigh a row by the root of
            its weight.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import blend_weights
        >>> blend_weights(np.array([[1.0, 0.0], [0.0, 2.0], [3.0, 3.0]])).round(2).tolist()
        [0.8, 0.2, 0.0]
    """
    from scipy.optimize import nnls

    flat = residuals.reshape(len(residuals), -1)
    products = flat @ flat.T
    values, vectors = np.linalg.eigh(products / (products.diagonal().max() or 1))
    # The least ‖Rv‖² + (Σv − 1)² over v ≥ 0 is a multiple of the best weights.
    system = np.vstack([(vectors * np.sqrt(np.maximum(values, 1e-12))).T, np.ones(len(flat))])
    target = np.append(np.zeros(len(flat)), 1)
    while True:
        weights: Array = nnls(system, target)[0]
        weights /= weights.sum()
        lightest = int(np.where(weights > 0, weights, np.inf).argmin())
        if weights[lightest] >= _LEAST_WEIGHT:
            return weights
        system[:, lightest] = 0
