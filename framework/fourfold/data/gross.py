"""Gross values: typing errors, and codes such as -999, that lie far from the rest of their column.

There is one rule. A few values, or one repeated code, are gross if the stretch between them and the rest is empty,
and wider than the rest can explain (see `_explained`).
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

    `code` is the value that most of them repeat, if there is one. If it goes with a class, it is read as `stand_in`
    and not as missing. `signal` says that the other values go with a class, and so are measurements.
    """

    limit: float
    rows: Indices
    code: float | None = None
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
    suspects, found = _suspects(table.values, rows), []
    for position in positions:
        if not suspects[position] or table.names[position] in table.levels:
            continue
        values = table.values[rows, position]
        known = ~np.isnan(values)
        values = values[known]
        if (limits := _limits(values)) is not None:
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
        # A common code, at either end, puts its empty stretch among the central values.
        spread = np.partition(central, -2, axis=1)[:, :-2].sum(axis=1)
        unsampled = (known[:, 0] == 0) & ~np.isnan(ordered[:, 0])
        return np.asarray(unsampled | ((widest > 4 * spread) & (widest > _WIDEST_STEPS * finest)))


def _extremes(values: Array, rows: Indices) -> Iterator[Array]:
    """The least and the greatest value of each column, in one block of rows after another."""
    for some in np.array_split(rows, min(_SAMPLE, 1 + len(rows) * values.shape[1] // _CELLS_AT_ONCE)):
        block = values.take(some, axis=0)
        yield np.fmin.reduce(block)
        yield np.fmax.reduce(block)


def _limits(values: Array) -> tuple[float, float] | None:
    """The limits of the rest, if some values are far from it. Of several such rests, the narrowest is taken."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3 or len(values) - counts.max() < _FEWEST_VARYING:
        return None
    # Repeats are discounted, so that even a code that fills most of the column is not its centre.
    mass = np.sqrt(np.minimum(counts, np.partition(counts, -2)[-2])).cumsum()
    centre = int(np.searchsorted(mass, mass[-1] / 2))
    starts = [centre - reach for reach in _cuts(-distinct[centre::-1], counts[centre::-1], len(values))]
    ends = [centre + reach + 1 for reach in _cuts(distinct[centre:], counts[centre:], len(values))]
    for start, end in sorted(itertools.product(starts, ends), key=lambda pair: pair[1] - pair[0])[:-1]:
        body, inside = distinct[start:end], counts[start:end]
        strays = _strays(distinct[:start], counts[:start]) + _strays(distinct[end:], counts[end:])
        varying = int(inside.sum() - inside.max())
        if varying < max(_FEWEST_VARYING, 5 * strays):
            continue
        below, above = _explained(body, varying)
        low, high = float(body[0] - below), float(body[-1] + above)
        if _parts(distinct, start, end, low, high):
            places = 1 - math.floor(math.log10(min(below, above)))
            rounded = round(low, places), round(high, places)  # They are printed in the formula.
            return rounded if _parts(distinct, start, end, *rounded) else (low, high)
    return None


def _parts(distinct: Array, start: int, end: int, low: float, high: float) -> bool:
    """Whether the limits keep just the values from `start` to `end`."""
    return bool(np.searchsorted(distinct, low) == start and np.searchsorted(distinct, high, side="right") == end)


def _cuts(outward: Array, counts: Indices, total: int) -> Iterator[int]:
    """Where the rest could end, among the distinct values from the centre outward. The last place cuts nothing off."""
    few = max(_FEW, _FEW_SHARE * total)
    for place in np.flatnonzero(np.diff(outward) > 2 * (outward[:-1] - outward[0])).tolist():
        if len(outward) - place - 2 <= few and _strays(outward[place + 1 :], counts[place + 1 :]) <= few:
            yield place
    yield len(outward) - 1


def _strays(distinct: Array, counts: Indices) -> int:
    """How many rows hold these values, apart from one that may be a code. Zero is an amount, however common."""
    return int(counts.sum() - counts[distinct != 0].max(initial=0))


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
    if counts.max() < max(_FEW, counts.sum() / 2):
        return Tail(limit, rows[far], signal=_go_with_a_class(far, y))
    code = float(distinct[counts.argmax()])
    if _go_with_a_class(far & (values != code), y):
        return Tail(limit, rows[far], code, signal=True)
    if _go_with_a_class(far, y):
        return Tail(limit, rows[far], code, _stand_in(values[rest], y[rest], y[far]))
    return Tail(limit, rows[far], code)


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
