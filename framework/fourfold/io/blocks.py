"""Read a file of new cases some rows at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import attrs

from fourfold.errors import FourfoldError
from fourfold.io.findings import Findings
from fourfold.io.formats import is_parquet, read_sheet
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet


@attrs.frozen
class Block:
    """Some rows of a file, what was `found` in the cells before them, and the `ids` if they are known."""

    sheet: Sheet
    found: Findings
    ids: Sequence[str] | None


def read_blocks(
    source: str | Path, layout: Layout, expected: Collection[str], rows: int, show: Callable[[float], None]
) -> Iterator[Sheet]:
    """The table in sheets of so many `rows`, each with the notes of the whole file. `show` gets the fraction done.

    Only separated text and Parquet are read piece by piece. Any other file, and a pipe, comes as one sheet.
    """
    # Imported here because they load polars, which is slow to start.
    from fourfold.io import long_text, parquet

    path = Path(source).expanduser()
    try:
        if is_parquet(path):
            if height := parquet.height_of(path):
                for start in range(0, height, rows):
                    yield parquet.read(path, layout, range(start, min(start + rows, height)))
                    show(min((start + rows) / height, 1))
                return
        elif (survey := long_text.survey(path, layout, expected, show)) is not None:
            yield from survey.sheets(rows, show)
            return
    except FourfoldError as error:
        raise FourfoldError(f'Cannot read "{source}". {error}') from None
    yield read_sheet(source, layout, expected=expected, keep_empty=True)
