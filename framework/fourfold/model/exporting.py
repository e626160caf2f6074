"""From a recognizer to its form, and from that to a language that some plugin writes."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array
from fourfold.data.reception import Reception
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing
from fourfold.form.expressions import Expression
from fourfold.form.form import Details, Form, Input
from fourfold.form.parsing import FormPen
from fourfold.form.reading import inputs_of
from fourfold.form.running import run, value_of
from fourfold.model.arithmetic import Written, written
from fourfold.model.detailing import input_details, region_of, stage_details
from fourfold.model.raw_form import check_features, sample_inputs, written_features
from fourfold.registry import registry

_Cells: TypeAlias = dict[str, tuple[Input, str]]

_CASES = 200
_TIE = 1e-9
"""Rounding may decide a case whose margin is less."""


def exported(recognizer: "fourfold.Recognizer", language: str) -> str | bytes:
    return _writer(language)(form_of(recognizer))


def form_of(recognizer: "fourfold.Recognizer") -> Form:
    """What every language is written from. It is refused unless it decides some made-up cases as `predict` does."""
    pen, cells, arithmetic = _written(recognizer, with_chances=False)
    form = _finished(recognizer, pen, cells, arithmetic)
    reception = recognizer.schema.reception
    return form if reception is None or not reception.names else _from_samples(recognizer, form, reception)


def _from_samples(recognizer: "fourfold.Recognizer", form: Form, reception: Reception) -> Form:
    """The same form, with the samples in place of the features that a receptor makes of them."""
    pen = FormPen(recognizer.classes.tolist())
    others = [each for each in form.inputs if each.name not in reception.names]
    names = {each.name: pen.declare("cell") for each in others}
    try:
        samples = sample_inputs(reception)
        names |= written_features(pen, reception)
    except FourfoldError as error:
        raise FourfoldError(f"This model cannot be exported. {error}") from error
    arithmetic = written(pen, recognizer, {each.name: (each, names[each.name]) for each in form.inputs}, False)
    result = pen.variable(arithmetic.decision)
    form = attrs.evolve(form, inputs=(*others, *samples), steps=pen.steps(), size=pen.size, result=result)
    form = attrs.evolve(form, channels=dict.fromkeys(reception.channels, reception.shape.length))
    check_features(form, reception, {name: pen.variable(names[name]).index for name in reception.names})
    return form


def _details_of(recognizer: "fourfold.Recognizer") -> Details:
    if recognizer.channels:
        raise FourfoldError("This model takes raw samples, and its form has no details. Export it to c or python.")
    pen, cells, arithmetic = _written(recognizer, with_chances=True)
    inputs = tuple(input_details(pen, recognizer, position, *cell) for position, cell in enumerate(cells.values()))
    stages, stop = stage_details(pen, recognizer, arithmetic)
    profile = recognizer.profile
    point = recognizer.operating_point if recognizer.gives_probabilities else None
    return Details(
        _finished(recognizer, pen, cells, arithmetic),
        inputs,
        stages,
        stop,
        gives_probabilities=recognizer.gives_probabilities,
        region=region_of(profile),
        can_be_empty=bool(inputs) and not (profile is not None and profile.blank_is_a_case),
        label=recognizer.label,
        positive=recognizer.class_of_interest,
        threshold=None if point is None else float(0.5 + np.tanh(point.threshold / 2) / 2),
    )


def _written(recognizer: "fourfold.Recognizer", with_chances: bool) -> tuple[FormPen, _Cells, Written]:
    pen = FormPen(recognizer.classes.tolist())
    inputs = inputs_of(recognizer.schema.encoding, recognizer.schema.missing)
    cells = {feature.name: (feature, pen.declare("cell")) for feature in inputs}
    try:
        return pen, cells, written(pen, recognizer, cells, with_chances)
    except FourfoldError as error:
        raise FourfoldError(f"{recognizer.picked.discriminant} cannot be exported. {error}") from error


def _finished(recognizer: "fourfold.Recognizer", pen: FormPen, cells: _Cells, arithmetic: Written) -> Form:
    result = pen.variable(arithmetic.decision)
    inputs = tuple(feature for feature, _ in cells.values())
    labels = [label if isinstance(label, str | int | float) else str(label) for label in recognizer.classes.tolist()]
    rule = str(recognizer.picked.discriminant)
    form = Form(inputs, pen.steps(), pen.size, result, tuple(labels), rule, partial(_details_of, recognizer))
    _check(recognizer, form, [pen.parsed(term) for term in arithmetic.stages[-1].terms])
    return form


def _check(recognizer: "fourfold.Recognizer", form: Form, terms: list[Expression]) -> None:
    """The `terms` are the extractor's outputs, which tell whose formula is at fault."""
    encoding = recognizer.schema.encoding
    cells = _made_up_cases(recognizer, form.inputs)
    levels = {feature.name: feature.levels for feature in form.inputs if feature.levels is not None}
    positions = range(len(form.inputs))
    table = recognizer.schema.missing.blanked(Table(encoding.features, cells.copy(), levels), positions)
    encoded = encoding.apply(table, np.arange(_CASES), list(positions))
    verdicts = recognizer.verdicts(encoded)
    expected = np.where(True if verdicts.calls is None else verdicts.calls, verdicts.outcome.decisions[0], -1)
    values = run(form, cells)
    with np.errstate(all="ignore"):
        wrong = (values[form.result.index] != expected) & (recognizer.decision.margins(verdicts.outcome) > _TIE)
        if not wrong.any():
            return
        true_terms = recognizer.extract(encoded).T
        terms_agree = len(terms) == len(true_terms) and all(
            np.allclose(value_of(term, values), true, equal_nan=True)
            for term, true in zip(terms, true_terms, strict=True)
        )
    part = recognizer.picked.discriminant if terms_agree else recognizer.picked.extraction
    raise FourfoldError(
        f"The formula of {part} is wrong, so it cannot be exported: it decides {wrong.sum()} of {_CASES} made-up cases "
        f"otherwise than predict. Its method formula must write what {'scores' if terms_agree else 'transform'} "
        "works out."
    )


def _made_up_cases(recognizer: "fourfold.Recognizer", inputs: tuple[Input, ...]) -> Array:
    """Cases x inputs, within the range of training if the model knows it. Half of the cases lack some values."""
    generator = np.random.default_rng(0)
    centres = np.nan_to_num(recognizer.schema.encoding.fills)
    below = np.maximum(np.abs(centres), 1)
    above = below.copy()
    if (profile := recognizer.profile) is not None and (envelope := profile.envelope) is not None:
        centres[profile.numeric] = envelope.median
        below[profile.numeric] = envelope.below
        above[profile.numeric] = envelope.above
    reaches = generator.uniform(-1, 1, (_CASES, len(inputs))) * generator.random((_CASES, 1))
    cells = centres + reaches * np.where(reaches < 0, below, above)
    for position, feature in enumerate(inputs):
        if feature.levels is not None:
            cells[:, position] = generator.integers(len(feature.levels), size=_CASES) if feature.levels else np.nan
    cells[::2][generator.random(cells[::2].shape) < 0.1] = np.nan
    return np.where(np.isfinite(cells), cells, np.nan)


def _writer(language: str) -> Callable[[Form], str | bytes]:
    writers = registry().by_hook["fourfold_writers"]
    found = [offer for offer in writers if language in (offer.name, offer.full_name)]
    if len(found) > 1:
        choices = " or ".join(offer.full_name for offer in found)
        raise FourfoldError(f'Several plugins write the language "{language}". Write {choices}.')
    if not found:
        known = f"The languages are {listing(offer.name for offer in writers)}."
        raise FourfoldError(" ".join([f'There is no language called "{language}". {known}', *registry().faults]))
    write: Callable[[Form], str | bytes] = found[0].value
    return write
