"""Blanks that go with a class: how a rule is kept from learning from them, or is helped to.

A fill is not enough to hide a blank. A tree finds the spike at the median, and a Gaussian rule the smaller variance.
"""

import math

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.gross import classes_with

_FILLS_TRIED = 41


def evened_out(numbers: Array, y: Indices, weights: Array | None, seed: int) -> Array:
    """Some columns whose blanks go with a class, changed so that every class has the same share of blanks.

    That share is the median of the classes', and of two the greater. A class with fewer blanks has values hidden.
    A class with more, which takes three classes or more, has values drawn from the rest of the column.
    """
    generator = np.random.default_rng(seed)
    weights = np.ones(len(y)) if weights is None else weights
    blank = np.isnan(numbers)
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    shares = np.array([weights[rows] @ blank[rows] / weights[rows].sum() for rows in members])
    targets = np.sort(shares, axis=0)[len(members) // 2]
    evened = numbers.copy()
    for rows, own in zip(members, shares, strict=True):
        # Each row follows one of another class, so that columns which are blank together there are so here too.
        followed = generator.choice(np.flatnonzero(y != y[rows[0]]), len(rows))
        lots = generator.random(len(rows))
        for column in np.flatnonzero(own != targets).tolist():
            hides = own[column] < targets[column]
            order = np.argsort(lots + (blank[followed, column] != hides))
            free = rows[order][blank[rows[order], column] != hides]
            wanted = abs(targets[column] - own[column]) * weights[rows].sum()
            changed = free[weights[free].cumsum() - weights[free] / 2 < wanted]
            known = numbers[~blank[:, column], column]
            evened[changed, column] = np.nan if hides else generator.choice(known, len(changed))
    return evened


def are_telling(blank: Mask, y: Indices) -> bool:
    """Whether the blanks of one column go with a class."""
    return bool(len(classes_with(blank, y)))


def telling_fill(numbers: Array, y: Indices, weights: Array | None) -> float:
    """The fill for a column's blanks that gives the classes the greatest share of its variance.

    It lies within half a range of the known values, so that neither what a blank says nor what they say is drowned.
    """
    weights = np.ones(len(y)) if weights is None else weights
    blank = np.isnan(numbers)
    mean = np.average(numbers[~blank], weights=weights[~blank])
    centred = np.where(blank, 0, numbers - mean)
    width = float(np.ptp(numbers[~blank])) or 1.0
    tried = np.nanmin(numbers) + width * np.linspace(-0.5, 1.5, _FILLS_TRIED)
    offsets = tried - mean
    blanks = np.bincount(y, weights * blank)
    sums = np.bincount(y, weights * centred) + np.outer(offsets, blanks)
    of_mean = (blanks.sum() * offsets) ** 2 / weights.sum()
    sizes = np.bincount(y, weights)
    between = (sums**2 / np.where(sizes > 0, sizes, 1)).sum(axis=1) - of_mean
    total = weights @ centred**2 + blanks.sum() * offsets**2 - of_mean
    separation = np.divide(between, total, out=np.zeros(len(tried)), where=total > 0)
    return round(float(tried[separation.argmax()]), 2 - math.floor(math.log10(width)))
