"""From scores to probabilities, decisions and the area under the ROC curve. The classes are along the last axis."""

import numpy as np

from fourfold.arrays import Array, Indices, Mask

_FEW_CLASSES = 7
_TINY = np.finfo(float).tiny


def softmax(scores: Array) -> Array:
    """Probabilities from their logarithms, which need be right only up to a constant for each row.

    Args:
        scores: The logarithms, with the classes along the last axis.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import softmax
        >>> softmax(np.log([[1.0, 3.0]])).round(2).tolist()
        [[0.25, 0.75]]
    """
    probabilities: Array = np.exp(scores - _over_classes(np.maximum, scores))
    probabilities /= _over_classes(np.add, probabilities)
    return probabilities


def _over_classes(operation: np.ufunc, values: Array) -> Array:
    """NumPy reduces a short last axis a row at a time, so a few classes are quicker taken one after another."""
    if not 1 < values.shape[-1] <= _FEW_CLASSES:
        return np.asarray(operation.reduce(values, axis=-1, keepdims=True))
    result: Array = operation(values[..., :1], values[..., 1:2])
    for label in range(2, values.shape[-1]):
        operation(result, values[..., label : label + 1], out=result)
    return result


def highest(scores: Array) -> Indices:
    """The class with the highest score; the earliest on a tie.

    Args:
        scores: The scores, with the classes along the last axis.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import highest
        >>> highest(np.array([[0.1, 0.9], [0.5, 0.5]])).tolist()
        [1, 0]
    """
    if scores.strides[-1] == scores.itemsize:
        return np.asarray(scores.argmax(axis=-1))
    # With each class's scores together in memory, a few whole-array passes beat argmax's copy.
    best = scores[..., 0]
    decisions = np.zeros(scores.shape[:-1], dtype=np.int16)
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


def log_odds(probabilities: Array, label: int) -> Array:
    """The log odds of one class against the rest. Unlike its probability, they still differ among cases near certainty.

    Args:
        probabilities: The classes are along the last axis.
        label: The position of the class.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import log_odds
        >>> log_odds(np.array([[0.5, 0.5], [1e-30, 1.0]]), 1).round().tolist()
        [0.0, 69.0]
    """
    rest = np.delete(probabilities, label, axis=-1).sum(axis=-1)
    return logarithms(probabilities[..., label]) - logarithms(rest)


def logarithms(probabilities: Array) -> Array:
    """Finite, even where a probability is 0."""
    return np.log(np.maximum(probabilities, _TINY))


def auc_terms(evidence: Array, positive: Mask, mass: Array) -> Array:
    """A term for each case, whose weighted mean is the area under the ROC curve, and whose spread gives its variance.

    A case's placement is the share of the other side that it is rightly ranked against, with ties as a half. Its term
    is the area, plus its placement's excess over that divided by the share of its own side (DeLong and others, 1988).
    If either side has no case, every term is a half.

    Args:
        evidence: A number for each case, which should be higher for the positive ones.
        positive: Which cases are positive.
        mass: The weight of each case.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import auc_terms
        >>> float(auc_terms(np.array([1.0, 3, 2, 4]), np.array([False, False, True, True]), np.ones(4)).mean())
        0.75
    """
    ranks = np.unique(evidence, return_inverse=True)[1]
    positives = np.bincount(ranks, mass * positive)
    negatives = np.bincount(ranks, mass * ~positive)
    if not positives.any() or not negatives.any():
        return np.full(len(evidence), 0.5)
    below = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    above = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    area = positives @ below / positives.sum()
    share = positives.sum() / mass.sum()
    return np.asarray(area + np.where(positive, (below[ranks] - area) / share, (above[ranks] - area) / (1 - share)))
