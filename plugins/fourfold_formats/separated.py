"""Read CSV and other separated text, whole or in blocks."""

import re
from collections.abc import Collection, Iterator

from fourfold.io import Grid, TableFile
from fourfold_formats.other_formats import refuse_other_formats
from fourfold_formats.splitting import split

CHARACTERS_AT_ONCE = 2_000_000
_HEAD_LINES = 250  # Enough for the rows that the guesses about a header look at.
_FEWEST_HEAD_LINES = 30
_OPENING_QUOTE = re.compile(r'(?<!\w)"')
_ONE_CELL = re.compile(r"\w")
_TWO_CELLS = re.compile(r"\w\W*[\t,;|]\W*\w")


def read(file: TableFile) -> Grid:
    refuse_other_formats(file)
    return split(file.text(), file.layout.separator, file.expected)


def read_blocks(file: TableFile, rows: int) -> Iterator[tuple[Grid, float]]:
    """Each block is the head of the file and then some later lines, so that all are split and understood alike.

    The memory that text takes depends on its length, so that sets the size of a block, and not the number of rows.
    """
    refuse_other_formats(file)
    lines = file.lines()
    head = _head(lines, set(file.layout.skip))
    with_two_cells = [line for line in head.split("\n")[-10:] if _TWO_CELLS.search(line)]
    row = _TWO_CELLS if len(with_two_cells) > 1 else _ONE_CELL
    head += _take(lines, 0, row)
    size = max(CHARACTERS_AT_ONCE, 2 * len(head))
    first = head.count("\n") + 1
    passed = range(first, first)
    text = _take(lines, size, row)
    while True:
        share = min(file.share_read(), 0.99)
        following = _take(lines, size, row)
        yield split(head + text, file.layout.separator, file.expected, passed), share if following else 1.0
        if not following:
            return
        passed = range(passed.start, passed.stop + text.count("\n"))
        text = following


def _head(lines: Iterator[str], skip: Collection[int]) -> str:
    """The first lines, among which comments and those that are empty or to be skipped do not count."""
    taken = []
    count = 0
    length = 0
    for line in lines:
        taken.append(line)
        if line.strip() and not line.startswith(("# ", "##", "#\n")) and len(taken) not in skip:
            count += 1
            length += len(line)
        if count >= _HEAD_LINES or (count >= _FEWEST_HEAD_LINES and length >= CHARACTERS_AT_ONCE):
            break
    return _completed("".join(taken), lines)


def _take(lines: Iterator[str], size: int, row: re.Pattern[str]) -> str:
    """So many characters, and on to a line that looks like a `row`. A title must stay with the header below it."""
    taken = []
    for line in lines:
        taken.append(line)
        size -= len(line)
        if size <= 0 and row.search(line):
            break
    return _completed("".join(taken), lines)


def _completed(text: str, lines: Iterator[str]) -> str:
    """The text up to the end of its last row, which a line break within quotes does not end."""
    parts = [text]
    within_quotes = text.count('"') % 2 == 1 and _OPENING_QUOTE.search(text) is not None
    while within_quotes and (line := next(lines, "")):
        parts.append(line)
        within_quotes = line.count('"') % 2 == 0
    return "".join(parts)
