"""From a Design to the Recognizer of its picked candidate."""

import math

import attrs
import numpy as np

from fourfold.data.gross_notes import gross_notes
from fourfold.data.training import TrainingSet
from fourfold.model.decision import Decision
from fourfold.model.recognizer import Recognizer
from fourfold.model.schema import InputSchema
from fourfold.plugin.extractors import Subset
from fourfold.plugin.pen import EXACT
from fourfold.plugin.tags import Tags
from fourfold.selection.algorithm import Design
from fourfold.workers import one_thread

_MOST_CHECKED = 20_000


def recognizer_of(found: Design, texts: tuple[str, ...]) -> Recognizer:
    training = found.field.training
    view = training.view
    features = view.space.features_of(found.extractor.columns)
    places = {column: place for place, column in enumerate(view.space.columns_of(features))}
    support = tuple(training.data.problem.positions[feature] for feature in features)
    # A projection has been given filled values, whatever the discriminant could take.
    unfilled = "missing_values" in Tags.of(found.discriminant).offers and isinstance(found.extractor, Subset)
    return Recognizer(
        texts=texts,
        classes=view.classes,
        label=training.data.label,
        schema=InputSchema.of(training, support, unfilled),
        inputs=tuple(places[column] for column in found.extractor.columns),
        extractor=found.extractor,
        rule=found.rule,
        loss=Decision.for_problem(view).loss,
        path=found.field.candidates,
        position=found.picked,
        notes=found.remarks,
        robust=training.robust,
    )


def with_finishing_touches(recognizer: Recognizer, training: TrainingSet) -> Recognizer:
    """Add what only a person needs, and a fold does not: the notes on gross values, and the digits of the formula."""
    table = training.data.problem.table
    notes = gross_notes(table, training.far_values, training.robust)
    rows = training.view.rows
    # In a large table only a sample is tried. Each tenfold of the rows brings one nearer a boundary, and so a digit.
    spare = max(0, math.ceil(math.log10(len(rows) / _MOST_CHECKED)))
    if spare:
        rows = rows[np.random.default_rng(0).choice(len(rows), _MOST_CHECKED, replace=False)]
        spare += 1
    encoded = recognizer.schema.encoding.apply(table, rows, recognizer.support)[0]
    with one_thread():
        digits = min(recognizer.digits_for(encoded) + spare, EXACT)
    return attrs.evolve(recognizer, notes=(*recognizer.notes, *notes), digits=digits)  # type: ignore[misc]
