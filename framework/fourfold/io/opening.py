"""Open a file, and hand it to the reader of its format."""

import gzip
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import attrs

from fourfold.errors import FourfoldError
from fourfold.hookspecs import Reader
from fourfold.io.kinds import MODEL
from fourfold.io.layout import Layout
from fourfold.io.raw_cases import RawCases
from fourfold.io.sheet import Sheet
from fourfold.io.table_file import TableFile
from fourfold.options import option
from fourfold.registry import registry

_ONLY_FOR_THE_MAIN_TABLE = ("separator", "header", "sheet", "skip", "transpose")


def read_sheet(
    path: str | Path,
    layout: Layout = Layout(),  # noqa: B008
    *,
    expected: Collection[str] = (),
    new_cases: bool = False,
) -> Sheet:
    """Find the table in a file. A line that holds some of the `expected` column names is its header.

    A file of `new_cases` with no header keeps its empty columns, since they will be matched by position.
    """
    found = read_source(path, layout, expected=expected, new_cases=new_cases)
    with _reporting_failure(path):
        return _as_sheet(found)


def read_source(
    path: str | Path, layout: Layout, *, expected: Collection[str] = (), new_cases: bool = False
) -> Sheet | RawCases:
    """As `read_sheet`, for a file or a folder that may hold raw cases."""
    with _reporting_failure(path):
        if (folder := Path(path).expanduser()).is_dir():
            from fourfold.io.folder import read_folder

            return read_folder(folder)
        return _whole(*_open(path, layout, expected, new_cases))


def _as_sheet(found: Sheet | RawCases) -> Sheet:
    if isinstance(found, RawCases):
        raise FourfoldError("It holds raw cases, and a table is needed here.")
    return found


def read_side_sheet(path: str | Path, main: Layout, header: bool | None, expected: Collection[str] = ()) -> Sheet:
    """A file of labels, a loss or costs. Of the `main` table's layout, only the encoding and the decimal mark apply."""
    try:
        sheet = read_sheet(path, Layout(decimal=main.decimal, encoding=main.encoding, header=header), expected=expected)
    except FourfoldError as error:
        if any(option(keyword) in str(error) for keyword in _ONLY_FOR_THE_MAIN_TABLE):
            raise FourfoldError(f"{error} But such options apply only to the main table, so edit this file.") from None
        raise
    return attrs.evolve(sheet, layout=None)


def read_blocks(
    path: str | Path, layout: Layout, expected: Collection[str], rows: int
) -> Iterator[tuple[Sheet, float]]:
    """A file of new cases as sheets of about so many `rows`, each with the share of the file that has been read.

    The notes of each sheet count over the file so far. If the reader offers no blocks, there is one sheet.
    """
    from fourfold.io.sheet_maker import SheetMaker

    with _reporting_failure(path):
        file, name, reader = _open(path, layout, expected, new_cases=True)
        if reader.read_blocks is None or layout.transpose:
            yield _as_sheet(_whole(file, name, reader)), 1.0
            return
        maker = SheetMaker(file)
        for number, (cells, share) in enumerate(_guarded_blocks(file, name, reader.read_blocks, rows)):
            sheet = maker.sheet_of(cells, is_last=share == 1)
            is_block = number > 0 or share < 1
            if is_block and sheet.transposed:  # No case is complete before the last line.
                yield _as_sheet(_whole(file, name, reader)), 1.0
                return
            if len(sheet):
                yield attrs.evolve(sheet, is_block=is_block), share


def _open(
    path: str | Path, layout: Layout, expected: Collection[str], new_cases: bool
) -> tuple[TableFile, str, Reader]:
    """The file, the name of its format, and its reader."""
    plugins = [
        list(offers) for _, offers in groupby(registry().by_hook["fourfold_readers"], lambda offer: offer.plugin)
    ]
    # The plugin that was loaded last is asked first, so that it can take over from a reader of any text.
    offers = [offer for offers in reversed(plugins) for offer in offers]
    names = (
        ", ".join(dict.fromkeys(offer.name for offer in reversed(offers))) or "no format, since no plugin has a reader"
    )
    known = f"Fourfold reads {' and '.join(names.rsplit(', ', 1))}."
    file = TableFile(Path(path).expanduser(), layout, expected, new_cases, known)
    if MODEL.opening and re.match(MODEL.opening, file.start, re.DOTALL):
        raise FourfoldError(f"It is a Fourfold model. {known}")
    for offer in offers:
        with _blaming(offer.name):
            if offer.value.recognizes(file):
                return file, offer.name, offer.value
    raise FourfoldError(" ".join([f"Its format is unknown. {known}", *registry().faults]))


def _whole(file: TableFile, name: str, reader: Reader) -> Sheet | RawCases:
    from fourfold.io.sheet_maker import SheetMaker  # It loads polars, which is slow to start.

    with _blaming(name):
        cells = reader.read(file)
    return cells if isinstance(cells, RawCases) else SheetMaker(file).sheet_of(cells, is_last=True)


def _guarded_blocks(
    file: TableFile, name: str, read: Callable[[TableFile, int], Iterator[tuple[object, float]]], rows: int
) -> Iterator[tuple[object, float]]:
    with _blaming(name):
        yield from read(file, rows)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Name the reader that fails, unless the fault is the file's."""
    try:
        yield
    except (FourfoldError, OSError, zlib.error, EOFError, MemoryError):
        raise
    except Exception as error:
        raise FourfoldError(f'The reader of "{name}" failed. {type(error).__name__}: {error}') from error


@contextmanager
def _reporting_failure(path: str | Path) -> Iterator[None]:
    try:
        yield
    except FourfoldError as error:
        problem = str(error)
    except FileNotFoundError:
        problem = "There is no such file."
    except (gzip.BadGzipFile, zlib.error, EOFError):
        problem = "The compressed file is damaged or cut short."
    except OSError as error:
        problem = "It is a folder. Name a file in it." if Path(path).is_dir() else f"{error.strerror or error}."
    else:
        return
    raise FourfoldError(f'Cannot read "{path}". {problem}')
