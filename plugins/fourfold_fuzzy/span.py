"""The range over which a number's sets are spread. A few far values do not stretch it."""

import numpy as np

from fourfold import Array, Indices

_TAIL = 0.05
_REACH = 0.5
_ROUNDING = 1e-7


def usual_span(values: Array, y: Indices, weights: Array) -> tuple[float, float]:
    """The least and the greatest value that lie within half the bulk's width of the bulk.

    The bulk is the middle 90% of the rows. It also takes in each class's median, so that a rare class that lies apart
    is not mistaken for outliers.
    """
    order = np.argsort(values, kind="stable")
    values = values[order]
    weights = weights[order]
    y = y[order]
    low, high = _middle(values, weights)
    if low == high:  # Nearly all rows have one value, so the others must give the scale.
        distinct = np.unique(values)
        others = _middle(distinct, np.ones(len(distinct)))
        low = min(low, others[0])
        high = max(high, others[1])
    for label in np.unique(y):
        own = y == label
        lower, upper = _without_tails(values[own], weights[own], 0.5)
        low = min(low, max(lower, upper))
        high = max(high, min(lower, upper))
    if low == high:
        return float(values[0]), float(values[-1])
    reach = (_REACH + _ROUNDING) * (high - low)
    usual = values[(values >= low - reach) & (values <= high + reach)]
    return float(usual[0]), float(usual[-1])


def _middle(values: Array, weights: Array) -> tuple[float, float]:
    """The ends of the middle 90%. In a small table, each tail is still one row."""
    return _without_tails(values, weights, min(max(_TAIL, 1 / weights.sum()), 0.25))


def _without_tails(values: Array, weights: Array, share: float) -> tuple[float, float]:
    """The first and last of some sorted values, once this share of the weight is cut from each end."""
    cut = (share + _ROUNDING) * weights.sum()
    first = np.searchsorted(np.cumsum(weights), cut)
    last = len(values) - 1 - np.searchsorted(np.cumsum(weights[::-1]), cut)
    return float(values[first]), float(values[last])
