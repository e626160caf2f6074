"""The formats that are not read here, so that a message can name them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fourfold import FourfoldError

if TYPE_CHECKING:
    from fourfold.io import TableFile

# What is not read, by its first bytes. The first that matches counts.
_OTHER_FORMATS = {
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
_MARKUP = ('{"', "[{", "[[", "<?xml", "<!doctype", "<html", "<table")


def other_format(file: TableFile) -> str | None:
    """A first line that is to be skipped tells nothing: the rest may be a plain table."""
    if 1 in file.layout.skip:
        return None
    # An archive may list its members anywhere.
    content = file.content() if file.start.startswith(b"PK\x03\x04") else file.start
    return next((name for name, opening in _OTHER_FORMATS.items() if re.match(opening, content, re.DOTALL)), None)


def refuse_other_formats(file: TableFile) -> None:
    if name := other_format(file):
        raise FourfoldError(f"It is {name}. {file.known_formats}")
    if "".join(file.head[:100].split()).lower().startswith(_MARKUP):
        raise FourfoldError(f"It holds JSON, XML or a web page. {file.known_formats}")
