"""Reading new cases for a recognizer, and saying how far its answer on each can be trusted."""

from collections.abc import Iterable

import numpy as np

import fourfold
from fourfold.arrays import Array, Mask
from fourfold.errors import FourfoldError, listing, suggestion
from fourfold.model.assessment import Assessment, Doubts, NextStep
from fourfold.model.one_case import as_mapping
from fourfold.model.stages import Progress


def read_with_notes(recognizer: "fourfold.Recognizer", X: object) -> tuple[Array, list[str]]:
    """Encoded cases that will all be given a class, and what to warn of. Values that no stage read do not count."""
    schema = recognizer.schema
    cases, absent = schema.completed(X) if recognizer.staged else (X, [])
    reading = schema.read(cases)
    progress = None
    if recognizer.staged:
        stops = recognizer.verdicts(reading.encoded).stops
        lacking = np.broadcast_to(np.isin(recognizer.features, absent), reading.cells.shape)
        progress = Progress.of(recognizer.stages, stops, lacking)
        if progress.waiting.any():
            names = progress.to_measure(int(progress.waiting.argmax()), recognizer.features, {})
            raise FourfoldError(
                f"The model needs {listing(names)} for some of these cases, which they do not have. "
                "Use assess or next, which say what to measure."
            )
    doubts = Doubts.of(reading, recognizer.profile, None, progress)
    if progress is not None:
        reading = reading.only(progress.used)
    return reading.encoded, fourfold.report.doubts.doubt_notes(recognizer, reading, doubts, guesses=True)


def assessment_of(recognizer: "fourfold.Recognizer", X: object, asks: bool, lost: Mask | None = None) -> Assessment:
    """If it `asks`, a missing value is one to measure, unless its feature is `lost`. Otherwise it is filled in."""
    schema = recognizer.schema
    in_stages = recognizer.staged or asks
    reading = schema.read(schema.completed(X)[0] if in_stages else X)
    verdicts = recognizer.verdicts(reading.encoded)
    progress = None
    measure = None
    if in_stages:
        unmeasured = np.isnan(reading.cells) & asks
        progress = Progress.of(recognizer.stages, verdicts.stops, unmeasured if lost is None else unmeasured & ~lost)
        columns = recognizer.features
        measure = [progress.to_measure(case, columns, recognizer.sensor_columns) for case in range(len(unmeasured))]

    doubts = Doubts.of(reading, recognizer.profile, verdicts.calls, progress)
    if progress is not None:
        reading = reading.only(progress.used)
    predicted = recognizer.classes[verdicts.outcome.decisions[0]].astype(object)
    predicted[doubts.empty | doubts.unsure | doubts.waiting] = None
    probabilities = verdicts.outcome.probabilities
    if probabilities is not None:
        probabilities = np.where((doubts.empty | doubts.waiting)[:, None], np.nan, probabilities[0])
    notes = fourfold.report.doubts.doubt_notes(recognizer, reading, doubts, guesses=False)
    return Assessment(predicted, probabilities, doubts.status, doubts.unusual, tuple(notes), measure)


def next_step(recognizer: "fourfold.Recognizer", row: object, unavailable: Iterable[str]) -> NextStep:
    if as_mapping(row) is None:
        raise FourfoldError(
            f"next takes one case, as a dict or a pandas Series, and not {type(row).__name__}. For several, use assess."
        )
    columns = {name: (name,) for name in recognizer.schema.names} | recognizer.sensor_columns
    lost: list[str] = []
    for name in [unavailable] if isinstance(unavailable, str) else unavailable:
        if name not in columns:
            raise FourfoldError(f'The model has no feature or sensor called "{name}". {suggestion(name, columns)}')
        lost += columns[name]
    found = assessment_of(recognizer, row, asks=True, lost=np.isin(recognizer.features, lost))
    assert found.measure is not None
    status = str(found.status[0])
    probabilities = None
    if found.probabilities is not None and not np.isnan(found.probabilities).any():
        probabilities = dict(zip(recognizer.classes.tolist(), found.probabilities[0].tolist(), strict=True))
    return NextStep(found.measure[0] or None, found.predicted[0], probabilities, status)
