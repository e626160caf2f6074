"""The rows that one design learns from, encoded from those rows alone."""

import copy
import hashlib
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.blanks import are_telling, evened_out, telling_fill
from fourfold.data.dataset import Dataset, encoded_space, learned_encoding
from fourfold.data.encoding import Encoding
from fourfold.data.gross import FarValues, Limits, far_values
from fourfold.data.problem import Problem
from fourfold.data.row_facts import RowFacts
from fourfold.data.sampled import reweighted
from fourfold.data.space import Space
from fourfold.data.view import DataView, Fits


@attrs.frozen(eq=False, slots=False)
class TrainingSet:
    """The `rows` of a Dataset, or all of them. If it is `robust`, codes are read as missing and far values are bounded.

    If they are a sample, `stands_for` says how many rows each one stands for.
    """

    data: Dataset
    rows: Indices | None = None
    robust: bool = False
    stands_for: Array | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Workers encode the rows again, which is quicker than sending them."""
        return TrainingSet, (self.data, self.rows, self.robust, self.stands_for)

    @property
    def positions(self) -> Indices:
        """Where its rows are in the Dataset."""
        return np.arange(len(self.data)) if self.rows is None else self.rows

    def part(self, rows: Indices, stands_for: Array) -> "TrainingSet":
        """Some of its rows, to be encoded from themselves alone."""
        return TrainingSet(
            self.data, self.positions[rows], self.robust, None if (stands_for == 1).all() else stands_for
        )

    @cached_property
    def key(self) -> bytes:
        """Training sets of one Dataset have the same key if they have the same rows."""
        digest = hashlib.blake2b(np.ascontiguousarray(self.positions, dtype=np.intp).tobytes())
        digest.update(b"" if self.stands_for is None else self.stands_for.tobytes())
        return digest.digest()

    @cached_property
    def problem(self) -> Problem:
        """That of the Dataset, with whatever its receptor learns from these rows, and the channels that they favour."""
        rows = self.row_facts.rows
        return self.data.problem.as_learned_from(rows, self.data.seed).with_channels_chosen(rows, self.mass)

    @cached_property
    def fits(self) -> Fits:
        """The rules that have been fitted to its view. They end with this training set."""
        return {}

    @cached_property
    def view(self) -> DataView:
        """The rows as the parts see them, without the classes that they lack."""
        if self.rows is None and self.problem is self.data.problem and not self.limits and not self._incomplete:
            view = copy.copy(self.data.view)
        else:
            space = self._space(self.row_facts.rows)
            if not self.uses_blanks and self.telling_blanks:
                space = space.without_blanks(self._evened_out(space.matrix().copy()))
            source = self.data.source if self.rows is None else self.data.source.take(self.rows)
            view = DataView(space, self.row_facts, source, self.data.seed)
        view.fits = self.fits
        return view

    def encoded(self, others: RowFacts) -> DataView:
        """Other rows of the Dataset, in the feature space of `view`."""
        source = self.data.source.take(np.searchsorted(self.data.rows, others.rows))
        return DataView(self._space(others.rows), others, source, self.data.seed)

    @cached_property
    def mass(self) -> Array:
        return self.row_facts.mass

    @cached_property
    def far_values(self) -> list[FarValues]:
        """The values that lie far from the rest of their columns."""
        problem = self.problem
        return far_values(problem.table, self.row_facts.rows, self.row_facts.y, problem.measured)

    @cached_property
    def limits(self) -> dict[str, Limits]:
        """The limits of the features whose gross values are not taken as they are."""
        if not self.robust:
            return {}
        names = self.problem.table.names
        return {names[column.position]: column.limits for column in self.far_values if column.limits}

    @property
    def uses_blanks(self) -> bool:
        return self.data.problem.target.use_blanks

    def numbers(self, position: int) -> Array:
        """One column of numbers on these rows, within its limits, and with NaN for each blank or code."""
        table = self.problem.table
        values = table.values[self.row_facts.rows, position]
        limits = self.limits.get(table.names[position])
        return values if limits is None else limits.read(values)

    @cached_property
    def telling_blanks(self) -> list[int]:
        """The positions of the columns of numbers whose blanks or codes go with a class."""
        y = self.row_facts.y
        return [position for position in self._incomplete if are_telling(np.isnan(self.numbers(position)), y)]

    def encoding(self, positions: Sequence[int]) -> Encoding:
        """How these rows encode some columns of the table."""
        table = self.problem.table
        return self._with_telling_fills(Encoding.learn(table, self.row_facts.rows, positions, self.limits))

    @cached_property
    def _encoding(self) -> Encoding | None:
        encoding = learned_encoding(self.problem, self.row_facts.rows, self.limits)
        return encoding and self._with_telling_fills(encoding)

    def _with_telling_fills(self, encoding: Encoding) -> Encoding:
        if not self.uses_blanks:
            return encoding
        names = self.problem.table.names
        facts = self.row_facts
        fills = {names[at]: telling_fill(self.numbers(at), facts.y, facts.weights) for at in self.telling_blanks}
        return encoding.with_telling_fills(fills)

    @cached_property
    def _incomplete(self) -> list[int]:
        """The usable columns of numbers that may have blanks or codes."""
        problem = self.problem
        table = problem.table
        coded = {table.names.index(name) for name, limits in self.limits.items() if limits.codes}
        positions = sorted((problem.incomplete | coded).intersection(problem.positions))
        return [position for position in positions if table.names[position] not in table.levels]

    def _space(self, rows: Indices) -> Space:
        space = encoded_space(self.problem, rows, self._encoding, self.row_facts.rows)
        return space if self.uses_blanks or self._encoding is None else space.without_blanks()

    def _evened_out(self, X: Array) -> Array:
        """The encoded rows, changed in place so that their fills say nothing of the class."""
        encoding = self._encoding
        assert encoding is not None
        numbers = np.column_stack([self.numbers(position) for position in self.telling_blanks])
        evened = evened_out(numbers, self.row_facts.y, self.row_facts.weights, self.data.seed)
        features = [self.problem.positions.index(position) for position in self.telling_blanks]
        X[:, encoding.starts[features]] = np.where(np.isnan(evened), encoding.fills[features], evened)
        return X

    @cached_property
    def row_facts(self) -> RowFacts:
        whole = self.data.row_facts
        facts = whole if self.rows is None else whole.take(self.rows, whole.loss).without_absent_classes()
        return facts if self.stands_for is None else reweighted(facts, self.stands_for)
