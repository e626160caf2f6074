"""Read Weka's ARFF: a list of attributes, then separated text."""

import re

import attrs
import numpy as np

from fourfold.errors import FourfoldError, counted
from fourfold.io.delimited import split
from fourfold.io.grid import GridColumns
from fourfold.io.layout import Layout
from fourfold.io.names import name_columns
from fourfold.io.sheet import Declared, Sheet

OPENING = re.compile(r"(?:\s|%.*\n)*+@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:(['"])((?:\\.|.)*?)\1|([^\s{]+))\s*(\{|\w+)""")
_QUOTED_OR_COMMENT = re.compile(r"""(?<![^,\s])(?:(['"])((?:\\.|[^\\\n])*?)\1|%.*)""")
_DATA = re.compile(r"(?im)^[ \t]*@data\b.*")


def read(text: str, layout: Layout) -> Sheet:
    data = _DATA.search(text)
    attributes = _ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if not data or not attributes:
        raise FourfoldError("An ARFF file needs @attribute lines and then a @data line.")
    names = (_unescaped(quoted) or bare for _, quoted, bare, _ in attributes)
    positions = name_columns(dict(enumerate(names)))
    kinds = {name: attributes[position][-1].lower() for name, position in positions.items()}

    # Blank lines stand in for the attributes and the comments, so that each row keeps its line.
    body = "\n" * text.count("\n", 0, data.end()) + _as_csv(text[data.end() :])
    if not body.strip():
        raise FourfoldError("It has column names but no rows.")
    if "relational" in kinds.values() or re.search(r"(?m)^[ \t]*\{", body):
        raise FourfoldError("It is sparse or relational ARFF. Save it as plain ARFF or as CSV.")
    grid = split(body, layout.separator)
    assert grid.widths is not None
    if (wrong := grid.widths != len(positions)).any():
        raise FourfoldError(
            f"Line {grid.lines[wrong][0]} has {counted(grid.widths[wrong][0], 'cell')}, "
            f"but the file declares {counted(len(positions), 'attribute')}. Correct or remove the line."
        )
    grid = attrs.evolve(grid, cells=grid.cells.replace("?", None))
    columns = GridColumns.of(grid, positions, np.arange(len(grid.lines)), layout.decimal)
    nominal = frozenset(name for name, kind in kinds.items() if kind in ("{", "string"))
    numeric = frozenset(name for name, kind in kinds.items() if kind in ("numeric", "real", "integer"))
    return Sheet(tuple(positions), grid.lines, columns, Declared(text=nominal, numerals=numeric), notes=grid.notes)


def _as_csv(rows: str) -> str:
    """Rows without their comments, and with CSV's quotes in place of ARFF's two kinds and its backslashes."""

    def requoted(found: re.Match[str]) -> str:
        return '"' + _unescaped(found[2]).replace('"', '""') + '"' if found[1] else ""

    return _QUOTED_OR_COMMENT.sub(requoted, rows) if any(mark in rows for mark in "'\"%") else rows


def _unescaped(quoted: str) -> str:
    return re.sub(r"\\(.)", r"\1", quoted)
