"""How well some evidence ranks the cases of a class above the others, case by case."""

import numpy as np

from fourfold.arrays import Array, Mask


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
