"""The share of wrong decisions, or their loss."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Judge, Outcome


@attrs.frozen
class Error(Judge):
    """The share of wrong decisions, or their loss if one is given: a row loses L[true][decided]."""

    name: ClassVar[str] = "error"
    honours: ClassVar[set[str]] = {"loss"}
    decisions_only: ClassVar[bool] = True

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        if test.has("loss"):
            return test.loss[test.y, outcome.decisions]
        return np.asarray(outcome.decisions != test.y)
