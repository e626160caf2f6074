"""Gross values: typing errors, and codes such as -999, that lie far from the rest of their column.

There is one rule. A few values, and a few repeated codes, are gross if the stretch between them and the rest is empty,
and wider than the rest can explain (see `_explained`). An exact repeat is evidence in itself, so the rule is `lenient`
with codes that say nothing of the class: they may lie nearer to a finely measured rest, and zero may be one.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import Table
from fourfold.records import record

_QUARTILE_RANGES = 10
_WIDEST_STEPS = 12
_FEWEST_VARYING = 15
"""The rows that must differ from the commonest value before the rest has a spread to judge by."""
_FEW = 3
_FEW_SHARE = 0.05
_MOST_CODES = 3
"""At each end of a column."""
_FINE = 15
"""The distinct values of a rest that is fine enough for an exact repeat to stand out."""
_NEARER = 3
"""How many times nearer than other gross values a code may lie to such a rest."""
_ZERO_SHARE = 0.2
"""The share of the rows above which zero is an amount, and never a code."""
_CHANCE = 0.01
_SAMPLE = 256
_CELLS_AT_ONCE = 1 << 18
_STAND_INS = 61


@record("fourfold.Limits")
class Limits:
    """A value below `low` is read as `below`, and one above `high` as `above`. NaN there stands for a missing value."""

    low: float
    high: float
    below: float
    above: float

    def outside(self, values: Array) -> Mask:
        return (values < self.low) | (values > self.high)

    def read(self, values: Array) -> Array:
        return np.where(values < self.low, self.below, np.where(values > self.high, self.above, values))


@attrs.frozen(eq=False)
class Tail:
    """The rows of the table whose values lie beyond one `limit` of a column. There may be none.

    `codes` are the values that most of them repeat, if any. If those go with a class, they are read as `stand_in` and
    not as missing. `signal` says that the differences among the far values tell of the class, so they are measurements.
    """

    limit: float
    rows: Indices
    codes: tuple[float, ...] = ()
    stand_in: float = math.nan
    signal: bool = False


@attrs.frozen(eq=False)
class FarValues:
    """The far values of the column at `position`. The rest of it runs from `least` to `most`."""

    position: int
    least: float
    most: float
    below: Tail
    above: Tail

    @property
    def limits(self) -> Limits | None:
        """None if the far values are all signal, which is left as it is."""
        if all(tail.signal or not len(tail.rows) for tail in (self.below, self.above)):
            return None
        low = -math.inf if self.below.signal else self.below.limit
        high = math.inf if self.above.signal else self.above.limit
        return Limits(low, high, self.below.stand_in, self.above.stand_in)


def far_values(table: Table, rows: Indices, y: Indices, positions: Sequence[int]) -> list[FarValues]:
    """The far values of some columns, judged on these rows alone, whose classes are `y`."""
    if len(rows) <= _FEWEST_VARYING:
        return []
    suspects = _suspects(table.values, rows)
    found = []
    for position in positions:
        if not suspects[position] or table.names[position] in table.levels:
            continue
        values = table.values[rows, position]
        known = ~np.isnan(values)
        values = values[known]
        limits = _limits(values, lenient=True)
        if limits and any(_go_with_a_class(far, y[known]) for far in (values < limits[0], values > limits[1])):
            limits = _limits(values, lenient=False)
        if limits is not None:
            low, high = limits
            rest = (values >= low) & (values <= high)
            below = _tail(low, values < low, rest, values, rows[known], y[known])
            above = _tail(high, values > high, rest, values, rows[known], y[known])
            found.append(FarValues(position, float(values[rest].min()), float(values[rest].max()), below, above))
    return found


def _suspects(values: Array, rows: Indices) -> Mask:
    """The columns that could pass the rule, from a sample and the extremes of each block of rows.

    Leaving values out only widens an empty stretch, so a looser form of the rule holds for these if it does for all.
    """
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
        spread = np.sort(central, axis=1)[:, : -2 * _MOST_CODES].sum(axis=1)
        unsampled = (known[:, 0] == 0) & ~np.isnan(ordered[:, 0])
        return np.asarray(unsampled | ((widest > 4 * spread / _NEARER) & (widest > _WIDEST_STEPS * finest)))


def _extremes(values: Array, rows: Indices) -> Iterator[Array]:
    """The least and the greatest value of each column, in one block of rows after another."""
    for some in np.array_split(rows, min(_SAMPLE, 1 + len(rows) * values.shape[1] // _CELLS_AT_ONCE)):
        block = values.take(some, axis=0)
        yield np.fmin.reduce(block)
        yield np.fmax.reduce(block)


def _limits(values: Array, lenient: bool) -> tuple[float, float] | None:
    """The limits of the rest, if some values are far from it. Of several such rests, the narrowest is taken."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3 or len(values) - counts.max() < _FEWEST_VARYING:
        return None
    # Repeats are discounted, so that even a code that fills most of the column is not its centre.
    mass = np.sqrt(np.minimum(counts, np.partition(counts, -2)[-2])).cumsum()
    centre = int(np.searchsorted(mass, mass[-1] / 2))
    repeats = np.where(counts >= _FEW, counts, 0)
    if not lenient or counts[distinct == 0].sum() > _ZERO_SHARE * len(values):
        repeats[distinct == 0] = 0
    few = max(_FEW, _FEW_SHARE * len(values))
    starts = [centre - reach for reach in _cuts(-distinct[centre::-1], counts[centre::-1], repeats[centre::-1], few)]
    ends = [centre + reach + 1 for reach in _cuts(distinct[centre:], counts[centre:], repeats[centre:], few)]
    for start, end in sorted(itertools.product(starts, ends), key=lambda pair: pair[1] - pair[0])[:-1]:
        body = distinct[start:end]
        inside = counts[start:end]
        most_codes = min(_MOST_CODES, len(body) // 2)  # Or they would be levels of one coarse scale with the rest.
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
        low = float(body[0] - below)
        high = float(body[-1] + above)
        if _parts(distinct, start, end, low, high):
            places = 1 - math.floor(math.log10(min(below, above)))
            rounded = round(low, places), round(high, places)  # They are printed in the formula.
            return rounded if _parts(distinct, start, end, *rounded) else (low, high)
    return None


def _parts(distinct: Array, start: int, end: int, low: float, high: float) -> bool:
    """Whether the limits keep just the values from `start` to `end`."""
    return bool(np.searchsorted(distinct, low) == start and np.searchsorted(distinct, high, side="right") == end)


def _cuts(outward: Array, counts: Indices, repeats: Indices, few: float) -> Iterator[int]:
    """Where the rest could end, among the distinct values from the centre outward. The last place cuts nothing off."""
    for place in np.flatnonzero(np.diff(outward) > 2 * (outward[:-1] - outward[0])).tolist():
        beyond = slice(place + 1, None)
        if len(outward[beyond]) <= few + _MOST_CODES and _strays(counts[beyond], repeats[beyond], _MOST_CODES) <= few:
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


def _tail(limit: float, far: Mask, rest: Mask, values: Array, rows: Indices, y: Indices) -> Tail:
    if not far.any():
        return Tail(limit, rows[far])
    distinct, counts = np.unique(values[far], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CODES]
    repeated = np.sort(commonest[counts[commonest] >= _FEW])
    if counts[repeated].sum() < counts.sum() / 2:
        return Tail(limit, rows[far], signal=_go_with_a_class(far, y))
    codes = tuple(distinct[repeated].tolist())
    coded = np.isin(values, codes)
    codes_differ = any(_go_with_a_class(values[coded] == code, y[coded]) for code in codes)
    if codes_differ or _go_with_a_class(far & ~coded, y):
        return Tail(limit, rows[far], codes, signal=True)
    if _go_with_a_class(far, y):
        return Tail(limit, rows[far], codes, _stand_in(values[rest], y[rest], y[far]))
    return Tail(limit, rows[far], codes)


def _stand_in(rest: Array, y: Indices, coded: Indices) -> float:
    """The value for rows of the classes `coded` that gives the classes the greatest share of the column's variance.

    It lies within one range of the rest, so that neither what the code says nor what the rest says is drowned.
    """
    width = float(np.ptp(rest))
    classes = int(max(y.max(), coded.max())) + 1
    tried = rest.min() + width * np.linspace(-1, 2, _STAND_INS)
    offsets = tried - rest.mean()
    centred = rest - rest.mean()
    counts = np.bincount(coded, minlength=classes)
    sizes = np.maximum(np.bincount(y, minlength=classes) + counts, 1)
    sums = np.bincount(y, centred, minlength=classes) + np.outer(offsets, counts)
    of_mean = (len(coded) * offsets) ** 2 / (len(rest) + len(coded))
    between = (sums**2 / sizes).sum(axis=1) - of_mean
    total = (centred**2).sum() + len(coded) * offsets**2 - of_mean
    return round(float(tried[np.argmax(between / total)]), 2 - math.floor(math.log10(width)))


def _go_with_a_class(chosen: Mask, y: Indices) -> bool:
    """Whether some class has more of the chosen rows than chance allows: Fisher's exact test, for each class."""
    if chosen.sum() < 2:
        return False
    from scipy.stats import hypergeom

    sizes = np.bincount(y)
    chances = hypergeom.sf(np.bincount(y[chosen], minlength=len(sizes)) - 1, len(y), sizes, chosen.sum())
    return bool(np.min(chances) * np.count_nonzero(sizes) < _CHANCE)
