"""A recognizer's rule as a short Python program, in the table's own names and units."""

import functools
import re
import textwrap
from collections.abc import Callable, Mapping

import attrs
import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.errors import FourfoldError, printable
from fourfold.model.decision import Decision, gives_probabilities
from fourfold.model.formula_decision import decision_lines, decision_sentences, margin_in_words, sure_line
from fourfold.model.formula_inputs import column_expressions, literal, reader_definitions, reading_sentences
from fourfold.model.schema import InputSchema
from fourfold.model.stages import EarlyRule
from fourfold.model.table_pen import TablePen
from fourfold.plugin.candidate import Candidate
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

    def evaluated(self, encoded: Array, tables: Mapping[str, Callable[..., Array]]) -> Array:
        """Run it on some rows. It holds only the Pen's names and numbers, never raw text."""
        scores: list[Array | float] = []
        columns = dict(zip(self.columns, encoded.T, strict=True))
        values = {"__builtins__": {}, "score": scores, **_ON_ARRAYS, **tables, **columns}
        with np.errstate(all="ignore"):
            exec("\n".join([*self.lines, f"score += [{', '.join(self.scores)}]"]), values)
        return np.asarray(np.nan_to_num(np.column_stack([np.broadcast_to(each, len(encoded)) for each in scores])))


@attrs.frozen(eq=False)
class Formula:
    """The pieces of a Recognizer that its formula is written from. `early` has the rules of its earlier stages."""

    schema: InputSchema
    inputs: tuple[int, ...]
    extractor: Extractor
    rule: DecisionRule
    decision: Decision
    classes: Labels
    picked: Candidate
    early: tuple[EarlyRule, ...] = ()

    def text(self, digits: int) -> str:
        """A program that sets `predicted` from a dict `row`; or, for a list of conditions, sentences."""
        if isinstance(self.rule, HasSentences):
            return "\n".join(map(printable, [*self._stages_in_words(), *reading_sentences(self.schema)]))
        stages = [self._of_stage(early)._body(digits, early.threshold) for early in self.early]
        body, *later = *stages, self._body(digits, None)
        for number, stage in enumerate(later, start=2):
            body += f"\n\nif not sure:  # Stage {number}\n{textwrap.indent(stage, '    ')}"
        body = f"# `row` maps each column's name to its cell.\n{body}" if "row[" in body else body
        functions = [name for name in sorted(FUNCTIONS) if f"{name}(" in body]
        imports = [f"from math import {', '.join(functions)}"] if functions else []
        choosing = [_WHERE] if "where(" in body else []
        return "\n\n".join([*imports, *choosing, *reader_definitions(self.schema, body), body])

    def _body(self, digits: int, threshold: float | None) -> str:
        """The lines of one stage. With a threshold on the margin, they also set `sure`."""
        arithmetic = self._arithmetic(Pen(digits, self.classes.tolist()))
        labels = [literal(label) for label in self.classes.tolist()]
        scores = [
            f"    {label}: {wrapped(score, len(label) + 7, '    ')},"
            for label, score in zip(labels, arithmetic.scores, strict=True)
        ]
        lines = ["score = {", *scores, "}", *decision_lines(self.decision, labels, self._soft, threshold is not None)]
        if threshold is not None:
            lines.append(sure_line(self.decision, labels, self._soft, threshold))
        body = _preceded("\n".join(lines), arithmetic.lines)
        cells = zip(arithmetic.columns, column_expressions(self.schema), strict=True)
        return _preceded(body, [f"{name} = {cell}" for name, cell in cells])

    def _of_stage(self, early: EarlyRule) -> "Formula":
        return Formula(
            self.schema, early.inputs, early.extractor, early.rule, early.decision, self.classes, self.picked
        )

    def fewest_digits(self, encoded: Array) -> int:
        """The digits at which it decides these rows as the rule does, with probabilities within 0.001."""
        if isinstance(self.rule, HasSentences):
            return EXACT
        if self.early or not (isinstance(self.rule, HasFormula) and isinstance(self.extractor, HasFormula)):
            return EXACT
        expected: Outcome | None = None
        for digits in range(_FEWEST_DIGITS, EXACT):
            pen = TablePen(digits, self.classes.tolist(), len(encoded))
            try:
                scores = self._arithmetic(pen).evaluated(encoded, pen.tables)
            except FourfoldError:  # It is too long to print.
                break
            expected = expected or self.decision.on_rule(self.rule, self.extractor.transform(encoded[:, self.inputs]))
            if _agree(self.decision.on_scores(scores[None], self._soft), expected):
                return digits
        return EXACT

    @property
    def _soft(self) -> bool:
        return gives_probabilities(self.rule)

    def _arithmetic(self, pen: Pen) -> _Arithmetic:
        if not isinstance(self.rule, HasFormula):
            raise FourfoldError(f"{self.picked.discriminant} has no formula to print.")
        if not isinstance(self.extractor, HasFormula):
            raise FourfoldError(f"{self.picked.extraction} has no formula to print.")
        columns = [pen.name(name) for name in self.schema.encoding.column_names]
        terms = self.extractor.formula(pen, [columns[column] for column in self.inputs])
        scores = self.rule.formula(pen, terms)
        return _Arithmetic(columns, pen.lines, scores)

    def _stages_in_words(self) -> list[str]:
        sentences = []
        for number, early in enumerate(self.early, start=1):
            margin = margin_in_words(early.decision, self._soft)
            sentences += [f"Stage {number}:", *self._of_stage(early)._stages_in_words()]
            sentences.append(f"Stop here if there is a call, and {margin} is at least {early.threshold:.6g}.")
        if self.early:
            sentences.append(f"Stage {len(self.early) + 1}:")
        assert isinstance(self.rule, HasSentences)
        names = self.schema.encoding.column_names
        terms = output_names(self.extractor, [names[column] for column in self.inputs])
        return [
            *sentences,
            *self.rule.sentences(terms, [str(label) for label in self.classes]),
            *decision_sentences(self.decision, [f'"{label}"' for label in self.classes], self._soft),
        ]


def _agree(found: Outcome, expected: Outcome) -> bool:
    if not np.array_equal(found.decisions, expected.decisions):
        return False
    if found.probabilities is None or expected.probabilities is None:
        return True
    return bool(np.abs(found.probabilities - expected.probabilities).max() < 1e-3)


def _preceded(body: str, definitions: list[str]) -> str:
    """Some code, after those of the definitions that it refers to."""
    words = set(re.findall(r"\w+", body))
    used = []
    for line in reversed(definitions):
        if line.partition(" ")[0] in words:
            used.append(line)
            words.update(re.findall(r"\w+", line))
    return "\n".join(reversed(used)) + f"\n\n{body}" if used else body
