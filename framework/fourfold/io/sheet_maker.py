"""Make a Sheet of whatever a reader returns, for a whole file or for one block after another."""

import attrs
import polars as pl

from fourfold.errors import FourfoldError
from fourfold.io import tidying, typed
from fourfold.io.cells import decimal_options
from fourfold.io.declared import Columns
from fourfold.io.grid import Grid
from fourfold.io.sheet import Sheet
from fourfold.io.table_file import TableFile


class SheetMaker:
    """It keeps what the earlier blocks of a file have shown."""

    def __init__(self, file: TableFile) -> None:
        self._file = file
        self._seen = tidying.Seen()
        self._notes: dict[str, None] = {}

    def sheet_of(self, cells: object, is_last: bool) -> Sheet:
        seen = self._seen
        if isinstance(cells, pl.DataFrame):
            cells = typed.columns_of(cells, first_line=seen.last_line + 1)
        if not isinstance(cells, Grid | Columns):
            raise FourfoldError(
                f"Its reader must return a polars frame, Columns or a Grid, not {type(cells).__name__}."
            )
        if not len(cells.lines):
            raise FourfoldError("It has column names but no rows.")
        self._notes.update(dict.fromkeys(cells.notes))
        if isinstance(cells, Grid):
            if is_last:
                tidying.check_lines_to_skip(cells, self._file.layout)
            grid = attrs.evolve(cells, notes=tuple(self._notes))
            sheet = tidying.find_table(grid, self._file, seen)
        else:
            sheet = typed.sheet_of(attrs.evolve(cells, notes=tuple(self._notes)), self._file.layout.decimal)
        if seen.notation not in (None, sheet.notation):
            raise FourfoldError(
                f"It is read in blocks, and the lines after {seen.last_line} seem to write numbers in another way "
                f"than the earlier ones. Say which is the decimal mark: {decimal_options()}"
            )
        seen.notation = sheet.notation
        seen.last_line = int(sheet.lines.max(initial=seen.last_line))
        return sheet
