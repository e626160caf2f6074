"""Name the columns from the cells of a header."""

import re
from collections.abc import Mapping

from fourfold.data.names import as_in_header
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError
from fourfold.options import option

_PANDAS_INDEX = re.compile(r"Unnamed: 0|__index_level_0__")


def name_columns(header: Mapping[int, str | None]) -> dict[str, int]:
    """The position of each name. A first column with no name holds row names, and a later one is numbered."""
    positions: dict[str, int] = {}
    for number, (position, cell) in enumerate(header.items(), start=1):
        name = as_in_header(cell or "")
        if not name:
            name = ROW_NAMES if number == 1 else f"x{number}"
            while name in header.values():
                name += "_"
        elif _PANDAS_INDEX.fullmatch(name) and ROW_NAMES not in positions:
            name = ROW_NAMES
        if name in positions:
            raise FourfoldError(
                f'Columns {positions[name] + 1} and {position + 1} are both named "{name}". '
                f"Rename one, or give {option('header', False)} if these are not names."
            )
        positions[name] = position
    return positions
