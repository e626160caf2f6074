"""A recognizer's rule as a short Python program, in the table's own names and units."""

import functools
import re

import attrs
import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.errors import FourfoldError, printable
from fourfold.model.candidate import Candidate
from fourfold.model.decision import Decision, gives_probabilities
from fourfold.model.formula_decision import decision_lines, decision_sentences
from fourfold.model.formula_inputs import column_expressions, literal, reader_definitions, reading_sentences
from fourfold.model.schema import InputSchema
from fourfold.plugin.capabilities import HasFormula, HasSentences
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.extractors import output_names
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT, FUNCTIONS, Pen, wrapped

_FEWEST_DIGITS = 4
_WHERE = "def where(condition, then, otherwise):\n    return then if condition else otherwise"
_ON_ARRAYS = {
    **{name: vars(np)[name] for name in (*FUNCTIONS, "abs", "where")},
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
}


@attrs.frozen
class _Arithmetic:
    """`lines` define some variables from those called `columns`, and `scores` has an expression for each class."""

    columns: list[str]
    lines: list[str]
    scores: list[str]

    def evaluated(self, encoded: Array) -> Array:
        """Run it just as it is printed. It holds only the Pen's names and numbers, never raw text."""
        scores: list[Array | float] = []
        values = {"__builtins__": {}, "score": scores, **_ON_ARRAYS, **dict(zip(self.columns, encoded.T, strict=True))}
        with np.errstate(all="ignore"):
            exec("\n".join([*self.lines, f"score += [{', '.join(self.scores)}]"]), values)
        return np.asarray(np.nan_to_num(np.column_stack([np.broadcast_to(each, len(encoded)) for each in scores])))


@attrs.frozen(eq=False)
class Formula:
    """The pieces of a Recognizer that its formula is written from."""

    schema: InputSchema
    inputs: tuple[int, ...]
    extractor: Extractor
    rule: DecisionRule
    decision: Decision
    classes: Labels
    picked: Candidate

    def text(self, digits: int) -> str:
        """A program that sets `predicted` from a dict `row`; or, for a list of conditions, sentences."""
        if isinstance(self.rule, HasSentences):
            return self._in_words(self.rule)
        arithmetic = self._arithmetic(digits)
        labels = [literal(label) for label in self.classes.tolist()]
        scores = [
            f"    {label}: {wrapped(score, len(label) + 7, '    ')},"
            for label, score in zip(labels, arithmetic.scores, strict=True)
        ]
        body = "\n".join(["score = {", *scores, "}", *decision_lines(self.decision, labels, self._soft)])
        body = _preceded(body, arithmetic.lines)
        cells = zip(arithmetic.columns, column_expressions(self.schema), strict=True)
        body = _preceded(
            body, [f"{name} = {cell}" for name, cell in cells], "# `row` maps each column's name to its cell.\n"
        )
        functions = [name for name in sorted(FUNCTIONS) if f"{name}(" in body]
        imports = [f"from math import {', '.join(functions)}"] if functions else []
        choosing = [_WHERE] if "where(" in body else []
        return "\n\n".join([*imports, *choosing, *reader_definitions(self.schema, body), body])

    def fewest_digits(self, encoded: Array) -> int:
        """The digits at which it decides these rows as the rule does, with probabilities within 0.001."""
        if isinstance(self.rule, HasSentences):
            return EXACT
        if not (isinstance(self.rule, HasFormula) and isinstance(self.extractor, HasFormula)):
            return EXACT
        expected: Outcome | None = None
        for digits in range(_FEWEST_DIGITS, EXACT):
            try:
                scores = self._arithmetic(digits).evaluated(encoded)
            except FourfoldError:  # It is too long to print.
                break
            expected = expected or self.decision.on_rule(self.rule, self.extractor.transform(encoded[:, self.inputs]))
            if _agree(self.decision.on_scores(scores[None], self._soft), expected):
                return digits
        return EXACT

    @property
    def _soft(self) -> bool:
        return gives_probabilities(self.rule)

    def _arithmetic(self, digits: int) -> _Arithmetic:
        if not isinstance(self.rule, HasFormula):
            raise FourfoldError(f"{self.picked.discriminant} has no formula to print.")
        if not isinstance(self.extractor, HasFormula):
            raise FourfoldError(f"{self.picked.extraction} has no formula to print.")
        pen = Pen(digits, self.classes.tolist())
        columns = [pen.name(name) for name in self.schema.encoding.column_names]
        terms = self.extractor.formula(pen, [columns[column] for column in self.inputs])
        scores = self.rule.formula(pen, terms)
        return _Arithmetic(columns, pen.lines, scores)

    def _in_words(self, rule: HasSentences) -> str:
        names = self.schema.encoding.column_names
        terms = output_names(self.extractor, [names[column] for column in self.inputs])
        sentences = [
            *rule.sentences(terms, [str(label) for label in self.classes]),
            *reading_sentences(self.schema),
            *decision_sentences(self.decision, [f'"{label}"' for label in self.classes], self._soft),
        ]
        return "\n".join(map(printable, sentences))


def _agree(found: Outcome, expected: Outcome) -> bool:
    if not np.array_equal(found.decisions, expected.decisions):
        return False
    if found.probabilities is None or expected.probabilities is None:
        return True
    return bool(np.abs(found.probabilities - expected.probabilities).max() < 1e-3)


def _preceded(body: str, definitions: list[str], comment: str = "") -> str:
    """Some code, after those of the definitions that it refers to."""
    words = set(re.findall(r"\w+", body))
    used = []
    for line in reversed(definitions):
        if line.partition(" ")[0] in words:
            used.append(line)
            words.update(re.findall(r"\w+", line))
    return comment + "\n".join(reversed(used)) + f"\n\n{body}" if used else body
