"""Results in the terminal. Names and labels are shown as text: never as markup or control codes."""

from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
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
                console.print(Padding.indent(_table(block), 2))
            case str():
                console.print(Text(printable(block)))


def _table(grid: TextTable) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for position, name in enumerate(grid.header):
        table.add_column(Text(printable(name)), justify="left" if position < grid.labels else "right")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
