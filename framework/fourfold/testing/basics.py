"""What every part must do. Each check's docstring is the advice that its failure gives."""

import copy
import tempfile
from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np

from fourfold.data.view import DataView
from fourfold.model.recognizer import load
from fourfold.plugin.capabilities import GivesProbabilities, HasFormula, HasSentences
from fourfold.plugin.extractors import extracted
from fourfold.plugin.pen import EXACT
from fourfold.plugin.text import one_part, text_of
from fourfold.registry import registry
from fourfold.testing import tables
from fourfold.testing.subject import Breach, Subject, alike, expect, outcome_on, subsets


def shapes(subject: Subject) -> None:
    """Its method must return what the table of contracts in "Writing a plugin" gives, for two classes or more and
    for one column or more."""
    check = {"t": _steps, "b": _scores, "u": _rule, "a": _losses}[subject.slot.letter]
    for classes in (2, 3):
        check(subject, subject.data(*tables.ordinary(classes=classes, apart=2)))


def same_seed(subject: Subject) -> None:
    """Draw every random number from np.random.default_rng(data.seed), and keep nothing between calls."""
    answers = []
    for _ in range(2):
        data = subject.dataset(*tables.ordinary(apart=0.5)).seeded(7).view
        # Two different rules may decide every row alike, so a rule is known by its scores.
        answers.append(subject.fit(data).scores(data.X) if subject.slot.letter == "u" else subject.answer(data))
    expect(alike(answers[0], answers[1], 1e-12), "Two runs with one seed gave different answers.")


def inputs_unchanged(subject: Subject) -> None:
    """The data is shared between parts and folds. Work on copies: write `X = X - mean`, not `X -= mean`."""
    data = subject.data(*tables.ordinary())
    text = text_of(subject.given, full=True)
    X = data.X.copy()
    outcome = outcome_on(data)
    arrays: dict[str, np.ndarray] = {
        "data.y": data.y,
        "data.loss": data.loss,
        "X": X,
        "the decisions": outcome.decisions,
    }
    arrays |= {"the probabilities": np.asarray(outcome.probabilities), "data.centre": data.centre}
    arrays |= {"the class means": data.moments.offsets, "the scatter": np.asarray(data.moments.scatter)}
    before = copy.deepcopy(arrays)
    subject.answer(data)
    if subject.slot.letter == "t":
        for step in subject.steps(data):
            name = f"the X of step {step.key}"
            arrays[name] = X[:, list(step.extractor.columns)]
            before[name] = arrays[name].copy()
            step.extractor.transform(arrays[name])
    elif subject.slot.letter == "u":
        subject.decisions(data, X)
    elif subject.slot.letter == "a":
        subject.losses(outcome, data)
    for name, array in arrays.items():
        expect(np.array_equal(array, before[name]), f"It changed {name}.")
    expect(text_of(subject.given, full=True) == text, "It changed its own settings.")


def text_form(subject: Subject) -> None:
    """Settings must be numbers, text, True, False, None, tuples of those, or parts. A converter must accept what it
    returns. fourfold.settings makes such fields."""
    with registry().lending(type(subject.given)):
        for full in (False, True):
            text = text_of(subject.given, full)
            expect(one_part(text, subject.slot.name) == subject.given, f'"{text}" reads back as another part.')


def saving(subject: Subject) -> None:
    """Declare each extractor and rule with @fourfold.record, and keep all that it needs in its fields, as arrays,
    plain values and other records."""
    data = subject.dataset(*tables.ordinary())
    recognizer = subject.system.fit(data)
    with tempfile.TemporaryDirectory() as folder:
        recognizer.save(path := Path(folder, "model.fourfold"))
        loaded = load(path)
    before, after = (each.rule.scores(each.transform(data)) for each in (recognizer, loaded))
    expect(alike(before, after, 1e-12), "The loaded model scores differently.")


def formula(subject: Subject) -> None:
    """`formula` must write, with the Pen, the same sums that `scores` or `transform` works out; for a rule that has
    probabilities, their logarithms."""
    data = subject.dataset(*tables.ordinary())
    recognizer = subject.system.fit(data)
    if not (isinstance(recognizer.rule, HasFormula) and isinstance(recognizer.extractor, HasFormula)):
        return
    rows = [dict(zip(data.variables, cells, strict=True)) for cells in data.X.tolist()]
    decisions = recognizer.predict(data).tolist()
    if not isinstance(recognizer.rule, HasSentences):
        program = compile(recognizer.formula(digits=EXACT), "formula", "exec")
        for row, expected in zip(rows, decisions, strict=True):
            exec(program, values := {"row": row})
            expect(values["predicted"] == expected, "The printed formula decides a training row differently.")
    module: dict[str, Callable[[object], object]] = {}
    exec(recognizer.export("python"), module)
    expect(list(map(module["predict"], rows)) == decisions, "The exported formula decides a training row differently.")


def units(subject: Subject) -> None:
    """Rescaling or shifting a column must change nothing. Work on data.standardised(), or subtract data.centre and
    divide by data.spread, and make every tolerance relative."""
    X, y = tables.ordinary()
    odd = (X + np.array([0, 1e3, -5, 0, 40])) * [1e-9, 1, 1e9, 3, 0.01]
    first, second = (subject.answer(subject.data(table, y)) for table in (X, odd))
    expect(alike(first, second, 1e-4), "Its answer changed with the units of the columns.")


def dependent_columns(subject: Subject) -> None:
    """Singular data is ordinary. Use fourfold.numerics.factorise, a pseudo-inverse or a floor in place of a plain
    inverse, and never divide by a spread that may be 0."""
    cases: dict[str, DataView] = {trait: subject.data(*table) for trait, table in tables.awkward().items()}
    X, y = tables.ordinary()
    whole = subject.data(np.column_stack([X[:, :3], np.arange(len(y)) == 0]), y)
    cases["a fold with a constant column"] = whole.training(np.arange(3, len(y)))
    cases["a fold with one row of a class"] = whole.training(np.flatnonzero((y > 0) | (np.arange(len(y)) == 0)))
    for trait, data in cases.items():
        try:
            with np.errstate(all="ignore"):
                answer = subject.answer(data)
                scores = subject.fit(data).scores(data.X) if subject.slot.letter == "u" else 0
        except Exception as error:
            raise Breach(f"On {trait}, it raised {type(error).__name__}: {error}") from error
        expect(not np.isnan(answer).any() and not np.isnan(scores).any(), f"On {trait}, it gave NaN.")


def monotone(subject: Subject) -> None:
    """Branch and bound is wrong unless no added column ever lowers the score. Take "monotone" out of `offers`, or
    regularise once for the table and not for each subset."""
    if subject.slot.letter != "b" or not subject.offers("monotone"):
        return
    for table in (tables.ordinary(), *tables.awkward().values()):
        data = subject.data(*table)
        generator = np.random.default_rng(0)
        scorer = subject.bind(data)
        for _ in range(8):
            order = generator.permutation(len(data.column_names)).tolist()
            scores = [scorer.score(sorted(order[:size])) for size in range(1, len(order) + 1)]
            for size in range(1, len(order)):
                before, after = scores[size - 1 : size + 1]
                found = f"Adding column {order[size]} to {sorted(order[:size])} took it from {before:g} to {after:g}."
                expect(after >= before - 1e-4 * abs(before) - 1e-12, found)


def _steps(subject: Subject, data: DataView) -> None:
    steps = subject.steps(data)
    expect(steps, "It proposed no step.")
    expect(len({step.key for step in steps}) == len(steps), "Two steps have one key.")
    X = data.standardised() - (data.moments.deviations * data.moments.scale)[data.y]
    X[:, 0] += 5 * data.y
    others = subject.steps(subject.data(X[12:], data.y[12:]))
    keys = [{step.key for step in each} for each in (others, subject.steps(subject.data(X[:, ::-1], data.y)))]
    expect(
        2 * len(keys[0] & keys[1]) >= min(*map(len, keys), 4),
        "On other rows its keys differ, so the folds cannot be matched. Use a key such as the size.",
    )
    if subject.tags.uses_criterion:
        expect(all(0 in step.extractor.columns for step in others), "A step lacks the one column that tells the class.")
    for step in steps:
        width = len(data.column_names)
        unknown = set(step.extractor.columns).difference(range(width))
        expect(not unknown, f"Its step {step.key} uses the columns {unknown}, but they run from 0 to {width - 1}.")
        shape = extracted(data, step.extractor).X.shape
        expect(shape == (len(data), step.extractor.width), f"A transform gave shape {shape}, not rows x width.")


def _scores(subject: Subject, data: DataView) -> None:
    scorer = subject.bind(data)
    try:
        scores = [scorer.score(columns) for columns in subsets(data)]
    except IndexError as error:
        raise Breach(f"It raised {error!r}. `columns` is a tuple, so index an array with list(columns).") from error
    expect(all(np.ndim(score) == 0 for score in scores), "A score is not one number.")
    X = np.column_stack([data.X[:, 0] + 4 * data.spread[0] * data.y, np.random.default_rng(0).normal(size=len(data))])
    scorer = subject.bind(subject.data(X, data.y))
    expect(scorer.score((0,)) > scorer.score((1,)), "Noise scored no lower than a telling column; higher is better.")


def _rule(subject: Subject, data: DataView) -> None:
    rule = subject.fit(data)
    for rows in (data.X, data.X[:1]):
        shape = np.shape(rule.scores(rows))
        expect(shape == (len(rows), len(data.classes)), f"Its scores have shape {shape}, not rows x classes.")
    narrow = data.select([0])
    shape = np.shape(subject.fit(narrow).scores(narrow.X))
    expect(shape[1:] == data.classes.shape, f"On one column, its scores have shape {shape}, not rows x classes.")
    expect(alike(rule.scores(data.X[:1]), rule.scores(data.X)[:1]), "A row's scores depend on the other rows given.")
    decided = np.argmax(rule.scores(data.X), axis=1)
    expect((decided == data.y).mean() > 0.65, "It gets a third of an easy table wrong; the highest score wins.")
    if subject.offers("probabilities") != isinstance(rule, GivesProbabilities):
        raise Breach('Its rule must have `probabilities` if, and only if, it offers "probabilities".')
    if isinstance(rule, GivesProbabilities):
        given = rule.probabilities(data.X)
        expect(given.min() >= 0 and alike(given.sum(axis=1), np.ones(len(data))), "Its probabilities do not sum to 1.")
        expect(alike(given.max(axis=1), given[np.arange(len(data)), decided]), "Its scores and probabilities disagree.")


def _losses(subject: Subject, data: DataView) -> None:
    expect("cv" in dir(subject.given), "It has no `cv`. Derive it from fourfold.Judge.")
    outcome = outcome_on(data)
    if subject.tags.needs.isdisjoint({"probabilities", "estimates"}):
        outcome = attrs.evolve(outcome, probabilities=None, estimates=None)
    try:
        losses = np.asarray(subject.losses(outcome, data))
    except (TypeError, AttributeError) as error:
        raise Breach(f'It raised {error!r}. If it reads probabilities, declare needs = {{"probabilities"}}.') from error
    expect(losses.shape == (3, len(data)), f"Its losses have shape {losses.shape}, not candidates x rows.")
    expect(losses[0].mean() < losses[2].mean(), "Guessing lost no more than being right; lower is better.")


CHECKS = (same_seed, inputs_unchanged, text_form, units, dependent_columns, monotone)
