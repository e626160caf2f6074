"""Notes on the new cases that a recognizer cannot judge, and its reasons for a case in words."""

from collections.abc import Sequence

import numpy as np

from fourfold.data.encoding import Encoding
from fourfold.errors import counted, listing
from fourfold.model.reasons import Reason
from fourfold.model.recognizer import Recognizer
from fourfold.model.schema import InputSchema
from fourfold.model.tally import Cases, Tally
from fourfold.options import option


def doubt_notes(recognizer: Recognizer, tally: Tally, guesses: bool) -> list[str]:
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


def reasons_in_words(reasons: Sequence[Reason]) -> str:
    return ", ".join(f"{each.feature} is {each.value or 'missing'} (typically {each.typical})" for each in reasons)


def _cases(cases: Cases) -> str:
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
