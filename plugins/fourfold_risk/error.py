"""The share of wrong decisions, or their loss."""

from typing import Any, ClassVar

import attrs

from fourfold import DataView, Judge, Outcome


@attrs.frozen
class Error(Judge):
    """The share of wrong decisions, or their loss if one is given: a row loses L[true][decided]."""

    name: ClassVar[str] = "error"
    honours: ClassVar[set[str]] = {"loss"}
    decisions_only: ClassVar[bool] = True

    def losses(self, outcome: Outcome, test: DataView) -> Any:
        return test.loss[test.y, outcome.decisions] if test.has("loss") else outcome.decisions != test.y
