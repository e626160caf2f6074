"""The answers to further questions about a result, each of which takes more designs."""

import attrs

from fourfold.evaluation.statistics import Figure, Interval


@attrs.frozen
class PermutationTest:
    """The `measure`, "auc", "error" or "loss", as it was `observed` and with each of the `shuffled` labels."""

    measure: str
    observed: float
    shuffled: tuple[float, ...]

    @property
    def as_good(self) -> int:
        """How many shuffles did at least as well as the real labels."""
        sign = 1 if self.measure == "auc" else -1
        return sum(sign * (each - self.observed) >= -1e-12 for each in self.shuffled)

    @property
    def p_value(self) -> float:
        """The real labels count as one more shuffle, so it is never 0."""
        return (1 + self.as_good) / (1 + len(self.shuffled))


@attrs.frozen
class CurvePoint:
    """The held-out `error`, with its `interval`, and the `loss`, after training on so many `rows` on average."""

    rows: float
    error: float
    interval: Interval
    loss: float | None


@attrs.frozen
class LearningCurve:
    """`gain` is how much the last doubling of the rows lowered the error, or the loss, with a paired interval."""

    points: tuple[CurvePoint, ...]
    gain: Figure

    @property
    def still_falling(self) -> bool:
        return self.gain.interval[0] > 0
