"""What the user settles about a file."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from fourfold.errors import FourfoldError
from fourfold.options import option

MOST_LINES_OFFERED = 5
"""How many lines a message may offer to skip."""

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    separator = _SEPARATOR_WORDS.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n':
        raise FourfoldError(f'{option("separator")} takes one punctuation mark, "tab" or "space", not "{given}".')
    return separator


def _line_numbers(given: int | str | Iterable[int] | None) -> tuple[int, ...]:
    """From a number, several, or text such as "1-3,7"."""
    if given is None:
        return ()
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
    lines: set[int] = set()
    for piece in several:
        found = re.fullmatch(r"([1-9]\d{0,8})(?:-([1-9]\d{0,5}))?", str(piece).strip())
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise FourfoldError(f'{option("skip")} takes line numbers from 1 up, such as 2 or "1-3,7", not "{piece}".')
        lines.update(span)
    return tuple(sorted(lines))


@attrs.frozen
class Layout:
    """How a table is laid out in its file. What is left as None is worked out from the file.

    Attributes:
        separator: The character between the cells of a text file.
        decimal: The decimal mark.
        encoding: The encoding of a text file.
        header: Whether the table starts with column names.
        sheet: The worksheet of a workbook.
        skip: The numbers of lines that are not part of the table.
        transpose: Whether each case is a column.
        labels: A file of the cases' classes.
        units: Those of a model's columns. A line that repeats them under the header is not a case.
        thousands_points: Whether 1.234 meant 1234 in the model's training table.
    """

    separator: str | None = attrs.field(default=None, converter=_separator)
    decimal: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    sheet: str | None = None
    skip: tuple[int, ...] = attrs.field(default=(), converter=_line_numbers)
    transpose: bool = False
    labels: str | Path | None = None
    units: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    thousands_points: bool = False

    def skipping(self, lines: Iterable[int]) -> str:
        """The option that skips these lines too."""
        every = sorted({*self.skip, *map(int, lines)})
        return option("skip", every[0] if len(every) == 1 else ",".join(map(str, every)))

    def refuse_arranging(self, source: str | Path) -> None:
        """For a source that declares its columns, and so has no lines to skip or to transpose."""
        if self.skip or self.transpose:
            given = option("skip" if self.skip else "transpose")
            raise FourfoldError(f'"{source}" declares its own columns, so leave out {given}.')

    def __attrs_post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise FourfoldError(f'{option("decimal")} takes "." or ",", not "{self.decimal}".')
