"""The average of two discriminants."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import (
    Array,
    DataView,
    DecisionRule,
    Discriminant,
    FourfoldError,
    Mask,
    Pen,
    Tags,
    capabilities,
    fitted_once,
    record,
    settings,
)
from fourfold.numerics import softmax

_LEAST_PROBABILITY = 1e-300


@attrs.frozen
class Average:
    """The mean of the log probabilities of two discriminants, each fitted to the same columns.

    Rules of different kinds make different mistakes, so their average is usually better than either. Both must give
    probabilities. One that does not take missing values as they are gets them filled in, as it would alone.
    """

    name: ClassVar[str] = "average"
    opaque: ClassVar[bool] = True
    first: Discriminant = settings.part("discriminant", "logistic", wrapper="sklearn")
    second: Discriminant = settings.part("discriminant", "boosted_trees", wrapper="sklearn")

    def __attrs_post_init__(self) -> None:
        for member in (self.first, self.second):
            if "probabilities" not in Tags.of(member).offers:
                raise FourfoldError(f"average needs probabilities, and {member.name} gives none. Use one that does.")

    @property
    def offers(self) -> set[str]:
        return {"probabilities", "missing_values"} if any(self._take_missing) else {"probabilities"}

    @property
    def honours(self) -> frozenset[str]:
        return Tags.of(self.first).honours & Tags.of(self.second).honours

    def fit(self, data: DataView) -> "AverageRule":
        columns = range(len(data.column_names))
        rules = tuple(fitted_once(member, data, columns) for member in (self.first, self.second))
        if data.space.with_missing() is None:
            return AverageRule(rules, self._take_missing, np.zeros(len(columns), dtype=bool), data.centre)
        missing = np.isnan(data.with_missing())
        fills = data.X[missing.argmax(axis=0), columns]  # X shows what stands in for a missing value.
        incomplete = missing.sum(axis=0) > 0
        return AverageRule(rules, self._take_missing, incomplete, np.where(incomplete, fills, data.centre))

    @property
    def _take_missing(self) -> tuple[bool, ...]:
        return tuple("missing_values" in Tags.of(member).offers for member in (self.first, self.second))


@record("fourfold_ensemble.AverageRule")
class AverageRule:
    """A class scores the mean of its log probabilities under the `rules`.

    If only some of them `take_missing`, the others get `fills` in place of NaN. Training had it in the columns
    that are `incomplete`.
    """

    rules: tuple[DecisionRule, ...]
    take_missing: tuple[bool, ...]
    incomplete: Mask
    fills: Array

    def scores(self, X: Array) -> Array:
        filled = np.where(np.isnan(X), self.fills, X)
        logarithms = []
        for rule, takes_missing in zip(self.rules, self.take_missing, strict=True):
            assert isinstance(rule, capabilities.GivesProbabilities)
            probabilities = rule.probabilities(X if takes_missing else filled)
            logarithms.append(np.log(np.maximum(probabilities, _LEAST_PROBABILITY)))
        return np.asarray(np.mean(logarithms, axis=0))

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        by_rule = []
        for number, (rule, takes_missing) in enumerate(zip(self.rules, self.take_missing, strict=True), start=1):
            if not isinstance(rule, capabilities.HasFormula):
                raise FourfoldError("One of the averaged rules has no formula.")
            scores = rule.formula(pen, inputs if takes_missing else self._filled(pen, inputs))
            pairs = zip(pen.classes, scores, strict=True)
            names = [pen.define(f"rule{number}_{label}", score) for label, score in pairs]
            by_rule.append(_floored(pen, names) if pen.is_exact else names)
        return [pen.linear([1 / len(scores)] * len(scores), scores) for scores in zip(*by_rule, strict=True)]

    def _filled(self, pen: Pen, inputs: Sequence[str]) -> Sequence[str]:
        if not any(self.take_missing):
            return inputs
        filled = list(inputs)
        for column in np.flatnonzero(self.incomplete).tolist():
            name = inputs[column]
            filled[column] = pen.define(f"filled_{name}", pen.if_missing(name, pen.number(self.fills[column]), name))
        return filled


def _floored(pen: Pen, scores: list[str]) -> list[str]:
    """Log probabilities, with none below the least. That matters only where a rule is all but certain."""
    top = pen.define("top", f"max({', '.join(scores)})")
    total = pen.linear([1] * len(scores), [f"exp({score} - {top})" for score in scores])
    excess = pen.define("excess", f"log({total})")
    return [f"max({score} - {top} - {excess}, {pen.number(np.log(_LEAST_PROBABILITY))})" for score in scores]
