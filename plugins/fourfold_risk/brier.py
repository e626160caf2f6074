"""The quadratic score."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Judge, Outcome
from fourfold_risk.stakes import staked


@attrs.frozen
class Brier(Judge):
    """The squared error of the probabilities: a row loses Σᵢ (pᵢ − [i is its class])², from 0 to 2.

    With a loss, each class is weighted by the mean cost of a mistake on it.
    """

    name: ClassVar[str] = "brier"
    metric: ClassVar[str] = "brier"
    needs: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"loss"}

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        probabilities, stakes = staked(outcome, test)
        return np.asarray(stakes * ((probabilities - np.eye(len(test.classes))[test.y]) ** 2).sum(axis=2))
