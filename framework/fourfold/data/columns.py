"""Describe the columns: which hold numbers, categories or dates, and which have missing values."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.data.facts import column_list
from fourfold.data.frames import as_table, categories, frame_names
from fourfold.data.missing import MissingCodes
from fourfold.data.patterns import expanded
from fourfold.data.screening import flag_columns, incomplete_columns, spelling_notes
from fourfold.data.table import Table
from fourfold.data.words import Words, with_words_read


@attrs.frozen(eq=False)
class CleanTable:
    """A table whose features hold NaN for every missing value. `incomplete` are the features that have some."""

    table: Table
    incomplete: frozenset[int]
    notes: tuple[str, ...]


def describe_columns(X: object, categorical: object, missing: MissingCodes, words: Words) -> Table:
    """X as a Table, in which the `categorical` columns are categories even if they hold numbers.

    A column that has `words` holds numbers, whatever else is said of it.
    """
    named: list[object] = []
    if isinstance(categorical, str):
        named = [categorical]
    elif np.iterable(categorical):
        named = list(categorical)
    texts = [name for name in named if isinstance(name, str)]
    table = as_table(X, text=expanded(texts, frame_names(X) or ()), missing=missing.words, words=words)
    if words:  # An outside estimator must get the numbers too.
        table = attrs.evolve(with_words_read(table, words, missing), source=None)
    positions = column_list(table, categorical, "to read as categories")
    return _as_categories(table, [position for position in positions if table.names[position] not in words])


def clean_features(table: Table, features: Sequence[int], missing: MissingCodes, words: Words) -> CleanTable:
    """Read the declared codes as missing values. This is for features only, because a subject may be numbered 99."""
    table = missing.blanked(table, features)
    incomplete = incomplete_columns(table, features)
    flags = flag_columns(table, [position for position in incomplete if table.names[position] not in words])
    table = _as_categories(table, flags)
    return CleanTable(table, frozenset(incomplete), tuple(spelling_notes(table, features)))


def _as_categories(table: Table, positions: list[int]) -> Table:
    numeric = [position for position in positions if table.names[position] not in table.levels]
    if not numeric:
        return table
    values = table.values.copy()
    levels = dict(table.levels)
    for position in numeric:
        values[:, position], levels[table.names[position]] = categories(values[:, position])
    return attrs.evolve(table, values=values, levels=levels)
