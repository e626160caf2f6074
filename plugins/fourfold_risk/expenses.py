"""The price of measuring plus the loss of deciding."""

from typing import ClassVar

import attrs

from fourfold import Array, DataView, Judge, Outcome, settings


@attrs.frozen
class Expenses(Judge):
    """What a case costs in all: the price of the measurements plus L[true][decided].

    Give the loss in the money of the costs; with none given, a mistake costs 1. The least expense wins, and the
    recognizer's notes say so if that is over `limit`. After Zagoruiko.
    """

    name: ClassVar[str] = "expenses"
    needs: ClassVar[set[str]] = {"costs"}
    honours: ClassVar[set[str]] = {"loss"}
    decisions_only: ClassVar[bool] = True
    limit: float | None = settings.number(None, least=0)
    pick: str = settings.one_of("best", "cheapest", kw_only=True)

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        return outcome.price[:, None] + test.loss[test.y, outcome.decisions]

    def verdict(self, loss: float) -> str | None:
        if self.limit is None or loss <= self.limit:
            return None
        return f"No system is within the limit of {self.limit:g}: the least expense found is {loss:.4g} for each case."
