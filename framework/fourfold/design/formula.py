"""A recognizer's rule as a short Python program, in the table's own names and units."""

import functools
import math
import re
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.encoding import Categories
from fourfold.data.frames import spelled
from fourfold.data.gross import Limits
from fourfold.data.missing import MissingCodes
from fourfold.errors import FourfoldError, printable
from fourfold.parts.outcome import Outcome
from fourfold.parts.pen import FUNCTIONS, Pen, wrapped

if TYPE_CHECKING:
    from fourfold.design.recognizer import Recognizer

EXACT = 17
"""So many digits give back any float."""
_FEWEST_DIGITS = 4
_MOST_CHECKED = 20_000
_READERS = {
    "number": "def number(cell, gap):\n    return gap if cell is None or cell != cell else cell",
    "parsed": "def parsed(cell):\n    return float(cell) if isinstance(cell, str) else cell",
    "limited": (
        "def limited(value, low, high, below, above):\n"
        "    return below if value < low else above if value > high else value"
    ),
    "category": (
        "def category(cell):\n"
        '    text = "" if cell is None or cell != cell else str(cell).strip()\n'
        '    return text.removesuffix(".0") if isinstance(cell, float) else text'
    ),
}
_ON_ARRAYS = {name: getattr(np, name) for name in (*FUNCTIONS, "abs")} | {
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
}


@attrs.frozen
class _Draft:
    """`reading` sets the variables `columns` from a row. `lines` and `scores` are arithmetic on those alone."""

    reading: list[str]
    columns: list[str]
    lines: list[str]
    scores: list[str]


def formula_of(recognizer: "Recognizer", digits: int) -> str:
    rule: Any = recognizer.rule
    if hasattr(rule, "sentences"):
        return _in_words(recognizer)
    draft, labels = _draft(recognizer, digits), [_literal(label) for label in recognizer.classes.tolist()]
    scores = [
        f"    {label}: {wrapped(each, len(label) + 7, '    ')},"
        for label, each in zip(labels, draft.scores, strict=True)
    ]
    text = ["score = {", *scores, "}"]
    if recognizer.loss is None or not recognizer.gives_probabilities:
        text.append("predicted = max(score, key=score.get)")
    else:
        pen, chances = Pen(EXACT, labels), [f"chance[{label}]" for label in labels]
        losses = [
            f"    {label}: {pen.linear(each, chances)}," for label, each in zip(labels, recognizer.loss.T, strict=True)
        ]
        text.append("chance = {label: exp(score[label] - max(score.values())) for label in score}")
        text += ["loss = {", *losses, "}", "predicted = min(loss, key=loss.get)"]
    body = "\n".join(text)
    for lines, opening in ((draft.lines, ""), (draft.reading, "# `row` maps each column's name to its cell.\n")):
        if used := _used(lines, body):
            body = opening + "\n".join(used) + f"\n\n{body}"
    needed = [name for name in sorted(FUNCTIONS) if f"{name}(" in body]
    head = [f"from math import {', '.join(needed)}"] if needed else []
    readers = _READERS | {"known": _known(recognizer.intake.missing)}
    return "\n\n".join([*head, *(code for name, code in readers.items() if _calls(body, name)), body])


def _calls(body: str, reader: str) -> bool:
    return re.search(rf"\b{reader}\((\w+\()*row\[", body) is not None


def _known(codes: MissingCodes) -> str:
    """The reader that turns a declared code into None."""
    numbers = ", ".join(map(_float, codes.stored_numbers))
    return (
        "def known(cell):\n"
        f"    if str(cell).strip() in [{', '.join(map(_literal, codes.words))}]:\n"
        "        return None\n"
        "    try:\n"
        f"        return None if float(cell) in [{numbers}] else cell\n"
        "    except (TypeError, ValueError):\n"
        "        return cell"
    )


def _float(number: float) -> str:
    return repr(number) if math.isfinite(number) else f'float("{number}")'


def fewest_digits(recognizer: "Recognizer", encoded: Array) -> int:
    """The digits at which the formula decides these rows as the rule does, with probabilities within 0.001."""
    if not hasattr(recognizer.rule, "formula"):
        return EXACT
    spare = len(encoded) > _MOST_CHECKED
    if spare:  # Only the rows nearest a boundary are tried, and one more digit is given for the rest.
        encoded = encoded[np.argsort(_margins(recognizer, encoded))[:_MOST_CHECKED]]
    expected = Outcome.of_rule(recognizer.rule, recognizer.extract(encoded), recognizer.loss)
    for digits in range(_FEWEST_DIGITS, EXACT):
        try:
            scores = _evaluated(_draft(recognizer, digits), encoded)
        except FourfoldError:  # It has no formula that can be printed.
            break
        found = Outcome.of_scores(scores[None], recognizer.loss, soft=expected.probabilities is not None)
        soft = [each.probabilities for each in (found, expected) if each.probabilities is not None]
        near = not soft or np.abs(soft[0] - soft[1]).max() < 1e-3
        if near and np.array_equal(found.decisions, expected.decisions):
            return digits + spare
    return EXACT


def _draft(recognizer: "Recognizer", digits: int) -> _Draft:
    extractor: Any = recognizer.extractor
    rule: Any = recognizer.rule
    for part, name in ((rule, recognizer.picked.discriminant), (extractor, recognizer.picked.extraction)):
        if not hasattr(part, "formula"):
            raise FourfoldError(f"{name} has no formula to print.")
    pen, encoding = Pen(digits, recognizer.classes.tolist()), recognizer.intake.encoding
    names, cells = [pen.name(name) for name in encoding.column_names], []
    codes = recognizer.intake.missing
    for feature, fill, text in zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True):
        cell = f"row[{_literal(feature)}]"
        if codes.all:
            cell = f"known({cell})"
        if codes.words and not text:  # A column with a word in it holds its numbers as text too.
            cell = f"parsed({cell})"
        cells += _indicators(cell, text) if text else [_number(cell, fill, encoding.limits.get(feature))]
    scores = rule.formula(pen, extractor.formula(pen, [names[column] for column in recognizer.inputs]))
    return _Draft([f"{name} = {cell}" for name, cell in zip(names, cells, strict=True)], names, pen.lines, scores)


def _number(cell: str, fill: float, limits: Limits | None) -> str:
    number = f"number({cell}, gap={fill:.15g})"
    if limits is None:
        return number
    low, high = _float(limits.low), _float(limits.high)
    below, above = np.nan_to_num([limits.below, limits.above], nan=fill)
    return f"limited({number}, low={low}, high={high}, below={below:.15g}, above={above:.15g})"


def _indicators(cell: str, text: Categories) -> list[str]:
    """The indicator that takes unseen levels is 1 wherever no other is."""
    entries = [list(map(_literal, entry)) for entry in text.levels]
    others = [level for column, entry in enumerate(entries) if column != text.unseen for level in entry]
    tests = [f"in [{', '.join(entry)}]" if entry[1:] else f"== {entry[0]}" for entry in entries]
    tests[text.unseen] = f"not in [{', '.join(others)}]"
    return [f"1 if category({cell}) {test} else 0" for test in tests]


def _used(definitions: list[str], after: str) -> list[str]:
    """The definitions that later text refers to."""
    words, kept = set(re.findall(r"\w+", after)), []
    for line in reversed(definitions):
        if line.partition(" ")[0] in words:
            kept.append(line)
            words.update(re.findall(r"\w+", line))
    return kept[::-1]


def _evaluated(draft: _Draft, encoded: Array) -> Array:
    """Run the arithmetic just as it is printed. It holds only the Pen's names and numbers, never raw text."""
    values: dict[str, Any] = {"__builtins__": {}, **_ON_ARRAYS, **dict(zip(draft.columns, encoded.T, strict=True))}
    with np.errstate(all="ignore"):
        exec("\n".join([*draft.lines, f"score = [{', '.join(draft.scores)}]"]), values)
    return np.asarray(np.nan_to_num(np.column_stack([np.broadcast_to(x, len(encoded)) for x in values["score"]])))


def _margins(recognizer: "Recognizer", encoded: Array) -> Array:
    rule: Any = recognizer.rule
    Z, lossy = recognizer.extract(encoded), recognizer.gives_probabilities and recognizer.loss is not None
    scores = np.sort(-rule.probabilities(Z) @ recognizer.loss if lossy else rule.scores(Z), axis=1)
    return np.asarray(scores[:, -1] - scores[:, -2])


def _in_words(recognizer: "Recognizer") -> str:
    rule: Any = recognizer.rule
    encoding, labels = recognizer.intake.encoding, [str(label) for label in recognizer.classes]
    features = zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True)
    fills = [f"{name} {fill:.15g}" for name, fill, text in features if text is None]
    lines = [*rule.sentences(recognizer.terms, labels), *([f"A gap is read as: {', '.join(fills)}."] if fills else [])]
    if codes := recognizer.intake.missing.all:
        lines.append(f"These stand for a missing value: {', '.join(map(spelled, codes))}.")
    for name, limits in encoding.limits.items():
        for side, limit, stand_in in (("below", limits.low, limits.below), ("above", limits.high, limits.above)):
            if math.isfinite(limit):
                reading = "missing" if math.isnan(stand_in) else f"{stand_in:.15g}"
                lines.append(f"A value of {name} {side} {limit:.15g} is read as {reading}.")
    if recognizer.loss is not None and recognizer.gives_probabilities:
        lines.append("Under the loss, the decision is not the likeliest class but that of least expected loss.")
    return "\n".join(map(printable, lines))


def _literal(value: Any) -> str:
    if not isinstance(value, str | int | float | None):
        value = str(value)
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and not {'"', "'"} & set(value) else text
