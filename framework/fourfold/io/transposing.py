"""Tables that have a column for each case, and a line for each measurement."""

from collections.abc import Collection

import numpy as np
import polars as pl

from fourfold.arrays import Indices
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError
from fourfold.io.cells import are_numbers, are_present, are_quantities
from fourfold.io.declared import Declared
from fourfold.io.grid import Grid, GridStore
from fourfold.io.header import name_columns
from fourfold.io.ids import marks_an_id
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet
from fourfold.options import option

_HEADER_ROWS = 20


def runs_in_columns(grid: Grid, rows: Indices, names: Collection[str], if_unclear: bool) -> bool:
    """Whether more of a model's `names` stand down the first column than along any of the first lines."""
    spelled = pl.Series(list(names), dtype=pl.String)
    words = spelled.filter(~are_numbers(spelled)).to_list()  # A name such as 3 could be a measurement.
    first = grid.at(np.array([grid.filled().any(axis=1).argmax()]), rows)
    found = first.filter(first.is_in(words))
    down = len(found) if found.is_unique().all() else 0
    along = max(int(grid.row(row).is_in(words).sum()) for row in rows[:_HEADER_ROWS].tolist())
    return if_unclear if down == along else down > along


def refuse_classes_as_header(grid: Grid, header: int, rows: Indices) -> None:
    """A header that repeats a few words, above lines that each have a name, is the line of classes."""
    cells = grid.row(header).drop_nulls()
    if len(cells) < 4 or 2 * cells.slice(1).n_unique() >= len(cells):
        return
    first = grid.at(np.array([0]), rows)
    if first.is_unique().all() and not are_numbers(first).any():
        raise FourfoldError(
            f"Line {grid.lines[header]} repeats a few words, as classes do and column names do not. "
            f"If each column is a case, give {option('transpose', True)}."
        )


def transposed(grid: Grid, rows: Indices, layout: Layout, expected: Collection[str]) -> Sheet:
    """These lines as columns, each named by its first cell. The sheet's `lines` number the file's columns."""
    used = np.flatnonzero(grid.filled()[:, rows].any(axis=1))
    if len(used) < 2:
        raise FourfoldError(f"It has only one column, so leave out {option('transpose')}.")
    described = _describing_columns(grid, rows, used[1:])
    cases = used[1 + len(described) :]
    turned = Grid(
        grid.cells.gather(np.add.outer(rows, cases * len(grid.lines)).ravel()),
        cases + 1,
        stored=None if grid.stored is None else grid.stored[np.ix_(cases, rows)].T.copy(),
        durations=None if grid.durations is None else grid.durations[np.ix_(cases, rows)].T,
    )
    names = grid.at(used[:1], rows).to_list()
    notes = [f"Skipped column {column + 1}, which holds words and not measurements." for column in described.tolist()]
    if layout.header or (layout.header is None and names[0] not in expected and _are_names(grid.at(cases, rows[:1]))):
        if not marks_an_id(names[0] or ""):
            names[0] = ROW_NAMES
        notes.append(
            f"Took line {grid.lines[rows[0]]} as the names of the cases. "
            f"If it is a measurement, give {option('header', False)}."
        )
    _refuse_repeats(names, grid.lines[rows], layout)
    positions = name_columns(dict(enumerate(names)))
    store = GridStore.of(turned, positions, np.arange(len(cases)), layout.decimal)
    units = {name: unit for name, unit in zip(positions, _units(grid, rows, described), strict=True) if unit}
    declared = Declared(dates=store.store_times())
    return Sheet(tuple(positions), turned.lines, store, declared, notes=tuple(notes), layout=layout, units=units)


def _describing_columns(grid: Grid, rows: Indices, columns: Indices) -> Indices:
    """The first few columns, if words outnumber numbers where the last one has numbers: descriptions, or units."""
    measured = rows[1:][are_quantities(grid.at(columns[-1:], rows[1:]))]
    count = 0
    while len(measured) > 1:
        cells = grid.at(columns[count : count + 1], measured)
        if 2 * are_quantities(cells).sum() >= are_present(cells).sum():
            break
        count += 1
    return columns[:count]


def _units(grid: Grid, rows: Indices, described: Indices) -> list[str | None]:
    """Each line's unit, if one of the describing columns is headed so."""
    for column in described.tolist():
        cells = grid.at(np.array([column]), rows).to_list()
        if (cells[0] or "").casefold() in ("unit", "units"):
            return [None, *cells[1:]]
    return [None] * len(rows)


def _are_names(cells: pl.Series) -> bool:
    return cells.is_unique().all() and not cells.str.contains(r"^-?\d*[.,]\d+$").any()


def _refuse_repeats(names: list[str | None], lines: Indices, layout: Layout) -> None:
    first_lines: dict[str, int] = {}
    repeats = {}
    for name, line in zip(names, lines.tolist(), strict=True):
        if name is not None and first_lines.setdefault(name, line) != line:
            repeats[line] = name
    if repeats:
        line, name = next(iter(repeats.items()))
        raise FourfoldError(
            f'Lines {first_lines[name]} and {line} are both named "{name}". '
            f"Give each line its own name in the first column, or give {layout.skipping(repeats)}."
        )
