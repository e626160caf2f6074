"""The sheet of columns that come with their types, from any format that declares them."""

import datetime
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Array
from fourfold.data.frames import seconds
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError, listing
from fourfold.io.cells import MISSING_WORDS, Notation
from fourfold.io.declared import Column, Columns, Declared, FileRoles
from fourfold.io.grid import are_sampled, trimmed
from fourfold.io.header import name_columns
from fourfold.io.sheet import Sheet
from fourfold.options import option


def columns_of(frame: pl.DataFrame, first_line: int) -> Columns:
    declared = [Column.stored_as(name, dtype) for name, dtype in frame.schema.items()]
    return Columns(declared, frame.get_columns(), first_line + np.arange(frame.height))


def sheet_of(columns: Columns, decimal: str | None) -> Sheet:
    positions = name_columns({position: column.name for position, column in enumerate(columns.declared)})
    notation = Notation.given(decimal)
    if columns.written:
        cells = columns.load(list(positions.values()))
        sampled = np.flatnonzero(are_sampled(columns.lines, columns.lines[0]))
        sample = np.add.outer(np.arange(len(cells)) * len(columns.lines), sampled).ravel()
        notation = Notation.of(trimmed(pl.concat(cells, rechunk=True).gather(sample)), decimal)
        columns = _with_dates(columns, cells)
    named = dict(zip(positions, columns.declared, strict=True))
    value_labels, labelled, notes = _value_labels(columns, positions)
    store = TypedStore(columns.load, positions, notation, value_labels)
    declared = _types(named, labelled, columns.written)
    roles = _roles(named, columns.has_unnamed_weights)
    return Sheet(tuple(positions), columns.lines, store, declared, notes=(*columns.notes, *notes), roles=roles)


def _types(named: Mapping[str, Column], labelled: frozenset[str], written: bool) -> Declared:
    text, numbers, dates = (
        frozenset(name for name, column in named.items() if column.type == wanted)
        for wanted in ("text", "number", "date")
    )
    literal = labelled | {name for name in text if not set(named[name].levels).isdisjoint(MISSING_WORDS)}
    if written:
        return Declared(text | labelled, dates=dates, numerals=numbers, literal=literal, question_marks=text)
    return Declared(text | labelled, numbers, dates, literal=literal)


def _roles(named: Mapping[str, Column], has_unnamed_weights: bool) -> FileRoles:
    def in_role(role: str) -> list[str]:
        return [name for name, column in named.items() if column.role == role]

    weights = in_role("weights")
    aside = (*(name for name in in_role("index") if name != ROW_NAMES), *in_role("aside"), *weights[1:])
    return FileRoles(tuple(in_role("class")), weights[0] if weights else None, aside, has_unnamed_weights)


def _with_dates(columns: Columns, cells: list[pl.Series]) -> Columns:
    """The columns, with the written dates read."""
    declared = list(columns.declared)
    for position, column in enumerate(columns.declared):
        if column.type != "date":
            continue
        try:
            cells[position] = _dates(trimmed(cells[position]), column.read_date)
        except (ValueError, OverflowError):
            # A date is no feature, so one that cannot be read need not stop the reading.
            declared[position] = column._replace(type="text", role=column.role or "aside")
    return attrs.evolve(columns, declared=declared, cells=cells)


def _dates(cells: pl.Series, read_date: Callable[[str], datetime.datetime]) -> pl.Series:
    moments = {cell: read_date(cell) for cell in cells.drop_nulls().unique() if cell not in MISSING_WORDS}
    since_1970 = seconds(np.array([moments.get(cell) for cell in cells], dtype=object))
    return pl.Series(np.round(since_1970 * 1e6).astype("datetime64[us]"))


def _value_labels(
    columns: Columns, positions: Mapping[str, int]
) -> tuple[dict[int, dict[str, str]], frozenset[str], list[str]]:
    """The labels of the column at each position, the columns that they make text, and a note on the others."""
    value_labels = {}
    text = set()
    partly_labelled = []
    for name, position in positions.items():
        column = columns.declared[position]
        if not column.value_labels or column.type == "date":
            continue
        [cells] = columns.load([position])
        if not (labels := _by_spelling(column.value_labels, cells.dtype)):
            continue
        value_labels[position] = labels
        labelled = spelled(cells).drop_nulls().unique().is_in(list(labels))
        if 2 * labelled.sum() > len(labelled) or cells.dtype == pl.String:
            text.add(name)
        elif labelled.any():
            partly_labelled.append(name)
    notes = []
    if partly_labelled:
        notes.append(
            f"Most values of {listing(partly_labelled)} have no label, so they are numbers. If a labelled one stands "
            f"for a missing value, declare it with {option('missing')}."
        )
    return value_labels, frozenset(text), notes


def _by_spelling(labels: Mapping[float | str, str], dtype: pl.DataType) -> dict[str, str]:
    """Each label under the spelling of its value. Values that share a label stay apart."""
    # In a column of numbers, a letter is a missing value, as in Stata.
    kept = {value: label for value, label in labels.items() if label and isinstance(value, str) == (dtype == pl.String)}
    if not kept:
        return {}
    values = spelled(pl.Series(list(kept), strict=False))
    uses = Counter(kept.values())
    return {
        value: label if uses[label] == 1 else f"{label} ({value})"
        for value, label in zip(values, kept.values(), strict=True)
    }


@attrs.frozen
class TypedStore:
    """Each column is loaded when it is asked for. `value_labels` spell the values of the columns at some positions."""

    load: Callable[[list[int]], list[pl.Series]]
    positions: Mapping[str, int]
    notation: Notation = attrs.field(factory=Notation)
    value_labels: Mapping[int, Mapping[str, str]] = attrs.field(factory=dict)

    def spelled(self, names: Sequence[str]) -> pl.Series:
        positions = [self.positions[name] for name in names]
        columns = [spelled(column) for column in self.load(positions)]
        for index, position in enumerate(positions):
            if position in self.value_labels:
                columns[index] = columns[index].replace(self.value_labels[position])
        return trimmed(pl.concat(columns, rechunk=True))

    def numbers(self, names: Sequence[str]) -> Array:
        columns = self.load([self.positions[name] for name in names])
        numbers = np.empty((len(columns), len(columns[0])))
        texts = {}
        for index, column in enumerate(columns):
            if column.dtype in (pl.Date, pl.Datetime):
                numbers[index] = column.dt.epoch("us").to_numpy() / 1e6
            elif column.dtype == pl.Duration:
                numbers[index] = column.dt.total_microseconds().to_numpy() / 1e6
            elif column.dtype.is_numeric():
                numbers[index] = column.cast(pl.Float64).to_numpy()
            else:
                texts[index] = spelled(column)
        if texts:
            cells = trimmed(pl.concat(texts.values(), rechunk=True))
            numbers[list(texts)] = self.notation.read(cells).reshape(len(texts), -1)
        return numbers

    def renamed(self, names: Mapping[str, str]) -> "TypedStore":
        return attrs.evolve(self, positions={new: self.positions[old] for new, old in names.items()})


def spelled(column: pl.Series) -> pl.Series:
    """A column as text."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        raise FourfoldError(
            f'Column "{column.name}" holds {column.dtype}, not one number or word to a cell. '
            f"Give {option('ignore', column.name)}."
        )
    if column.dtype == pl.Boolean:
        return column.cast(pl.String).str.to_titlecase()
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    return column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)
