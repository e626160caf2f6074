"""The compiled loop that works out the features of a bank."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled
from fourfold_signals.kinds import TINY, Statistic, View


@compiled
def features_of(sources: Array, views: Indices, weights: Array, features: Indices, levels: Array) -> Array:
    """Cases x features, from cases x sources x samples. The other arguments are those of a SignalBank."""
    found = np.empty((len(sources), len(features)))
    values = np.empty(sources.shape[2])
    sums = np.empty(sources.shape[2])
    squares = np.empty(sources.shape[2])
    for case in range(len(sources)):
        current = -1
        for feature in range(len(features)):
            view, statistic, start, stop = features[feature]
            source, kind, spacing, taps, first, last = views[view]
            if view != current:
                series = sources[case, source, first:]
                count = last - first
                _fill(values[:count], sums[:count], squares[:count], series, kind, spacing, weights[view, :taps])
                current = view
            found[case, feature] = _statistic(values[start - first : stop - first], statistic, levels[feature])
    return found


@compiled
def _fill(values: Array, sums: Array, squares: Array, series: Array, kind: int, spacing: int, weights: Array) -> None:
    count = len(values)
    values[:] = 0
    if kind == View.STANDARDISED_DISTANCE:
        sums[:] = 0
        squares[:] = 0
    for tap in range(len(weights)):
        weight = weights[tap]
        moved = series[tap * spacing : tap * spacing + count]
        if kind == View.FILTER:
            for at in range(count):
                values[at] += weight * moved[at]
        elif kind == View.DISTANCE:
            for at in range(count):
                values[at] += (moved[at] - weight) ** 2
        else:  # Measured from the window's first sample, the squares keep their digits.
            for at in range(count):
                step = moved[at] - series[at]
                values[at] += weight * step
                sums[at] += step
                squares[at] += step * step
    if kind == View.STANDARDISED_DISTANCE:  # The weights have mean 0 and length 1, so this is 1 less the correlation.
        for at in range(count):
            values[at] = 1 - values[at] / (np.sqrt(max(squares[at] - sums[at] ** 2 / len(weights), 0.0)) + TINY)


@compiled
def _statistic(values: Array, statistic: int, level: float) -> float:
    total = 0.0
    if statistic == Statistic.LEAST or statistic == Statistic.GREATEST:
        sign = 1.0 if statistic == Statistic.GREATEST else -1.0
        total = sign * values[0]
        for value in values:
            total = max(total, sign * value)
        return float(sign * total)
    if statistic == Statistic.MEAN or statistic == Statistic.DEVIATION:
        for value in values:
            total += value
    centre = total / len(values)
    if statistic == Statistic.MEAN:
        return centre
    total = 0.0
    for value in values:
        total += (value - centre) ** 2
    root = float(np.sqrt(total / len(values)))
    if statistic != Statistic.SHARE:
        return root
    above = 0
    for value in values:
        above += value > level * root + TINY
    return above / len(values)
