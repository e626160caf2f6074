"""The weighted mean of the probabilities of several rules."""

from collections.abc import Sequence

import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.errors import FourfoldError
from fourfold.plugin.capabilities import GivesProbabilities, HasFormula
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.pen import Pen
from fourfold.records import record

_LEAST_PROBABILITY = 1e-300


@record("fourfold.BlendRule")
class BlendRule:
    """A class has the mean of its probabilities under the `rules`, by these `weights`.

    If only some of them `take_missing`, the others get `fills` in place of NaN. Training had it in the columns that are
    `incomplete`.
    """

    rules: tuple[DecisionRule, ...]
    weights: tuple[float, ...]
    take_missing: tuple[bool, ...]
    incomplete: Mask
    fills: Array

    def probabilities(self, X: Array) -> Array:
        filled = np.where(np.isnan(X), self.fills, X)
        by_rule = []
        for rule, takes_missing in zip(self.rules, self.take_missing, strict=True):
            assert isinstance(rule, GivesProbabilities)
            by_rule.append(rule.probabilities(X if takes_missing else filled))
        return np.tensordot(self.weights, by_rule, axes=1)

    def scores(self, X: Array) -> Array:
        return np.log(np.maximum(self.probabilities(X), _LEAST_PROBABILITY))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        filled = list(inputs)
        for column in np.flatnonzero(self.incomplete).tolist():
            name = inputs[column]
            filled[column] = pen.define(f"filled_{name}", pen.if_missing(name, pen.number(self.fills[column]), name))
        by_rule = []
        for number, (rule, takes_missing) in enumerate(zip(self.rules, self.take_missing, strict=True), start=1):
            if not isinstance(rule, HasFormula):
                raise FourfoldError("One of the blended rules has no formula.")
            by_rule.append(_chances(pen, f"rule{number}", rule.formula(pen, inputs if takes_missing else filled)))
        least = pen.number(_LEAST_PROBABILITY)
        return [f"log(max({pen.linear(self.weights, each)}, {least}))" for each in zip(*by_rule, strict=True)]


def _chances(pen: Pen, rule: str, scores: Sequence[str]) -> list[str]:
    """The softmax of one rule's scores."""
    names = [pen.define(f"{rule}_{label}", score) for label, score in zip(pen.classes, scores, strict=True)]
    top = pen.define(f"{rule}_top", f"max({', '.join(names)})")
    odds = [pen.define(f"odds_{name}", f"exp({name} - {top})") for name in names]
    total = pen.define(f"{rule}_total", pen.linear([1] * len(odds), odds))
    return [pen.define(f"chance_{name}", f"{each} / {total}") for name, each in zip(names, odds, strict=True)]
