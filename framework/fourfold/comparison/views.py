"""The forms in which a scikit-learn estimator is offered a split of a table.

It gets the table as the user gave it, so that it is rated as scikit-learn would rate it. But what Fourfold sets aside,
such as an id or the group, reaches it only if it asks for that very column.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.comparison.given import frame_of, held_constant, laid_out_like, only, without_codes
from fourfold.comparison.picks import Picks
from fourfold.data.table import take_rows
from fourfold.data.training import TrainingSet
from fourfold.errors import listing
from fourfold.evaluation.cases import table_of


@attrs.frozen(eq=False)
class View:
    """Rows to learn from and rows to decide.

    `owners` gives the measurement behind each column, or None for one that is held constant. `in_place` says that
    every column is where the user put it. `notes` say how it differs from the table as given.
    """

    training: Any
    test: Any
    owners: tuple[str | None, ...]
    in_place: bool
    notes: tuple[str, ...]


@attrs.frozen(eq=False, slots=False)
class Views:
    """`rows` are those to decide: of the separate table `test` or, if that is None, of the training rows' own table."""

    picks: Picks
    training: TrainingSet
    test: Any
    rows: Indices

    def __iter__(self) -> Iterator[View]:
        """The nearest to the table as given comes first. Each of the others is for an estimator that failed so far."""
        picks = self.picks
        if picks.needs_every_column:
            yield self._whole()
            if picks.by_position:
                return
            if self._withheld:
                yield self._without_withheld()
        elif not self._has_codes:
            yield self._without_withheld()
        if not picks.has_column_transformer:
            yield self._encoded()

    def _whole(self) -> View:
        table = self.training.data.problem.table
        positions = [table.names.index(name) for name in self._withheld]
        training, test = (held_constant(rows, positions, self._given, table) for rows in self._split)
        notes = self._notes_on_asked
        if self._withheld:
            notes += (f"got a constant in place of {listing(self._withheld)}, set aside and not asked for",)
        owners = tuple(None if name in self._withheld else name for name in table.names)
        return View(training, test, owners, True, notes)

    def _without_withheld(self) -> View:
        names = self.training.data.problem.table.names
        training, test = (only(rows, self._read) for rows in self._split)
        owners = tuple(names[position] for position in self._read)
        notes = self._notes_on_asked
        if self.picks.needs_every_column:
            notes += (f"could not take the whole table, and got it without {listing(self._withheld)}",)
        return View(training, test, owners, not self._withheld, notes)

    def _encoded(self) -> View:
        data = self.training.view
        table = self.training.data.problem.table
        encoding = self.training.encoding(self.training.data.problem.positions)
        if self.test is None:
            test = encoding.apply(table, self.rows, self.training.data.problem.positions)
        else:
            test = encoding.apply(
                table_of(self.training.data, self.test), self.rows, range(len(self.training.data.problem.positions))
            )
        owners = tuple(data.variables[owner] for owner in data.space.by_variable.owners.tolist())
        note = "got the usable features as numbers, with text as indicators and medians for missing values"
        return View(data.X.copy(), test, owners, owners == table.names, (note,))

    @cached_property
    def _given(self) -> Any:
        """Every row of the table. An array has no names to pick by, so it is then a frame of x1, x2, ..."""
        table = self.training.data.problem.table
        lacks_names = not table.named and bool(self.picks.names)
        return frame_of(table) if table.source is None or lacks_names else table.source

    @cached_property
    def _split(self) -> tuple[Any, Any]:
        problem = self.training.data.problem
        tested = self._given if self.test is None else laid_out_like(self._given, problem.table, self.test, self._read)
        training = without_codes(take_rows(self._given, self.training.view.rows), problem)
        return training, without_codes(take_rows(tested, self.rows), problem)

    @cached_property
    def _asked(self) -> set[str]:
        return self.picks.asked_among(self.training.data.problem.table.names)

    @cached_property
    def _withheld(self) -> list[str]:
        problem = self.training.data.problem
        return [name for name in problem.table.names if name in problem.excluded and name not in self._asked]

    @cached_property
    def _read(self) -> list[int]:
        withheld = set(self._withheld)
        return [at for at, name in enumerate(self.training.data.problem.table.names) if name not in withheld]

    @property
    def _notes_on_asked(self) -> tuple[str, ...]:
        excluded = self.training.data.problem.excluded.items()
        asked = [(name, reason) for name, reason in excluded if name in self._asked]
        return tuple(f'asks for "{name}", which the other systems leave out as {reason}' for name, reason in asked)

    @property
    def _has_codes(self) -> bool:
        """Whether some feature is known to be a category, and yet would pass for numbers as it was given."""
        problem = self.training.data.problem
        declared = problem.facts.get("categorical")
        if declared is not None and np.asarray(declared).size:
            return True
        levels = [problem.table.levels[name] for name in self.training.view.variables if name in problem.table.levels]
        return problem.table.source is None and any(all(level.isdecimal() for level in each) for each in levels)
