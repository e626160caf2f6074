"""Read a file that goes with the main table: its labels, its loss or its costs."""

from collections.abc import Collection
from pathlib import Path

import attrs

from fourfold.errors import FourfoldError
from fourfold.io.formats import read_sheet
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet
from fourfold.options import option

_ONLY_FOR_THE_MAIN_TABLE = ("separator", "header", "sheet", "skip", "transpose")


def read_side_sheet(path: str | Path, main: Layout, header: bool | None, expected: Collection[str] = ()) -> Sheet:
    """Of the `main` table's layout, only the encoding and the decimal mark apply."""
    try:
        sheet = read_sheet(path, Layout(decimal=main.decimal, encoding=main.encoding, header=header), expected=expected)
    except FourfoldError as error:
        if any(option(keyword) in str(error) for keyword in _ONLY_FOR_THE_MAIN_TABLE):
            raise FourfoldError(f"{error} But such options apply only to the main table, so edit this file.") from None
        raise
    return attrs.evolve(sheet, layout=None)
