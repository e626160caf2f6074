"""Reading new cases for a recognizer, and saying how far its answer on each can be trusted.

Cases are worked through in blocks, so that nothing but them and the answers takes memory for every row.
"""

from collections.abc import Callable, Iterable, Iterator

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing, suggestion
from fourfold.model.assessment import Assessment, Doubts, NextStep
from fourfold.model.one_case import as_mapping
from fourfold.model.reading import Reading
from fourfold.model.stages import Progress
from fourfold.model.tally import Tally, doubt_notes

CELLS_AT_ONCE = 500_000
FEWEST_ROWS = 256
MOST_ROWS = 20_000


def rows_at_once(recognizer: "fourfold.Recognizer") -> int:
    """The size of a block. It depends only on the model, so cases from a file and from a frame are cut alike."""
    schema = recognizer.schema
    width = max(len(recognizer.classes), len(recognizer.inputs), len(schema.names))
    return min(max(CELLS_AT_ONCE // width, FEWEST_ROWS), MOST_ROWS)


@attrs.frozen(eq=False)
class _Blocks:
    """Some `rows` of a table, whose needed columns are at `positions`. No rows make one empty block."""

    recognizer: "fourfold.Recognizer"
    table: Table
    rows: Indices
    positions: list[int]
    new_batch: Mask | None

    @classmethod
    def of(cls, recognizer: "fourfold.Recognizer", X: object, completed: object) -> "_Blocks":
        """`completed` is X, or its needed columns with an empty one for each that it lacks."""
        schema = recognizer.schema
        located = schema.located(completed)
        return cls(recognizer, *located, None if recognizer.batch is None else recognizer.batch.unseen(X, schema))

    def __iter__(self) -> Iterator[Reading]:
        step = rows_at_once(self.recognizer)
        for start in range(0, max(len(self.rows), 1), step):
            some = slice(start, start + step)
            reading = self.recognizer.schema.read_rows(self.table, self.rows[some], self.positions)
            yield reading if self.new_batch is None else attrs.evolve(reading, new_batch=self.new_batch[some])


@attrs.define
class _Stack:
    """An array of a known `length` that is filled a block at a time, so that it is never held twice."""

    length: int
    whole: np.ndarray | None = None
    filled: int = 0

    def add(self, block: np.ndarray) -> None:
        if len(block) == self.length:
            self.whole = block
            return
        if self.whole is None:
            self.whole = np.empty((self.length, *block.shape[1:]), dtype=block.dtype)
        self.whole[self.filled : self.filled + len(block)] = block
        self.filled += len(block)

    def result(self) -> np.ndarray:
        assert self.whole is not None
        return self.whole


def answers_with_notes(
    recognizer: "fourfold.Recognizer", X: object, answer: Callable[[Array], Labels]
) -> tuple[Labels, list[str]]:
    """The `answer` to every encoded case, and what to warn of. Values that no stage read do not count."""
    cases, absent = recognizer.schema.completed(X) if recognizer.staged else (X, [])
    blocks = _Blocks.of(recognizer, X, cases)
    tally = Tally.of(len(recognizer.features))
    answers = _Stack(len(blocks.rows))
    for reading in blocks:
        progress = _finished_stages(recognizer, reading, absent) if recognizer.staged else None
        doubts = Doubts.of(reading, recognizer.profile, None, progress)
        tally.add(reading if progress is None else reading.only(progress.used), doubts)
        answers.add(answer(reading.encoded))
    return answers.result(), doubt_notes(recognizer, tally, guesses=True)


def _finished_stages(recognizer: "fourfold.Recognizer", reading: Reading, absent: list[str]) -> Progress:
    """How far each case goes. It is an error if one needs a column that is `absent`."""
    stops = recognizer.verdicts(reading.encoded).stops
    lacking = np.broadcast_to(np.isin(recognizer.features, absent), reading.cells.shape)
    progress = Progress.of(recognizer.stages, stops, lacking)
    if progress.waiting.any():
        names = progress.to_measure(int(progress.waiting.argmax()), recognizer.features, {})
        raise FourfoldError(
            f"The model needs {listing(names)} for some of these cases, which they do not have. "
            "Use assess or next, which say what to measure."
        )
    return progress


def assessment_of(
    recognizer: "fourfold.Recognizer", X: object, asks: bool, lost: Mask | None = None, tally: Tally | None = None
) -> Assessment:
    """If it `asks`, a missing value is one to measure, unless its feature is `lost`. Otherwise it is filled in.

    Given the `tally` of earlier cases, it adds these to it, and the notes are on them all.
    """
    schema = recognizer.schema
    in_stages = recognizer.staged or asks
    blocks = _Blocks.of(recognizer, X, schema.completed(X)[0] if in_stages else X)
    tally = tally or Tally.of(len(recognizer.features))
    predicted, probabilities, status, unusual = (_Stack(len(blocks.rows)) for _ in range(4))
    measure: list[list[str]] = []
    for reading in blocks:
        block = _assessed(recognizer, reading, asks, lost, tally)
        predicted.add(block.predicted)
        status.add(block.status)
        unusual.add(block.unusual)
        if block.probabilities is not None:
            probabilities.add(block.probabilities)
        measure += block.measure or []
    return Assessment(
        predicted.result(),
        probabilities.whole,
        status.result(),
        unusual.result(),
        tuple(doubt_notes(recognizer, tally, guesses=False)),
        measure if in_stages else None,
    )


def _assessed(
    recognizer: "fourfold.Recognizer", reading: Reading, asks: bool, lost: Mask | None, tally: Tally
) -> Assessment:
    """One block. Its doubts go to the tally, and not into notes."""
    verdicts = recognizer.verdicts(reading.encoded)
    progress = None
    measure = None
    if recognizer.staged or asks:
        unmeasured = np.isnan(reading.cells) & asks
        progress = Progress.of(recognizer.stages, verdicts.stops, unmeasured if lost is None else unmeasured & ~lost)
        columns = recognizer.features
        measure = [progress.to_measure(case, columns, recognizer.sensor_columns) for case in range(len(unmeasured))]

    doubts = Doubts.of(reading, recognizer.profile, verdicts.calls, progress)
    tally.add(reading if progress is None else reading.only(progress.used), doubts)
    predicted = recognizer.classes[verdicts.outcome.decisions[0]].astype(object)
    predicted[doubts.empty | doubts.unsure | doubts.waiting] = None
    probabilities = verdicts.outcome.probabilities
    if probabilities is not None:
        probabilities = np.where((doubts.empty | doubts.waiting)[:, None], np.nan, probabilities[0])
    return Assessment(predicted, probabilities, doubts.status, doubts.unusual, (), measure)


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
