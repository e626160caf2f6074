"""Open a file and hand it to the reader of its format, which its first bytes tell."""

import gzip
import re
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from fourfold.errors import FourfoldError
from fourfold.io.kinds import MODEL
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet
from fourfold.options import option

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GZIP = b"\x1f\x8b"
_FORMATS = "Fourfold reads CSV and other separated text, Excel, Parquet, ARFF, Orange, LIBSVM, SPSS, Stata and SAS."
# What is not read, by its first bytes. The first that matches counts.
_OTHER_FORMATS = {
    "a Fourfold model": MODEL.opening,
    "a NumPy file": rb"\x93NUMPY|PK\x03\x04.{26}[ -~]{1,200}\.npy",
    "a zip archive, which must be unpacked": rb"PK\x03\x04(?!.*(xl/|Content_Types|opendocument\.spreadsheet))",
    "an archive, which must be unpacked": (
        rb"BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x00|  \x00)"
    ),
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an R data file": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an Arrow or Feather file": rb"ARROW1\x00|FEA1\x00",
    "an SQLite database": rb"SQLite format 3\x00",
    "an SPSS portable file": rb".{0,200}ASCII SPSS PORT FILE",
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*",
    "a GEO SOFT file": rb"\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE) ?=",
    "a Matrix Market file": rb"%%MatrixMarket",
}


def read_sheet(
    path: str | Path,
    layout: Layout = Layout(),  # noqa: B008
    *,
    expected: Collection[str] = (),
    keep_empty: bool = False,
) -> Sheet:
    """Find the table in a file. A line that holds some of the `expected` column names is its header.

    With `keep_empty`, a file with no header keeps its empty columns, for a caller that will match them by position.
    """
    try:
        sheet = _read(Path(path).expanduser(), layout, expected, keep_empty)
    except FourfoldError as error:
        problem = str(error)
    except FileNotFoundError:
        problem = "There is no such file."
    except (gzip.BadGzipFile, zlib.error, EOFError):
        problem = "The compressed file is damaged or cut short."
    except OSError as error:
        problem = "It is a folder. Name a file in it." if Path(path).is_dir() else f"{error.strerror or error}."
    else:
        if len(sheet):
            return sheet
        problem = "It has column names but no rows."
    raise FourfoldError(f'Cannot read "{path}". {problem}')


def _read(path: Path, layout: Layout, expected: Collection[str], keep_empty: bool) -> Sheet:
    # Imported here because they load polars, which is slow to start.
    from fourfold.io import delimited, parquet, statistical, tidying, workbook

    with path.open("rb") as file:
        if file.peek().startswith(_PARQUET):
            return parquet.read(path, layout)
        content = file.read()
    if content.startswith(GZIP):
        content = gzip.decompress(content)
    _refuse_other_formats(content, layout)
    if content.startswith(_WORKBOOKS):
        return workbook.read(content, layout, expected, keep_empty)
    if form := statistical.format_of(content):
        return statistical.read(content, form, layout)
    text = _decode(content, layout.encoding)
    del content
    if read := _declaring_reader(text, layout, expected, keep_empty):
        return read()
    _, sheet = tidying.find_table(delimited.split(text, layout.separator, expected), layout, expected, keep_empty)
    return sheet


def _refuse_other_formats(content: bytes, layout: Layout) -> None:
    """A first line that is to be skipped tells nothing: the rest may be a plain table."""
    for name, opening in _OTHER_FORMATS.items():
        if opening and re.match(opening, content, re.DOTALL) and 1 not in layout.skip:
            raise FourfoldError(f"It is {name}. {_FORMATS}")


def _declaring_reader(
    text: str, layout: Layout, expected: Collection[str], keep_empty: bool
) -> Callable[[], Sheet] | None:
    """What reads this text, if it is in a format that declares its columns."""
    from fourfold.io import arff, libsvm, orange

    if arff.OPENING.match(text):
        return partial(arff.read, text, layout)
    if layout.separator is None and libsvm.OPENING.match(text):
        return partial(libsvm.read, text, expected, new_cases=keep_empty)
    if header := orange.find_header(text, layout, expected):
        return partial(orange.read, text, header, layout)
    return None


def is_parquet(path: Path) -> bool:
    """A pipe is left unread, and `read_sheet` tells of a file that cannot be opened."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.peek().startswith(_PARQUET)
    return False


def is_separated_text(head: str, layout: Layout, expected: Collection[str]) -> bool:
    """Whether a file that opens with this text is of none of the other formats."""
    _refuse_other_formats(head.encode(), layout)
    return _declaring_reader(_decode(head.encode(), "utf-8"), layout, expected, keep_empty=True) is None


def _decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except LookupError:
        raise FourfoldError(f"{option('encoding', encoding)} is unknown. Common ones are cp1252 and utf-16.") from None
    except UnicodeError as error:
        start = error.start if isinstance(error, UnicodeDecodeError) else 0
        line = content.count(b"\n", 0, start) + 1
        raise FourfoldError(
            f"Line {line} is not {encoding} text. If the file is text, give its encoding, "
            f"such as {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}. {_FORMATS}"
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FourfoldError(
            f"Line {line} holds a NUL character, as binary files do. If the file is text, remove it "
            f"or give the right encoding, such as {option('encoding', 'utf-16')}. {_FORMATS}"
        )
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z.
    if "".join(text[:100].split()).lower().startswith(('{"', "[{", "[[", "<?xml", "<!doctype", "<html", "<table")):
        raise FourfoldError(f"It holds JSON, XML or a web page. {_FORMATS}")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
