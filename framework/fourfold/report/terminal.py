"""Results in the terminal. Names and labels are shown as text: never as markup or control codes."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fourfold.errors import printable
from fourfold.report.document import Block, Heading, Names, TextTable

_MOST_LISTED = 12


def show(blocks: Iterable[Block]) -> None:
    # A table is as wide as it needs to be, since a cut figure is a wrong figure. The terminal wraps the sentences.
    console = Console(highlight=False, width=100_000, height=25)
    for position, block in enumerate(blocks):
        match block:
            case Heading(words):
                if position:
                    console.print()
                console.print(Text(printable(words), style="bold"))
            case Names(items, apart):
                for line in items if apart or len(items) <= _MOST_LISTED else [", ".join(items)]:
                    console.print(Text(f"  {printable(line)}"))
            case TextTable():
                header, *rows = _lines(block)
                console.print(Text(header, style="dim"), *map(Text, rows), sep="\n")
            case str():
                console.print(Text(printable(block)))


def _lines(grid: TextTable) -> list[str]:
    rows = [list(map(printable, row)) for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(position: int, cell: str) -> str:
        room = " " * (widths[position] - cell_len(cell))
        return cell + room if position < grid.labels else room + cell

    return ["".join(f"  {padded(*each)}" for each in enumerate(row)).rstrip() for row in rows]
