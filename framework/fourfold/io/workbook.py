"""Read one worksheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection

import attrs
import fastexcel
import numpy as np

from fourfold.arrays import Array
from fourfold.errors import FourfoldError, listing, suggestion
from fourfold.io.cells import MISSING_WORDS
from fourfold.io.columns import Declared
from fourfold.io.grid import Grid, GridColumns, stacked, trimmed
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet
from fourfold.io.tidying import find_table
from fourfold.options import option

_ERROR_VALUE = re.compile(rb"(?<=[<:]v>)#(?:[A-Z]+!|GETTING_DATA)(?=</)")
# A workbook keeps a duration as a date that many days after the start of its calendar, in 1900 or 1904.
_EARLY_DATE = r"^(18\d|190)\d-\d\d-\d\d "


def read(content: bytes, layout: Layout, expected: Collection[str], keep_empty: bool) -> Sheet:
    try:
        try:
            name, others, grid, durations = _open(content, layout.sheet)
        except fastexcel.CalamineError:
            name, others, grid, durations = _open(_with_plain_errors(content), layout.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise FourfoldError(
            "It is a damaged workbook, one with a password, or another kind of archive. "
            "Unpack it, or save it again as .xlsx or CSV."
        ) from None
    hint = f'Read the worksheet "{name}", the largest. Use {option("sheet")} to pick another: {listing(others)}.'
    try:
        columns, sheet = find_table(grid, layout, expected, keep_empty)
    except FourfoldError as error:
        raise FourfoldError(f"{error} {hint}" if others else error) from None
    declared = Declared(dates=_store_times(attrs.evolve(columns, namesakes={}), durations))
    return attrs.evolve(sheet, declared=declared, notes=(hint, *sheet.notes) if others else sheet.notes)


def _open(content: bytes, wanted: str | None) -> tuple[str, list[str], Grid, Array]:
    book = fastexcel.read_excel(content)
    name, others = _choose(book, wanted)
    return name, others, *_grid(book, name)


def _with_plain_errors(content: bytes) -> bytes:
    """The workbook with #N/A for each error value, since fastexcel refuses the newer ones, such as #SPILL!."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            if name.endswith((".xml", ".rels")):
                new.writestr(name, _ERROR_VALUE.sub(b"#N/A", old.read(name)))
    return copy.getvalue()


def _choose(book: fastexcel.ExcelReader, wanted: str | None) -> tuple[str, list[str]]:
    """The worksheet to read and, if the user did not choose it, the others that hold something."""
    if wanted is not None:
        if wanted not in book.sheet_names:
            raise FourfoldError(f'It has no worksheet "{wanted}". {suggestion(wanted, book.sheet_names)}')
        return wanted, []
    sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names)
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets if sheet.visible == "visible" and sheet.width}
    if not sizes:
        raise FourfoldError("It is empty.")
    largest = max(sizes, key=sizes.__getitem__)
    return largest, [name for name in sizes if name != largest]


def _grid(book: fastexcel.ExcelReader, name: str) -> tuple[Grid, Array]:
    """The cells, and the seconds in each one that may be a duration, columns by rows."""
    # Read twice, because fastexcel rounds the numbers that it spells. skip_rows=0 keeps empty rows at the top.
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    text = sheet.to_polars()
    if text.is_empty():
        raise FourfoldError(f'The worksheet "{name}" is empty.')
    numbers = stacked(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars())
    cells = trimmed(stacked(text)).replace({"true": "True", "false": "False"})
    stored = np.where(cells.is_in(["True", "False"]).fill_null(False), np.nan, numbers.to_numpy())
    durations = np.full(len(cells), np.nan)
    if (early := cells.str.contains(_EARLY_DATE).fill_null(False).to_numpy()).any():
        spans = stacked(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="duration").to_polars())
        durations[early] = spans.dt.total_milliseconds().to_numpy()[early] / 1000
    # Empty columns at the left are put back: with no header, one may be a feature that has no values.
    margin = sheet.selected_columns[0].absolute_index * text.height
    cells = cells.clear(margin).append(cells)
    stored, durations = (np.r_[np.full(margin, np.nan), each].reshape(-1, text.height) for each in (stored, durations))
    return Grid(cells, np.arange(1, text.height + 1), stored=stored), durations


def _store_times(columns: GridColumns, durations: Array) -> frozenset[str]:
    """Store the seconds of the columns that hold only dates or only durations, and return those of dates."""
    assert columns.grid.stored is not None
    names = list(columns.positions)
    cells = columns.spelled(names).replace(dict.fromkeys(MISSING_WORDS))
    moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    seconds = moments.dt.epoch("ms").to_numpy().reshape(len(names), -1) / 1000
    dated = ~np.isnan(seconds)
    filled = cells.is_not_null().to_numpy().reshape(seconds.shape)
    found = np.flatnonzero(dated.any(axis=1) & (dated == filled).all(axis=1))
    dates = set()
    for index in found:
        place = columns.positions[names[index]], columns.rows
        if np.isnan(durations[place][dated[index]]).any():
            dates.add(names[index])
        columns.grid.stored[place] = seconds[index] if names[index] in dates else durations[place]
    return frozenset(dates)
