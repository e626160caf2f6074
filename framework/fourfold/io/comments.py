"""The comment lines that scripts and instruments write above a table."""

import re

import polars as pl

from fourfold.errors import counted
from fourfold.io.cells import are_numbers
from fourfold.io.separator import guess_separator

# A hash with no space after it may start a cell: #, #id, #ff0000.
_COMMENTS = re.compile(r"(?:\n*#+(?: .*)?\n)+")
_LOOKAHEAD = 100_000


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
