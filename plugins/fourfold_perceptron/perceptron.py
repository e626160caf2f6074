"""The perceptron."""

from typing import ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from fourfold import Array, DataView, FourfoldError, LinearRule, record, settings
from fourfold.numerics import distance_scale
from fourfold_perceptron.stakes import stakes_of


@attrs.frozen
class Perceptron:
    """Learn from each mistake: when a row x of class i is taken for j, add x to wᵢ and subtract it from wⱼ.

    It passes over the standardised rows, in a random order, until none is wrong or `epochs` times. It keeps the best
    weights seen, so it ends on inseparable classes too. A correction is as large as the row's weight and loss make it.

    `update` goes on from those weights, with one pass over the new rows in their order. The rule is then the mean of
    the weights held after each row, with the fitted ones counted once for each training row.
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
        state = PerceptronState(data.classes, scale, _stakes_by_class(data), best, len(data))
        return PerceptronRule(data.centre, best[:, 1:] * scale, best[:, 0], bool(separated), state)


def _given_weights(data: DataView) -> Array:
    return np.ones(len(data)) if data.weights is None else data.weights * data.row_facts.weight_unit


def _stakes_by_class(data: DataView) -> Array:
    """Classes x decisions: the size of the correction for a row whose weight is given as 1."""
    stakes = np.zeros((len(data.classes), len(data.classes)))
    stakes[data.y] = stakes_of(data) / _given_weights(data)[:, None]
    return stakes


@record("fourfold_perceptron.PerceptronState")
class PerceptronState:
    """Where learning stopped, after so many `rows`. The `latest` weights act on 1 and (x − centre)·scale."""

    classes: NDArray[np.generic]
    scale: Array
    stakes: Array
    latest: Array
    rows: int
    updated: bool = False


@record("fourfold_perceptron.PerceptronRule")
class PerceptronRule(LinearRule):
    separated: bool
    state: PerceptronState | None = None

    def update(self, data: DataView) -> "PerceptronRule":
        """The rule after one pass over these rows, which are in this rule's columns."""
        from fourfold_perceptron.loops import follow

        state = self.state
        if state is None:
            raise FourfoldError(
                "This rule lacks the state that update goes on from, as do those saved by Fourfold 0.1.0. "
                "Fit again, with all the rows."
            )
        if len(data.column_names) != len(self.centre):
            raise FourfoldError(f"The rule has {len(self.centre)} columns, and the rows have {len(data.column_names)}.")
        y = data.row_facts.positions_in(state.classes)
        X = np.ones((len(data), len(self.centre) + 1))
        X[:, 1:] = (data.X - self.centre) * state.scale
        latest = state.latest.copy()
        total = np.zeros_like(latest)
        all_right = follow(X, y, state.stakes[y] * _given_weights(data)[:, None], latest, total)
        rows = state.rows + len(data)
        return PerceptronRule(
            self.centre,
            (state.rows * self.weights + total[:, 1:] * state.scale) / rows,
            (state.rows * self.offsets + total[:, 0]) / rows,
            self.separated and bool(all_right),
            attrs.evolve(state, latest=latest, rows=rows, updated=True),  # type: ignore[misc]
        )

    @property
    def notes(self) -> tuple[str, ...]:
        if self.separated:
            return ("The perceptron gets every training row right, so these rows are linearly separable.",)
        if self.state is not None and self.state.updated:
            return ("The perceptron has learned online, and decides by the mean of the weights that it has held.",)
        return ("The perceptron did not separate the training rows, and kept the best weights that it saw.",)
