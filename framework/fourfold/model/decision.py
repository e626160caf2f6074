"""The decision: from scores to probabilities to a class. It is taken here for `predict`, the folds and the formula."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.numerics.probabilities import highest, softmax
from fourfold.plugin.capabilities import GivesEstimates, GivesProbabilities
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT, Pen


@attrs.frozen(eq=False)
class Decision:
    """With probabilities, decide for the least expected loss. Without them, the highest score wins.

    `loss[true, decided]` is None for the 0/1 loss. A rule with no probabilities has applied the loss itself.
    """

    loss: Array | None = None

    @classmethod
    def for_problem(cls, data: DataView) -> "Decision":
        return cls(data.loss if data.has("loss") else None)

    def on_rule(self, rule: DecisionRule, X: Array) -> Outcome:
        """What one rule decides."""
        if isinstance(rule, GivesProbabilities):
            return self.on_probabilities(_by_row(rule.probabilities(X), X, rule))
        scores = _by_row(rule.scores(X), X, rule)
        estimates = rule.estimates(X)[None] if isinstance(rule, GivesEstimates) else None
        return Outcome(highest(scores), estimates=estimates, scores=scores)

    def on_scores(self, scores: Array, soft: bool) -> Outcome:
        """Candidates x rows x classes. They are `soft` if they are log probabilities, and those are wanted."""
        return self.on_probabilities(softmax(scores)) if soft else Outcome(highest(scores), scores=scores)

    def on_probabilities(self, probabilities: Array) -> Outcome:
        """Candidates x rows x classes."""
        payoffs = probabilities if self.loss is None else probabilities @ -self.loss
        return Outcome(highest(payoffs), probabilities)

    def formula(self, labels: Sequence[str], soft: bool) -> list[str]:
        """The same as lines of Python, which set `predicted` from a dict `score`. The labels are Python literals."""
        if self.loss is None or not soft:
            return ["predicted = max(score, key=score.get)"]
        pen = Pen(EXACT, labels)
        chances = [f"chance[{label}]" for label in labels]
        losses = [f"    {label}: {pen.linear(each, chances)}," for label, each in zip(labels, self.loss.T, strict=True)]
        return [
            "chance = {label: exp(score[label] - max(score.values())) for label in score}",
            "loss = {",
            *losses,
            "}",
            "predicted = min(loss, key=loss.get)",
        ]

    def sentences(self, soft: bool) -> list[str]:
        """The same in words, where it is anything but the highest score."""
        if self.loss is None or not soft:
            return []
        return ["Under the loss, the decision is not the likeliest class but that of least expected loss."]


def _by_row(values: Array, X: Array, rule: DecisionRule) -> Array:
    """A rule's scores or probabilities, checked, as those of a single candidate."""
    values = np.asarray(values)
    if values.ndim != 2 or len(values) != len(X):
        raise FourfoldError(
            f"{type(rule).__name__} gave an array of shape {values.shape} for {len(X)} rows. "
            "It must have a row for each of them, and a column for each class."
        )
    return values[None]
