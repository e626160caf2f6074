"""The rows that one design learns from, encoded from those rows alone."""

import copy
from collections.abc import Sequence
from functools import cached_property

import attrs

from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset, encoded_space
from fourfold.data.encoding import Encoding
from fourfold.data.gross import FarValues, Limits, far_values
from fourfold.data.row_facts import RowFacts
from fourfold.data.view import DataView


@attrs.frozen(eq=False, slots=False)
class TrainingSet:
    """The `rows` of a Dataset, or all of them. If it is `robust`, gross values are read as missing."""

    data: Dataset
    rows: Indices | None = None
    robust: bool = False

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Workers encode the rows again, which is quicker than sending them."""
        return TrainingSet, (self.data, self.rows, self.robust)

    @cached_property
    def view(self) -> DataView:
        """The rows as the parts see them, without the classes that they lack."""
        if self.rows is None and not self.limits:
            return copy.copy(self.data.view)  # What is remembered of this view ends with the design.
        space = encoded_space(self.data.problem, self._row_facts.rows, self.limits)
        source = self.data.source if self.rows is None else self.data.source.take(self.rows)
        return DataView(space, self._row_facts, source, self.data.seed)

    @cached_property
    def far_values(self) -> list[FarValues]:
        """The values that lie far from the rest of their columns."""
        problem = self.data.problem
        return far_values(problem.table, self._row_facts.rows, self._row_facts.y, problem.positions)

    @cached_property
    def limits(self) -> dict[str, Limits]:
        """The limits of the features whose gross values are not taken as they are."""
        if not self.robust:
            return {}
        names = self.data.problem.table.names
        return {names[column.position]: column.limits for column in self.far_values if column.limits}

    def encoding(self, positions: Sequence[int]) -> Encoding:
        """How these rows encode some columns of the table."""
        return Encoding.learn(self.data.problem.table, self._row_facts.rows, positions, self.limits)

    @cached_property
    def _row_facts(self) -> RowFacts:
        whole = self.data.row_facts
        return whole if self.rows is None else whole.take(self.rows, whole.loss).without_absent_classes()
