"""The layered perceptron."""

import warnings
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Pen, record, settings
from fourfold.numerics import Axes, distance_scale, row_blocks, softmax


def _are_layers(given: object) -> bool:
    sizes = given if isinstance(given, tuple) else (given,)
    return 0 < len(sizes) <= 10 and all(type(each) is int and 0 < each <= 2000 for each in sizes)


@attrs.frozen
class Network:
    """A layered perceptron: softmax(V·tanh(Wx + b) + c), for the least log loss plus decay·Σ weight²/2.

    `hidden` is the number of units, or a list with one number for each layer. Left out, `decay` is 3, and less below
    300 rows. scikit-learn trains it on the standardised columns, from a random start, by at most `steps` steps of
    L-BFGS. The rule is plain arrays.
    """

    name: ClassVar[str] = "network"
    opaque: ClassVar[bool] = True
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    hidden: int | tuple[int, ...] = settings.setting(
        32, "a whole number from 1 to 2000, or a list of up to 10 of them", _are_layers
    )
    decay: float | None = settings.number(None, 0)
    steps: int = settings.whole(100)

    def fit(self, data: DataView) -> "NetworkRule":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        axes = Axes.of(data.moments, distance_scale(data.moments, data.space.categories))
        if not len(axes):
            return NetworkRule(data.centre, (np.zeros((len(data.centre), len(data.classes))),), (np.log(data.priors),))
        decay = min(data.cases / 100, 3) if self.decay is None else self.decay
        network = MLPClassifier(
            self.hidden, "tanh", solver="lbfgs", alpha=decay, max_iter=self.steps, random_state=data.seed
        )
        weighed = {"sample_weight": data.mass * data.cases / len(data)} if data.has("weights", "priors") else {}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # Training magnifies the last digits. On rounded principal axes, the order and units of the columns leave
            # no trace in them.
            network.fit(axes.coordinates(data.X).round(4), data.y, **weighed)
        weights = [axes.directions @ network.coefs_[0], *network.coefs_[1:]]
        offsets = list(network.intercepts_)
        if len(data.classes) == 2:  # There is one output, the log odds of the second class.
            weights[-1] = weights[-1] * [0, 1]
            offsets[-1] = offsets[-1] * [0, 1]
        return NetworkRule(data.centre, tuple(weights), tuple(offsets))


@record("fourfold_perceptron.NetworkRule")
class NetworkRule:
    """Each layer makes inputs @ weights + offsets, and all but the last take its tanh. The first reads x − centre."""

    centre: Array
    weights: tuple[Array, ...]
    offsets: tuple[Array, ...]

    def scores(self, X: Array) -> Array:
        scores = np.empty((len(X), len(self.offsets[-1])))
        for rows in row_blocks(len(X), max(map(len, self.offsets))):
            signals = (X[rows] - self.centre) @ self.weights[0] + self.offsets[0]
            for weights, offsets in zip(self.weights[1:], self.offsets[1:], strict=True):
                signals = np.tanh(signals) @ weights + offsets
            scores[rows] = signals
        return scores

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        sums = pen.linears(self.weights[0].T, inputs, self.offsets[0] - self.centre @ self.weights[0])
        for layer, (weights, offsets) in enumerate(zip(self.weights[1:], self.offsets[1:], strict=True), 1):
            units = [pen.define(f"h{layer}_{unit}", f"tanh({each})") for unit, each in enumerate(sums, 1)]
            sums = pen.linears(weights.T, units, offsets)
        return sums
