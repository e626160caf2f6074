"""Cut the table out of a grid, leaving behind titles, empty rows and columns, and repeats of the header."""

from collections import Counter
from collections.abc import Collection

import attrs
import numpy as np

from fourfold.arrays import Indices, Mask
from fourfold.data.names import respelled
from fourfold.data.table import ROW_NAMES, made_up_names
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.cells import Notation, are_numbers, are_present
from fourfold.io.declared import Declared
from fourfold.io.grid import SAMPLE_ROWS, Grid, GridStore
from fourfold.io.header import Top, find_start, full_rows, places_of_names
from fourfold.io.layout import MOST_LINES_OFFERED, Layout
from fourfold.io.sheet import Sheet
from fourfold.io.table_file import TableFile
from fourfold.io.transposing import refuse_classes_as_header, runs_in_columns, transposed
from fourfold.options import option

_MOST_TOP_CELLS = 200_000
_FEWEST_TOP_ROWS = 20
_BETWEEN_HEADINGS = " | "


@attrs.define
class Skipped:
    """The lines of a file that were left out, by reason. A line that several blocks repeat counts once."""

    _counts: Counter[str] = attrs.field(factory=Counter)
    _last_lines: dict[str, int] = attrs.field(factory=dict)
    _firsts: dict[str, tuple[int, str]] = attrs.field(factory=dict)
    _trailing: Indices = attrs.field(factory=lambda: np.empty(0, dtype=np.intp))

    def rows(self, grid: Grid, rows: Indices, reason: str) -> list[str]:
        """Count some rows, and give the note on all that were left out for this reason."""
        opening = grid.row(int(rows[0])).drop_nulls()[0] if len(rows) else ""
        count, line, opening = self._add(reason, grid.lines[rows], opening)
        if count == 1:
            return [f'Skipped line {line}, {reason}: "{opening}".']
        return [f'Skipped {count:,} lines {reason}, from line {line}: "{opening}".'] if count else []

    def empty_lines(self, grid: Grid, filled: Mask, rows: Indices) -> list[str]:
        """The note on the empty lines among the rows, since one could be a case of which nothing is known."""
        lines = np.union1d(np.union1d(grid.blank, grid.lines[~filled.any(axis=0)]), self._trailing)
        first, last = grid.lines[rows[[0, -1]]]
        self._trailing = lines[(lines > last) & (lines < grid.lines[-1])]  # They count if another block follows.
        count, line, _ = self._add("empty", lines[(lines > first) & (lines < last)], "")
        return [f"Skipped {counted(count, 'empty line')} among the rows, from line {line}."] if count else []

    def _add(self, reason: str, lines: Indices, opening: str) -> tuple[int, int, str]:
        if len(new := lines[lines > self._last_lines.get(reason, 0)]):
            self._counts[reason] += len(new)
            self._last_lines[reason] = int(new[-1])
            self._firsts.setdefault(reason, (int(new[0]), opening))
        return self._counts[reason], *self._firsts.get(reason, (0, ""))


@attrs.define
class Seen:
    """What the earlier blocks of a file have shown: the `last_line` of their rows, and how they write numbers."""

    last_line: int = 0
    notation: Notation | None = None
    skipped: Skipped = attrs.field(factory=Skipped)


def find_table(grid: Grid, file: TableFile, seen: Seen) -> Sheet:
    """The table in a grid. The rows that were `seen` already serve only to show the layout."""
    try:
        sheet = _table_in(grid, file.layout, file.expected, file.new_cases, seen)
    except FourfoldError as error:
        raise FourfoldError(f"{error} {grid.hint}".rstrip()) from None
    return attrs.evolve(sheet, notes=(grid.hint, *sheet.notes)) if grid.hint else sheet


def check_lines_to_skip(grid: Grid, layout: Layout) -> None:
    """For the grid that ends a file."""
    if layout.skip and layout.skip[-1] > np.concatenate([grid.lines, grid.blank]).max(initial=0):
        raise FourfoldError(f"It has no line {layout.skip[-1]} to skip. {grid.hint}".rstrip())


def _table_in(grid: Grid, layout: Layout, expected: Collection[str], new_cases: bool, seen: Seen) -> Sheet:
    filled = grid.filled()
    rows = np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise FourfoldError("It is empty.")
    skipped = _rows_to_skip(grid, rows, layout)
    notes = [*grid.notes, *seen.skipped.rows(grid, skipped, "as asked")]
    rows = np.setdiff1d(rows, skipped)
    top = _top(grid, rows, column_count=len(filled))
    # New cases are read as the model's names show them to lie, so one model reads both layouts.
    transpose = runs_in_columns(grid, rows, expected, layout.transpose) if new_cases else layout.transpose
    layout = attrs.evolve(layout, transpose=transpose)
    if transpose:
        start = int(full_rows(top).argmax())
        notes += seen.skipped.rows(grid, rows[:start], "above the table")
        return _table_in_columns(grid, rows[start:], layout, expected, notes)

    start, named = find_start(top, layout.header, expected)
    titles = rows[:start]
    first = int(rows[start])
    rows = rows[start:]
    notes += seen.skipped.rows(grid, titles, "above the table")

    if named:
        rows = rows[1:]
        refuse_classes_as_header(grid, first, rows)
        repeats = _repeats(grid, first, rows)
        subtitles = _titles_above(repeats, rows, filled, most=len(titles))
        notes += seen.skipped.rows(grid, repeats, "repeating the header")
        notes += seen.skipped.rows(grid, subtitles, "above a repeated header")
        rows = rows[~np.isin(rows, np.concatenate([repeats, subtitles]))]
        known = _known_headings(grid, first, rows, layout)
        notes += seen.skipped.rows(grid, known, "under the header, as in training")
        skipped = np.union1d(skipped, known)
        rows = rows[len(known) :]
    if not len(rows):
        raise FourfoldError(
            f"It has column names on line {grid.lines[first]} but no rows. "
            f"If they are data, give {option('header', False)}."
        )
    notes += seen.skipped.empty_lines(grid, filled, rows)
    used = np.asarray(filled[:, rows].any(axis=1))

    if named:
        positions, namesakes, header_notes = _named_columns(grid, first, rows, used, layout)
        notes += header_notes
    else:
        positions = _unnamed_columns(grid, rows, used, layout, new_cases)
        namesakes = {}
        if layout.header is None and not new_cases:
            notes.append(
                "There is no header, so the columns are named x1, x2 and so on. "
                f"If the first line is one, give {option('header', True)}."
            )
    store = attrs.evolve(GridStore.of(grid, positions, rows, layout.decimal), namesakes=namesakes)
    empty = frozenset(name for name, position in positions.items() if not used[position])
    units = _headings(grid, skipped[(skipped > first) & (skipped < rows[0])], positions)
    rows = rows[grid.lines[rows] > seen.last_line]
    store = attrs.evolve(store, rows=rows)
    if seen.notation and store.notation == Notation():  # This block shows no mark of its own.
        store = attrs.evolve(store, notation=seen.notation)
    return Sheet(
        tuple(positions),
        grid.lines[rows],
        store,
        Declared(dates=store.store_times()),
        named=named,
        notes=tuple(notes),
        empty=empty,
        layout=layout,
        units=units,
    )


def _table_in_columns(grid: Grid, rows: Indices, layout: Layout, expected: Collection[str], notes: list[str]) -> Sheet:
    """The table of a file that has a column for each case."""
    first = int(rows[0])
    used = np.asarray(grid.filled()[:, rows].any(axis=1))
    if len(rows) > 1 and _lacks_corner(grid, first, rows[1:], used):
        places = first + len(grid.lines) * np.arange(len(used))
        grid = attrs.evolve(grid, cells=grid.cells.clone().scatter(places, grid.row(first).shift(1)))
    else:
        _check_widths(grid, rows, used, layout)
    sheet = transposed(grid, rows, layout, expected)
    return attrs.evolve(sheet, notes=(*notes, *sheet.notes))


def _rows_to_skip(grid: Grid, rows: Indices, layout: Layout) -> Indices:
    skipped = rows[np.isin(grid.lines[rows], layout.skip)]
    if len(skipped) == len(rows):
        raise FourfoldError(f"{layout.skipping([])} leaves no line of it.")
    return np.asarray(skipped)


def _known_headings(grid: Grid, header: int, rows: Indices, layout: Layout) -> Indices:
    """The rows just under the header that hold no number, and some of the units that the model knows."""
    if not layout.units:
        return rows[:0]
    names = respelled(tuple(grid.row(header).fill_null("")), list(layout.units))
    known = [layout.units.get(name, "").split(_BETWEEN_HEADINGS) for name in names]
    count = 0
    for row in rows.tolist():
        cells = grid.row(row)
        if are_numbers(cells).any() or not any(cell in units for cell, units in zip(cells, known, strict=True)):
            break
        count += 1
    return rows[:count]


def _headings(grid: Grid, rows: Indices, positions: dict[str, int]) -> dict[str, str]:
    """What the skipped rows between the header and the data say of each column. Usually it is the unit."""
    headings: dict[str, list[str]] = {}
    for row in rows.tolist():
        cells = grid.row(row)
        if are_numbers(cells).any():
            continue
        present = are_present(cells)
        for name, position in positions.items():
            if present[position]:
                headings.setdefault(name, []).append(cells[position])
    return {name: _BETWEEN_HEADINGS.join(cells) for name, cells in headings.items()}


def _top(grid: Grid, rows: Indices, column_count: int) -> Top:
    """The rows in which to look for the header. A very wide table gives fewer."""
    affordable = max(_FEWEST_TOP_ROWS, _MOST_TOP_CELLS // column_count)
    rows = rows[: min(SAMPLE_ROWS, affordable)]
    cells = grid.at(np.arange(column_count), rows)
    return Top.of(cells, grid.lines[rows])


def _named_columns(
    grid: Grid, header: int, rows: Indices, used: Mask, layout: Layout
) -> tuple[dict[str, int], dict[int, list[int]], list[str]]:
    """Each name's first position in the header, the later ones that repeat it, and notes on what was assumed."""
    notes = []
    names = grid.row(header)
    width = 0 if grid.widths is None else int(grid.widths[header])
    if _lacks_corner(grid, header, rows, used):
        names = names.shift(1)
        width += 1
        notes.append("The header is one cell short, so the first column is taken as row names.")
    has_name = names.is_not_null().to_numpy()
    _check_widths(grid, rows, used | has_name, layout, width)

    kept = np.flatnonzero(used | has_name)
    places = places_of_names(dict(zip(kept.tolist(), names.gather(kept), strict=True)))
    positions = {name: first for name, (first, *_) in places.items()}
    namesakes = {first: later for first, *later in places.values() if later}
    unnamed = [name for name, position in positions.items() if not has_name[position] and name != ROW_NAMES]
    if unnamed:
        notes.append(f"Named {counted(len(unnamed), 'column')} that the header leaves empty: {listing(unnamed)}.")
    return positions, namesakes, notes


def _unnamed_columns(grid: Grid, rows: Indices, used: Mask, layout: Layout, new_cases: bool) -> dict[str, int]:
    """Each column's position by a made-up name."""
    _check_widths(grid, rows, used, layout)
    # A title may have more cells than the rows have.
    width = len(used) if grid.widths is None else grid.widths[rows].max()
    kept = np.arange(width) if new_cases else np.flatnonzero(used)
    return dict(zip(made_up_names(len(kept)), kept.tolist(), strict=True))


def _repeats(grid: Grid, header: int, rows: Indices) -> Indices:
    names = grid.row(header)
    if are_numbers(names.drop_nulls()).all():
        return rows[:0]  # A row of data could equal such a header by chance.
    # Comparing one column first spares reading every cell of the table.
    probe = names.is_not_null().arg_true()[0]
    probed = grid.at(np.array([probe]), rows)
    rows = rows[probed.eq_missing(names[probe]).to_numpy()]

    columns = np.arange(len(names))
    name_above_cell = names.gather(columns.repeat(len(rows)))
    same = grid.at(columns, rows).eq_missing(name_above_cell).to_numpy()
    is_repeat = same.reshape(len(names), len(rows)).all(axis=0)
    return np.asarray(rows[is_repeat])


def _titles_above(repeats: Indices, rows: Indices, filled: Mask, most: int) -> Indices:
    """The one-cell rows just above each repeated header, as many as there were titles above the first."""
    titles = []
    for end in np.searchsorted(rows, repeats):
        above = rows[max(0, end - most) : end]
        for row in above[::-1]:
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
    first = grid.at(np.array([0]), rows)
    all_distinct = first.n_unique() == len(first)
    all_decimals = first.str.contains(r"^-?\d*[.,]\d+$").all()
    return all_distinct and not all_decimals


def _check_widths(grid: Grid, rows: Indices, used: Mask, layout: Layout, header_width: int | None = None) -> None:
    """Refuse a line with a cell too many or too few, since there is no telling which column each one belongs to."""
    if grid.widths is None:
        return
    widths = grid.widths[rows]
    usual = int(np.bincount(widths).argmax())
    proper = header_width or usual
    fits = widths == proper
    # A separator may end the header or most lines, as long as nothing follows it.
    if not used[min(usual, proper) :].any():
        fits |= widths == usual
    if not fits.all():
        row = int(rows[~fits][0])
        width = grid.widths[row]
        cells = grid.row(row).head(width).fill_null("")
        others = "the header has" if header_width else "most lines have"
        wrong = grid.lines[rows[~fits]]
        skip = f" To leave out such lines, give {layout.skipping(wrong)}." if len(wrong) <= MOST_LINES_OFFERED else ""
        raise FourfoldError(
            f"Line {grid.lines[row]} has {counted(width, 'cell')}, but {others} {proper}: {listing(cells)}. "
            "Correct or remove the line, quote any cell that holds the separator, "
            f"or set {option('separator')} to the right separator.{skip}"
        )
