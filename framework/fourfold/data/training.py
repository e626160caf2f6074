"""The rows that one design learns from, encoded from those rows alone."""

import copy
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset, encoded_space, learned_encoding
from fourfold.data.encoding import Encoding
from fourfold.data.gross import FarValues, Limits, far_values
from fourfold.data.row_facts import RowFacts
from fourfold.data.view import DataView


@attrs.frozen(eq=False, slots=False)
class TrainingSet:
    """The `rows` of a Dataset, or all of them. If it is `robust`, gross values are read as missing.

    If they are the training side of a cross-validation, `folds` has the fold of each row of the Dataset.
    """

    data: Dataset
    rows: Indices | None = None
    robust: bool = False
    folds: Indices | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Workers encode the rows again, which is quicker than sending them."""
        return TrainingSet, (self.data, self.rows, self.robust, self.folds)

    @property
    def positions(self) -> Indices:
        """Where its rows are in the Dataset."""
        return np.arange(len(self.data)) if self.rows is None else self.rows

    def part(self, rows: Indices) -> "TrainingSet":
        """Some of its rows, to be encoded from themselves alone."""
        return TrainingSet(self.data, rows if self.rows is None else self.rows[rows], self.robust)

    def adopt(self, other: "TrainingSet") -> None:
        """Take over what has been worked out for another training set of the same rows."""
        known = vars(other)
        vars(self).update({name: known[name] for name in ("view", "far_values", "_encoding") if name in known})

    def release(self) -> None:
        """Free the encoded rows, and so the fits that were kept with them."""
        vars(self).pop("view", None)

    @cached_property
    def view(self) -> DataView:
        """The rows as the parts see them, without the classes that they lack."""
        if self.rows is None and not self.limits:
            return copy.copy(self.data.view)  # What is remembered of this view ends with the design.
        space = encoded_space(self.data.problem, self.row_facts.rows, self._encoding, self.row_facts.rows)
        source = self.data.source if self.rows is None else self.data.source.take(self.rows)
        return DataView(space, self.row_facts, source, self.data.seed)

    def encoded(self, others: RowFacts) -> DataView:
        """Other rows of the Dataset, in the feature space of `view`."""
        space = encoded_space(self.data.problem, others.rows, self._encoding, self.row_facts.rows)
        source = self.data.source.take(np.searchsorted(self.data.rows, others.rows))
        return DataView(space, others, source, self.data.seed)

    @cached_property
    def mass(self) -> Array:
        return self.row_facts.mass

    @cached_property
    def far_values(self) -> list[FarValues]:
        """The values that lie far from the rest of their columns."""
        problem = self.data.problem
        return far_values(problem.table, self.row_facts.rows, self.row_facts.y, problem.positions)

    @cached_property
    def limits(self) -> dict[str, Limits]:
        """The limits of the features whose gross values are not taken as they are."""
        if not self.robust:
            return {}
        names = self.data.problem.table.names
        return {names[column.position]: column.limits for column in self.far_values if column.limits}

    def encoding(self, positions: Sequence[int]) -> Encoding:
        """How these rows encode some columns of the table."""
        return Encoding.learn(self.data.problem.table, self.row_facts.rows, positions, self.limits)

    @cached_property
    def _encoding(self) -> Encoding | None:
        return learned_encoding(self.data.problem, self.row_facts.rows, self.limits)

    @cached_property
    def row_facts(self) -> RowFacts:
        whole = self.data.row_facts
        return whole if self.rows is None else whole.take(self.rows, whole.loss).without_absent_classes()
