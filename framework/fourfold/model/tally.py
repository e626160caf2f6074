"""What was doubtful in some new cases, counted over all the blocks in which they were read."""

from collections import defaultdict

import attrs
import numpy as np

from fourfold.arrays import Indices, Mask
from fourfold.model.assessment import Doubts
from fourfold.model.reading import Reading


@attrs.define
class Cases:
    """How many cases there were of some sort, and the place of the first."""

    count: int = 0
    first: str = ""

    def add(self, reading: Reading, marked: Mask) -> None:
        if marked.any() and not self.count:
            self.first = reading.table.place(int(reading.rows[marked.argmax()]))
        self.count += int(marked.sum())


@attrs.define
class Tally:
    """`guessed` and `unusual_values` count the cells of each feature. The mappings go by feature too.

    `telling` are the cases with a missing number that the rule takes as evidence.
    """

    guessed: Indices
    unusual_values: Indices
    gross: defaultdict[int, Cases] = attrs.field(factory=lambda: defaultdict(Cases))
    first_gross: dict[int, float] = attrs.field(factory=dict)
    units: dict[int, str] = attrs.field(factory=dict)
    telling: Cases = attrs.field(factory=Cases)
    empty: Cases = attrs.field(factory=Cases)
    unusual: Cases = attrs.field(factory=Cases)
    unsure: Cases = attrs.field(factory=Cases)
    waiting: Cases = attrs.field(factory=Cases)
    new_batch: Cases = attrs.field(factory=Cases)

    @classmethod
    def of(cls, features: int) -> "Tally":
        """Of no cases yet."""
        return cls(np.zeros(features, dtype=np.intp), np.zeros(features, dtype=np.intp))

    def add(self, reading: Reading, doubts: Doubts) -> None:
        self.guessed += reading.guessed.sum(axis=0)
        self.unusual_values += doubts.unusual.sum(axis=0)
        for feature in np.flatnonzero(reading.gross.any(axis=0)).tolist():
            gross = reading.gross[:, feature]
            self.gross[feature].add(reading, gross)
            self.first_gross.setdefault(feature, float(reading.cells[gross.argmax(), feature]))
        table = reading.table
        for feature, position in enumerate(reading.positions if table.units else ()):
            if unit := table.units.get(table.names[position]):
                self.units[feature] = unit
        self.telling.add(reading, np.asarray((reading.blank & ~reading.guessed).any(axis=1)))
        self.empty.add(reading, doubts.empty)
        self.unusual.add(reading, np.asarray(doubts.unusual.any(axis=1)))
        self.unsure.add(reading, doubts.unsure & ~doubts.empty)
        self.waiting.add(reading, doubts.waiting)
        self.new_batch.add(reading, doubts.new_batch)
