"""The decision: from scores to probabilities to a class, or to no call. `predict` and the folds both take it here."""

import math
import sys
from typing import TypeGuard

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.form.deciding import Verdict, chances_of, for_each_class
from fourfold.model.calibration import Calibration, Recalibration
from fourfold.model.thresholds import Abstention, OperatingPoint
from fourfold.numerics.probabilities import highest, logarithms, softmax
from fourfold.plugin.capabilities import GivesEstimates, GivesProbabilities
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import Pen

_GREATEST_LOG_ODDS = -math.log(sys.float_info.min)
"""`predict` takes log odds from probabilities, which it keeps above the least float."""


@attrs.frozen(eq=False)
class Decision:
    """With probabilities, decide for the least expected loss. Without them, the highest score wins.

    `loss[true, decided]` is None for the 0/1 loss. A rule with no probabilities has applied the loss itself.
    The `calibration` comes first. An `operating_point` takes the place of the loss, and an `abstention` comes last.
    """

    loss: Array | None = None
    calibration: Calibration | Recalibration | None = None
    operating_point: OperatingPoint | None = None
    abstention: Abstention | None = None

    @classmethod
    def for_problem(cls, data: DataView) -> "Decision":
        return cls(data.loss if data.has("loss") else None)

    @property
    def takes_the_highest(self) -> bool:
        """Whether the class is the rule's own likeliest one, so that the calibration need not be worked out."""
        return self.loss is None and self.operating_point is None and not isinstance(self.calibration, Recalibration)

    def on_rule(self, rule: DecisionRule, X: Array) -> Outcome:
        """What one rule decides."""
        if gives_probabilities(rule):
            return self.on_probabilities(_by_row(rule.probabilities(X), X, rule))
        outcome = self.on_scores(_by_row(rule.scores(X), X, rule), soft=False)
        return attrs.evolve(outcome, estimates=rule.estimates(X)[None]) if isinstance(rule, GivesEstimates) else outcome

    def classes(self, rule: DecisionRule, X: Array) -> Indices:
        """Just the decisions of `on_rule`."""
        if self.takes_the_highest and gives_probabilities(rule):
            return highest(_by_row(rule.probabilities(X), X, rule)[0])
        return np.asarray(self.on_rule(rule, X).decisions[0])

    def on_scores(self, scores: Array, soft: bool) -> Outcome:
        """Candidates x rows x classes. They are `soft` if they are log probabilities, and those are wanted."""
        if soft:
            return self.on_probabilities(softmax(scores))
        decisions = highest(scores) if self.operating_point is None else _past(self.operating_point, scores)
        return Outcome(decisions, scores=scores)

    def on_probabilities(self, probabilities: Array) -> Outcome:
        """Candidates x rows x classes, as a rule gave them."""
        if self.calibration is not None:
            probabilities = self.calibration.probabilities(logarithms(probabilities))
        if self.operating_point is not None:
            return Outcome(_past(self.operating_point, logarithms(probabilities)), probabilities)
        payoffs = probabilities if self.loss is None else probabilities @ -self.loss
        return Outcome(highest(payoffs), probabilities)

    def written(self, pen: Pen, scores: list[str], soft: bool, needs_chances: bool) -> Verdict:
        """The same as arithmetic. The abstention is left to `Verdict.if_sure`."""
        scores = uncalibrated = for_each_class(pen, "score", scores)
        point = self.operating_point
        loss = self.loss if soft and point is None else None
        if soft and self.calibration is not None and (needs_chances or not self.takes_the_highest):
            scores = self.calibration.written(pen, scores)
        chances = chances_of(pen, scores) if needs_chances or loss is not None else []
        if point is not None:
            lead = f"{scores[point.positive]} - {scores[1 - point.positive]}"
            if soft:
                lead = f"max(min({lead}, {_GREATEST_LOG_ODDS}), {-_GREATEST_LOG_ODDS})"
            position = pen.where(lead, ">", point.threshold, str(point.positive), str(1 - point.positive))
            payoffs = [pen.linear([1], [f"({lead})"], -point.threshold)]
        elif loss is not None:
            payoffs = for_each_class(pen, "payoff", pen.linears(-loss.T, chances, np.zeros(len(loss))))
            position = f"highest({', '.join(payoffs)})"
        else:
            payoffs = chances or scores
            position = f"highest({', '.join(uncalibrated if self.takes_the_highest else scores)})"
        return Verdict(pen.define("position", position), chances, payoffs)

    def margins(self, outcome: Outcome) -> Array:
        """For one candidate, how far each row is from another decision: in probability, expected loss or score."""
        if (point := self.operating_point) is not None:
            return np.asarray(np.abs(lead(scores_of(outcome)[0], point.positive) - point.threshold))
        payoffs = outcome.scores if outcome.probabilities is None else outcome.probabilities
        assert payoffs is not None
        if outcome.probabilities is not None and self.loss is not None:
            payoffs = payoffs @ -self.loss
        second, first = np.partition(payoffs[0], -2, axis=1)[:, -2:].T
        return np.asarray(first - second)

    def calls(self, outcome: Outcome) -> Mask | None:
        """For one candidate, the rows on which it is sure enough to decide. None if it never abstains."""
        return None if self.abstention is None else confidences(outcome) >= self.abstention.confidence


def gives_probabilities(rule: DecisionRule) -> TypeGuard[GivesProbabilities]:
    """Testing the class comes first, since testing an object for a protocol takes as long as deciding a case."""
    return issubclass(type(rule), GivesProbabilities) or isinstance(rule, GivesProbabilities)


def scores_of(outcome: Outcome, rows: Indices | slice = slice(None)) -> Array:
    """An outcome's log probabilities or, if it has none, its scores."""
    if outcome.probabilities is not None:
        return logarithms(outcome.probabilities[:, rows])
    assert outcome.scores is not None
    return outcome.scores[:, rows]


def confidences(outcome: Outcome) -> Array:
    """For one candidate, the probability of the class that it decided for each row."""
    assert outcome.probabilities is not None
    return np.take_along_axis(outcome.probabilities[0], outcome.decisions[0][:, None], axis=1)[:, 0]


def lead(scores: Array, positive: int) -> Array:
    """For two classes, how far one scores above the other."""
    return scores[..., positive] - scores[..., 1 - positive]


def _past(point: OperatingPoint, scores: Array) -> Indices:
    return np.where(lead(scores, point.positive) > point.threshold, point.positive, 1 - point.positive)


def _by_row(values: Array, X: Array, rule: object) -> Array:
    """A rule's scores or probabilities, checked, as those of a single candidate."""
    values = np.asarray(values)
    if values.ndim != 2 or len(values) != len(X):
        raise FourfoldError(
            f"{type(rule).__name__} gave an array of shape {values.shape} for {len(X)} rows. "
            "It must have a row for each of them, and a column for each class."
        )
    return values[None]
