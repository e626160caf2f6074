"""The codes that a user declares to stand for a missing value, such as -999 or n.d."""

import contextlib
from collections.abc import Iterable
from numbers import Real

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.frames import by_level
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.records import record


@record("fourfold.MissingCodes")
class MissingCodes:
    """A number matches however it is spelled, and a word only as it is written."""

    numbers: tuple[float, ...] = ()
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: object) -> "MissingCodes":
        """From None, one code or several."""
        if given is None:
            return cls()
        numbers = set()
        words = set()
        codes = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
        for code in codes:
            if isinstance(code, bool) or not isinstance(code, str | Real):
                raise FourfoldError(f"A code for a missing value is a number or a word, not {code!r}.")
            number = _number(str(code))
            if number is None or np.isnan(number):
                words.add(str(code).strip())
            else:
                numbers.add(number)
        return cls(tuple(sorted(numbers)), tuple(sorted(words - {""})))

    @property
    def all(self) -> tuple[float | str, ...]:
        return (*self.numbers, *self.words)

    @property
    def stored_numbers(self) -> list[float]:
        """The numbers, and what a column of single precision makes of them."""
        with np.errstate(over="ignore"):
            single = np.array(self.numbers, dtype=np.float32)
        return sorted({*self.numbers, *single[np.isfinite(single) & (single != 0)].tolist()})

    def blanked(self, table: Table, positions: Iterable[int]) -> Table:
        """The table with these codes as missing values in some columns. It is copied only if it holds one."""
        if not self.all:
            return table
        values = table.values
        levels = dict(table.levels)
        numbers = self.stored_numbers
        for position in positions:
            name = table.names[position]
            column = table.values[:, position]
            if name in levels:
                coded = [level in self.words or _number(level) in numbers for level in levels[name]]
                if not any(coded):
                    continue
                levels[name] = tuple(level for level, is_code in zip(levels[name], coded, strict=True) if not is_code)
                column = _without_levels(column, coded)
            elif (found := np.isin(column, numbers)).any():
                column = np.where(found, np.nan, column)
            else:
                continue
            if values is table.values:
                values = values.copy()
            values[:, position] = column
        return attrs.evolve(table, values=values, levels=levels)


def _without_levels(column: Array, dropped: list[bool]) -> Array:
    """A text column's positions among the levels that are left."""
    places = np.where(dropped, np.nan, np.cumsum(np.logical_not(dropped)) - 1)
    return by_level(column, places)


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        return None if "_" in text else float(text.replace("−", "-"))
    return None
