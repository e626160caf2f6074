"""Find the table in a file of separated text that is too long to hold.

The file is read twice. The first reading keeps a digest: the head, a sample, and each row that is out of the ordinary.
The table is found in the digest as in any short file, which settles the columns, the notes and the lines to leave out.
The second reading hands over the rows.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Indices, Mask
from fourfold.errors import FourfoldError
from fourfold.io.cells import are_numbers
from fourfold.io.grid import Grid, GridColumns, are_sampled
from fourfold.io.layout import MOST_LINES_OFFERED, Layout
from fourfold.io.sheet import Sheet
from fourfold.io.text_pieces import Piece, ReadWholeError, pieces
from fourfold.io.tidying import find_table

_SURVEY_SHARE = 0.2
"""The part of the progress bar that the first reading takes."""


@attrs.frozen(eq=False)
class Survey:
    """The table of the digest, the lines that are `left_out` of it, and a way to `read` the file again."""

    columns: GridColumns
    sheet: Sheet
    left_out: Indices
    read: Callable[[], Iterator[Piece]]

    def sheets(self, rows: int, show: Callable[[float], None]) -> Iterator[Sheet]:
        """The whole table, so many rows at a time."""
        width = self.columns.grid.width
        waiting: list[Grid] = []
        try:
            for piece in self.read():
                grid = piece.grid
                if not len(grid.lines):
                    continue
                is_case = grid.filled().any(axis=0) & ~np.isin(grid.lines, self.left_out)
                waiting.append(grid.taken(np.flatnonzero(is_case)))
                count = sum(len(each.lines) for each in waiting)
                if count >= rows:
                    ready = _joined(waiting, width)
                    end = count - count % rows
                    for start in range(0, end, rows):
                        yield self._sheet(ready.taken(np.arange(start, start + rows)))
                    waiting = [_copied(ready.taken(np.arange(end, count)))]
                show(_SURVEY_SHARE + (1 - _SURVEY_SHARE) * piece.share)
        except ReadWholeError:
            raise FourfoldError("It changed while it was being read.") from None
        if any(len(each.lines) for each in waiting):
            yield self._sheet(_joined(waiting, width))

    def _sheet(self, grid: Grid) -> Sheet:
        columns = attrs.evolve(self.columns, grid=grid, rows=np.arange(len(grid.lines)))
        return attrs.evolve(self.sheet, lines=grid.lines, columns=columns, is_block=True)


def survey(path: Path, layout: Layout, expected: Collection[str], show: Callable[[float], None]) -> Survey | None:
    """The first reading. It gives None for a file that is to be read whole."""
    if layout.transpose or not path.is_file():
        return None

    def read() -> Iterator[Piece]:
        return pieces(path, layout, expected)

    try:
        rest = read()
        head = next(rest).grid
        skipped_in_head = [line for line in layout.skip if line <= head.lines[-1]]
        # The head only shows where the data start. It is too early to doubt the decimal mark.
        for_head = attrs.evolve(layout, skip=skipped_in_head, decimal=".")
        columns, sheet = find_table(head, for_head, expected, keep_empty=True)
        if sheet.transposed:
            return None
        digest = _Digest.of(head, columns.rows, layout.skip)
        for piece in rest:
            digest.add(piece.grid)
            show(_SURVEY_SHARE * piece.share)
    except ReadWholeError:
        return None
    grid = _joined(digest.parts, max(part.width for part in digest.parts))
    columns, sheet = find_table(attrs.evolve(grid, notes=head.notes), layout, expected, keep_empty=True)
    return Survey(columns, sheet, np.setdiff1d(grid.lines, sheet.lines), read)


@attrs.define
class _Digest:
    """The rows that bear on how the table is read.

    `headings` has a word and its column for each line above the data, which start on `first_line`. `used` holds the
    columns that were seen filled, and `widths` counts the rows that were kept for their number of cells.
    """

    parts: list[Grid]
    headings: list[tuple[int, str]]
    lines_above: int
    first_line: int
    skip: Sequence[int]
    used: set[int] = attrs.field(factory=set)
    widths: Counter[int] = attrs.field(factory=Counter)

    @classmethod
    def of(cls, head: Grid, rows: Indices, skip: Sequence[int]) -> "_Digest":
        """From the head of the file, whose data are in these `rows`."""
        headings = []
        for row in range(rows[0]):
            cells = head.row(row)
            words = np.flatnonzero(cells.is_not_null().to_numpy() & ~are_numbers(cells)).tolist()
            if words:
                headings.append((words[0], cells[words[0]]))
        return cls([head], headings, int(rows[0]), int(head.lines[rows[0]]), skip)

    def add(self, grid: Grid) -> None:
        if not len(grid.lines):
            self.parts.append(grid)
            return
        filled = grid.filled()
        written = np.asarray(filled.any(axis=0))
        odd = np.isin(grid.lines, self.skip) | self._near_headings(grid, np.flatnonzero(written))
        ordinary = written & ~odd
        kept = written & (odd | are_sampled(grid.lines, self.first_line))
        kept[np.flatnonzero(ordinary)[-1:]] = True
        kept[self._first_to_fill(filled & ordinary)] = True
        kept[self._first_of_each_width(grid, ordinary)] = True
        blank = np.union1d(grid.blank, grid.lines[~written])
        self.parts.append(attrs.evolve(_copied(grid.taken(np.flatnonzero(kept))), blank=blank))

    def _near_headings(self, grid: Grid, rows: Indices) -> Mask:
        """The rows that may repeat the header, and the titles above them. The next piece may open with a header."""
        found = np.zeros(len(rows), dtype=bool)
        for column, word in self.headings:
            found |= grid.block(np.array([column]), rows).eq_missing(word).to_numpy()
        near = np.zeros(len(grid.lines), dtype=bool)
        for end in [*np.flatnonzero(found).tolist(), len(rows) - 1]:
            near[rows[max(0, end - self.lines_above) : end + 1]] = True
        return near

    def _first_to_fill(self, filled: Mask) -> Indices:
        columns = sorted(set(np.flatnonzero(filled.any(axis=1)).tolist()) - self.used)
        self.used.update(columns)
        return np.asarray(filled[columns].argmax(axis=1))

    def _first_of_each_width(self, grid: Grid, among: Mask) -> list[int]:
        """Enough of them for the message on a line with a cell too many or too few."""
        assert grid.widths is not None
        rows = []
        for width in np.unique(grid.widths[among]).tolist():
            wanted = MOST_LINES_OFFERED + 1 - self.widths[width]
            first = np.flatnonzero(among & (grid.widths == width))[:wanted].tolist()
            self.widths[width] += len(first)
            rows += first
        return rows


def _copied(grid: Grid) -> Grid:
    """Cells that were picked from a series keep all its text in memory, and a copy does not."""
    return attrs.evolve(grid, cells=grid.cells + "")


def _joined(grids: Sequence[Grid], width: int) -> Grid:
    """The rows of some grids, one under another, in so many columns."""
    starts = np.cumsum([0, *(len(grid.cells) for grid in grids)])
    nothing = starts[-1]
    places = []
    for grid, start in zip(grids, starts[:-1], strict=True):
        height = len(grid.lines)
        own = start + np.arange(width * height).reshape(width, height)
        own[grid.width :] = nothing
        places.append(own)
    cells = pl.concat([*(grid.cells for grid in grids), pl.Series([None], dtype=pl.String)], rechunk=True)
    return Grid(
        cells.gather(np.hstack(places).ravel()),
        np.concatenate([grid.lines for grid in grids]),
        np.concatenate([grid.widths for grid in grids if grid.widths is not None]),
        blank=np.concatenate([grid.blank for grid in grids]),
    )
