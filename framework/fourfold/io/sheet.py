"""The columns of a file, which become numbers or text only when they are asked for."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import attrs

from fourfold.arrays import Indices
from fourfold.data.table import Table, place_in_file
from fourfold.data.words import Words
from fourfold.errors import FourfoldError, suggestion
from fourfold.io.cells import MISSING_WORDS, Notation, bare_numbers, coded, decimal_options
from fourfold.io.column_reader import ColumnReader
from fourfold.io.declared import Declared, FileRoles
from fourfold.io.layout import Layout
from fourfold.io.quantities import QuantitiesFound
from fourfold.io.store import CellStore, WithoutWords


@attrs.frozen(eq=False)
class Sheet:
    """The table found in a file.

    `named` is false when the names x1, x2, ... were made up. `lines` gives each row's line in the file, from 1.
    `notes` say what was skipped or assumed. `empty` holds the columns that were kept although nothing is in them.
    `layout` is how the table lay, in a format that leaves that open. `units` come from lines under the header.
    A sheet that `is_block` has only some of the file's rows.
    """

    names: tuple[str, ...]
    lines: Indices
    _store: CellStore = attrs.field(repr=False)
    _declared: Declared = Declared()
    named: bool = True
    notes: tuple[str, ...] = ()
    empty: frozenset[str] = frozenset()
    layout: Layout | None = None
    units: Mapping[str, str] = attrs.field(factory=dict)
    roles: FileRoles = attrs.field(factory=FileRoles)
    is_block: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def transposed(self) -> bool:
        """Whether each case was a column of the file. Then `lines` number its columns."""
        return self.layout is not None and self.layout.transpose

    @property
    def notation(self) -> Notation:
        return self._store.notation

    def place(self, row: int) -> str:
        """Where a row is in the file, for a message."""
        return place_in_file(self.lines[row], self.transposed)

    def text(self, name: str) -> tuple[Indices, tuple[str, ...]]:
        """A column as it is spelled: codes and sorted levels. Only an empty cell is missing, with the code -1."""
        self._require([name])
        codes, levels = coded(self._store.spelled([name]))
        return codes, tuple(levels)

    def spelled(self, name: str) -> list[str]:
        """Each cell of a column as it is spelled."""
        self._require([name])
        return self._store.spelled([name]).fill_null("").to_list()

    def renamed(self, names: Mapping[str, str]) -> Sheet:
        """The columns that are the values of `names`, under its keys."""

        def among(old: frozenset[str]) -> frozenset[str]:
            return frozenset(new for new, name in names.items() if name in old)

        declared = Declared(*map(among, attrs.astuple(self._declared, recurse=False)))
        store = self._store.renamed(names)
        units = {new: self.units[name] for new, name in names.items() if name in self.units}
        return attrs.evolve(
            self, names=tuple(names), store=store, declared=declared, empty=among(self.empty), units=units
        )

    def without(self, words: tuple[str, ...]) -> Sheet:
        """The same columns, in which these words are empty cells."""
        return attrs.evolve(self, store=WithoutWords(self._store, words)) if words else self

    def refuse_thousands_points(self, names: Sequence[str], found: QuantitiesFound) -> None:
        """For a model whose training table wrote 1234 as 1.234: refuse such cells unless others show their meaning."""
        if self.layout is None or self.layout.decimal or self.notation.decimal == "," or not names:
            return
        cells = bare_numbers(self._store.spelled(names))
        pointed = cells.filter(cells.str.contains(r"\d\.\d"))
        found.has_decimal_point |= not pointed.str.contains(r"^[-+−]?[1-9]\d{0,2}\.\d{3}$").all()
        if len(pointed) and not found.has_decimal_point:
            raise FourfoldError(
                f'"{pointed[0]}" may have a decimal point or, as in the training table, a thousands mark. '
                f"Say which is the decimal mark: {decimal_options()}"
            )

    def knowing(self, levels: Mapping[str, Collection[str]]) -> Sheet:
        """The same columns, in which a word such as NA is no missing value if a column's known `levels` have one."""
        literal = {name for name, known in levels.items() if not set(known).isdisjoint(MISSING_WORDS)}
        question_marks = {name for name in literal if "?" in levels[name]}
        declared = attrs.evolve(
            self._declared,
            literal=self._declared.literal | literal,
            question_marks=self._declared.question_marks | question_marks,
        )
        return attrs.evolve(self, declared=declared)

    def unreadable(self, names: Collection[str], *, text: Collection[str] = ()) -> set[str]:
        """Which of these columns `table` would refuse."""
        names = list(names)
        try:
            self.table(names, text=text)
        except FourfoldError:
            if len(names) == 1:
                return set(names)
            half = len(names) // 2
            return self.unreadable(names[:half], text=text) | self.unreadable(names[half:], text=text)
        return set()

    def table(
        self,
        names: Sequence[str],
        *,
        text: Collection[str] = (),
        numbers: Collection[str] = (),
        blank: Collection[str] = (),
    ) -> Table:
        """Some columns, of plain numbers or text. Each one's type is worked out, unless it is in `text` or `numbers`.

        Those named in `blank` are not read, and hold only missing values.
        """
        return self._read(names, self._reader(set(text), set(numbers)), blank)

    def features(
        self,
        names: Sequence[str],
        *,
        text: Collection[str],
        numbers: Collection[str],
        words: Words,
        blank: Collection[str] = (),
        found: QuantitiesFound | None = None,
    ) -> tuple[Table, list[str]]:
        """As `table`, with notes. A number may have a unit, be a limit, or be one of its column's `words`.

        The notes also cover what was `found` in earlier blocks of the file.
        """
        reader = self._reader(set(text) - set(words), {*numbers, *words})
        reader = attrs.evolve(reader, words=words, allows_quantities=True, found=found or QuantitiesFound())
        return self._read(names, reader, blank), reader.found.notes(names)

    def _reader(self, text: set[str], numbers: set[str]) -> ColumnReader:
        """The types that are asked for come before those that the file declares."""
        declared = self._declared
        numbers = numbers | (declared.numerals - text)
        text = text | (declared.text - numbers)
        settled = (declared.numbers | declared.dates) - text
        return ColumnReader(
            self._store,
            self.names,
            self.lines,
            self.layout,
            text,
            numbers,
            settled,
            declared,
            self.is_block,
        )

    def _read(self, names: Sequence[str], reader: ColumnReader, blank: Collection[str]) -> Table:
        self._require(names)
        dates = self._declared.dates.intersection(names).difference(reader.text)
        if wrong := dates.intersection(reader.numbers):
            raise FourfoldError(f'Column "{min(wrong)}" must hold numbers, but it holds dates.')
        values = reader.read(names, blank)
        headed = {name: self.units[name] for name in names if name in self.units and name not in reader.levels}
        return Table(
            tuple(names),
            values,
            reader.levels,
            dates,
            self.named,
            self.lines,
            units=headed | reader.found.units,
            transposed=self.transposed,
            thousands_points=self.notation == Notation(",", thousands=True),
        )

    def _require(self, names: Sequence[str]) -> None:
        known = set(self.names)
        for name in names:
            if name not in known:
                raise FourfoldError(f'There is no column "{name}". {suggestion(name, self.names)}')
