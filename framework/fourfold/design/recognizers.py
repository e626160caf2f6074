"""From a Design to the Recognizer of its picked candidate."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.gross import gross_notes
from fourfold.data.sampled import sample_weights
from fourfold.data.space import Space
from fourfold.data.splits import Split, inner_splits, splits
from fourfold.data.table import Table
from fourfold.data.view import DataView, Source
from fourfold.design.found import Design
from fourfold.design.inner_folds import MOST_ROWS_IF_COSTLY, thinned
from fourfold.design.judge import verdict_on
from fourfold.design.stages import described, inputs_of
from fourfold.design.usage import Usage
from fourfold.errors import FourfoldError
from fourfold.model.curvature import covariance_of
from fourfold.model.deferred import Deferred
from fourfold.model.profile import Profile
from fourfold.model.provenance import Provenance
from fourfold.model.reading import Reading
from fourfold.model.recognizer import Recognizer
from fourfold.model.schema import InputSchema
from fourfold.model.stages import Stage
from fourfold.numerics.sampling import stratified_sample
from fourfold.options import option
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.capabilities import DefinesWords
from fourfold.plugin.extractors import Subset
from fourfold.plugin.pen import EXACT
from fourfold.plugin.tags import Tags
from fourfold.workers import one_thread

T = TypeVar("T")

_MOST_CHECKED = 20_000
_MOST_SUMMARISED = 100_000
"""Past so many rows, the profile is that of a sample. It describes all cases, so each class has just its share."""
_MOST_KEPT = 1 << 20
"""A recognizer keeps at most so many encoded cells for work that it defers."""
_NO_TABLE = Table((), np.empty((0, 0)))


def recognizer_of(found: Design, texts: tuple[str, ...]) -> Recognizer:
    """Its path has only the candidate that was picked. A fold needs no more."""
    training = found.training
    view = training.view
    problem = training.problem
    space = view.space.by_variable
    picked = found.picked
    extractor = picked.step.extractor
    variables = space.features_of(extractor.columns)
    support = tuple(problem.positions[variable] for variable in variables)
    # A projection has been given filled values, whatever the discriminant could take.
    unfilled = "missing_values" in Tags.of(picked.part).offers and isinstance(extractor, Subset)
    by_shares = view.has("loss") and not view.has("priors")
    schema = InputSchema.of(training, support, unfilled)
    if isinstance(found.rule, DefinesWords):
        schema = schema.knowing(found.rule.word_values())
    return Recognizer(
        texts=texts,
        classes=view.classes,
        label=training.data.label,
        schema=schema,
        inputs=inputs_of(view, extractor.columns, extractor.columns),
        extractor=extractor,
        rule=found.rule,
        loss=found.decision.loss,
        calibration=found.decision.calibration,
        operating_point=found.decision.operating_point,
        abstention=found.decision.abstention,
        path=(_for_the_path(picked),),
        position=0,
        notes=tuple(filter(None, [picked.step.remark, verdict_on(picked.estimate, found.plan.criterion)])),
        robust=training.robust,
        sensor_columns=dict(problem.sensors.among(space.features[each] for each in variables).columns),
        staged=found.stages is not None,
        stages=_stages(found),
        class_weights=view.counts * view.row_facts.weight_unit if by_shares else None,
        balanced=view.row_facts.balanced,
    )


def _stages(found: Design) -> tuple[Stage, ...]:
    """Those that were asked for, or else those of a rule that stops by itself."""
    if found.stages is not None:
        return found.stages.stages
    view = found.training.view
    extractor = found.picked.step.extractor
    if (usage := Usage.of(found.rule, extractor, view)) is None:
        return ()
    pairs = zip(usage.columns, usage.shares.tolist(), strict=True)
    return described(view, extractor.columns, [(columns, share, None) for columns, share in pairs])


def _for_the_path(candidate: Candidate) -> Candidate:
    return attrs.evolve(candidate, held_out=None, origin=None)  # type: ignore[misc]


def with_finishing_touches(recognizer: Recognizer, found: Design) -> Recognizer:
    """Add what a fold does not need: its path, notes, the formula's digits, a profile of its rows, its provenance."""
    training = found.training
    path = list(dict.fromkeys([*found.candidates, found.picked]))
    if (point := recognizer.operating_point) is not None and math.isinf(point.threshold):
        raise FourfoldError(
            f"{option(point.measure, point.rate)} cannot be reached: the scores of {recognizer.picked.discriminant} "
            "are so coarse here that it would give every case the same class. Ask for less, or use a smoother rule."
        )
    table = training.problem.table
    view = training.view
    notes = gross_notes(table, training.far_values, training.robust)
    some, reading = _summarised(recognizer, found)
    blocks: Iterable[Array] = [reading.encoded]
    if some is not view:
        pieces = np.array_split(view.rows, len(view) // 4000)
        blocks = (recognizer.schema.encoding.apply(table, rows, recognizer.support) for rows in pieces)
    with one_thread():
        return attrs.evolve(  # type: ignore[misc]
            recognizer,
            path=tuple(map(_for_the_path, path)),
            position=path.index(found.picked),
            notes=(*recognizer.notes, *notes),
            digits=_digits(recognizer, reading.encoded, len(view)),
            profile=_profile(recognizer, some, reading),
            provenance=Provenance.of(training.data, blocks),
            covariance=covariance_of(recognizer, reading.encoded, view) if some is view else None,
        )


def with_profile(recognizer: Recognizer, found: Design) -> Recognizer:
    """Add just what an export needs."""
    return attrs.evolve(recognizer, profile=_profile(recognizer, *_summarised(recognizer, found)))  # type: ignore[misc]


def _summarised(recognizer: Recognizer, found: Design) -> tuple[DataView, Reading]:
    """The rows that a profile describes, and how the recognizer reads them."""
    view = found.training.view
    if len(view) > _MOST_SUMMARISED:
        view = view.take(stratified_sample(view.y, _MOST_SUMMARISED, view.seed, least=0)[0])
    return view, recognizer.schema.read_rows(found.training.problem.table, view.rows, recognizer.support)


def _profile(recognizer: Recognizer, view: DataView, reading: Reading) -> Profile | Deferred[Profile]:
    # The work must not refer to the table, or the recognizer would keep all of it alive.
    no_columns = Space.of_numbers(np.empty((len(view), 0)), ())
    rows = DataView(no_columns, view.row_facts, Source((), (), lambda: _NO_TABLE), view.seed)
    cells = attrs.evolve(reading, table=_NO_TABLE)
    encoding = recognizer.schema.encoding
    return _when_needed(
        lambda: Profile.of(cells, encoding, rows.y, _splits_for_profile(rows), rows.groups), reading.encoded
    )


def _digits(recognizer: Recognizer, encoded: Array, rows: int) -> int | Deferred[int]:
    """Of a large table a sample is tried. Each tenfold of the rows brings one nearer a boundary, and so a digit."""
    spare = max(0, math.ceil(math.log10(rows / _MOST_CHECKED)))
    if spare:
        encoded = encoded[np.random.default_rng(0).choice(len(encoded), _MOST_CHECKED, replace=False)]
        spare += 1
    return _when_needed(lambda: min(recognizer.digits_for(encoded) + spare, EXACT), encoded)


def _when_needed(work: Callable[[], T], encoded: Array) -> T | Deferred[T]:
    """Defer some work on encoded rows, unless they are too many to keep."""

    def on_one_thread() -> T:
        with one_thread():
            return work()

    return Deferred(on_one_thread) if encoded.size <= _MOST_KEPT else on_one_thread()


def _splits_for_profile(data: DataView) -> list[Split]:
    """Three folds that keep groups whole, or else the rows themselves."""
    try:
        return thinned(inner_splits(data, 3), sample_weights(data.y, MOST_ROWS_IF_COSTLY, 0, data.seed, False))
    except FourfoldError:
        return splits(data, "train")
