"""Finding the values that lie far from the rest of their column.

There is one rule. A few values, and a few repeated ones, are far if the stretch between them and the rest is empty,
and wider than the rest can explain (see `_explained`). An exact repeat is evidence in itself, so the rule can be
`lenient` with repeats: they may lie nearer to a finely measured rest, and zero may be one.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from fourfold.arrays import Array, Indices, Mask

_QUARTILE_RANGES = 10
_WIDEST_STEPS = 12
_FEWEST_VARYING = 15
"""The rows that must differ from the commonest value before the rest has a spread to judge by."""
FEW = 3
_FEW_SHARE = 0.05
MOST_CODES = 3
"""At each end of a column."""
_FINE = 15
"""The distinct values of a rest that is fine enough for an exact repeat to stand out."""
_NEARER = 3
"""How many times nearer than other gross values a code may lie to such a rest."""
_ZERO_SHARE = 0.2
"""The share of the rows above which zero is an amount, and never a code."""
_SAMPLE = 256
_CELLS_AT_ONCE = 1 << 18


def suspect_columns(values: Array, rows: Indices) -> Mask:
    """The columns that could pass the rule, from a sample and the extremes of each block of rows.

    Leaving values out only widens an empty stretch, so a looser form of the rule holds for these if it does for all.
    """
    if len(rows) <= _FEWEST_VARYING:
        return np.zeros(values.shape[1], dtype=bool)
    sample = np.sort(values[rows[:: math.ceil(len(rows) / _SAMPLE)]].T, axis=1)  # Missing values sort last.
    known = (~np.isnan(sample)).sum(axis=1, keepdims=True)
    median = np.take_along_axis(sample, known // 2, axis=1)
    ordered = sample
    if sample.shape[1] < len(rows):
        ordered = np.sort(np.column_stack([sample, *_extremes(values, rows)]), axis=1)
    with np.errstate(invalid="ignore", over="ignore"):  # A column that is no feature may hold anything.
        steps = np.diff(ordered, axis=1)
        reaches = np.maximum(ordered[:, :-1] - median, median - ordered[:, 1:])
        widest = np.where(steps > 2 * reaches, steps, 0).max(axis=1)
        finest = np.where(steps > 0, steps, np.inf).min(axis=1)
        place = np.arange(sample.shape[1] - 1)
        central = np.where((place >= known // 6) & (place < known - 1 - known // 6), np.diff(sample, axis=1), 0)
        # Common codes, at either end, put their empty stretches among the central values.
        spread = np.sort(central, axis=1)[:, : -2 * MOST_CODES].sum(axis=1)
        unsampled = (known[:, 0] == 0) & ~np.isnan(ordered[:, 0])
        return np.asarray(unsampled | ((widest > 4 * spread / _NEARER) & (widest > _WIDEST_STEPS * finest)))


def _extremes(values: Array, rows: Indices) -> Iterator[Array]:
    """The least and the greatest value of each column, in one block of rows after another."""
    for some in np.array_split(rows, min(_SAMPLE, 1 + len(rows) * values.shape[1] // _CELLS_AT_ONCE)):
        block = values.take(some, axis=0)
        yield np.fmin.reduce(block)
        yield np.fmax.reduce(block)


def rest_of(values: Array, lenient: bool) -> tuple[float, float] | None:
    """The ends of the rest, if some values are far from it. Of several such rests, the narrowest is taken."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3 or len(values) - counts.max() < _FEWEST_VARYING:
        return None
    # Repeats are discounted, so that even a code that fills most of the column is not its centre.
    mass = np.sqrt(np.minimum(counts, np.partition(counts, -2)[-2])).cumsum()
    centre = int(np.searchsorted(mass, mass[-1] / 2))
    repeats = np.where(counts >= FEW, counts, 0)
    if not lenient or counts[distinct == 0].sum() > _ZERO_SHARE * len(values):
        repeats[distinct == 0] = 0
    few = max(FEW, _FEW_SHARE * len(values))
    starts = [centre - reach for reach in _cuts(-distinct[centre::-1], counts[centre::-1], repeats[centre::-1], few)]
    ends = [centre + reach + 1 for reach in _cuts(distinct[centre:], counts[centre:], repeats[centre:], few)]
    for start, end in sorted(itertools.product(starts, ends), key=lambda pair: pair[1] - pair[0])[:-1]:
        body = distinct[start:end]
        inside = counts[start:end]
        most_codes = min(MOST_CODES, len(body) // 2)  # Or they would be levels of one coarse scale with the rest.
        strays = [_strays(counts[tail], repeats[tail], most_codes) for tail in (slice(start), slice(end, None))]
        varying = int(inside.sum() - inside.max())
        if max(strays) > few or varying < max(_FEWEST_VARYING, 5 * sum(strays)):
            continue
        below, above = _explained(body, varying)
        if lenient and len(body) >= _FINE:
            if start > 0 and repeats[start - 1]:
                below /= _NEARER
            if end < len(distinct) and repeats[end]:
                above /= _NEARER
        if np.count_nonzero((distinct >= body[0] - below) & (distinct <= body[-1] + above)) == len(body):
            return float(body[0]), float(body[-1])
    return None


def _cuts(outward: Array, counts: Indices, repeats: Indices, few: float) -> Iterator[int]:
    """Where the rest could end, among the distinct values from the centre outward. The last place cuts nothing off."""
    for place in np.flatnonzero(np.diff(outward) > 2 * (outward[:-1] - outward[0])).tolist():
        beyond = slice(place + 1, None)
        if len(outward[beyond]) <= few + MOST_CODES and _strays(counts[beyond], repeats[beyond], MOST_CODES) <= few:
            yield place
    yield len(outward) - 1


def _strays(counts: Indices, repeats: Indices, most_codes: int) -> int:
    """How many rows hold these values, apart from the commonest codes. `repeats` is 0 for a value that is no code."""
    return int(counts.sum() - np.sort(repeats)[::-1][:most_codes].sum())


def _explained(body: Array, varying: int) -> tuple[float, float]:
    """The widest empty stretch that sorted distinct values explain, below them and above.

    It is max(10 q, 2.5 (1 + 60 / n) r² / q, 12 s), for the interquartile range q, the reach r from the median to that
    end, the widest step s between neighbours, and the n `varying` rows. The second term grows with a long tail, and
    more so where few rows show that tail. The third grows with a coarse scale.
    """
    lower, median, upper = np.interp(np.array([0.25, 0.5, 0.75]) * (len(body) - 1), np.arange(len(body)), body)
    spread = upper - lower
    reaches = np.array([median - body[0], body[-1] - median])
    by_tail = 2.5 * (1 + 60 / varying) * reaches * (reaches / spread)
    below, above = np.maximum(by_tail, max(_QUARTILE_RANGES * spread, _WIDEST_STEPS * np.diff(body).max()))
    return float(below), float(above)
