"""What was doubtful in some new cases, counted over all the blocks in which they were read, and the notes on it."""

from collections import defaultdict

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Indices, Mask
from fourfold.data.encoding import Encoding
from fourfold.errors import counted, listing
from fourfold.model.assessment import Doubts
from fourfold.model.reading import Reading
from fourfold.model.schema import InputSchema
from fourfold.options import option


@attrs.define
class Occurrences:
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
    gross: defaultdict[int, Occurrences] = attrs.field(factory=lambda: defaultdict(Occurrences))
    first_gross: dict[int, float] = attrs.field(factory=dict)
    units: dict[int, str] = attrs.field(factory=dict)
    telling: Occurrences = attrs.field(factory=Occurrences)
    empty: Occurrences = attrs.field(factory=Occurrences)
    unusual: Occurrences = attrs.field(factory=Occurrences)
    unsure: Occurrences = attrs.field(factory=Occurrences)
    waiting: Occurrences = attrs.field(factory=Occurrences)
    new_batch: Occurrences = attrs.field(factory=Occurrences)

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


def doubt_notes(recognizer: "fourfold.Recognizer", tally: Tally, guesses: bool) -> list[str]:
    """With `guesses`, they are for an answer that has a class for every case, and no status."""
    notes = _replacement_notes(recognizer.schema, tally)
    advice = " Use assess to see which." if guesses else ""
    if tally.telling.count and not guesses:
        notes.append(
            f"A missing number is taken as evidence for {_cases(tally.telling)}. "
            "That holds only if it is missing for the same reasons as in training."
        )
    if tally.empty.count:
        fate = "Any class for such a case is a blind guess." if guesses else "Such a case gets no class."
        notes.append(f"Nothing usable was measured for {_cases(tally.empty)}. {fate}{advice}")
    if tally.unusual.count:
        times = tally.unusual_values
        names = [recognizer.features[at] for at in np.argsort(-times, kind="stable").tolist() if times[at]]
        notes.append(
            f"The values of {listing(names, most=5)} are unusual for {_cases(tally.unusual)}: far outside the "
            f"training rows, alone or in combination. Check their units. The error does not hold there.{advice}"
        )
    if tally.new_batch.count and recognizer.batch is not None:
        notes.append(
            f'Training did not see the "{recognizer.batch.column}" of {_cases(tally.new_batch)}. '
            f"The error that the model was saved with does not hold there.{advice}"
        )
    if tally.unsure.count:
        notes.append(f"The rule is too unsure to decide {_cases(tally.unsure)}.")
    if tally.waiting.count:
        notes.append(
            f"More must be measured for {_cases(tally.waiting)}. To decide from what is known, "
            f"give {option('final', True)}."
        )
    if recognizer.profile is None and not guesses:
        notes.append("This model holds no summary of its training rows, so no case can be marked unusual.")
    return notes


def _cases(cases: Occurrences) -> str:
    return f"{counted(cases.count, 'case')} ({'first at ' if cases.count > 1 else ''}{cases.first})"


def _replacement_notes(schema: InputSchema, tally: Tally) -> list[str]:
    """Sentences on the values that were filled in or replaced."""
    encoding = schema.encoding
    features = encoding.features
    is_text = np.array([each is not None for each in encoding.categories], dtype=bool)
    guesses = tally.guessed
    notes = []
    if filled := int(guesses[~is_text].sum()):
        notes.append(f"Filled {counted(filled, 'missing value')} with the training median.")
    if unseen := [features[feature] for feature in np.flatnonzero(guesses * is_text).tolist()]:
        notes.append(
            f"Found {counted(int(guesses[is_text].sum()), 'cell')} in {listing(unseen)} with a category or missing "
            "value that training did not have. Each is read as a rare category of its feature or, if the feature "
            "has none, as its commonest category."
        )
    for feature, unit in sorted(tally.units.items()):
        if (name := features[feature]) not in schema.units:
            notes.append(f'Column "{name}" is in "{unit}". Check that it was in training, where it had no unit.')
    for feature in sorted(tally.gross):
        outside = tally.gross[feature]
        first = tally.first_gross[feature]
        notes.append(
            f'Found {counted(outside.count, "value")} in "{features[feature]}" far from those of '
            f"training, first {first:.15g} ({outside.first}). {_how_read(encoding, feature, first)}"
        )
    return notes


def _how_read(encoding: Encoding, feature: int, gross: float) -> str:
    limits = encoding.limits[encoding.features[feature]]
    stand_in = float(limits.read(np.array(gross)))
    if np.isnan(stand_in) and encoding.learned_blanks[feature]:
        return "That one is read as missing."
    if np.isnan(stand_in):
        return "That one is read as missing, and takes the training median."
    return f"That one is read as {stand_in:.15g}."
