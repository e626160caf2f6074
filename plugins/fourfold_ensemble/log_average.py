"""The rule that `average` gave in earlier versions. Saved models hold it."""

from collections.abc import Sequence

import numpy as np

from fourfold import Array, DecisionRule, FourfoldError, Mask, Pen, capabilities, record
from fourfold.numerics import softmax

_LEAST_PROBABILITY = 1e-300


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
