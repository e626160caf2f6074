"""How criteria on probabilities honour a loss: a class counts for as much as a mistake on it costs."""

import numpy as np

from fourfold import Array, DataView, Outcome


def staked(outcome: Outcome, test: DataView) -> tuple[Array, Array]:
    """The probabilities as they would be if each class were commoner by its stakes, and each row's stakes.

    Rows weighted by their stakes are best described by just these, so the true probabilities still score best.
    """
    assert outcome.probabilities is not None
    probabilities, stakes = tilted(outcome.probabilities, test)
    return probabilities, stakes[test.y]


def tilted(probabilities: Array, data: DataView) -> tuple[Array, Array]:
    """The same, but with each class's stakes."""
    if not data.has("loss"):
        return probabilities, np.ones(len(data.classes))
    regret = data.loss - data.loss.min(axis=1, keepdims=True)
    stakes = regret.sum(axis=1) / (len(regret) - 1)
    weighed = probabilities * np.maximum(stakes, 1e-12 * stakes.max())
    return weighed / weighed.sum(axis=-1, keepdims=True), stakes
