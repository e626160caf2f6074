"""The end of a form: from the scores to the position of a class, or to no call, as a Decision goes."""

import math
import sys

import attrs
import numpy as np

from fourfold.model.calibration import WIDEST_GAP, Calibration
from fourfold.model.decision import Decision
from fourfold.plugin.pen import Pen

NO_CALL = "-1"
_LOWEST = "-1e300"
_GREATEST_LOG_ODDS = -math.log(sys.float_info.min)
"""`predict` takes log odds from probabilities, which it keeps above the least float."""


@attrs.frozen
class Verdict:
    """Expressions for what a rule decides, and for the probability of each class if that was needed.

    The decision is the highest of the `payoffs` or, at an operating point, follows from their one entry: how far the
    lead is past the threshold.
    """

    position: str
    chances: list[str]
    payoffs: list[str]

    def margin(self, pen: Pen) -> str:
        """How far the case is from another decision. If the rule gives probabilities, it needs the `chances`."""
        if len(self.payoffs) == 1:
            return pen.define("margin", f"abs({self.payoffs[0]})")
        others = [f"where({self.position} == {at}, {_LOWEST}, {each})" for at, each in enumerate(self.payoffs)]
        return pen.define("margin", f"max({', '.join(self.payoffs)}) - max({', '.join(others)})")

    def confidence(self, pen: Pen) -> str:
        """The probability of the class that was decided."""
        terms = [f"where({self.position} == {at}, {chance}, 0)" for at, chance in enumerate(self.chances)]
        return pen.define("confidence", pen.linear([1] * len(terms), terms))

    def if_sure(self, pen: Pen, least: float, otherwise: str) -> str:
        """The class if its probability is at least `least`. If not, no call or the decision of another rule."""
        sure = f"{self.confidence(pen)} >= {pen.number(least)}"
        return pen.define("decision", f"where({sure}, {self.position}, {otherwise})")


def verdict(pen: Pen, decision: Decision, scores: list[str], soft: bool, needs_chances: bool) -> Verdict:
    """The scores are `soft` if they are log probabilities. The abstention is left to `Verdict.if_sure`."""
    scores = _for_each_class(pen, "score", scores)
    point = decision.operating_point
    loss = decision.loss if soft and point is None else None
    # Without a loss or a threshold, no calibration changes the class.
    if soft and decision.calibration is not None and (needs_chances or loss is not None or point is not None):
        scores = _calibrated(pen, decision.calibration, scores)
    chances = _softmax(pen, scores) if needs_chances or loss is not None else []
    if point is not None:
        lead = f"{scores[point.positive]} - {scores[1 - point.positive]}"
        if soft:
            lead = f"max(min({lead}, {_GREATEST_LOG_ODDS}), {-_GREATEST_LOG_ODDS})"
        position = pen.where(lead, ">", point.threshold, str(point.positive), str(1 - point.positive))
        payoffs = [pen.linear([1], [f"({lead})"], -point.threshold)]
    elif loss is not None:
        payoffs = _for_each_class(pen, "payoff", pen.linears(-loss.T, chances, np.zeros(len(loss))))
        position = _highest(pen, payoffs)
    else:
        payoffs = chances or scores
        position = _highest(pen, scores)
    return Verdict(pen.define("position", position), chances, payoffs)


def _calibrated(pen: Pen, calibration: Calibration, scores: list[str]) -> list[str]:
    centres = calibration.centre.tolist()
    moved = [pen.linear([1], [score], -centre) for score, centre in zip(scores, centres, strict=True)]
    top = pen.define("top", f"max({', '.join(moved)})")
    shapes = [f"log(1 + min({top} - ({each}), {WIDEST_GAP}) / {pen.number(calibration.knee)})" for each in moved]
    pairs = zip(shapes, centres, strict=True)
    return _for_each_class(pen, "calibrated", [pen.linear([-calibration.power], [shape], at) for shape, at in pairs])


def _softmax(pen: Pen, scores: list[str]) -> list[str]:
    top = pen.define("top", f"max({', '.join(scores)})")
    odds = _for_each_class(pen, "odds", [f"exp({score} - {top})" for score in scores])
    total = pen.define("total", pen.linear([1] * len(odds), odds))
    return _for_each_class(pen, "chance", [f"{each} / {total}" for each in odds])


def _highest(pen: Pen, scores: list[str]) -> str:
    """The position of the highest, and of the earliest on a tie. It is a tournament, to keep the steps few in depth."""

    def winner(start: int, stop: int) -> tuple[str, str]:
        if stop - start == 1:
            return str(start), scores[start]
        middle = (start + stop) // 2
        first, first_score = winner(start, middle)
        second, second_score = winner(middle, stop)
        position = pen.define("leader", f"where({second_score} > {first_score}, {second}, {first})")
        if stop - start == len(scores):
            return position, ""
        return position, pen.define("best", f"max({first_score}, {second_score})")

    return winner(0, len(scores))[0]


def _for_each_class(pen: Pen, what: str, expressions: list[str]) -> list[str]:
    return [pen.define(f"{what} {label}", each) for label, each in zip(pen.classes, expressions, strict=True)]
