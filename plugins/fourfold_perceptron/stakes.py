"""How weights, priors and loss enter a rule that counts its errors."""

import numpy as np

from fourfold import Array, DataView


def stakes_of(data: DataView) -> Array:
    """Rows x decisions: what each decision would lose beyond the right one. With no facts given, an error costs 1."""
    regret = np.maximum(data.loss - np.diagonal(data.loss)[:, None], 0)
    stakes = data.mass[:, None] * regret[data.y]
    return np.asarray(stakes / (stakes.sum() / (len(data) * (len(regret) - 1)) or 1))
