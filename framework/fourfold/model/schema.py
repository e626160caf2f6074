"""From new cases, in any form, to the encoded columns that a recognizer needs."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.data.columns import incomplete_columns
from fourfold.data.dataset import Dataset
from fourfold.data.encoding import Encoding
from fourfold.data.foreign import is_frame
from fourfold.data.frames import (
    as_matrix,
    as_number,
    as_table,
    by_level,
    column_count,
    frame_names,
    own_names,
    training_names,
)
from fourfold.data.missing import MissingCodes
from fourfold.data.names import respelled
from fourfold.data.receiving import new_case, new_cases
from fourfold.data.reception import Reception
from fourfold.data.table import Table, made_up_names
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.data.words import Words, joined_words, with_words_read
from fourfold.errors import FourfoldError, counted, listing
from fourfold.model.one_case import as_mapping, cells_of
from fourfold.model.reading import Reading
from fourfold.plugin.text import text_of
from fourfold.records import record


@record("fourfold.Intake")
class InputSchema:
    """The training table had the columns `names`, which were made up unless `named`. `support` are those needed.

    `numbered` says that the made-up names stand for a frame's own labels 0, 1, ...
    `missing` holds the codes that were declared for a missing value, and `words` the words that stand for numbers.
    `units` are those that the training file gave, in its cells or under its header.
    `thousands_points` says that in that file 1.234 meant 1234.
    If the cases are raw, `reception` computes those of the needed columns that a receptor made.
    `label` is the name of the class column, which a model file holds with the recognizer.
    """

    names: tuple[str, ...]
    named: bool
    support: tuple[int, ...]
    encoding: Encoding
    numbered: bool = False
    missing: MissingCodes = attrs.field(factory=MissingCodes)
    words: dict[str, dict[str, float]] = attrs.field(factory=dict)
    units: dict[str, str] = attrs.field(factory=dict)
    thousands_points: bool = False
    reception: Reception | None = None
    label: str | None = attrs.field(default=None, metadata={"saved_as": None})

    @classmethod
    def of(cls, training: TrainingSet, support: tuple[int, ...], unfilled: bool = False) -> "InputSchema":
        """For some columns of a table, as the training rows encode them. If `unfilled`, the rule can take NaN."""
        problem = training.problem
        table = problem.table
        encoding = training.encoding(support)
        if unfilled and training.uses_blanks:
            encoding = encoding.keeping_missing(table, training.view.rows, support)
        return cls(
            table.names,
            table.named,
            support,
            encoding,
            table.numbered,
            problem.missing,
            units=dict(table.units),
            thousands_points=table.thousands_points,
            reception=_reception_of(table, encoding.features),
            label=training.data.label,
        ).knowing(problem.words)

    def knowing(self, words: Words) -> "InputSchema":
        """The same, with more words for the needed numbers. Those that it has keep their meaning."""
        if not words:
            return self
        numeric = set(self.encoding.features).difference(self.text)
        codes = self.missing.stored_numbers  # A word for such a number would be read as a missing value.
        own = {
            name: {word: number for word, number in each.items() if number not in codes}
            for name, each in words.items()
            if name in numeric
        }
        return attrs.evolve(self, words=joined_words(own, self.words))  # type: ignore[misc]

    @property
    def known(self) -> tuple[str, ...]:
        """The names that new cases are matched to. The class column is one, so that it never passes for a feature."""
        return (*self.names, self.label) if self.named and self.label else self.names

    @property
    def text(self) -> list[str]:
        """The needed columns that hold categories."""
        return [name for name, text in zip(self.encoding.features, self.encoding.categories, strict=True) if text]

    @property
    def levels(self) -> dict[str, list[str]]:
        """The levels that training saw in each needed column of categories."""
        columns = zip(self.encoding.features, self.encoding.categories, strict=True)
        return {name: [level for entry in text.levels for level in entry] for name, text in columns if text}

    def read(self, X: object) -> Reading:
        """Cases in any form."""
        return self.read_rows(*self.located(X))

    def located(self, X: object) -> tuple[Table, Indices, list[int]]:
        """What `read_rows` takes to read all of some cases."""
        rows: Indices | None = None
        if self.reception is not None and (case := as_mapping(X)) is not None:
            X = new_case(case, self.reception)
        elif (case := as_mapping(X)) is not None:
            known, places = (self.known, None) if self.named else ((), self.support)
            X = cells_of(case, self.encoding.features, known, places)
        elif isinstance(X, Dataset):
            rows = X.rows
            X = X.problem.table
        elif isinstance(X, DataView):
            X = X.source.table() if set(self.encoding.features) <= set(X.source.names) else X.X
        table, positions = self._find(X)
        table = self._with_numbers(table, positions)
        return table, np.arange(len(table)) if rows is None else rows, positions

    def read_rows(self, table: Table, rows: Indices, positions: list[int]) -> Reading:
        """Some rows of a table whose columns at `positions` are the needed ones, and of the right kinds."""
        encoded = self.encoding.apply(table, rows, positions)
        if (np.abs(encoded) >= 1e150).any():
            incomplete_columns(table, positions)  # It refuses the value that is too large, by name.
        cells = table.cells(rows, positions)
        guessed = self.encoding.guessed(table, cells, positions)
        return Reading(
            encoded, table, rows, positions, cells, guessed, self.encoding.blank(cells), self.encoding.gross(cells)
        )

    def completed(self, X: object) -> tuple[object, list[str]]:
        """Partly measured cases with an empty column for each needed one that they lack, and the names of those."""
        needed = self.encoding.features
        if self.reception is not None:
            return X, []
        if (case := as_mapping(X)) is not None:
            keys = set(respelled(tuple(map(str, case)), self.known if self.named else ()))
            by_position = not self.named and keys.isdisjoint(needed)
            wanted = [str(position) for position in self.support] if by_position else needed
            absent = {key: name for key, name in zip(wanted, needed, strict=True) if key not in keys}
            return dict(case) | dict.fromkeys(absent), list(absent.values())
        if isinstance(X, Dataset | DataView) or (frame_names(X) is None and not is_frame(X)):
            return X, []
        # A model without names asks for x1, x2 and so on, so a part of its table may come back under those.
        labels = frame_names(X) or ()
        given = [name for name in needed if name in labels] if len(labels) != len(self.names) else []
        names = training_names(X, self.known, self.named, self.numbered, given or needed)
        present = [name for name in needed if name in (names or ())]
        if not 0 < len(present) < len(needed):
            return X, []
        table, positions = self._find(X, present)
        lacking = [name for name in needed if name not in present]
        renamed = {table.names[position]: name for position, name in zip(positions, present, strict=True)}
        return Table(
            (*present, *lacking),
            np.hstack([table.values[:, positions], np.full((len(table), len(lacking)), np.nan)]),
            {renamed[name]: levels for name, levels in table.levels.items() if name in renamed},
            frozenset(renamed[name] for name in table.dates if name in renamed),
            lines=table.lines,
        ), lacking

    def table_of(self, X: object) -> Table:
        """Just the needed columns, not yet encoded."""
        table, positions = self._find(X)
        table = self._with_numbers(table, positions)
        names = self.encoding.features
        levels = {name: table.levels.get(table.names[at]) for name, at in zip(names, positions, strict=True)}
        return Table(
            names, table.values[:, positions], {name: each for name, each in levels.items() if each is not None}
        )

    def positions_by_name(self, X: object, only: Sequence[str] = ()) -> list[int] | None:
        """Where the needed columns, or `only` some, are in X. None if its columns have no names to go by."""
        needed = tuple(only) or self.encoding.features
        names = training_names(X, self.known, self.named, self.numbered, needed)
        if names is None:
            return None
        places = {name: position for position, name in enumerate(names)}
        if missing := [name for name in needed if name not in places]:
            if not self.named:
                missing = [str(self.names.index(name)) for name in missing]
            raise FourfoldError(f"The model needs {listing(missing)}, which the table does not have.")
        return [places[name] for name in needed]

    def _find(self, X: object, some: Sequence[str] = ()) -> tuple[Table, list[int]]:
        """A table that holds the needed columns, or `some` of them, and where they are in it."""
        needed = tuple(some) or self.encoding.features
        if self.reception is not None:
            X = new_cases(X, self.reception)
        if frame_names(X) is None and not is_frame(X):
            X = as_matrix(X)
        positions = self.positions_by_name(X, some)
        if positions is None:
            positions = self._positions_by_width(column_count(X))
        if isinstance(X, Table):
            self._check_units(X, needed, positions)
            return X, positions
        if isinstance(X, np.ndarray):
            X = X[:, positions]
            only = list(made_up_names(len(needed)))
        else:
            names = own_names(X)
            only = [names[position] for position in positions]
        categorical = set(self.text)
        renamed = dict(zip(only, needed, strict=True))
        text = {name for name in only if renamed[name] in categorical}
        words = {name: self.words[renamed[name]] for name in only if renamed[name] in self.words}
        table = as_table(X, text=text, only=only, missing=self.missing.words, words=words)
        levels = {renamed[name]: each for name, each in table.levels.items()}
        dates = frozenset(renamed[name] for name in table.dates)
        return Table(needed, table.values, levels, dates), list(range(len(needed)))

    def _check_units(self, table: Table, needed: Sequence[str], positions: list[int]) -> None:
        if not (table.units and self.units):
            return
        for name, position in zip(needed, positions, strict=True):
            unit = table.units.get(table.names[position])
            if unit is not None and unit != self.units.get(name, unit):
                raise FourfoldError(
                    f'Column "{name}" is in "{unit}", but was in "{self.units[name]}" in training. '
                    f'Convert its numbers if they differ, and write "{self.units[name]}" or no unit.'
                )

    def _positions_by_width(self, width: int) -> list[int]:
        needed = self.encoding.features
        if width not in (len(self.names), len(needed)):
            raise FourfoldError(
                f"X has {counted(width, 'column')}. Give the {len(self.names)} that the model was fitted on, "
                f"or just the {len(needed)} that it needs: {listing(needed)}."
            )
        return list(self.support if width == len(self.names) else range(width))

    def _with_numbers(self, table: Table, positions: list[int]) -> Table:
        """Text in a column that was learned as numbers must spell numbers, its words or a code for a missing value."""
        table = self.missing.blanked(table, positions)
        if self.words:
            places = zip(self.encoding.features, positions, strict=True)
            meanings = {table.names[at]: self.words[name] for name, at in places if name in self.words}
            table = with_words_read(table, meanings, self.missing)
        for position, text in zip(positions, self.encoding.categories, strict=True):
            name = table.names[position]
            if name in table.dates:
                raise FourfoldError(f'Column "{name}" holds dates, and did not in training.')
            if text is None and name in table.levels:
                read = {level: as_number(level) for level in table.levels[name]}
                words = [level for level, number in read.items() if number is None]
                if words:
                    raise FourfoldError(f'Column "{name}" held numbers in training, but here it has "{words[0]}".')
                values = table.values.copy()
                values[:, position] = by_level(values[:, position], np.array(list(read.values())))
                levels = {other: each for other, each in table.levels.items() if other != name}
                table = attrs.evolve(table, values=values, levels=levels)
        return table


def _reception_of(table: Table, features: Sequence[str]) -> Reception | None:
    if table.received is None or table.reception is None:
        return None
    text = text_of(table.received.receptor, full=True)
    return attrs.evolve(table.reception.only(set(features)), text=text)  # type: ignore[misc]
