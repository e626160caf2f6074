"""Split a long file of separated text into grids, a piece at a time."""

import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.io import delimited
from fourfold.io.formats import GZIP, is_separated_text
from fourfold.io.grid import SAMPLE_ROWS, Grid
from fourfold.io.layout import Layout

CHARACTERS_AT_ONCE = 2_000_000
_HEAD_LINES = SAMPLE_ROWS + 50
_FEWEST_HEAD_LINES = 30
_OPENING_QUOTE = re.compile(r'(?<!\w)"')


class ReadWholeError(Exception):
    """The file is short, or is not plain enough to be read in pieces. Reading it whole will tell of any fault."""


@attrs.frozen
class Piece:
    """Some rows of the file, and the `share` of its bytes that has been read with them."""

    grid: Grid
    share: float


def pieces(path: Path, layout: Layout, expected: Collection[str]) -> Iterator[Piece]:
    """First the head, which has the lines that any guess about the header looks at, and then the rest.

    Each piece is split together with the head, so that the separator and the quotes are judged alike in all.
    """
    try:
        size = path.stat().st_size
        with path.open("rb") as raw:
            content = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(GZIP) else raw
            with io.TextIOWrapper(content, layout.encoding) as file:
                head = _completed(_head(file, set(layout.skip)), file).removeprefix("\ufeff")
                step = max(CHARACTERS_AT_ONCE, 2 * len(head))
                text = file.read(step)
                if len(text) < step or not head.strip() or not is_separated_text(head, layout, expected):
                    raise ReadWholeError
                top = delimited.split(head, layout.separator, expected)
                next_line = head.count("\n") + 1
                yield Piece(attrs.evolve(top, blank=top.blank[top.blank < next_line]), 0)
                passed = range(next_line, next_line)
                while text:
                    text = _completed(text, file)
                    grid = delimited.split(head + text, layout.separator, expected, passed)
                    if grid.notes != top.notes:
                        raise ReadWholeError
                    own = grid.taken(np.flatnonzero(grid.lines >= passed.start))
                    passed = range(passed.start, passed.stop + text.count("\n"))
                    yield Piece(attrs.evolve(own, blank=_blank_lines(grid, passed)), raw.tell() / size)
                    text = file.read(step)
    except (OSError, UnicodeError, LookupError, EOFError, zlib.error):
        raise ReadWholeError from None


def _blank_lines(grid: Grid, passed: range) -> Indices:
    """Those of a piece itself. What follows its last line break is the next piece's first line."""
    return grid.blank[(grid.blank >= passed.start) & (grid.blank < passed.stop)]


def _head(file: TextIO, skip: Collection[int]) -> str:
    """The first lines, among which comments and those that are empty or to be skipped do not count."""
    lines: list[str] = []
    count = 0
    length = 0
    while line := file.readline():
        lines.append(line)
        if line.strip() and not line.startswith(("# ", "##", "#\n")) and len(lines) not in skip:
            count += 1
            length += len(line)
        if count >= _HEAD_LINES or (count >= _FEWEST_HEAD_LINES and length >= CHARACTERS_AT_ONCE):
            break
    return "".join(lines)


def _completed(text: str, file: TextIO) -> str:
    """The text up to the end of its last row, which a line break within quotes does not end."""
    if not text.endswith("\n"):
        text += file.readline()
    parts = [text]
    within_quotes = text.count('"') % 2 == 1 and _OPENING_QUOTE.search(text) is not None
    while within_quotes and (line := file.readline()):
        parts.append(line)
        within_quotes = line.count('"') % 2 == 0
    text = "".join(parts)
    if "\0" in text:
        raise ReadWholeError
    return text.removesuffix("\x1a")  # DOS ends a file with Ctrl-Z.
