"""What a file declares of its columns: their names, types and roles."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.errors import FourfoldError, listing
from fourfold.options import option

if TYPE_CHECKING:
    import polars as pl


class Column(NamedTuple):
    """A column as a file declares it.

    Attributes:
        name: Its name in the file.
        type: What it holds. None leaves that to be worked out from its cells.
        role: What it is, if it is no feature. An "index" names the rows, and one that is "aside" is not used.
        levels: The declared levels of text. One such as NA is then no missing value.
        value_labels: The words for some of its values. If most values have one, the column is text.
        read_date: From a written cell to a date. It raises ValueError for a cell that is none.
    """

    name: str
    type: Literal["number", "text", "date"] | None = None
    role: Literal["class", "weights", "index", "aside"] | None = None
    levels: tuple[str, ...] = ()
    value_labels: Mapping[float | str, str] | None = None
    read_date: Callable[[str], datetime.datetime] = datetime.datetime.fromisoformat

    @classmethod
    def stored_as(cls, name: str, dtype: pl.DataType) -> Column:
        """The column whose cells have this type in polars."""
        import polars as pl

        if dtype in (pl.Categorical, pl.Enum):
            return cls(name, "text")
        if dtype in (pl.Date, pl.Datetime):
            return cls(name, "date")
        return cls(name, "number" if dtype.is_numeric() or dtype == pl.Duration else None)


@attrs.frozen(eq=False)
class Columns:
    """What a reader returns for a format that declares its columns.

    Attributes:
        declared: Each Column.
        cells: A polars series for each, with null for a missing value. To load only those that are needed, give a
            function from some positions to their series.
        lines: Each row's line in the file, counting from 1.
        written: Whether every cell is text as it was written, whatever its column's type.
        notes: Sentences on what the reader skipped or assumed.
        has_unnamed_weights: Whether the file says that one of its columns holds weights, but not which.
    """

    declared: Sequence[Column]
    cells: Sequence[pl.Series] | Callable[[list[int]], list[pl.Series]]
    lines: Indices
    written: bool = False
    notes: tuple[str, ...] = ()
    has_unnamed_weights: bool = False

    def load(self, positions: list[int]) -> list[pl.Series]:
        """The cells of the columns at these positions."""
        return self.cells(positions) if callable(self.cells) else [self.cells[position] for position in positions]


@attrs.frozen
class Declared:
    """The columns whose type the file itself gives. `numerals` are numbers stored as text, which can be broken.

    In the text columns that are `literal`, a word such as NA is a declared level, and not a missing value.
    In those with `question_marks`, so is `?`.
    """

    text: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    numerals: frozenset[str] = frozenset()
    literal: frozenset[str] = frozenset()
    question_marks: frozenset[str] = frozenset()


@attrs.frozen
class FileRoles:
    """`classes` are the columns marked as a class, and `aside` those marked as no feature. Options overrule them.

    With `has_unnamed_weights`, the file says that one of its columns holds weights, but its reader cannot tell which.
    """

    classes: tuple[str, ...] = ()
    weights: str | None = None
    aside: tuple[str, ...] = ()
    has_unnamed_weights: bool = False

    def label(self, taken: Collection[str]) -> str | None:
        """The class column, unless it is `taken` for something else."""
        free = [name for name in self.classes if name not in taken]
        if len(free) > 1:
            raise FourfoldError(f"The file marks {listing(free)} as classes. Pick one with {option('label')}.")
        return free[0] if free else None

    def added_to(self, facts: Mapping[str, object], taken: Collection[str]) -> tuple[dict[str, object], list[str]]:
        """The user's facts with the file's roles for the columns that are not `taken`, and notes on those roles."""
        facts = dict(facts)
        notes = []
        marked = [*self.classes, *self.aside]
        if self.weights is not None and self.weights not in taken:
            if facts.get("weights") is None:
                facts["weights"] = self.weights
                notes.append(f'The rows are weighted by "{self.weights}", as the file says.')
            else:
                marked.append(self.weights)
        if self.has_unnamed_weights and facts.get("weights") is None:
            notes.append(
                "The file weights its cases by one of its columns, which is read here as any other. "
                f"Name it with {option('weights')} to apply it, or with {option('ignore')} to leave it out."
            )
        if aside := [name for name in dict.fromkeys(marked) if name not in taken]:
            facts = ignoring(facts, aside)
            notes.append(
                f"The file does not count {listing(aside)} among its features. To use one, give {option('keep')}."
            )
        return facts, notes


def ignoring(facts: Mapping[str, object], names: Collection[str]) -> dict[str, object]:
    """The facts with some more columns to ignore."""
    return {**facts, "ignore": [*_listed(facts.get("ignore")), *names]}


def _listed(columns: object) -> list[object]:
    """Columns as a list that can be extended, which a mask cannot."""
    if not isinstance(columns, list):
        return []
    if all(isinstance(column, bool | np.bool_) for column in columns):
        return [position for position, chosen in enumerate(columns) if chosen]
    return columns
