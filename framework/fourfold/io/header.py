"""Find where a table starts and whether it starts with column names, and name its columns."""

import re
from collections.abc import Collection, Mapping

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Indices, Mask
from fourfold.data.names import as_in_header
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError, listing
from fourfold.io.cells import Notation, are_numbers, are_present, coded
from fourfold.options import option

_MOST_HEADER_ROWS = 5
_PANDAS_INDEX = re.compile(r"Unnamed: 0|__index_level_0__")


@attrs.frozen(eq=False)
class Top:
    """The first rows of a grid that are not empty. The arrays are rows by columns, and equal cells share a code."""

    lines: Indices
    spellings: pl.Series
    codes: Indices
    numbers: Mask
    words: Mask

    @classmethod
    def of(cls, cells: pl.Series, lines: Indices) -> "Top":
        codes, spellings = coded(cells)
        codes = codes.reshape(-1, len(lines)).T
        filled = codes >= 0
        numbers = are_numbers(spellings)[codes] & filled
        words = are_present(spellings)[codes] & filled & ~numbers
        return cls(lines, spellings, codes, numbers, words)

    @property
    def filled(self) -> Mask:
        return self.codes >= 0

    def number_columns(self) -> Mask:
        """Judged on the lower half, which is clear of titles."""
        half = len(self.lines) // 2
        numbers = self.numbers[half:].sum(axis=0)
        words = self.words[half:].sum(axis=0)
        return np.asarray((numbers > 0) & (numbers >= words))

    def below(self, row: int) -> Indices:
        """The codes of the later rows, without the copies of this one."""
        later = self.codes[row + 1 :]
        differs = (later != self.codes[row]).any(axis=1)
        return np.asarray(later[differs])

    def recurring(self, row: int) -> Mask:
        """Which cells of a row occur again further down their columns. Levels do, and names do not."""
        return np.asarray((self.below(row) == self.codes[row]).any(axis=0))

    def cells(self, row: int, columns: Mask) -> pl.Series:
        return self.spellings.gather(self.codes[row, columns])


def find_start(top: Top, header: bool | None, expected: Collection[str]) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header. The rows above it are titles."""
    cell_counts = top.filled.sum(axis=1)
    full = full_rows(top)
    measured = top.number_columns()
    has_numbers = np.asarray(top.numbers[:, measured].any(axis=1))
    has_names = top.words[:, measured].any(axis=1)
    like_data = has_numbers & ~has_names

    first_data = int((full | like_data).argmax())
    # A row that is mostly empty looks like a title, but a title's words are not levels of their columns.
    while first_data > 0 and _all_cells_recur(top, first_data - 1):
        first_data -= 1
    if header is False:
        return first_data, False

    # Of the rows that put words above the numbers, the fullest: the others give details, groups or units.
    above_data = np.cumsum(full & like_data) == 0
    headings = full & has_names & above_data
    likely = _fullest(headings, cell_counts) if headings.any() else int(full.argmax())

    known = _expected_names(top, expected, likely, full, has_numbers)
    # A name such as 3 could be a measurement, so it counts only in the likely row and along with all the others.
    if expected and known[likely].sum() == len(set(expected)):
        return likely, True
    hits = (known & ~top.numbers).sum(axis=1)
    if hits.any():
        return _fullest(hits == hits.max(), cell_counts), True
    if header or _is_header(top, likely, measured):
        return likely, True
    return first_data, False


def full_rows(top: Top) -> Mask:
    """The rows that have over half as many cells as the fullest has."""
    cell_counts = top.filled.sum(axis=1)
    full = 2 * cell_counts > cell_counts.max()
    if cell_counts.max() == 2:
        # The header of two columns has only one cell if there is no name above the row names.
        first_column = top.filled.any(axis=0).argmax()
        full |= ~top.filled[:, first_column]
    return np.asarray(full)


def _fullest(rows: Mask, cell_counts: Indices) -> int:
    return int((cell_counts * rows).argmax())


def _all_cells_recur(top: Top, row: int) -> bool:
    return bool(top.recurring(row)[top.filled[row]].all())


def _expected_names(top: Top, expected: Collection[str], likely: int, full: Mask, has_numbers: Mask) -> Mask:
    """The cells that are spelled like an expected column name, and are not data. The header is `likely` in that row."""
    is_expected = top.spellings.is_in(list(expected)).to_numpy()
    known = is_expected[top.codes] & top.filled

    # Among the data, a cell that is spelled like a name is a rare level.
    rows_after = np.arange(len(known)) - likely
    among_data = (rows_after >= _MOST_HEADER_ROWS) | ((rows_after > 0) & has_numbers)
    known[among_data] = False

    # A word that recurs is a level that happens to be spelled like a name, and so is its last occurrence.
    has_known_word = (known & ~top.numbers).any(axis=1)
    for row in np.flatnonzero(has_known_word & full).tolist():
        levels = known[row] & ~top.numbers[row] & top.recurring(row)
        known[:, levels] &= top.codes[:, levels] != top.codes[row, levels]
    return np.asarray(known)


def _is_header(top: Top, row: int, measured: Mask) -> bool:
    """Whether a row holds column names. It raises an error if the row could as well be data."""
    name_count = (top.words[row] & measured).sum()
    number_count = (top.numbers[row] & measured).sum()
    other_words_recur = top.recurring(row)[top.words[row] & ~measured]

    # Words above numbers are names, unless the row's other words are levels: then it may be data with a broken cell.
    mostly_names = name_count > number_count or (name_count == number_count and name_count > 1)
    others_are_levels = len(other_words_recur) > 0 and other_words_recur.all()
    if mostly_names and not others_are_levels:
        return True

    verdict = _judge_by_numbers(top, row, measured) if measured.any() else _judge_by_words(top, row)
    if verdict is None:
        cells = listing(top.cells(row, top.filled[row]), most=6)
        raise FourfoldError(
            f"Line {top.lines[row]} could be column names or a row of data: {cells}. "
            f"Give {option('header', True)} or {option('header', False)}."
        )
    return verdict


def _judge_by_words(top: Top, row: int) -> bool | None:
    """Whether a row is the header of a table with no number columns, or None if there is no telling."""
    words_recur = top.recurring(row)[top.words[row]]
    if len(words_recur) > 0 and words_recur.mean() > 0.5:
        return False
    # A copy of the row could be a repeated header or a repeated case.
    has_copy = len(top.below(row)) < len(top.lines) - row - 1
    if words_recur.any() or has_copy:
        return None
    return True


def _judge_by_numbers(top: Top, row: int, measured: Mask) -> bool | None:
    """Whether a row is the header of a table with number columns, or None if there is no telling.

    Numbers can be names too: wavelengths, years, or the 0, 1, 2 that pandas writes.
    """
    cells = top.cells(row, top.numbers[row] & measured)
    values = Notation().read(cells.str.replace(",", "."))
    directions = set(np.sign(np.diff(values)))
    ordered = len(directions) == 1 and values[0] != values[1]
    has_names = (top.words[row] & measured).any()
    if len(values) > 2 and ordered and has_names:
        return True

    below = top.below(row)
    counts_from_zero = len(values) > 2 and len(below) > 0 and np.array_equal(values, np.arange(len(values)))
    unrepeated_words = top.words[row] & ~top.recurring(row)
    word_above_labels = any(_like_labels(column) for column in below.T[unrepeated_words])
    could_be_names = word_above_labels and (ordered or len(values) == 1)
    if has_names or counts_from_zero or could_be_names:
        return None
    return False


def _like_labels(codes: Indices) -> bool:
    """Whether a column is like labels, among which a word that occurs once stands out as a name."""
    counts = np.unique(codes[codes >= 0], return_counts=True)[1]
    return len(counts) > 0 and bool(counts.mean() >= 2)


def name_columns(header: Mapping[int, str | None]) -> dict[str, int]:
    """The position of each name, in a format that allows no name twice."""
    positions = {}
    for name, (first, *later) in places_of_names(header).items():
        if later:
            raise FourfoldError(f'Columns {first + 1} and {later[0] + 1} are both named "{name}". Rename one.')
        positions[name] = first
    return positions


def places_of_names(header: Mapping[int, str | None]) -> dict[str, list[int]]:
    """The positions of each name. A first column with no name holds row names, and a later one is numbered."""
    positions: dict[str, list[int]] = {}
    for number, (position, cell) in enumerate(header.items(), start=1):
        name = as_in_header(cell or "")
        if not name:
            name = ROW_NAMES if number == 1 else f"x{number}"
            while name in header.values():
                name += "_"
        elif _PANDAS_INDEX.fullmatch(name) and ROW_NAMES not in positions:
            name = ROW_NAMES
        positions.setdefault(name, []).append(position)
    return positions
