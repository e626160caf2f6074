"""The logarithmic score."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Judge, Outcome
from fourfold_risk.stakes import staked


@attrs.frozen
class LogLoss(Judge):
    """Surprise at the true class: a row loses −ln p, where p is the probability given to it, and at least 1e-15.

    With a loss, each class is weighted by the mean cost of a mistake on it.
    """

    name: ClassVar[str] = "log_loss"
    needs: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"loss"}

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        probabilities, stakes = staked(outcome, test)
        return np.asarray(-stakes * np.log(np.maximum(probabilities[:, np.arange(len(test)), test.y], 1e-15)))
