"""What a check of a table is shown, and what it may conclude."""

from collections.abc import Mapping

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data import roles
from fourfold.data.table import Table


@attrs.frozen(eq=False)
class Survey:
    """A labelled table as a check sees it, before anything is encoded.

    Attributes:
        table: Every row and column. It has `names`, `values`, and the `levels` of each text column by name. A text
            cell holds the position of its level, and a missing value is NaN.
        rows: The rows that are in use. The other arrays have an entry for each of them.
        y: Each row's position in `classes`.
        classes: The labels, sorted.
        features: The positions of the columns that may be features.
        unsettled: The positions of the columns that may yet be taken for the subject.
        subjects: A number for each row's subject, if the subjects are known.
        originals: For each row, the first of `rows` that it repeats, or its own place. None if none is known to.
        whole: Whether the error will be estimated from these rows. Only then may some be left out.

    Example:
        >>> import fourfold as ff
        >>> survey = ff.read_table("sample:iris").survey
        >>> survey.cells(0)[:3], survey.is_text(0)
        (array([5.1, 4.9, 4.7]), False)
    """

    table: Table
    rows: Indices
    y: Indices
    classes: Labels
    features: tuple[int, ...]
    unsettled: tuple[int, ...] = ()
    subjects: Indices | None = None
    originals: Indices | None = None
    whole: bool = True

    def cells(self, column: int) -> Array:
        """The values of a column on the rows in use."""
        return np.asarray(self.table.values[self.rows, column])

    def is_text(self, column: int) -> bool:
        """Whether a column holds categories."""
        return self.table.names[column] in self.table.levels

    def may_be_codes(self, column: int) -> bool:
        """Whether a named column holds text or whole numbers. Fractions mark a measurement."""
        return self.table.named and roles.may_count(self.table, column)

    def counts_the_rows(self, column: int) -> bool:
        """Whether a column holds a run of ten or more consecutive whole numbers, in any order."""
        return roles.counts_the_rows(self.table, column)

    def named_as_id(self, column: int) -> bool:
        """Whether a column has a name such as `id` or `plate_id`."""
        return roles.names_an_id(self.table.names[column])

    def named_as_subject(self, column: int) -> bool:
        """Whether a column has a name such as `patient` or `speaker_no`."""
        return roles.names_a_subject(self.table.names[column])


@attrs.frozen(eq=False)
class Guess:
    """What a check of a table found beyond doubt: that some of its rows are not independent cases.

    Attributes:
        kind: A word for it, such as "copies".
        title: What was done, in a few words.
        found: The evidence and what follows from it, in full sentences.
        subject: The name of the column of subjects. It is then no feature, and each subject stays in one fold.
        set_aside: Other columns that are no features, by name, each with the reason.
        originals: For each of the survey's rows, the first that it repeats, or its own place. They share a fold.
        left_out: Which of the survey's rows are not cases at all. The classes keep the shares that they had.

    Example:
        >>> import fourfold as ff
        >>> guess = ff.Guess("litter", "a column was taken for the litter", "Litters are alike.", subject="dam")
        >>> guess.columns
        ('dam',)
    """

    kind: str
    title: str
    found: str
    subject: str | None = None
    set_aside: Mapping[str, str] = attrs.field(factory=dict)
    originals: Indices | None = None
    left_out: Mask | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it takes from the features."""
        return (*([] if self.subject is None else [self.subject]), *self.set_aside)
