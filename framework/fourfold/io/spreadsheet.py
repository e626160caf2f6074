"""CSV that a spreadsheet shows as it is, and never runs."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from fourfold.io.kinds import TABLE
from fourfold.io.writing import replacing

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"[+-]|[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def inert(cell: object) -> object:
    """Text that would start a formula gets a leading apostrophe. Numbers, and a lone + or -, stay as they are."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def _splits(cell: object) -> bool:
    """A spreadsheet may split at a semicolon or a tab too, so a row that holds one has its text in quotes."""
    return isinstance(cell, str) and (";" in cell or "\t" in cell)


def write_csv(file: TextIO, header: Sequence[str] | None, columns: Iterable[Sequence[object]]) -> None:
    """Write some rows, under a header unless they go on from earlier ones."""
    if header is not None:
        write_csv(file, None, [[name] for name in header])
    safe = []
    splitting: set[int] = set()
    for column in columns:
        words = [cell for cell in set(column) if isinstance(cell, str)]
        if any(map(_splits, words)):
            splitting.update(row for row, cell in enumerate(column) if _splits(cell))
        changes = any(inert(word) != word for word in words)
        safe.append(list(map(inert, column)) if changes else column)
    plain = csv.writer(file, lineterminator="\n")
    quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row, cells in enumerate(zip(*safe, strict=True)):
        writer = quoting if row in splitting else plain
        writer.writerow(cells)


def as_csv(columns: Sequence[tuple[str, Sequence[object]]], header: bool = True) -> bytes:
    """Named columns in UTF-8."""
    text = io.StringIO(newline="")
    write_csv(text, [name for name, _ in columns] if header else None, [cells for _, cells in columns])
    return text.getvalue().encode(errors="backslashreplace")


def save_csv(path: str | os.PathLike[str], columns: Sequence[tuple[str, Sequence[object]]]) -> None:
    """Write named columns to a file, whole or not at all."""
    with replacing(path, TABLE) as file:
        file.write(as_csv(columns))
