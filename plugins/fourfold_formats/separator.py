"""Work out what separates the cells of a text file, and pass over the comments above them."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from fourfold import counted
from fourfold.io import are_numbers

_MARKS = "\t;|,"  # A tie goes to the first, as the least likely to occur within a cell.
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_LINES = 100
# A hash with no space after it may start a cell: #, #id, #ff0000.
_COMMENTS = re.compile(r"(?:\n*#+(?: .*)?\n)+")
_LOOKAHEAD = 100_000


class _Fit(NamedTuple):
    agreeing: int  # lines that split into the usual number of cells
    words: int  # cells that are not numbers, and the marks left in them: a wrong separator gives "5;2" or "clay,no"


def guess_separator(lines: pl.Series, expected: Collection[str] = ()) -> str:
    """The mark that splits the most lines alike. A space stands for any run of spaces and tabs."""
    # A lone name that is not a title heads a single column, whose spaces and commas separate nothing.
    first = lines[0].strip()
    is_name = first.casefold() in map(str.casefold, expected)
    if is_name and not lines.slice(1, 1).str.contains(first, literal=True).any():
        return "\t"
    lines = lines.head(_SAMPLE_LINES).str.replace_all('"[^"]*"', "0")
    lines = lines.filter(lines.str.contains(r"\S"))
    lines = lines.head(max(10, int((lines.str.len_bytes().cum_sum() < _SAMPLE_CHARACTERS).sum())))
    if lines.is_empty():
        return ","
    fits = {mark: _fit(lines.str.split(mark)) for mark in _MARKS}
    best = max(fits, key=lambda mark: (fits[mark].agreeing, -fits[mark].words))
    spaces = _fit(lines.str.extract_all(r"\S+"))
    # Titles and labels hold spaces too, so these win only on clear evidence.
    if 2 * lines.str.contains(re.escape(best)).sum() >= len(lines):
        return " " if spaces.agreeing >= fits[best].agreeing and spaces.words < fits[best].words else best
    return " " if 2 * spaces.agreeing >= len(lines) and spaces.agreeing > fits[best].agreeing else best


def _fit(rows: pl.Series) -> _Fit:
    cells = rows.explode(empty_as_null=False).str.strip_chars()
    words = cells.filter(~are_numbers(cells) & (cells != "").to_numpy())
    marks = int(words.str.count_matches(f"[{_MARKS}]").sum())
    return _Fit(int(np.bincount(rows.list.len().to_numpy())[2:].max(initial=0)), len(words) + marks)


def without_comments(text: str, separator: str | None) -> tuple[str, list[str]]:
    """The text with its opening comments emptied, and a note of them. NumPy writes the header as the last one."""
    opening = _COMMENTS.match(text)
    if not opening:
        return text, []
    comments = opening[0].split("\n")[:-1]
    body = text[opening.end() :]
    rows = pl.Series([row for row in body[:_LOOKAHEAD].split("\n") if row.strip()], dtype=pl.String)
    header = ""
    if len(rows):
        separator = separator or guess_separator(rows)
        # Among other separators the hash may belong to the name, as in "# of rooms".
        last = comments[-1].lstrip("#") if separator == " " else comments[-1]
        names, cells = (re.sub('"[^"]*"', "0", line).split(separator.strip(" ") or None) for line in (last, rows[0]))
        if len(names) == len(cells) and are_numbers(pl.Series(cells).str.strip_chars()).any():
            header = last
    skipped = sum(map(bool, comments)) - bool(header)
    notes = [f"Skipped {counted(skipped, 'comment line')} above the table."] if skipped else []
    return "\n" * (len(comments) - 1) + header + "\n" + body, notes
