"""Read Weka's ARFF: a list of attributes, then separated text."""

import datetime
import re
from collections.abc import Callable, Sequence

import attrs
import polars as pl

from fourfold.errors import FourfoldError, counted
from fourfold.io.attributes import Attribute, check_widths, sheet_of
from fourfold.io.delimited import split
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet

OPENING = re.compile(r"(?:\s|%.*\n)*+@relation\b", re.IGNORECASE)
_WEIGHTS = Attribute("(weight)", "number", role="weights")

_QUOTED = r"""(['"])((?:\\.|[^\\\n])*?)\1"""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+(?:{_QUOTED}|([^\s{{]+))\s*(\{{|\w+)((?:.|\n(?![ \t]*@))*)")
_QUOTED_OR_COMMENT = re.compile(rf"(?<![^,\s{{])(?:{_QUOTED}|%.*)")
_DATA = re.compile(r"(?im)^[ \t]*@data\b.*")

# These match text that has CSV's quotes.
_CELL = r'"(?:[^"]|"")*"|[^,"}\s][^,}\n]*'
_LEVELS = re.compile(rf"(?:\s|,|{_CELL})*+")
_SPARSE_ROW = re.compile(rf"\s*\{{(?:\s*\d+\s+(?:{_CELL})\s*,?)*+\s*\}}\s*")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_CELL})")
_WEIGHTED_ROW = re.compile(r"(.*[^\s,])[\s,]*(?<=[\s,}])\{\s*([-+.\deE]+)\s*\}\s*")

# The letters of Java's SimpleDateFormat, the longest runs first.
_DATE_FIELDS = {
    "yyy+|y(?!y)": "%Y",
    "yy": "%y",
    "MMMM+": "%B",
    "MMM": "%b",
    "MM?": "%m",
    "d+": "%d",
    "D+": "%j",
    "EEEE+": "%A",
    "E+": "%a",
    "H+": "%H",
    "h+": "%I",
    "a+": "%p",
    "m+": "%M",
    "s+": "%S",
    "S+": "%f",
    "[ZX]+": "%z",
    "z+": "%Z",
}
_DATE_FIELD = re.compile("|".join(f"({field})" for field in (*_DATE_FIELDS, "'[^']*'")))


def read(text: str, layout: Layout) -> Sheet:
    data = _DATA.search(text)
    attributes = [_attribute(found) for found in _ATTRIBUTE.finditer(text, 0, data.start())] if data else []
    if not data or not attributes:
        raise FourfoldError("An ARFF file needs @attribute lines and then a @data line.")

    # Blank lines stand in for the attributes and the comments, so that each row keeps its line.
    body = "\n" * text.count("\n", 0, data.end()) + _as_csv(text[data.end() :])
    if not body.strip():
        raise FourfoldError("It has column names but no rows.")
    separator = "," if re.search(r"(?m)^[ \t]*\{", body) else layout.separator
    body, weights = _plain_rows(body, attributes) if "{" in body else (body, {})
    grid = split(body, separator)
    check_widths(grid, len(attributes))
    cells = grid.cells.replace("?", None)
    if weights:
        cells = pl.concat([cells, pl.Series([weights.get(line, "1") for line in grid.lines.tolist()])])
        attributes.append(_WEIGHTS)
    return sheet_of(attrs.evolve(grid, cells=cells), attributes, layout)


def _attribute(found: re.Match[str]) -> Attribute:
    _, quoted, bare, kind, rest = found.groups()
    name = bare or _unescaped(quoted)
    match kind.lower():
        case "{":
            listed = _LEVELS.findall(_as_csv(rest))[0]
            return Attribute(name, "text", levels=tuple(map(_unquoted, re.findall(_CELL, listed))))
        case "string":
            return Attribute(name, "text")
        case "numeric" | "real" | "integer":
            return Attribute(name, "number")
        case "date":
            form = _unquoted(_as_csv(rest.partition("\n")[0]))
            return Attribute(name, "date", read_date=_date_reader(form)) if form else Attribute(name, "date")
        case "relational":
            raise FourfoldError(f'The attribute "{name}" is relational. Give each of its values a column of its own.')
    return Attribute(name)


def _date_reader(java_form: str) -> Callable[[str], datetime.datetime]:
    directives = list(_DATE_FIELDS.values())

    def translated(field: re.Match[str]) -> str:
        assert field.lastindex is not None
        return field[0].strip("'") if field[0].startswith("'") else directives[field.lastindex - 1]

    form = _DATE_FIELD.sub(translated, java_form)
    return lambda cell: datetime.datetime.strptime(cell, form)


def _plain_rows(body: str, attributes: Sequence[Attribute]) -> tuple[str, dict[int, str]]:
    """The rows with the sparse ones written in full and the weights taken off, and those weights by line."""
    omitted = [_omitted_value(attribute) for attribute in attributes]
    rows = []
    weights = {}
    for line, row in enumerate(body.split("\n"), start=1):
        if weighted := _WEIGHTED_ROW.fullmatch(row):
            row, weights[line] = weighted.groups()
        rows.append(_in_full(row, line, omitted) if row.lstrip().startswith("{") else row)
    return "\n".join(rows), weights


def _omitted_value(attribute: Attribute) -> str:
    """What a sparse row means by leaving an attribute out: 0, which is also the code of the first level."""
    if attribute.levels:
        return _quoted(attribute.levels[0])
    return "0" if attribute.kind == "number" else "?"


def _in_full(row: str, line: int, omitted: list[str]) -> str:
    if not _SPARSE_ROW.fullmatch(row):
        raise FourfoldError(f"Line {line} is not a sparse row, such as {{0 1.5, 3 yes}}. Correct or remove the line.")
    cells = omitted.copy()
    for index, cell in _SPARSE_CELL.findall(row):
        if int(index) >= len(cells):
            raise FourfoldError(
                f"Line {line} has the index {index}, but the file declares {counted(len(cells), 'attribute')}, "
                "numbered from 0. Correct or remove the line."
            )
        cells[int(index)] = cell
    return ",".join(cells)


def _as_csv(rows: str) -> str:
    """Rows without their comments, and with CSV's quotes in place of ARFF's two kinds and its backslashes."""

    def requoted(found: re.Match[str]) -> str:
        return _quoted(_unescaped(found[2])) if found[1] else ""

    return _QUOTED_OR_COMMENT.sub(requoted, rows) if any(mark in rows for mark in "'\"%") else rows


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def _unescaped(quoted: str) -> str:
    return re.sub(r"\\(.)", r"\1", quoted)
