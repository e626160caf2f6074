"""Separated text whose header declares each column's type, as in Weka's and Orange's formats."""

import datetime
from collections.abc import Callable, Sequence
from typing import Literal

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Indices
from fourfold.data.frames import seconds
from fourfold.errors import FourfoldError, counted
from fourfold.io.cells import MISSING_WORDS, Notation
from fourfold.io.columns import Declared
from fourfold.io.grid import Grid, are_sampled
from fourfold.io.layout import Layout
from fourfold.io.names import name_columns
from fourfold.io.roles import FileRoles
from fourfold.io.sheet import Sheet
from fourfold.io.typed import TypedColumns, held

Kind = Literal["number", "text", "date"]
Role = Literal["class", "weights", "aside"]


@attrs.frozen
class Attribute:
    """A column as a header declares it. `read_date` raises ValueError for a cell that is not a date."""

    name: str
    kind: Kind | None = None
    levels: tuple[str, ...] = ()
    role: Role | None = None
    read_date: Callable[[str], datetime.datetime] = datetime.datetime.fromisoformat


def check_widths(lines: Indices, widths: Indices, count: int, advice: str = "") -> None:
    if (wrong := widths != count).any():
        raise FourfoldError(
            f"Line {lines[wrong][0]} has {counted(widths[wrong][0], 'cell')}, "
            f"but the file declares {counted(count, 'attribute')}. Correct or remove the line.{advice}"
        )


def sheet_of(grid: Grid, attributes: Sequence[Attribute], layout: Layout) -> Sheet:
    """The sheet of a grid that has a column for each attribute, and no header. Its missing values are null."""
    positions = name_columns({position: attribute.name for position, attribute in enumerate(attributes)})
    named = dict(zip(positions, attributes, strict=True))
    height = len(grid.lines)
    columns = [grid.cells.slice(position * height, height) for position in positions.values()]
    for name, position in positions.items():
        if named[name].kind != "date":
            continue
        try:
            columns[position] = _dates(columns[position], named[name].read_date)
        except (ValueError, OverflowError):
            # A date is no feature, so one that cannot be read need not stop the reading.
            named[name] = attrs.evolve(named[name], kind="text", role=named[name].role or "aside")

    def of_kind(kind: Kind) -> frozenset[str]:
        return frozenset(name for name, attribute in named.items() if attribute.kind == kind)

    def in_role(role: Role) -> tuple[str, ...]:
        return tuple(name for name, attribute in named.items() if attribute.role == role)

    literal = frozenset(name for name, attribute in named.items() if set(attribute.levels).intersection(MISSING_WORDS))
    declared = Declared(
        text=of_kind("text"),
        dates=of_kind("date"),
        numerals=of_kind("number"),
        literal=literal,
        question_marks=of_kind("text"),
    )
    weights = in_role("weights")
    roles = FileRoles(in_role("class"), weights[0] if weights else None, (*in_role("aside"), *weights[1:]))
    sample = grid.block(np.arange(len(columns)), np.flatnonzero(are_sampled(grid.lines, grid.lines[0])))
    cells = TypedColumns(held(columns), positions, Notation.of(sample, layout.decimal))
    return Sheet(tuple(positions), grid.lines, cells, declared, notes=grid.notes, roles=roles)


def _dates(cells: pl.Series, read_date: Callable[[str], datetime.datetime]) -> pl.Series:
    moments = {cell: read_date(cell) for cell in cells.drop_nulls().unique() if cell not in MISSING_WORDS}
    since_1970 = seconds(np.array([moments.get(cell) for cell in cells], dtype=object))
    return pl.Series(np.round(since_1970 * 1e6).astype("datetime64[us]"))
