"""What is made of far values: a repeated code such as -999 is missing, and any other stays far, on its own side."""

import math
import re
from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.far import FEW, MOST_CODES, rest_of, suspect_columns
from fourfold.data.missing import MissingCodes
from fourfold.data.table import Table
from fourfold.records import record

_CHANCE = 0.01
_USUAL_CODE = re.compile(r"-?(9{2,}[78]?|9[78]|8{2,}|7{2,})|-[1789]")
"""The digits of a number such as -999, 99.9, 998 or -1."""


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
    suspects = suspect_columns(table.values, rows)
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
    rest = rest_of(values, lenient=True)
    if rest and any(len(classes_with(far, y)) for far in (values < rest[0], values > rest[1])):
        rest = rest_of(values, lenient=False)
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
    repeated = repeated_values(values[far])
    alone = (far & ~np.isin(values, repeated)).sum() < FEW  # Among other far readings, a repeat is one more reading.
    idle = alone and not _are_telling(values, far, y)
    return tuple(code for code in repeated if idle or _USUAL_CODE.fullmatch(f"{round(code, 3):.15g}".replace(".", "")))


def _are_telling(values: Array, chosen: Mask, y: Indices) -> bool:
    """Whether the chosen values go with a class: all together, or one that they repeat."""
    kinds = [chosen, *(values == value for value in repeated_values(values[chosen]))]
    return any(len(classes_with(kind, y)) for kind in kinds)


def repeated_values(values: Array) -> list[float]:
    """The commonest few of the values that several rows hold, in order."""
    distinct, counts = np.unique(values, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MOST_CODES]
    return sorted(distinct[commonest[counts[commonest] >= FEW]].tolist())


def _in_either_precision(codes: tuple[float, ...]) -> tuple[float, ...]:
    """New cases may hold -99.9 in single precision where training had it in double, or the other way round."""
    stored = MissingCodes(codes).stored_numbers
    short = [float(str(np.float32(code))) for code in codes if abs(code) < 1e38 and float(np.float32(code)) == code]
    return tuple(sorted({*stored, *short}))
