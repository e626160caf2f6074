"""Split separated text into a grid.

Polars pads a short line and does not number its rows by line, so lines and cells are counted here before it parses.
"""

import re
from collections.abc import Collection

import attrs
import numpy as np
import polars as pl

from fourfold import FourfoldError, Indices, counted, option
from fourfold.io import NUMBER, Grid
from fourfold_formats.separator import guess_separator, without_comments


def split(text: str, separator: str | None, expected: Collection[str] = (), passed: range = range(0)) -> Grid:
    """The cells of some text. A first line that is just one of the `expected` names heads a single column.

    The lines of the file that are `passed` are not in the text, but count in the numbers of those after them.
    """
    text, notes = without_comments(text, separator)
    records = pl.Series(text.split("\n"))
    written = records.str.contains(r"\S").to_numpy()
    if not written.any():
        raise FourfoldError("It is empty.")
    separator = separator or guess_separator(records.filter(written), expected)
    mark = r" \t" if separator == " " else rf"\x{ord(separator):02x}"
    lines: Indices = np.arange(1, len(records) + 1)
    lines[lines >= passed.start] += len(passed)
    if "'" in text and '"' not in text:
        records = _with_double_quotes(records, mark)
    # Where no cell opens with a quote, the quotes are inches or apostrophes.
    quoted = '"[^"]*"' if records.str.contains(f'(^|[{mark}]) *"').any() else None
    if quoted:
        records, lines = _join_quoted(records, lines, mark)
        written = records.str.contains(r"\S").to_numpy()
    records = records.filter(written)
    blank = lines[~written]
    lines = lines[written]

    if separator == " ":
        records = _squeezed(records, mark, quoted, separator)
    widths = _widths(records, separator, quoted)
    if separator == "\t" and widths.max() > (usual := np.bincount(widths).argmax()):
        squeezed = _squeezed(records, mark, quoted, separator)
        # Tabs that were doubled to line the columns up, since without them the line has just enough cells.
        if (padded := (widths > usual) & (_widths(squeezed, separator, quoted) == usual)).any():
            records = squeezed.zip_with(pl.Series(padded), records)
            widths = np.where(padded, usual, widths)
            notes.append(f"Skipped spare tabs on {counted(int(padded.sum()), 'line')}, from line {lines[padded][0]}.")

    # Polars takes the width of a table from its first line.
    source = pl.concat(
        [pl.Series([separator.join(f"x{number}" for number in range(widths.max()))]), records, pl.Series([""])]
    )
    frame = pl.read_csv(
        source.str.join("\n").cast(pl.Binary).item(),
        separator=separator,
        quote_char='"' if quoted else None,
        infer_schema=False,
        glob=False,
    )
    return attrs.evolve(Grid.of(frame), lines=lines, widths=widths, notes=tuple(notes), blank=blank)


def check_widths(lines: Indices, widths: Indices, count: int, advice: str = "") -> None:
    if (wrong := widths != count).any():
        raise FourfoldError(
            f"Line {lines[wrong][0]} has {counted(widths[wrong][0], 'cell')}, "
            f"but the file declares {counted(count, 'attribute')}. Correct or remove the line.{advice}"
        )


def _with_double_quotes(records: pl.Series, mark: str) -> pl.Series:
    """CSV's quotes in place of single ones, if those enclose a number somewhere and so are no apostrophes."""
    if not records.str.contains(f"(^|[{mark}]) *'{NUMBER}' *([{mark}]|$)").any():
        return records
    quoted_cell = re.compile(f"(?<![^{mark}]) *'((?:[^']|'')*)'(?= *(?:[{mark}]|$))")

    def requoted(found: re.Match[str]) -> str:
        return '"' + found[1].replace("''", "'") + '"'

    return pl.Series([quoted_cell.sub(requoted, record) for record in records])


def _join_quoted(records: pl.Series, lines: Indices, mark: str) -> tuple[pl.Series, Indices]:
    """Rejoin the lines that a break within quotes has parted, and drop the spaces outside quotes."""
    odd = records.str.count_matches('"', literal=True).to_numpy() % 2
    if odd.any():
        starts = (np.cumsum(odd) - odd) % 2 == 0
        parts = records.to_frame("part").group_by(pl.Series("record", np.cumsum(starts)), maintain_order=True)
        records = parts.agg(pl.col("part").str.join("\n"))["part"]
        lines = lines[starts]

    quoted = '(?:"[^"]*")+'
    cell = f'(?:{quoted}|[^{mark}"]*)'
    well_formed = f"^{cell}(?:[{mark}]{cell})*$"
    if not records.str.contains(well_formed).all():
        if " " not in mark:
            records = records.str.replace_all(f" *({quoted}) *", "$1")
        if (wrong := ~records.str.contains(well_formed).to_numpy()).any():
            raise FourfoldError(
                f'Line {lines[wrong][0]} has a quote mark (") that does not enclose a whole cell. '
                f"Close it, double it within a quoted cell, or set {option('separator')} to the right separator."
            )
    return records, lines


def _squeezed(records: pl.Series, mark: str, quoted: str | None, separator: str) -> pl.Series:
    """Each run of separators as one, and none at the ends."""
    return records.str.extract_all(f"(?:{quoted}|[^{mark}])+" if quoted else f"[^{mark}]+").list.join(separator)


def _widths(records: pl.Series, separator: str, quoted: str | None) -> Indices:
    bare = records.str.replace_all(quoted, "") if quoted else records
    return (bare.str.count_matches(separator, literal=True).cast(int) + 1).to_numpy()
