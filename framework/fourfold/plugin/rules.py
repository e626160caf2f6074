"""Decision rules that many discriminants end in."""

from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar

import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.contracts import DecisionRule, Discriminant
from fourfold.plugin.pen import Pen
from fourfold.records import record, record_base


@record("fourfold.LinearRule")
class LinearRule:
    """dᵢ(x) = weights[i]·(x − centre) + offsets[i]."""

    centre: Array
    weights: Array
    offsets: Array

    def scores(self, X: Array) -> Array:
        return (X - self.centre) @ self.weights.T + self.offsets

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        return pen.linears(self.weights, inputs, self.offsets - self.weights @ self.centre)


@record("fourfold.LogLinearRule")
class LogLinearRule(LinearRule):
    """A linear rule whose scores are log probabilities, up to a constant for each row."""

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))


@record_base
class PairwisePlanes:
    """A base for records. For each pair j < k, the lead of j over k is weights·(x − centre) + offset.

    A class scores its least lead. So one that beats every other wins, and where none does, the one whose worst defeat
    is mildest. `lead_name` names a lead in the formula, from the two classes.
    """

    lead_name: ClassVar[str] = "{} over {}"
    classes: int
    centre: Array
    weights: Array
    offsets: Array

    def scores(self, X: Array) -> Array:
        scores, centred, start = np.full((len(X), self.classes), np.inf), X - self.centre, 0
        for first in range(self.classes - 1):
            own = slice(start, start := start + self.classes - 1 - first)
            leads = centred @ self.weights[own].T + self.offsets[own]
            scores[:, first] = np.minimum(scores[:, first], leads.min(axis=1))
            scores[:, first + 1 :] = np.minimum(scores[:, first + 1 :], -leads)
        return scores

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        sums = pen.linears(self.weights, inputs, self.offsets - self.weights @ self.centre)
        leads: list[list[str]] = [[] for _ in pen.classes]
        for (first, second), each in zip(combinations(range(self.classes), 2), sums, strict=True):
            name = pen.define(self.lead_name.format(pen.classes[first], pen.classes[second]), each)
            leads[first].append(name)
            leads[second].append(f"-{name}")
        return [f"min({', '.join(each)})" if each[1:] else each[0] for each in leads]


def fitted(discriminant: Discriminant, data: DataView) -> DecisionRule:
    """u's rule or, with no column or only one class to learn from, the rule that goes by the priors."""
    if (width := len(data.column_names)) and len(data.classes) > 1:
        return discriminant.fit(data)
    return LogLinearRule(np.zeros(width), np.zeros((len(data.classes), width)), np.log(data.priors))
