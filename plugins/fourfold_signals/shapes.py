"""Shapes: short patterns that are learned from the training cases, and how near a case comes to each."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fourfold import Array, CaseShape, Indices
from fourfold_signals.bank import BankBuilder, SignalBank
from fourfold_signals.kinds import TAPS, TINY, Statistic, View

_CASES_OF_A_SHAPE = 3


@attrs.frozen
class Shapes:
    """A `bank` whose patterns are still to be learned. Each will be the mean of pieces of three cases of one class.

    One piece is drawn at random, and the others are the nearest to it in their own cases. So no pattern is a piece of a
    training case, unless its class has only that one.
    """

    bank: SignalBank

    @classmethod
    def of(cls, shape: CaseShape, count: int, spacings: Sequence[int]) -> "Shapes":
        builder = BankBuilder(shape.length)
        for number in range(count):
            turn, channel = divmod(number, len(shape.channels))
            spacing = spacings[turn // 2 % len(spacings)]
            kind = View.DISTANCE if turn % 2 else View.STANDARDISED_DISTANCE
            places = builder.view(channel, np.zeros(TAPS), spacing, kind=kind)
            pattern = f"shape {turn + 1}, of {spacing * (TAPS - 1) + 1} samples{'' if turn % 2 else ', at any scale'}"
            builder.add(f"{shape.channels[channel]}: least distance to {pattern}", Statistic.LEAST, 0, places)
        return cls(builder.bank())

    @property
    def names(self) -> Sequence[str]:
        return self.bank.names

    @property
    def needs(self) -> Sequence[tuple[int, ...]]:
        return self.bank.needs

    def compute(self, samples: Array) -> Array:
        return self.bank.compute(samples)

    def only(self, features: Sequence[int]) -> "Shapes":
        return Shapes(self.bank.only(features))

    def learned(self, samples: Array, y: Indices, seed: int) -> SignalBank:
        generator = np.random.default_rng(seed)
        bank = self.bank
        count = len(bank.views)
        classes = np.unique(y)
        cases = np.empty((count, _CASES_OF_A_SHAPE), dtype=np.intp)
        labels = generator.choice(classes, count)
        for label in classes.tolist():
            members = generator.permutation(np.flatnonzero(y == label))
            starts = generator.integers(len(members), size=(np.count_nonzero(labels == label), 1))
            cases[labels == label] = members[(starts + np.arange(_CASES_OF_A_SHAPE)) % len(members)]
        patterns = np.empty((count, TAPS))
        channels = bank.sources[bank.views[:, 0], 1]
        for kind, spacing in np.unique(bank.views[:, 1:3], axis=0).tolist():
            own = np.flatnonzero((bank.views[:, 1:3] == [kind, spacing]).all(axis=1))
            # Shapes x cases x places x taps.
            windows = sliding_window_view(samples[cases[own], channels[own, None]], spacing * (TAPS - 1) + 1, axis=2)
            windows = windows[:, :, :: -(-windows.shape[2] // 500), ::spacing]
            windows = windows if kind == View.DISTANCE else _unit(windows)
            drawn = windows[np.arange(len(own)), 0, generator.integers(windows.shape[2], size=len(own))]
            nearest = np.square(windows - drawn[:, None, None]).sum(axis=3).argmin(axis=2)
            means = np.take_along_axis(windows, nearest[:, :, None, None], axis=2).mean(axis=(1, 2))
            patterns[own] = means if kind == View.DISTANCE else _unit(means)
        return attrs.evolve(bank, weights=patterns)  # type: ignore[misc]


def _unit(windows: Array) -> Array:
    centred = windows - windows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + TINY))
