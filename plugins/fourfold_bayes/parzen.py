"""The Bayes rule on kernel densities."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, record, settings
from fourfold.numerics import distance_scale, row_blocks, softmax, squared_distances, stratified_sample

_WIDTHS = 13
_MOST_LEFT_OUT = 500
_TINY = 1e-300


@attrs.frozen
class Parzen:
    """A small bell on every training row: decide by qᵢ times the mean over class i of exp(−‖x − xⱼ‖² / 2h²).

    It assumes no shape for the classes. The model holds the training rows.

    `width` is h. Left out, it is the one that gives the best probabilities (by the Brier score) when each row, of at
    most 500, is left out with its group. Those tried run from the radius of the table down to 1/64 of that.
    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "parzen"
    opaque: ClassVar[bool] = True
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    width: float | None = settings.number(None, 0, above=True)
    scale: bool = settings.flag(True)

    def fit(self, data: DataView) -> "ParzenRule":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else np.ones(len(data.column_names))
        rows = (data.X - data.centre) * scale
        members = np.eye(len(data.classes))[data.y] * data.mass[:, None]
        width = self.width or _best_width(data, rows, members)
        return ParzenRule(data.centre, scale, rows, members, width, tuned=self.width is None)


@record("fourfold_bayes.ParzenRule")
class ParzenRule:
    """The training `rows` are in units of (x − centre)·scale. `members` holds each one's weight under its class."""

    centre: Array
    scale: Array
    rows: Array
    members: Array
    width: float
    tuned: bool

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Leave-one-out chose a width of {self.width:.3g} for the kernel.",) if self.tuned else ()

    def scores(self, X: Array) -> Array:
        sums = np.empty((len(X), self.members.shape[1]))
        for rows in row_blocks(len(X), len(self.rows)):
            squares = squared_distances((X[rows] - self.centre) * self.scale, self.rows)
            sums[rows] = _kernels(squares, self.width) @ self.members
        return np.log(sums + _TINY)

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))


def _kernels(squares: Array, width: float) -> Array:
    """The kernels over that of the nearest row, so that they cannot all vanish. It overwrites the squares."""
    squares -= squares.min(axis=1, keepdims=True)
    squares /= -2 * max(width * width, _TINY)
    return np.exp(squares, out=squares)


def _best_width(data: DataView, scaled: Array, members: Array) -> float:
    widest = float(data.mass @ (scaled**2).sum(axis=1) / len(data)) ** 0.5 or 1.0
    left_out, stands_for = stratified_sample(data.y, _MOST_LEFT_OUT, data.seed)
    mass = data.mass[left_out] * stands_for
    losses = np.zeros(_WIDTHS)
    for block in row_blocks(len(left_out), 4 * len(data)):
        hidden = data.hidden_from(left_out[block])
        seeing = ~hidden.all(axis=1)
        rows = left_out[block][seeing]
        kernels = _kernels(np.where(hidden[seeing], np.inf, squared_distances(scaled[rows], scaled)), widest)
        sums = np.empty((_WIDTHS, len(rows), members.shape[1]))
        for each in sums:
            np.matmul(kernels, members, out=each)
            kernels *= kernels  # This divides the width by √2.
        misses = sums / sums.sum(axis=2, keepdims=True) - np.eye(members.shape[1])[data.y[rows]]
        losses += (misses**2).sum(axis=2) @ mass[block][seeing]
    return float(widest * 0.5 ** (np.argmax(losses <= losses.min() + 1e-6 * len(data)) / 2))
