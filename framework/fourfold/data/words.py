"""Words that stand for numbers in a column, such as "small" for 150."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TypeAlias

import attrs
import numpy as np

from fourfold.data.frames import as_number, by_level
from fourfold.data.missing import MissingCodes
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing
from fourfold.options import option

Words: TypeAlias = Mapping[str, Mapping[str, float]]
"""For each of some columns, the number that each word stands for."""

_MEAN_MISSING = frozenset({"na", "n/a", "null", "none", "missing"})


def checked_words(given: object, missing: MissingCodes) -> dict[str, dict[str, float]]:
    """The fact `words`, as plain dicts."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(each, Mapping) for each in given.values()):
        raise FourfoldError('Give the words by column, as in {"height": {"short": 150, "tall": 190}}.')
    return {
        str(column): {word: _checked_number(column, word, number, missing) for word, number in words.items()}
        for column, words in given.items()
    }


def agreed_words(sources: Iterable[Words]) -> dict[str, dict[str, float]]:
    """The words of several sources, without those to which they give different numbers."""
    meanings: dict[str, dict[str, set[float]]] = {}
    for source in sources:
        for column, words in source.items():
            for word, number in words.items():
                meanings.setdefault(column, {}).setdefault(word, set()).add(number)
    return {
        column: {word: min(numbers) for word, numbers in words.items() if len(numbers) == 1}
        for column, words in meanings.items()
    }


def joined_words(first: Words, second: Words) -> dict[str, dict[str, float]]:
    """The words of both. Where they differ, the second holds."""
    return {column: {**first.get(column, {}), **second.get(column, {})} for column in (*first, *second)}


def with_words_read(table: Table, words: Words, missing: MissingCodes) -> Table:
    """The table with numbers in each of these columns that is still text."""
    positions = [table.position(name, "to read words in") for name in words]
    positions = [position for position in positions if table.names[position] in table.levels]
    if not positions:
        return table
    table = missing.blanked(table, positions)
    values = table.values.copy()
    for position in positions:
        name = table.names[position]
        numbers = [words[name].get(level, as_number(level)) for level in table.levels[name]]
        if None in numbers:
            unknown = np.flatnonzero([number is None for number in numbers])
            rows = np.flatnonzero(np.isin(values[:, position], unknown))
            if len(rows):
                raise _unknown_word(table, position, int(rows[0]), words[name])
        values[:, position] = by_level(values[:, position], np.array(numbers, dtype=float))
    levels = {name: each for name, each in table.levels.items() if name not in words}
    return attrs.evolve(table, values=values, levels=levels)


def _checked_number(column: object, word: object, number: object, missing: MissingCodes) -> float:
    where = f'The word "{word}" of "{column}"'
    if not isinstance(word, str) or not word or word != word.strip() or as_number(word) is not None:
        raise FourfoldError(f"{where} must be text that spells no number or truth value, with no space around it.")
    if word.lower() in _MEAN_MISSING or word in missing.words:
        raise FourfoldError(f"{where} stands for a missing value. Use another word.")
    if isinstance(number, bool) or not isinstance(number, Real) or not math.isfinite(number):
        raise FourfoldError(f"{where} must stand for a finite number, not {number!r}.")
    if float(number) in missing.stored_numbers:
        raise FourfoldError(f"{where} stands for {number}, which is the code for a missing value. Change one of them.")
    return float(number)


def _unknown_word(table: Table, position: int, row: int, words: Mapping[str, float]) -> FourfoldError:
    name = table.names[position]
    cell = table.levels[name][int(table.values[row, position])]
    found = f'Column "{name}" has "{cell}" at {table.place(row)}'
    if as_number(cell.replace(",", ".")) is not None:
        return FourfoldError(f"{found}. In a table with words for numbers, write the numbers with a decimal point.")
    known = f"one of its words: {listing(list(words))}" if words else "a word on whose meaning all the parts agree"
    return FourfoldError(
        f"{found}, which is neither a number nor {known}. "
        f"Correct it or, if it stands for a missing value, fit with {option('missing', cell)}."
    )
