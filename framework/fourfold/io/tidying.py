"""Cut the table out of a grid, leaving behind titles, empty rows and columns, and repeats of the header."""

from collections.abc import Collection

import numpy as np

from fourfold.arrays import Indices, Mask
from fourfold.data.table import ROW_NAMES, made_up_names
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.cells import are_numbers
from fourfold.io.grid import SAMPLE_ROWS, Grid, GridColumns
from fourfold.io.header import Top, find_start
from fourfold.io.layout import Layout
from fourfold.io.names import name_columns
from fourfold.io.sheet import Sheet
from fourfold.options import option


def tidy(grid: Grid, layout: Layout, expected: Collection[str], keep_empty: bool) -> Sheet:
    return find_table(grid, layout, expected, keep_empty)[1]


def find_table(grid: Grid, layout: Layout, expected: Collection[str], keep_empty: bool) -> tuple[GridColumns, Sheet]:
    """The table's place in the grid, and the table."""
    filled = grid.filled()
    rows = np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise FourfoldError("It is empty.")
    top = rows[: min(SAMPLE_ROWS, max(20, 200_000 // len(filled)))]
    start, named = find_start(Top.of(grid.block(np.arange(len(filled)), top), grid.lines[top]), layout.header, expected)
    titles = rows[:start]
    first = int(rows[start])
    rows = rows[start + named :]
    notes = [*grid.notes, *_skipped(grid, titles, "above the table")]

    if named:
        repeats = _repeats(grid, first, rows)
        subtitles = _titles_above(repeats, rows, filled, most=len(titles))
        notes += _skipped(grid, repeats, "repeating the header") + _skipped(grid, subtitles, "above a repeated header")
        rows = rows[~np.isin(rows, np.r_[repeats, subtitles])]
    if not len(rows):
        raise FourfoldError(
            f"It has column names on line {grid.lines[first]} but no rows. "
            f"If they are data, give {option('header', False)}."
        )
    notes += _empty_lines(grid, filled, rows)
    used = np.asarray(filled[:, rows].any(axis=1))

    if named:
        header = grid.row(first)
        width = 0 if grid.widths is None else int(grid.widths[first])
        if _lacks_corner(grid, first, rows, used):
            header = header.shift(1)
            width = width + 1
            notes.append("The header is one cell short, so the first column is taken as row names.")
        has_name = header.is_not_null().to_numpy()
        _check_widths(grid, rows, used | has_name, width)
        kept = np.flatnonzero(used | has_name)
        positions = name_columns(dict(zip(kept.tolist(), header.gather(kept), strict=True)))
        if unnamed := [name for name, at in positions.items() if not has_name[at] and name != ROW_NAMES]:
            notes.append(f"Named {counted(len(unnamed), 'column')} that the header leaves empty: {listing(unnamed)}.")
    else:
        _check_widths(grid, rows, used)
        # A title may have more cells than the rows have.
        written = len(used) if grid.widths is None else grid.widths[rows].max()
        kept = np.arange(written) if keep_empty else np.flatnonzero(used)
        positions = dict(zip(made_up_names(len(kept)), kept.tolist(), strict=True))
        if layout.header is None and not keep_empty:
            notes.append(
                "There is no header, so the columns are named x1, x2 and so on. "
                f"If the first line is one, give {option('header', True)}."
            )
    columns = GridColumns.of(grid, positions, rows, layout.decimal)
    empty = frozenset(name for name, position in positions.items() if not used[position])
    return columns, Sheet(tuple(positions), grid.lines[rows], columns, named=named, notes=tuple(notes), empty=empty)


def _repeats(grid: Grid, header: int, rows: Indices) -> Indices:
    names = grid.row(header)
    if are_numbers(names.drop_nulls()).all():
        return rows[:0]  # A row of data could equal such a header by chance.
    probe = names.is_not_null().arg_true()[0]
    rows = rows[grid.block(np.array([probe]), rows).eq_missing(names[probe]).to_numpy()]
    columns = np.arange(len(names))
    same = grid.block(columns, rows).eq_missing(names.gather(columns.repeat(len(rows))))
    return np.asarray(rows[same.to_numpy().reshape(len(names), len(rows)).all(axis=0)])


def _titles_above(repeats: Indices, rows: Indices, filled: Mask, most: int) -> Indices:
    """The one-cell rows just above each repeated header, as many as there were titles above the first."""
    titles = []
    for end in np.searchsorted(rows, repeats):
        for row in rows[max(0, end - most) : end][::-1]:
            if filled[:, row].sum() > 1:
                break
            titles.append(row)
    return np.array(sorted(titles), dtype=int)


def _lacks_corner(grid: Grid, header: int, rows: Indices, used: Mask) -> bool:
    """Whether the header has no cell above the row names, as R writes it."""
    if grid.widths is None:
        return False
    width = grid.widths[header]
    if width < 2 or (grid.widths[rows] != width + 1).any() or not used[width]:
        return False
    first = grid.block(np.array([0]), rows)
    return first.n_unique() == len(first) and not first.str.contains(r"^-?\d*[.,]\d+$").all()


def _check_widths(grid: Grid, rows: Indices, used: Mask, header_width: int | None = None) -> None:
    """Refuse a line with a cell too many or too few, since there is no telling which column each one belongs to."""
    if grid.widths is None:
        return
    widths = grid.widths[rows]
    usual = int(np.bincount(widths).argmax())
    proper = header_width or usual
    # A separator may end the header or most lines, as long as nothing follows it.
    fits = (widths == proper) | ((widths == usual) & (not used[min(usual, proper) :].any()))
    if not fits.all():
        row = rows[~fits][0]
        raise FourfoldError(
            f"Line {grid.lines[row]} has {counted(grid.widths[row], 'cell')}, but "
            f"{'the header has' if header_width else 'most lines have'} {proper}: "
            f"{listing(grid.row(int(row)).head(grid.widths[row]).fill_null(''))}. "
            "Correct or remove the line, quote any cell that holds the separator, "
            f"or set {option('separator')} to the right separator."
        )


def _empty_lines(grid: Grid, filled: Mask, rows: Indices) -> list[str]:
    """A note on the empty lines among the rows, since one could be a case of which nothing is known."""
    lines = np.union1d(grid.blank, grid.lines[~filled.any(axis=0)])
    lines = lines[(lines > grid.lines[rows[0]]) & (lines < grid.lines[rows[-1]])]
    return [f"Skipped {counted(len(lines), 'empty line')} among the rows, from line {lines[0]}."] if len(lines) else []


def _skipped(grid: Grid, rows: Indices, what: str) -> list[str]:
    if not len(rows):
        return []
    line = grid.lines[rows[0]]
    opening = grid.row(int(rows[0])).drop_nulls()[0]
    if len(rows) == 1:
        return [f'Skipped line {line}, {what}: "{opening}".']
    return [f'Skipped {len(rows):,} lines {what}, from line {line}: "{opening}".']
