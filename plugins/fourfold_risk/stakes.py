"""How criteria on probabilities honour a loss: a class counts for as much as a mistake on it costs."""

import numpy as np

from fourfold import Array, DataView, Outcome


def staked(outcome: Outcome, test: DataView) -> tuple[Array, Array]:
    """The probabilities as they would be if each class were commoner by its stakes, and each row's stakes.

    Rows weighted by their stakes are best described by just these, so the true probabilities still score best.
    """
    assert outcome.probabilities is not None
    if not test.has("loss"):
        return outcome.probabilities, np.ones(len(test))
    regret = test.loss - test.loss.min(axis=1, keepdims=True)
    stakes = regret.sum(axis=1) / (len(regret) - 1)
    tilted = outcome.probabilities * np.maximum(stakes, 1e-12 * stakes.max())
    return tilted / tilted.sum(axis=-1, keepdims=True), stakes[test.y]
