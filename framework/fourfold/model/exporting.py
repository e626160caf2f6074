"""From a recognizer to a language that some plugin writes, and what to know before it goes on a small device."""

import inspect
from typing import Any

import numpy as np

import fourfold
from fourfold.arrays import Array
from fourfold.data.dataset import Dataset
from fourfold.data.frames import as_number
from fourfold.data.receiving import with_raw_cases
from fourfold.errors import FourfoldError, listing
from fourfold.form.form import Form
from fourfold.model.forming import details_of, form_of
from fourfold.options import option
from fourfold.registry import registry


def exported(recognizer: "fourfold.Recognizer", language: str, **options: object) -> str | bytes:
    """An option that is None was not given. The writer must take the others as keywords."""
    write = _writer(language)
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in inspect.signature(write).parameters:
            raise FourfoldError(f"An export to {language} does not take {option(name)}. Leave it out, or export to c.")
    content: str | bytes = write(form_of(recognizer), **given)
    return content


def flash_of(recognizer: "fourfold.Recognizer") -> int:
    return int(_writer("export.c").flash(details_of(recognizer)))


def changes_in_single(recognizer: "fourfold.Recognizer", X: object) -> tuple[int, int]:
    form = form_of(recognizer)
    cases = form.details().cases if X is None else _as_inputs(recognizer, form, X)
    return form.changes_in_single_precision(cases), len(cases)


def _as_inputs(recognizer: "fourfold.Recognizer", form: Form, X: object) -> Array:
    """Cases x the inputs of the form."""
    schema = recognizer.schema
    table, rows, positions = schema.located(X)
    cells = dict(zip(recognizer.features, table.cells(rows, positions).T, strict=True))
    for feature, position in zip(recognizer.features, positions, strict=True):
        own = next((each for each in form.plain_inputs if each.name == feature and each.levels is not None), None)
        if own is not None:
            texts = table.levels.get(table.names[position])
            values, places = np.unique(cells[feature], return_inverse=True)
            words = ["" if each != each else texts[int(each)] if texts else repr(each) for each in values.tolist()]
            words = [word if word in own.spellings or (n := as_number(word)) is None else repr(n) for word in words]
            cells[feature] = np.array([own.spellings.get(word, -1.0) for word in words])[places]
    columns = [cells[each.name][:, None] for each in form.plain_inputs]
    if (reception := schema.reception) is not None and form.channels:
        received = with_raw_cases(X.problem.table if isinstance(X, Dataset) else X, reception).received
        assert received is not None
        samples = reception.samples(received.cases)[rows]
        columns += [samples[:, reception.shape.channels.index(channel)] for channel in form.channels]
    return np.hstack([np.empty((len(rows), 0)), *columns])


def _writer(language: str) -> Any:
    writers = registry().by_hook["fourfold_writers"]
    found = [offer for offer in writers if language in (offer.name, offer.full_name)]
    if len(found) > 1:
        choices = " or ".join(offer.full_name for offer in found)
        raise FourfoldError(f'Several plugins write the language "{language}". Write {choices}.')
    if not found:
        known = f"The languages are {listing(offer.name for offer in writers)}."
        raise FourfoldError(" ".join([f'There is no language called "{language}". {known}', *registry().faults]))
    return found[0].value
