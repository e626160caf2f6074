"""Name the columns from the cells of a header."""

import re
from collections.abc import Mapping

from fourfold.data.names import as_in_header
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError

_PANDAS_INDEX = re.compile(r"Unnamed: 0|__index_level_0__")


def name_columns(header: Mapping[int, str | None]) -> dict[str, int]:
    """The position of each name, in a format that allows no name twice."""
    positions = {}
    for name, (first, *later) in places_of_names(header).items():
        if later:
            raise FourfoldError(f'Columns {first + 1} and {later[0] + 1} are both named "{name}". Rename one.')
        positions[name] = first
    return positions


def places_of_names(header: Mapping[int, str | None]) -> dict[str, list[int]]:
    """The positions of each name. A first column with no name holds row names, and a later one is numbered."""
    positions: dict[str, list[int]] = {}
    for number, (position, cell) in enumerate(header.items(), start=1):
        name = as_in_header(cell or "")
        if not name:
            name = ROW_NAMES if number == 1 else f"x{number}"
            while name in header.values():
                name += "_"
        elif _PANDAS_INDEX.fullmatch(name) and ROW_NAMES not in positions:
            name = ROW_NAMES
        positions.setdefault(name, []).append(position)
    return positions
