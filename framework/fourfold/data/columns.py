"""Which columns hold numbers, categories or dates, which have missing values, and which can tell nothing."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.facts import column_list
from fourfold.data.frames import as_number, as_table, categories, frame_names
from fourfold.data.missing import MissingCodes
from fourfold.data.names import expanded
from fourfold.data.table import Table
from fourfold.data.words import Words, with_words_read
from fourfold.errors import FourfoldError, listing
from fourfold.numerics.moments import ROUNDING
from fourfold.options import option

_SAMPLE = 64
_LARGEST = 1e150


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
    flags = _flag_columns(table, [position for position in incomplete if table.names[position] not in words])
    table = _as_categories(table, flags)
    return CleanTable(table, frozenset(incomplete), tuple(_spelling_notes(table, features)))


def _as_categories(table: Table, positions: list[int]) -> Table:
    numeric = [position for position in positions if table.names[position] not in table.levels]
    if not numeric:
        return table
    values = table.values.copy()
    levels = dict(table.levels)
    for position in numeric:
        values[:, position], levels[table.names[position]] = categories(values[:, position])
    return attrs.evolve(table, values=values, levels=levels)


def incomplete_columns(table: Table, positions: Sequence[int]) -> set[int]:
    """Which of these columns have missing values. A value that is infinite, or whose square would be, is refused."""
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.einsum("ij,ij->j", table.values, table.values)
    incomplete = set()
    for position in set(np.flatnonzero(~(squares < _LARGEST**2)).tolist()).intersection(positions):
        values = table.values[:, position]
        if (huge := np.abs(values) >= _LARGEST).any():
            row = int(np.argmax(huge))
            kind = "an infinite value" if np.isinf(values[row]) else f"a value too large to square, {values[row]:g},"
            raise FourfoldError(
                f'Column "{table.names[position]}" has {kind} at {table.place(row)}. '
                "Correct it or make it a missing value."
            )
        if np.isnan(values).any():
            incomplete.add(position)
    return incomplete


def _flag_columns(table: Table, incomplete: Collection[int]) -> list[int]:
    """The columns of one number and many missing values, such as 1 or blank. Being blank is what they record."""
    columns = {
        position: table.values[:, position] for position in incomplete if table.names[position] not in table.levels
    }
    some = [position for position, values in columns.items() if 0.05 <= np.isnan(values).mean() <= 0.95]
    return [position for position in some if np.nanmin(columns[position]) == np.nanmax(columns[position])]


def useless_columns(table: Table, rows: Indices, positions: Sequence[int]) -> dict[int, str]:
    """The reason for each column that tells nothing on these rows. Of several copies, the first listed stays.

    A sample of the rows clears nearly every column; only the rest are read in full.
    """
    sample = np.ascontiguousarray(table.values[rows[:: max(1, len(rows) // _SAMPLE)]].T)
    doubtful = _flat(sample).tolist()
    reasons: dict[int, str] = {}
    alike: dict[bytes, list[int]] = {}
    for position in positions:
        if doubtful[position] and (reason := _why_flat(table, rows, position)):
            reasons[position] = reason
            continue
        alike.setdefault(sample[position].tobytes(), []).append(position)
    for group in alike.values():
        if len(group) == 1:
            continue
        first: dict[tuple[bytes, tuple[str, ...] | None], int] = {}
        for position in group:
            cells = table.values[rows, position].tobytes(), table.levels.get(table.names[position])
            if (original := first.setdefault(cells, position)) != position:
                reasons[position] = f'a copy of "{table.names[original]}"'
    return reasons


def _why_flat(table: Table, rows: Indices, position: int) -> str | None:
    """Whether a column is "empty" or "constant" on these rows. None if it varies."""
    values = table.values[rows, position]
    if not _flat(values[None])[0]:
        return None
    missing = np.isnan(values)
    if missing.all():
        return "empty"
    # A text column's missing values are a level, so they and one other level make two.
    return None if missing.any() and table.names[position] in table.levels else "constant"


def _spelling_notes(table: Table, positions: Sequence[int]) -> list[str]:
    """A note for each text column that seems to spell one level in two ways, or that has a few words among numbers."""
    notes = []
    for name in (table.names[position] for position in positions if table.names[position] in table.levels):
        alike = defaultdict(list)
        for level in table.levels[name]:
            alike[" ".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")].append(level)
        if spellings := next((levels for levels in alike.values() if len(levels) > 1), None):
            notes.append(f'In "{name}", {listing(spellings)} look alike, and are kept as separate levels.')
        words = [level for level in table.levels[name] if as_number(level) is None]
        if 0 < 2 * len(words) < len(table.levels[name]):
            notes.append(
                f'"{name}" has {listing(words, most=3)} among its numbers, so it is read as categories. '
                f'If "{words[0]}" stands for a missing value, give {option("missing", words[0])}.'
            )
    return notes[:5]


def _flat(columns: Array) -> Array:
    """For each column (here a row), whether its values differ by no more than rounding."""
    high = np.fmax.reduce(columns, axis=1)
    low = np.fmin.reduce(columns, axis=1)
    with np.errstate(invalid="ignore"):
        return np.asarray(~(high - low > ROUNDING * np.abs(high)))
