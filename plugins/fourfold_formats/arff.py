"""Read Weka's ARFF: a list of attributes, then rows of values. Lines are split into tokens as Weka splits them."""

import datetime
import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from fourfold import FourfoldError, counted
from fourfold.io import Column, Columns, Grid, TableFile
from fourfold_formats.splitting import check_widths

_OPENING = re.compile(r"(?:\s|%.*\n)*+@relation\b", re.IGNORECASE)
_WEIGHTS = Column("(weight)", "number", role="weights")
_ATTRIBUTE = re.compile(r"(?im)^[ \t]*@attribute\b")
_DATA = re.compile(r"(?im)^[ \t]*@data\b.*")

# Commas are white space, and a % outside quotes starts a comment.
_QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*["]"""
_TOKEN = _QUOTED + r"|%.*|[{}]|[^\x00-\x20,%{}]+"
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}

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


def recognizes(file: TableFile) -> bool:
    return _OPENING.match(file.head) is not None


def read(file: TableFile) -> Columns:
    text = file.text()
    data = _DATA.search(text)
    declarations = _ATTRIBUTE.split(text[: data.start()])[1:] if data else []
    if not data or not declarations:
        raise FourfoldError("An ARFF file needs @attribute lines and then a @data line.")
    attributes = [_attribute(tokens) for tokens in _tokens(declarations).to_list()]

    rows = _tokens(text[data.end() :].split("\n"))
    written = rows.list.len().to_numpy() > 0
    if not written.any():
        raise FourfoldError("It has column names but no rows.")
    rows = rows.filter(written)
    lines = np.flatnonzero(written) + text.count("\n", 0, data.end()) + 1
    weights: dict[int, str] = {}
    if rows.list.contains("{").any():
        rows, weights = _plain_rows(dict(zip(lines.tolist(), rows.to_list(), strict=True)), attributes)
    check_widths(lines, rows.list.len().to_numpy(), len(attributes), " Put a value that holds a space in quotes.")

    tokens = rows.explode(empty_as_null=False)
    tokens = tokens.gather(np.arange(len(tokens)).reshape(len(lines), -1).T.ravel())
    if weights:
        tokens = pl.concat([tokens, pl.Series([weights.get(line, "1") for line in lines.tolist()])])
        attributes.append(_WEIGHTS)
    quoted = tokens.filter(tokens.str.contains("^['\"]")).unique()
    cells = tokens.replace({"?": None} | {token: _unquoted(token) for token in quoted})
    return Columns(attributes, Grid(cells, lines).columns(), lines, written=True)


def _tokens(texts: list[str]) -> pl.Series:
    """The tokens of each text, with their quotes, and without the comments."""
    return pl.Series(texts).str.extract_all(_TOKEN).list.filter(~pl.element().str.starts_with("%"))


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _attribute(tokens: list[str]) -> Column:
    if len(tokens) < 2:
        raise FourfoldError(f'"@attribute {" ".join(tokens)}" has no type. Put a name that holds a % in quotes.')
    name, kind, *rest = map(_unquoted, tokens)
    match kind.lower().partition("[")[0]:  # A range may follow the type: real[0,1].
        case "{":
            return Column(name, "text", levels=tuple(rest[:-1]))
        case "string":
            return Column(name, "text")
        case "numeric" | "real" | "integer":
            return Column(name, "number")
        case "date":
            return Column(name, "date", read_date=_date_reader(rest[0])) if rest else Column(name, "date")
        case "relational":
            raise FourfoldError(f'The attribute "{name}" is relational. Give each of its values a column of its own.')
    return Column(name)


def _date_reader(java_form: str) -> Callable[[str], datetime.datetime]:
    directives = list(_DATE_FIELDS.values())

    def translated(field: re.Match[str]) -> str:
        assert field.lastindex is not None
        return field[0].strip("'") if field[0].startswith("'") else directives[field.lastindex - 1]

    form = _DATE_FIELD.sub(translated, java_form)
    return lambda cell: datetime.datetime.strptime(cell, form)


def _plain_rows(rows: dict[int, list[str]], attributes: Sequence[Column]) -> tuple[pl.Series, dict[int, str]]:
    """The rows with the sparse ones written in full and the weights taken off, and those weights by line."""
    omitted = [_omitted_value(attribute) for attribute in attributes]
    plain = []
    weights = {}
    for line, row in rows.items():
        match row:
            case [_, *_, "{", weight, "}"]:
                row, weights[line] = row[:-3], weight
        plain.append(_in_full(row, line, omitted) if row[0] == "{" else row)
    return pl.Series(plain), weights


def _omitted_value(attribute: Column) -> str:
    """The token that a sparse row means by leaving an attribute out: 0, which is also the code of the first level."""
    if attribute.levels:
        return "'" + re.sub(r"['\\\n]", r"\\\g<0>", attribute.levels[0]).replace("\n", "n") + "'"
    return "0" if attribute.type == "number" else "?"


def _in_full(row: list[str], line: int, omitted: list[str]) -> list[str]:
    indices, values = row[1:-1:2], row[2:-1:2]
    if row[-1] != "}" or len(indices) != len(values) or not all(map(str.isdecimal, indices)):
        raise FourfoldError(f"Line {line} is not a sparse row, such as {{0 1.5, 3 yes}}. Correct or remove the line.")
    cells = omitted.copy()
    for index, value in zip(indices, values, strict=True):
        if int(index) >= len(cells):
            raise FourfoldError(
                f"Line {line} has the index {index}, but the file declares {counted(len(cells), 'attribute')}, "
                "numbered from 0. Correct or remove the line."
            )
        cells[int(index)] = value
    return cells
