"""From scores to probabilities and decisions. The classes are along the last axis."""

import numpy as np

from fourfold.arrays import Array, Indices


def softmax(scores: Array) -> Array:
    """Probabilities from their logarithms, which need be right only up to a constant for each row."""
    probabilities: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    return probabilities


def highest(scores: Array) -> Indices:
    """The class with the highest score; the earliest on a tie."""
    if scores.strides[-1] == scores.itemsize:
        return np.asarray(scores.argmax(axis=-1))
    # With each class's scores together in memory, a few whole-array passes beat argmax's copy.
    best, decisions = scores[..., 0], np.zeros(scores.shape[:-1], dtype=np.int16)
    for label in range(1, scores.shape[-1]):
        np.maximum(decisions, (scores[..., label] > best) * np.int16(label), out=decisions)
        best = np.maximum(best, scores[..., label])
    return decisions


def chi_square_limit(freedom: float) -> float:
    """The value that a χ² variable exceeds once in 100.

    Args:
        freedom: Its degrees of freedom.

    Example:
        >>> from fourfold.numerics import chi_square_limit
        >>> round(chi_square_limit(1), 3)
        6.635
    """
    from scipy.special import chdtri

    return float(chdtri(freedom, 0.01))
