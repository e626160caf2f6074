"""Read one worksheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib

import attrs
import fastexcel
import numpy as np
import polars as pl

from fourfold import FourfoldError, listing, option, suggestion
from fourfold.io import Grid, TableFile

_ERROR_VALUE = re.compile(rb"(?<=[<:]v>)#(?:[A-Z]+!|GETTING_DATA)(?=</)")
# A workbook keeps a duration as a date that many days after the start of its calendar, in 1900 or 1904.
_EARLY_DATE = r"^(18\d|190)\d-\d\d-\d\d "


def read(file: TableFile) -> Grid:
    content = file.content()
    try:
        try:
            name, others, grid = _open(content, file.layout.sheet)
        except fastexcel.CalamineError:
            name, others, grid = _open(_with_plain_errors(content), file.layout.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise FourfoldError(
            "It is a damaged workbook, one with a password, or another kind of archive. "
            "Unpack it, or save it again as .xlsx or CSV."
        ) from None
    hint = f'Read the worksheet "{name}", the largest. Use {option("sheet")} to pick another: {listing(others)}.'
    return attrs.evolve(grid, hint=hint) if others else grid


def _open(content: bytes, wanted: str | None) -> tuple[str, list[str], Grid]:
    book = fastexcel.read_excel(content)
    name, others = _choose(book, wanted)
    return name, others, _grid(book, name)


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


def _grid(book: fastexcel.ExcelReader, name: str) -> Grid:
    # Read twice, because fastexcel rounds the numbers that it spells. skip_rows=0 keeps empty rows at the top.
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    text = sheet.to_polars()
    if text.is_empty():
        raise FourfoldError(f'The worksheet "{name}" is empty.')
    numbers = _stacked(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars())
    cells = Grid.of(text).cells.replace({"true": "True", "false": "False"})
    stored = np.where(cells.is_in(["True", "False"]).fill_null(False), np.nan, numbers.to_numpy())
    durations = np.full(len(cells), np.nan)
    if (early := cells.str.contains(_EARLY_DATE).fill_null(False).to_numpy()).any():
        spans = _stacked(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="duration").to_polars())
        durations[early] = spans.dt.total_milliseconds().to_numpy()[early] / 1000
    # Empty columns at the left are put back: with no header, one may be a feature that has no values.
    margin = sheet.selected_columns[0].absolute_index * text.height
    cells = cells.clear(margin).append(cells)
    stored, durations = (np.r_[np.full(margin, np.nan), each].reshape(-1, text.height) for each in (stored, durations))
    return Grid(cells, np.arange(1, text.height + 1), stored=stored, durations=durations)


def _stacked(frame: pl.DataFrame) -> pl.Series:
    return pl.concat(frame.get_columns(), rechunk=True)
