"""Read Orange's tables: separated text whose header also gives each column's type and role.

The header is three lines (names, types and flags), or one line of names with prefixes, such as cD#species.
"""

import csv
import datetime
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import Literal

import attrs

from fourfold import FourfoldError
from fourfold.io import Column, Columns, Grid, TableFile
from fourfold_formats.splitting import check_widths, split

_MISSING = ("?", "~", ".", "NA", "nan")
_STRINGS = ("s", "string", "text")
_TYPES: dict[str, Literal["number", "text", "date"]] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical", *_STRINGS), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
# If a column has several flags, the first of these counts.
_ROLES: dict[str, Literal["class", "weights", "aside"]] = {
    "ignore": "aside",
    "meta": "aside",
    "weight": "weights",
    "class": "class",
}
_FLAGS = {*_ROLES, *(flag[0] for flag in _ROLES)}
_PREFIXED = re.compile(r"(?=[^#])([cimw]?)([CDST]?)([cimw]?)#(.+)")
_TOP = re.compile(r"(.*)\n?(.*)\n?(.*)")


@attrs.frozen
class _Header:
    attributes: Sequence[Column]
    separator: str
    line_count: int


def recognizes(file: TableFile) -> bool:
    return _find_header(file) is not None


def _find_header(file: TableFile) -> _Header | None:
    """The file's header, if it is one of Orange's."""
    layout = file.layout
    top = _TOP.match(file.head)
    if top is None or layout.header is False:
        return None
    separator = layout.separator or max("\t,;", key=top[1].count)
    try:
        names, types, flags = (_cells(line, separator) for line in top.groups())
    except csv.Error:
        return None
    if _are_types_and_flags(types, flags, len(names)):
        columns = zip_longest(names, types, flags, fillvalue="")
        return _Header([_attribute(name, kind, _words(flag)) for name, kind, flag in columns], separator, 3)
    if _have_prefixes(names, file.expected):
        return _Header([_prefixed_attribute(name) for name in names], separator, 1)
    return None


def read(file: TableFile) -> Columns:
    header = _find_header(file)
    assert header is not None
    rows = "".join(file.text().split("\n", header.line_count)[header.line_count :])
    if not rows.strip():
        raise FourfoldError("It has column names but no rows.")
    # Blank lines stand in for the header, so that each row keeps its line.
    grid = split("\n" * header.line_count + rows, header.separator)
    assert grid.widths is not None
    check_widths(grid.lines, grid.widths, len(header.attributes))
    cells = grid.cells.replace(dict.fromkeys(_MISSING))
    notes = (*grid.notes, "The header is in Orange's format, and gives the columns' types and roles.")
    return Columns(header.attributes, Grid(cells, grid.lines).columns(), grid.lines, written=True, notes=notes)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _words(cell: str) -> list[str]:
    """The words of a cell. A backslash keeps a space within a word."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]


def _are_types_and_flags(types: list[str], flags: list[str], width: int) -> bool:
    if width < 2 or max(len(types), len(flags)) > width:
        return False
    if not all(not cell or cell in _TYPES or " " in cell for cell in types):
        return False
    words = [word for cell in flags for word in _words(cell)]
    if not all(word in _FLAGS or "=" in word for word in words):
        return False
    # Two rows of one-letter levels could pass those tests. But a table has features, and they have no flag.
    has_feature = sum(not _FLAGS.isdisjoint(_words(cell)) for cell in flags) < width
    return has_feature and (any(cell in _TYPES for cell in types) or any(word in _ROLES for word in words))


def _have_prefixes(names: list[str], expected: Collection[str]) -> bool:
    """Whether names have Orange's prefixes. A name such as "C# skill" among ordinary ones does not show it."""
    prefixed = [found for name in names if (found := _PREFIXED.fullmatch(name))]
    if len(names) < 2 or any(found[0] in expected for found in prefixed):
        return False
    has_role = any((found[1] or found[3]) and (found[2] or found[4][0].isalpha()) for found in prefixed)
    return has_role or 2 * len(prefixed) > len(names) or any(found[4] in expected for found in prefixed)


def _prefixed_attribute(cell: str) -> Column:
    found = _PREFIXED.fullmatch(cell)
    if found is None:
        return Column(cell)
    before, kind, after, name = found.groups()
    return _attribute(name, kind.lower(), [before, after])


def _attribute(name: str, kind: str, flags: list[str]) -> Column:
    roles = [role for flag, role in _ROLES.items() if flag in flags or flag[0] in flags]
    if kind in _STRINGS:
        roles.append("aside")
    role = roles[0] if roles else None
    if " " in kind:
        return Column(name, "text", role, tuple(_words(kind)))
    return Column(name, _TYPES.get(kind), role=role, read_date=_read_time)


def _read_time(cell: str) -> datetime.datetime:
    """ISO 8601, or seconds since 1970."""
    if re.fullmatch(r"-?\d+(\.\d*)?", cell) and len(cell) != len("20240131"):
        return datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=float(cell))
    return datetime.datetime.fromisoformat(cell)
