"""CSV that a spreadsheet shows as it is, and never runs."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from fourfold.io.writing import replacing

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"[+-]|[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def inert(cell: object) -> object:
    """Text that would start a formula gets a leading apostrophe. Numbers, and a lone + or -, stay as they are."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def _has_text(column: Sequence[object]) -> bool:
    return any(isinstance(cell, str) for cell in column)


def write_csv(file: TextIO, header: Sequence[str], columns: Iterable[Sequence[object]]) -> None:
    safe = [list(map(inert, column)) if _has_text(column) else column for column in columns]
    # A spreadsheet may split at a semicolon or a tab too, so text that holds one is kept whole by quotes.
    words = (cell for column in (header, *safe) for cell in set(column) if isinstance(cell, str))
    splits = any(";" in word or "\t" in word for word in words)
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if splits else csv.QUOTE_MINIMAL)
    writer.writerow(map(inert, header))
    writer.writerows(zip(*safe, strict=True))


def save_csv(path: str | os.PathLike[str], columns: Sequence[tuple[str, Sequence[object]]]) -> None:
    """Write named columns to a file in UTF-8, whole or not at all."""
    with replacing(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        write_csv(text, [name for name, _ in columns], [cells for _, cells in columns])
