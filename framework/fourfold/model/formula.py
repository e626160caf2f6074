"""A recognizer's rule as a short Python program, in the table's own names and units."""

import functools
import re

import numpy as np

import fourfold
from fourfold.arrays import Array
from fourfold.errors import FourfoldError
from fourfold.form.form import Input
from fourfold.form.reading import inputs_of
from fourfold.model.arithmetic import terms_and_scores, written
from fourfold.model.sentences import sentences_of
from fourfold.model.table_pen import TablePen
from fourfold.plugin.capabilities import HasSentences
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT, FUNCTIONS, Pen

_FEWEST_DIGITS = 4
_DEFINITIONS = {
    "where": "def where(condition, then, otherwise):\n    return then if condition else otherwise",
    "filled": "def filled(value, missing):\n    return missing if value != value else value",
    "highest": "def highest(*values):\n    return values.index(max(values))",
    "number": Input.READER,
}
_ON_ARRAYS = {
    **{name: vars(np)[name] for name in (*FUNCTIONS, "abs", "where")},
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
    "filled": lambda value, missing: np.where(np.isnan(value), missing, value),
}


def formula_of(recognizer: "fourfold.Recognizer", digits: int) -> str:
    """A program that sets `predicted` from a dict `row`; or, for a list of conditions, sentences."""
    if isinstance(recognizer.rule, HasSentences):
        return sentences_of(recognizer)
    pen = Pen(digits, recognizer.classes.tolist())
    inputs = inputs_of(recognizer.schema.encoding, recognizer.schema.missing)
    at_once = recognizer.stages[0].needs if recognizer.staged else range(len(inputs))
    cells = {each.name: (each, _cell(pen, each, position in at_once)) for position, each in enumerate(inputs)}
    result = written(pen, recognizer, cells, with_chances=True)
    labels = [_literal(label) for label in recognizer.classes.tolist()]
    predicted = f"[{', '.join(labels)}][{result.decision}]"
    if recognizer.abstention is not None:
        predicted = f"None if {result.decision} < 0 else {predicted}"
    ending = [f"predicted = {predicted}"]
    if result.chances:
        ending.insert(0, f"chance = {{{', '.join(map('{}: {}'.format, labels, result.chances))}}}")
    body = "\n".join(_needed(pen.lines, ending))
    definitions = [code for name, code in _DEFINITIONS.items() if f"{name}(" in body]
    names = sorted({*FUNCTIONS, "nan", "inf"} & set(re.findall(r"\w+", "\n".join([body, *definitions]))))
    imports = [f"from math import {', '.join(names)}"] if names else []
    about = "# `row` maps each column's name to its cell."
    if recognizer.channels:
        about = "# `row` maps each feature of the receptor to its value. An export works these out from the samples."
    return "\n\n".join([*imports, *definitions, f"{about}\n{body}"])


def fewest_digits(recognizer: "fourfold.Recognizer", encoded: Array) -> int:
    """The digits at which the formula decides these rows as the rule does, with probabilities within 0.001."""
    if isinstance(recognizer.rule, HasSentences) or any(stage.early is not None for stage in recognizer.stages):
        return EXACT
    expected: Outcome | None = None
    for digits in range(_FEWEST_DIGITS, EXACT):
        try:
            scores = _rounded_scores(recognizer, encoded, digits)
        except FourfoldError:  # It has no formula, or one that is too long to print.
            break
        expected = expected or recognizer.outcome(recognizer.extract(encoded))
        if _agree(recognizer.decision.on_scores(scores[None], recognizer.gives_probabilities), expected):
            return digits
    return EXACT


def _rounded_scores(recognizer: "fourfold.Recognizer", encoded: Array, digits: int) -> Array:
    """Run what the parts write. It holds only the pen's names and numbers, never raw text."""
    pen = TablePen(digits, recognizer.classes.tolist(), len(encoded))
    columns = [pen.name(name) for name in recognizer.schema.encoding.column_names]
    _, expressions = terms_and_scores(pen, recognizer, recognizer, columns)
    scores: list[Array | float] = []
    values = {"__builtins__": {}, "score": scores, **_ON_ARRAYS, **pen.tables}
    values |= zip(columns, encoded.T, strict=True)
    with np.errstate(all="ignore"):
        exec("\n".join([*pen.lines, f"score += [{', '.join(expressions)}]"]), values)
    return np.asarray(np.nan_to_num(np.column_stack([np.broadcast_to(each, len(encoded)) for each in scores])))


def _agree(found: Outcome, expected: Outcome) -> bool:
    if not np.array_equal(found.decisions, expected.decisions):
        return False
    if found.probabilities is None or expected.probabilities is None:
        return True
    return bool(np.abs(found.probabilities - expected.probabilities).max() < 1e-3)


def _cell(pen: Pen, feature: Input, is_required: bool) -> str:
    """A name for a feature's cell as a number. A later stage's cell may be absent from the row."""
    name = _literal(feature.name)
    arguments = [f"row[{name}]" if is_required else f"row.get({name})"]
    if feature.levels is not None or len(feature.spellings) > 1:
        entries = (f"{_literal(text)}: {number:g}" for text, number in feature.spellings.items())
        arguments += [str(feature.levels is not None), f"{{{', '.join(entries)}}}"]
    cell = pen.name(f"cell {feature.name}")
    pen.lines.append(f"{cell} = number({', '.join(arguments)})")  # `define` might break the line inside a text.
    return cell


def _literal(value: object) -> str:
    """A name or a label as Python reads it."""
    if not isinstance(value, str | int | float | None):
        value = str(value)
    text = repr(value)
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{text[1:-1]}"'
    return text


def _needed(definitions: list[str], ending: list[str]) -> list[str]:
    """The last lines of a program, after those of the definitions that they refer to."""
    words = set(re.findall(r"\w+", "\n".join(ending)))
    used = []
    for line in reversed(definitions):
        if line.partition(" ")[0] in words:
            used.append(line)
            words.update(re.findall(r"\w+", line))
    return [*reversed(used), *ending]
