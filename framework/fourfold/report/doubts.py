"""Notes on the new cases that a recognizer cannot judge, and its reasons for a case in words."""

from collections.abc import Sequence

import numpy as np

from fourfold.errors import counted, listing
from fourfold.model.assessment import Doubts
from fourfold.model.reading import Reading
from fourfold.model.reasons import Reason
from fourfold.model.recognizer import Recognizer
from fourfold.options import option


def doubt_notes(recognizer: Recognizer, reading: Reading, doubts: Doubts, guesses: bool) -> list[str]:
    """With `guesses`, they are for an answer that has a class for every case, and no status."""
    notes = recognizer.schema.notes_on(reading)
    advice = " Use assess to see which." if guesses else ""
    if len(empty := np.flatnonzero(doubts.empty)):
        fate = "Any class for such a case is a blind guess." if guesses else "Such a case gets no class."
        notes.append(f"Nothing usable was measured for {_cases(reading, empty)}. {fate}{advice}")
    if len(unusual := np.flatnonzero(doubts.unusual.any(axis=1))):
        times = doubts.unusual.sum(axis=0)
        names = [recognizer.features[at] for at in np.argsort(-times, kind="stable").tolist() if times[at]]
        notes.append(
            f"The values of {listing(names, most=5)} are unusual for {_cases(reading, unusual)}: far outside the "
            f"training rows, alone or in combination. Check their units. The error does not hold there.{advice}"
        )
    if len(unsure := np.flatnonzero(doubts.unsure & ~doubts.empty)):
        notes.append(f"The rule is too unsure to decide {_cases(reading, unsure)}.")
    if len(waiting := np.flatnonzero(doubts.waiting)):
        notes.append(
            f"More must be measured for {_cases(reading, waiting)}. To decide from what is known, "
            f"give {option('final', True)}."
        )
    if recognizer.profile is None and not guesses:
        notes.append("This model holds no summary of its training rows, so no case can be marked unusual.")
    return notes


def reasons_in_words(reasons: Sequence[Reason]) -> str:
    return ", ".join(f"{each.feature} is {each.value or 'missing'} (typically {each.typical})" for each in reasons)


def _cases(reading: Reading, cases: np.ndarray) -> str:
    place = reading.table.place(int(reading.rows[cases[0]]))
    return f"{counted(len(cases), 'case')} ({'first at ' if len(cases) > 1 else ''}{place})"
