"""The columns that identify the rows of a file, to be shown beside their predictions."""

from collections.abc import Sequence

import numpy as np

from fourfold.data.roles import ID, counts_the_rows, names_an_id, unmeasured
from fourfold.data.table import ROW_NAMES, Table
from fourfold.io.sheet import Sheet

_MOST_EXAMINED = 100
_DISTINCT = np.arange(0.0, 10.0, 2.0)[:, None]


def marks_an_id(name: str) -> bool:
    """Whether distinct whole numbers would be ids under this name."""
    return unmeasured(Table((name,), _DISTINCT), name, 0) == ID


def read_ids(sheet: Sheet, spare: Sequence[str]) -> dict[str, list[str]]:
    """The ids among the `spare` columns, as they are spelled. Past the first hundred, only a name can mark one."""
    examined = [name for name in spare[:_MOST_EXAMINED] if name not in sheet.empty]
    broken = sheet.unreadable(examined)
    nested = sheet.unreadable(broken, text=broken)
    table = sheet.table(examined, text=broken, blank=nested)
    found = {name for position, name in enumerate(examined) if unmeasured(table, name, position) == ID}
    found |= {name for position, name in enumerate(examined) if counts_the_rows(table, position)}
    found |= {name for name in spare if name == ROW_NAMES or names_an_id(name)}
    # New cases may be few, or may share a subject, so ask too whether distinct values would be ids under this name.
    found |= {name for name in examined if marks_an_id(name)}
    return {name: sheet.spelled(name) for name in spare if name in found and name not in nested}
