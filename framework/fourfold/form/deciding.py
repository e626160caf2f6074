"""The end of a form: from the scores to the position of a class, or to no call."""

import attrs

from fourfold.plugin.pen import Pen

NO_CALL = "-1"
_LOWEST = "-1e300"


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


def chances_of(pen: Pen, scores: list[str]) -> list[str]:
    top = pen.define("top", f"max({', '.join(scores)})")
    odds = for_each_class(pen, "odds", [f"exp({score} - {top})" for score in scores])
    total = pen.define("total", pen.linear([1] * len(odds), odds))
    return for_each_class(pen, "chance", [f"{each} / {total}" for each in odds])


def for_each_class(pen: Pen, what: str, expressions: list[str]) -> list[str]:
    return [pen.define(f"{what} {label}", each) for label, each in zip(pen.classes, expressions, strict=True)]
