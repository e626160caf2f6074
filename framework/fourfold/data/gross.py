"""Gross values: finding those that lie far from the rest of their column, what is made of them, and the notes on them.

There is one rule. A few values, and a few repeated ones, are far if the stretch between them and the rest is empty,
and wider than the rest can explain (see `_explained`). An exact repeat is evidence in itself, so the rule can be
`lenient` with repeats: they may lie nearer to a finely measured rest, and zero may be one.

A repeated code such as -999 is then missing, and any other value stays far, on its own side.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.missing import MissingCodes
from fourfold.data.table import Table, is_a_run
from fourfold.errors import counted, listing
from fourfold.options import option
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
_SAMPLE = 256
_CELLS_AT_ONCE = 1 << 18
_SIDE_BY_SIDE = 16
_CHANCE = 0.01
_USUAL_CODE = re.compile(r"-?(9{2,}[78]?|9[78]|8{2,}|7{2,})|-[1789]")
"""The digits of a number such as -999, 99.9, 998 or -1."""
_MOST_COLUMNS = 5
_MOST_CELLS = 3


def _suspect_columns(values: Array, rows: Indices) -> Mask:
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
        spread = np.sort(central, axis=1)[:, : -2 * _MOST_CODES].sum(axis=1)
        unsampled = (known[:, 0] == 0) & ~np.isnan(ordered[:, 0])
        return np.asarray(unsampled | ((widest > 4 * spread / _NEARER) & (widest > _WIDEST_STEPS * finest)))


def _extremes(values: Array, rows: Indices) -> Iterator[Array]:
    """The least and the greatest value of each column, in one block of rows after another."""
    for some in np.array_split(rows, min(_SAMPLE, 1 + len(rows) * values.shape[1] // _CELLS_AT_ONCE)):
        block = values[some[0] : some[-1] + 1] if is_a_run(some) else values.take(some, axis=0)
        # NumPy takes a step for each row, so rows are first laid side by side.
        whole = len(block) - len(block) % _SIDE_BY_SIDE
        wide = block[:whole].reshape(-1, _SIDE_BY_SIDE * block.shape[1])
        for extreme in (np.fmin, np.fmax):
            fewer = extreme.reduce(wide, initial=np.nan).reshape(_SIDE_BY_SIDE, -1)
            yield extreme.reduce(np.concatenate([fewer, block[whole:]]))


def _rest_of(values: Array, lenient: bool) -> tuple[float, float] | None:
    """The ends of the rest, if some values are far from it. Of several such rests, the narrowest is taken."""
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
        if np.count_nonzero((distinct >= body[0] - below) & (distinct <= body[-1] + above)) == len(body):
            return float(body[0]), float(body[-1])
    return None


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


@record("fourfold.Limits")
class Limits:
    """The `codes` are read as missing. Any other value below `low` is read as `below`, and above `high` as `above`.

    Those are the limits themselves, but in older models, where they may be any number, or NaN for missing.
    """

    low: float
    high: float
    below: float
    above: float
    codes: tuple[float, ...] = ()

    def outside(self, values: Array) -> Mask:
        """The values that are not taken as they are."""
        return (values < self.low) | (values > self.high) | np.isin(values, self.codes)

    def read(self, values: Array) -> Array:
        bounded = np.where(values < self.low, self.below, np.where(values > self.high, self.above, values))
        return np.where(np.isin(values, self.codes), np.nan, bounded)


@attrs.frozen(eq=False)
class Tail:
    """The far values at one end of a column. There may be none.

    The rows of the table that are `coded` hold one of the `codes`, and the `strays` hold any other far value.
    Those are drawn in to the `bound`. It is infinite if they go with a class, and so are the signal.
    """

    codes: tuple[float, ...]
    coded: Indices
    strays: Indices
    bound: float


@attrs.frozen(eq=False)
class FarValues:
    """The far values of the column at `position`. The rest of it runs from `least` to `most`."""

    position: int
    least: float
    most: float
    below: Tail
    above: Tail

    @property
    def tails(self) -> list[Tail]:
        """Those that hold some value."""
        return [tail for tail in (self.below, self.above) if tail.codes or len(tail.strays)]

    @property
    def limits(self) -> Limits | None:
        """None if the far values are all signal, which is left as it is."""
        if not any(tail.codes or math.isfinite(tail.bound) for tail in self.tails):
            return None
        low, high = self.below.bound, self.above.bound
        return Limits(low, high, low, high, _in_either_precision(self.below.codes + self.above.codes))


def far_values(table: Table, rows: Indices, y: Indices, positions: Sequence[int]) -> list[FarValues]:
    """The far values of some columns, judged on these rows alone, whose classes are `y`."""
    suspects = _suspect_columns(table.values, rows)
    numeric = (position for position in positions if suspects[position] and table.names[position] not in table.levels)
    found = [column for position in numeric if (column := _of_column(table, position, rows, y))]

    # A fault may show in any one of many channels, and too seldom in each to prove itself there. So the tails vouch
    # for one another. The largest is left out, or one column's signal would vouch for another's typing error.
    strays = sorted((tail.strays for column in found for tail in column.tails), key=len)[:-1]
    shared = classes_with(np.isin(rows, np.concatenate(strays)), y) if strays else np.empty(0, dtype=np.intp)

    def judged(tail: Tail, end: float) -> Tail:
        own = y[np.isin(rows, tail.strays)]
        return attrs.evolve(tail, bound=end) if 2 * np.isin(own, shared).sum() > len(own) else tail

    return [
        attrs.evolve(column, below=judged(column.below, -math.inf), above=judged(column.above, math.inf))
        for column in found
    ]


def classes_with(chosen: Mask, y: Indices) -> Indices:
    """The classes that have more of the chosen rows than chance allows: Fisher's exact test, for each class."""
    sizes = np.bincount(y)
    counts = np.bincount(y[chosen], minlength=len(sizes))
    total = counts.sum()
    expected = total * sizes / len(y)
    variances = expected * (1 - sizes / len(y)) * (1 - total / len(y))
    if total < 2 or (counts - expected <= 2 * np.sqrt(variances)).all():  # This spares most columns the slow test.
        return np.empty(0, dtype=np.intp)
    from scipy.stats import hypergeom

    chances = hypergeom.sf(counts - 1, len(y), sizes, total)
    return np.flatnonzero(chances * np.count_nonzero(sizes) < _CHANCE)


def _of_column(table: Table, position: int, rows: Indices, y: Indices) -> FarValues | None:
    values = table.values[rows, position]
    known = ~np.isnan(values)
    values, rows, y = values[known], rows[known], y[known]
    rest = _rest_of(values, lenient=True)
    if rest and any(len(classes_with(far, y)) for far in (values < rest[0], values > rest[1])):
        rest = _rest_of(values, lenient=False)
    if rest is None:
        return None

    def tail(far: Mask, bound: float, end: float) -> Tail:
        codes = _codes(values, far, y)
        coded = np.isin(values, codes)
        stray = far & ~coded
        return Tail(codes, rows[coded], rows[stray], end if _are_telling(values, stray, y) else bound)

    least, most = rest
    room = (most - least) / 2
    places = 1 - math.floor(math.log10(room))  # The bounds are printed in the formula.
    below = tail(values < least, round(least - room, places), -math.inf)
    return FarValues(position, least, most, below, tail(values > most, round(most + room, places), math.inf))


def _codes(values: Array, far: Mask, y: Indices) -> tuple[float, ...]:
    """The far values that are repeated, and that are spelled as codes are or stand alone and say nothing of the class.

    A repeat that goes with a class may be a reading, such as the 1023 of a saturated sensor or the 0 of a dead one.
    """
    repeated = _repeated_values(values[far])
    alone = (far & ~np.isin(values, repeated)).sum() < _FEW  # Among other far readings, a repeat is one more reading.
    idle = alone and not _are_telling(values, far, y)
    return tuple(code for code in repeated if idle or _USUAL_CODE.fullmatch(f"{round(code, 3):.15g}".replace(".", "")))


def _are_telling(values: Array, chosen: Mask, y: Indices) -> bool:
    """Whether the chosen values go with a class: all together, or one that they repeat."""
    kinds = [chosen, *(values == value for value in _repeated_values(values[chosen]))]
    return any(len(classes_with(kind, y)) for kind in kinds)


def _repeated_values(values: Array) -> list[float]:
    """The commonest few of the values that several rows hold, in order."""
    distinct, counts = np.unique(values, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CODES]
    return sorted(distinct[commonest[counts[commonest] >= _FEW]].tolist())


def _in_either_precision(codes: tuple[float, ...]) -> tuple[float, ...]:
    """New cases may hold -99.9 in single precision where training had it in double, or the other way round."""
    stored = MissingCodes(codes).stored_numbers
    short = [float(str(np.float32(code))) for code in codes if abs(code) < 1e38 and float(np.float32(code)) == code]
    return tuple(sorted({*stored, *short}))


def gross_notes(table: Table, found: Sequence[FarValues], robust: bool | None) -> list[str]:
    """A note on each end of a column that has far values. `robust` is the system's, or None for several systems."""
    ordered = sorted(found, key=lambda column: column.limits is None)
    notes = [
        f"{_what_was_found(table, column, tail)} {_what_is_done(tail, robust)}{_advice(tail)}"
        for column in ordered[:_MOST_COLUMNS]
        for tail in column.tails
    ]
    if others := [table.names[column.position] for column in ordered[_MOST_COLUMNS:]]:
        notes.append(f"There are far values in {counted(len(others), 'more column')}: {listing(others)}.")
    return notes


def _what_was_found(table: Table, column: FarValues, tail: Tail) -> str:
    rows = np.concatenate([tail.coded, tail.strays])
    values = table.values[rows, column.position]
    repeated = _repeated_values(values)
    single = ~np.isin(values, repeated)
    items = [f"{value:.15g} in {counted(int((values == value).sum()), 'row')}" for value in repeated]
    cells = list(zip(rows[single].tolist(), values[single].tolist(), strict=True))
    items += [f"{value:.15g} ({table.place(row)})" for row, value in cells[:_MOST_CELLS]]
    if len(cells) > _MOST_CELLS:
        items.append(counted(len(cells) - _MOST_CELLS, "more such value"))
    return (
        f'Column "{table.names[column.position]}" has {_joined(items)}, '
        f"far from its other values ({column.least:.6g} to {column.most:.6g})."
    )


def _joined(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _what_is_done(tail: Tail, robust: bool | None) -> str:
    if not tail.codes and math.isinf(tail.bound):
        return "Such values go with the class, so they are taken as they are."
    readings = [f"{_joined([f'{code:.15g}' for code in tail.codes])} as missing"] if tail.codes else []
    if len(tail.strays) and math.isfinite(tail.bound):
        readings.append(f"any {'other ' if tail.codes else ''}value beyond {tail.bound:.15g} as {tail.bound:.15g}")
    treatment = f"reads {', and '.join(readings)}"
    if robust is None:
        return f"A robust system, such as the default, {treatment}. The others take them as they are."
    if robust:
        return f"This system {treatment}."
    return f"This system takes such values as they are; with {option('robust', True)} it {treatment}."


def _advice(tail: Tail) -> str:
    if not tail.codes:
        return ""
    codes = [int(code) if code.is_integer() and abs(code) < 1e15 else code for code in tail.codes]
    if len(codes) == 1:
        return f" If {codes[0]} stands for a missing value in every column, give {option('missing', codes[0])}."
    return f" If these codes stand for missing values in every column, give {option('missing', codes)}."
