"""The perceptron."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, LinearRule, record, settings
from fourfold.numerics import distance_scale
from fourfold_perceptron.stakes import stakes_of


@attrs.frozen
class Perceptron:
    """Learn from each mistake: when a row x of class i is taken for j, add x to wᵢ and subtract it from wⱼ.

    It passes over the standardised rows, in a random order, until none is wrong or `epochs` times. It keeps the best
    weights seen, so it ends on inseparable classes too. A correction is as large as the row's weight and loss make it.
    """

    name: ClassVar[str] = "perceptron"
    honours: ClassVar[set[str]] = {"weights", "priors", "loss"}
    epochs: int = settings.whole(200)

    def fit(self, data: DataView) -> "PerceptronRule":
        from fourfold_perceptron.loops import correct

        scale = distance_scale(data.moments, data.space.categories)
        order = np.random.default_rng(data.seed).permutation(len(data))
        X = np.ones((len(data), len(scale) + 1))
        X[:, 1:] = (data.X[order] - data.centre) * scale
        weights, best = np.zeros((2, len(data.classes), X.shape[1]))
        stakes = stakes_of(data)[order]
        ended = correct(X, data.y[order].astype(np.intp), stakes, self.epochs, weights, best)
        separated = ended and np.count_nonzero(stakes) == stakes.size - len(stakes)
        return PerceptronRule(data.centre, best[:, 1:] * scale, best[:, 0], bool(separated))


@record("fourfold_perceptron.PerceptronRule")
class PerceptronRule(LinearRule):
    separated: bool

    @property
    def notes(self) -> tuple[str, ...]:
        if self.separated:
            return ("The perceptron gets every training row right, so these rows are linearly separable.",)
        return ("The perceptron did not separate the training rows, and kept the best weights that it saw.",)
