"""Find where a table starts, and whether it starts with column names."""

from collections.abc import Collection

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Indices, Mask
from fourfold.errors import FourfoldError, listing
from fourfold.io.cells import Notation, are_numbers, are_present, coded
from fourfold.options import option

_MOST_HEADER_ROWS = 5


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
        numbers = are_numbers(spellings)[codes] & (codes >= 0)
        return cls(lines, spellings, codes, numbers, are_present(spellings)[codes] & (codes >= 0) & ~numbers)

    def number_columns(self) -> Mask:
        """Judged on the lower half, which is clear of titles."""
        half = len(self.lines) // 2
        return np.asarray(self.numbers[half:].sum(axis=0) >= np.maximum(1, self.words[half:].sum(axis=0)))

    def below(self, row: int) -> Indices:
        """The codes of the later rows, without the copies of this one."""
        later = self.codes[row + 1 :]
        return np.asarray(later[(later != self.codes[row]).any(axis=1)])

    def recurring(self, row: int) -> Mask:
        """Which cells of a row occur again further down their columns. Levels do, and names do not."""
        return np.asarray((self.below(row) == self.codes[row]).any(axis=0))

    def cells(self, row: int, columns: Mask) -> pl.Series:
        return self.spellings.gather(self.codes[row, columns])


def find_start(top: Top, header: bool | None, expected: Collection[str]) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header. The rows above it are titles."""
    filled = (top.codes >= 0).sum(axis=1)
    # The second term is the header of two columns, with no name above the row names.
    full = (2 * filled > filled.max()) | (
        (filled.max() == 2) & (top.codes[:, (top.codes >= 0).any(axis=0).argmax()] < 0)
    )
    measured = top.number_columns()
    has_numbers = top.numbers[:, measured].any(axis=1)
    has_names = top.words[:, measured].any(axis=1)
    first_data = int((full | (has_numbers & ~has_names)).argmax())
    # A row that is mostly empty looks like a title, but a title's words are not levels of their columns.
    while first_data and top.recurring(first_data - 1)[top.codes[first_data - 1] >= 0].all():
        first_data -= 1
    if header is False:
        return first_data, False

    # Of the rows that put words above the numbers, the fullest: the others give details, groups or units.
    heading = full & has_names & (np.cumsum(full & has_numbers & ~has_names) == 0)
    row = int((filled * heading).argmax() if heading.any() else full.argmax())
    known = top.spellings.is_in(list(expected)).to_numpy()[top.codes] & (top.codes >= 0)
    # Among the data, a cell that is spelled like a name is a rare level.
    after = np.arange(len(known)) - row
    known[(after >= _MOST_HEADER_ROWS) | ((after > 0) & has_numbers)] = False
    for candidate in np.flatnonzero((known & ~top.numbers).any(axis=1)).tolist():
        # A word that recurs is a level that happens to be spelled like a name, and so is its last occurrence.
        levels = known[candidate] & ~top.numbers[candidate] & top.recurring(candidate) & full[candidate]
        known[:, levels] &= top.codes[:, levels] != top.codes[candidate, levels]
    # A name such as 3 could be a measurement, so it counts only in the likely row and along with all the others.
    if expected and known[row].sum() == len(set(expected)):
        return row, True
    if (hits := (known & ~top.numbers).sum(axis=1)).any():
        return int((filled * (hits == hits.max())).argmax()), True
    return (row, True) if header or _is_header(top, row, measured) else (first_data, False)


def _is_header(top: Top, row: int, measured: Mask) -> bool:
    codes = top.codes[row]
    words = top.words[row]
    below = top.below(row)
    recurs = top.recurring(row)
    names = (words & measured).sum()
    numbers = top.numbers[row] & measured

    # Words above numbers are names, unless the row's other words are levels: then it may be data with a broken cell.
    others = recurs[words & ~measured]
    mostly_names = names > numbers.sum() or names == numbers.sum() > 1
    if mostly_names and not (len(others) and others.all()):
        return True
    if not measured.any():
        if len(others) and others.mean() > 0.5:
            return False
        # With words alone, a copy of the row could be a repeated header or a repeated case.
        if not others.any() and len(below) == len(top.lines) - row - 1:
            return True
    else:
        # Numbers can be names too: wavelengths, years, or the 0, 1, 2 that pandas writes.
        values = Notation().read(top.cells(row, numbers).str.replace(",", "."))
        ordered = len(values) > 1 and len(set(np.sign(np.diff(values)))) == 1 and values[0] != values[1]
        lone_word = any(_like_labels(column) for column in below.T[words & ~recurs])
        if len(values) > 2 and ordered and names:
            return True
        counting = len(values) > 2 and len(below) > 0 and np.array_equal(values, np.arange(len(values)))
        if not (names or counting or (lone_word and (ordered or len(values) == 1))):
            return False
    raise FourfoldError(
        f"Line {top.lines[row]} could be column names or a row of data: {listing(top.cells(row, codes >= 0), most=6)}. "
        f"Give {option('header', True)} or {option('header', False)}."
    )


def _like_labels(codes: Indices) -> bool:
    """Whether a column is like labels, among which a word that occurs once stands out as a name."""
    counts = np.unique(codes[codes >= 0], return_counts=True)[1]
    return len(counts) > 0 and bool(counts.mean() >= 2)
