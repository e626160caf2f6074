"""The best linear rules between Gaussian classes whose covariances differ."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, PairwisePlanes, record, settings
from fourfold.numerics import DEPENDENT, Pairs, Pencil, factorise, own_covariances

_NEVER = 1e3
"""A threshold so many spreads away is never crossed."""


@attrs.frozen
class AndersonBahadur:
    """A plane between each two classes of unequal spread: w = (τSᵢ + (1 − τ)Sⱼ)⁻¹(mᵢ − mⱼ), with 0 < τ < 1.

    A class scores its least margin over the others, measured in spreads. After Anderson and Bahadur.

    `minimax` takes the τ and the threshold that make a pair's two errors equal and least, which is the safe choice
    when the priors are unknown. `minimax=False` takes those of least total error (Peterson and Mattson), and only
    that honours priors and a loss.
    """

    name: ClassVar[str] = "anderson_bahadur"
    minimax: bool = settings.flag(True)

    @property
    def honours(self) -> set[str]:
        return {"weights"} if self.minimax else {"weights", "priors", "loss"}

    def fit(self, data: DataView) -> "PairwiseRule":
        if len(data.column_names) < len(data):
            return self._fit(data)
        # Nothing is known outside the span of the rows, so a wide table is solved within it.
        standard = data.standardised()
        _, lengths, right_vectors = np.linalg.svd(standard, full_matrices=False)
        basis = right_vectors[: max(np.count_nonzero(lengths**2 > DEPENDENT * lengths[0] ** 2), 1)]
        rule = self._fit(data.with_columns(standard @ basis.T))
        return PairwiseRule(rule.classes, data.centre, rule.weights @ basis * data.moments.scale, rule.offsets)

    def _fit(self, data: DataView) -> "PairwiseRule":
        moments = data.moments
        pairs = Pairs.of(data.priors)
        columns = np.arange(len(data.column_names))
        stakes = data.priors[:, None] * np.maximum(data.loss - np.diagonal(data.loss)[:, None], 1e-12 * data.loss.max())
        odds = np.log(stakes[pairs.first, pairs.second] / stakes[pairs.second, pairs.first])[:, None]
        kept, lower = factorise(own_covariances(moments, data.X, data.space.categories).block(columns))
        weights = np.zeros((len(odds), len(columns)))
        means = (moments.deviations * moments.scale)[:, kept]
        if not len(kept):
            offsets = np.zeros(len(odds)) if self.minimax else odds[:, 0]
            return PairwiseRule(len(data.classes), data.centre, weights, offsets)
        pencil = Pencil.of(lower[1:][pairs.first], lower[1:][pairs.second], pairs.differences(means))
        tau = pencil.minimax()[0] if self.minimax else _best_tau(pencil, odds)
        distance, first, second = _projected(pencil, tau)
        threshold = (
            distance * second / (first + second) if self.minimax else _best_threshold(distance, first, second, odds)[0]
        )
        directions = pencil.directions(tau)[:, :, 0]
        spread = (first + second) / 2
        weights[:, kept] = directions / spread * moments.scale[kept]
        offsets = -((directions * means[pairs.second]).sum(axis=1) + threshold[:, 0]) / spread[:, 0]
        return PairwiseRule(len(data.classes), data.centre, weights, offsets)


@record("fourfold_bayes.PairwiseRule")
class PairwiseRule(PairwisePlanes):
    """Each lead is measured in spreads."""


def _projected(pencil: Pencil, tau: Array) -> tuple[Array, Array, Array]:
    """Along w: the distance between the means, and each class's spread. Equal means have no w, and get spreads of 1."""
    precisions = pencil.precisions(tau)
    distance = pencil.form(precisions)
    squares = (pencil.differences * precisions) ** 2
    first, second = (np.sqrt((squares * shares).sum(axis=1)) for shares in (pencil.shares, 1 - pencil.shares))
    apart = distance > DEPENDENT**2
    return distance * apart, np.where(apart, first, 1), np.where(apart, second, 1)


def _best_threshold(distance: Array, first: Array, second: Array, odds: Array) -> tuple[Array, Array]:
    """The threshold of least loss, measured from the second mean, and the logarithm of that loss.

    `odds` is the log of what missing the first class costs over what missing the second does. The threshold is where
    the weighted densities cross, unless it is better always to decide the costlier class.
    """
    from scipy.special import log_ndtr

    tilt = 2 * (odds + np.log(second / first))
    root = np.sqrt(np.maximum((distance / second) ** 2 + (1 - (first / second) ** 2) * tilt, 0))
    divisor = distance + first * root
    threshold = (distance**2 - tilt * first**2) / np.where(divisor > 0, divisor, 1)
    loss = np.logaddexp(odds + log_ndtr((threshold - distance) / first), log_ndtr(-threshold / second))
    blind = np.minimum(odds, 0)
    return np.where(loss < blind, threshold, -np.sign(odds) * _NEVER * (first + second)), np.minimum(loss, blind)


def _best_tau(pencil: Pencil, odds: Array) -> Array:
    """The loss may have several dips, so a grid on the log odds of τ comes first, and finer ones about its best."""
    best = np.zeros_like(odds)
    for reach in (8, 0.5, 1 / 32):
        grid = best + np.linspace(-reach, reach, 33)
        losses = _best_threshold(*_projected(pencil, 1 / (1 + np.exp(-grid))), odds)[1]
        best = np.take_along_axis(grid, losses.argmin(axis=1)[:, None], axis=1)
    return np.asarray(1 / (1 + np.exp(-best)))
