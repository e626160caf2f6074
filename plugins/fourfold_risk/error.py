"""The share of wrong decisions, or their loss."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Judge, Outcome, option, settings


@attrs.frozen
class Error(Judge):
    """The share of wrong decisions, or their loss if one is given: a row loses L[true][decided].

    Usually the cheapest candidate within a standard error of the best wins. With `within`, it is the cheapest within
    that much of the best: 0.01 is one percentage point. With `at_most`, it is the cheapest whose error is no higher
    than that. If none is, the best wins, and the recognizer's notes say so.
    """

    name: ClassVar[str] = "error"
    honours: ClassVar[set[str]] = {"loss"}
    decisions_only: ClassVar[bool] = True
    within: float | None = settings.number(None, least=0, kw_only=True)
    at_most: float | None = settings.number(None, least=0, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.within is not None and self.at_most is not None:
            raise FourfoldError(f"Give {option('within')} or {option('at_most')}, not both.")

    @property
    def has_target(self) -> bool:
        return self.at_most is not None

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        if test.has("loss"):
            return test.loss[test.y, outcome.decisions]
        return np.asarray(outcome.decisions != test.y)

    def check(self, data: DataView) -> None:
        for setting, value in (("within", self.within), ("at_most", self.at_most)):
            if value is not None and value >= 1 and not data.has("loss"):
                raise FourfoldError(
                    f"{option(setting)} is {value:g}, and must be under 1. For {value:g}%, give {value / 100:g}."
                )

    def limit_on_loss(self, least: float) -> float | None:
        if self.within is not None:
            return least + self.within
        return None if self.at_most is None else max(least, self.at_most)

    def verdict(self, loss: float) -> str | None:
        if self.at_most is None or loss <= self.at_most * (1 + 1e-10):
            return None
        return f"No set of features reaches the target of {self.at_most:g}, so this is the best that was found."
