"""From a recognizer to its form, which is checked against `predict`."""

from functools import partial

import numpy as np

import fourfold
from fourfold.arrays import Array
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.form.deciding import NO_CALL
from fourfold.form.form import Details, Form, Input
from fourfold.form.parsing import FormPen
from fourfold.form.reading import inputs_of
from fourfold.form.running import value_of
from fourfold.model.arithmetic import written
from fourfold.model.detailing import input_details, stage_details, written_stop
from fourfold.model.raw_form import check_features, made_up_samples, sample_inputs, written_features
from fourfold.model.status_form import can_be_empty, flags_of, region_of, written_empty, written_status

_CASES = 200
_TIE = 1e-9
"""Rounding may decide a case whose margin is less."""
_TIED_PROBABILITIES = 1e-4
"""A column that is constant within each class gives a Gaussian rule terms of 1e11, and those leave so few digits."""


def form_of(recognizer: "fourfold.Recognizer") -> Form:
    """What every language is written from. It is refused unless it decides some made-up cases as `predict` does."""
    on_features = _Writing(recognizer, from_samples=False, with_chances=False)
    form = on_features.form()
    on_features.check(form)
    if (reception := recognizer.schema.reception) is None or not reception.names:
        return form
    on_samples = _Writing(recognizer, from_samples=True, with_chances=False)
    form = on_samples.form()
    check_features(form, reception, {name: on_samples.pen.variable(on_samples.cells[name]) for name in reception.names})
    return form


def details_of(recognizer: "fourfold.Recognizer") -> Details:
    writing = _Writing(recognizer, from_samples=True, with_chances=True)
    pen = writing.pen
    pairs = enumerate(zip(writing.features, writing.flags, strict=True))
    inputs = tuple(input_details(pen, recognizer, position, *pair) for position, pair in pairs)
    stages = stage_details(pen, recognizer, writing.arithmetic)
    stop = pen.variable(writing.stop)
    chances = tuple(pen.variable(writing.unless_empty(each, "nan")) for each in writing.arithmetic.chances)
    point = recognizer.operating_point if recognizer.gives_probabilities else None
    return Details(
        writing.form(),
        tuple(pen.variable(writing.cells[each.name]) for each in writing.features),
        chances,
        writing.made_up_cases(),
        inputs,
        stages,
        stop,
        gives_probabilities=recognizer.gives_probabilities,
        region=region_of(recognizer.profile),
        can_be_empty=can_be_empty(recognizer),
        label=recognizer.label,
        positive=recognizer.class_of_interest,
        threshold=None if point is None else float(0.5 + np.tanh(point.threshold / 2) / 2),
    )


class _Writing:
    """A recognizer's arithmetic in a pen. `cells` has the name of each of the chosen `features`.

    If it is `from_samples`, the samples take the place of any features that a receptor makes of them.
    """

    def __init__(self, recognizer: "fourfold.Recognizer", from_samples: bool, with_chances: bool) -> None:
        self._recognizer = recognizer
        self.pen = pen = FormPen(recognizer.classes.tolist())
        self.features = inputs_of(recognizer.schema.encoding, recognizer.schema.missing)
        reception = recognizer.schema.reception if from_samples else None
        made = reception.names if reception is not None else ()
        self._inputs = tuple(each for each in self.features if each.name not in made)
        self.cells = {each.name: pen.declare("cell") for each in self._inputs}
        self._channels: dict[str, int] = {}
        samples: list[str] = []
        if reception is not None and made:
            try:
                self._inputs += sample_inputs(reception)
                samples, features = written_features(pen, reception)
            except FourfoldError as error:
                raise FourfoldError(f"This model cannot be exported. {error}") from error
            self.cells |= features
            self._channels = dict.fromkeys(reception.channels, reception.shape.length)
        cells = {each.name: (each, self.cells[each.name]) for each in self.features}
        try:
            self.arithmetic = written(pen, recognizer, cells, with_chances)
        except FourfoldError as error:
            raise FourfoldError(f"{recognizer.picked.discriminant} cannot be exported. {error}") from error
        self.stop = written_stop(pen, recognizer, self.arithmetic) if with_chances or recognizer.staged else "0"
        self.flags = [flags_of(recognizer, position, *cell) for position, cell in enumerate(cells.values())]
        self._empty = written_empty(pen, recognizer, self.flags, samples)
        self._status = written_status(pen, recognizer, self.flags, self._empty, self.arithmetic.decision, self.stop)

    def unless_empty(self, expression: str, otherwise: str) -> str:
        return f"where({self._empty}, {otherwise}, {expression})"

    def form(self) -> Form:
        recognizer, pen = self._recognizer, self.pen
        status = pen.variable(self._status)
        result = pen.variable(self.unless_empty(self.arithmetic.decision, NO_CALL))
        labels = tuple(
            each if isinstance(each, str | int | float) else str(each) for each in recognizer.classes.tolist()
        )
        rule = str(recognizer.picked.discriminant)
        details = partial(details_of, recognizer)
        return Form(self._inputs, pen.steps(), pen.size, result, status, labels, rule, details, self._channels)

    def made_up_cases(self) -> Array:
        """Cases x inputs."""
        cells = _made_up_features(self._recognizer, self.features)
        if not self._channels:
            return cells
        plain = [at for at, each in enumerate(self.features) if each in self._inputs]
        samples = made_up_samples((_CASES, len(self._channels), max(self._channels.values())))
        return np.hstack([cells[:, plain], samples.reshape(_CASES, -1)])

    def check(self, form: Form) -> None:
        """The extractor's outputs tell whose formula is at fault."""
        recognizer = self._recognizer
        encoding = recognizer.schema.encoding
        cells = self.made_up_cases()
        levels = {feature.name: feature.levels for feature in form.inputs if feature.levels is not None}
        positions = range(len(form.inputs))
        table = recognizer.schema.missing.blanked(Table(encoding.features, cells.copy(), levels), positions)
        encoded = encoding.apply(table, np.arange(_CASES), list(positions))
        verdicts = recognizer.verdicts(encoded)
        expected = np.where(True if verdicts.calls is None else verdicts.calls, verdicts.outcome.decisions[0], -1)
        values = form.run(cells)
        tie = _TIED_PROBABILITIES if recognizer.gives_probabilities else _TIE
        with np.errstate(all="ignore"):
            is_clear = recognizer.decision.margins(verdicts.outcome) > tie
            wrong = (value_of(self.pen.parsed(self.arithmetic.decision), values) != expected) & is_clear
            if not wrong.any():
                return
            terms = [self.pen.parsed(term) for term in self.arithmetic.stages[-1].terms]
            true_terms = recognizer.extract(encoded).T
            terms_agree = len(terms) == len(true_terms) and all(
                np.allclose(value_of(term, values), true, equal_nan=True)
                for term, true in zip(terms, true_terms, strict=True)
            )
        part = recognizer.picked.discriminant if terms_agree else recognizer.picked.extraction
        raise FourfoldError(
            f"The formula of {part} is wrong, so it cannot be exported: it decides {wrong.sum()} of {_CASES} made-up "
            f"cases otherwise than predict. Its method formula must write what "
            f"{'scores' if terms_agree else 'transform'} works out."
        )


def _made_up_features(recognizer: "fourfold.Recognizer", inputs: tuple[Input, ...]) -> Array:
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
