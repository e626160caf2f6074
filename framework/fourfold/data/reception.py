"""The contract of a receptor, and the features that one makes of raw cases."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, Protocol

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.recordings import CaseShape, Recordings
from fourfold.errors import FourfoldError, counted, listing
from fourfold.records import record

LENGTH = "length in samples"
"""The feature that cases of different lengths have, beside the receptor's."""

_CELLS_AT_ONCE = 2_000_000


class FeatureBank(Protocol):
    """A record that computes some named features of raw cases.

    It may also have these methods:

    - `learned(samples, y, seed)` returns a bank with the same names, which has learned from those cases. It is called
      in every fold, with only its training cases. A bank without it is computed once, for all the folds.
    - `formula(pen, samples)` returns an expression for each feature, given one for each sample of each channel. The
      exports need it.
    - `regions()` says where each feature looks, for the report: its first and last sample, or in an image its top,
      left, bottom and right pixel.
    """

    @property
    def names(self) -> Sequence[str]:
        """The name of each feature. It starts with the name of its channel."""

    @property
    def needs(self) -> Sequence[tuple[int, ...]]:
        """The channels that each feature reads."""

    def compute(self, samples: Array) -> Array:
        """Cases x features, all finite. A channel that no feature needs may hold zeros.

        Args:
            samples: Cases x channels x samples.
        """

    def only(self, features: Sequence[int]) -> "FeatureBank":
        """The bank that computes just some of the features, to the same values.

        Args:
            features: Their positions, ascending.
        """


class Receptor(Protocol):
    """A part that turns each raw case into named candidate features.

    With a method `suits(shape)` that returns True, it is used for such cases when no receptor is named.
    """

    @property
    def name(self) -> str:
        """The one word by which the text form knows it."""

    def candidates(self, shape: CaseShape) -> Sequence[FeatureBank]:
        """Its banks of features. It raises a FourfoldError if it cannot take such cases.

        Args:
            shape: What the cases are like.
        """


@record("fourfold.Reception")
class Reception:
    """The features of some `banks`, for cases of one `shape`. If it `counts_samples`, their length comes last.

    `text` is that of the receptor. A recognizer keeps only the features that it has chosen.
    """

    shape: CaseShape
    banks: tuple[FeatureBank, ...]
    counts_samples: bool
    text: str = ""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*(name for bank in self.banks for name in bank.names), *[LENGTH] * self.counts_samples)

    @cached_property
    def needs(self) -> dict[str, tuple[str, ...]]:
        """The channels that each feature reads."""
        channels = self.shape.channels
        pairs = (pair for bank in self.banks for pair in zip(bank.names, bank.needs, strict=True))
        return dict.fromkeys(self.names, ()) | {name: tuple(channels[at] for at in own) for name, own in pairs}

    @cached_property
    def channels(self) -> tuple[str, ...]:
        """Those that some feature reads."""
        needed = {channel for own in self.needs.values() for channel in own}
        return tuple(channel for channel in self.shape.channels if channel in needed)

    @cached_property
    def learning(self) -> list[str]:
        """The features that must be learned in each fold."""
        return [name for bank in self.banks if _learns(bank) for name in bank.names]

    def only(self, names: Collection[str]) -> "Reception":
        kept = [(bank, [at for at, name in enumerate(bank.names) if name in names]) for bank in self.banks]
        banks = tuple(bank.only(own) for bank, own in kept if own)
        return Reception(self.shape, banks, self.counts_samples and LENGTH in names, self.text)

    def learned(self, cases: Recordings, y: Indices, seed: int) -> "Reception":
        samples = cases.samples(self.shape.length)
        banks: list[Any] = [bank.learned(samples, y, seed) if _learns(bank) else bank for bank in self.banks]  # type: ignore[attr-defined]
        if any(list(new.names) != list(old.names) for new, old in zip(banks, self.banks, strict=True)):
            raise FourfoldError("A bank of features must keep its names when it learns.")
        return Reception(self.shape, tuple(banks), self.counts_samples, self.text)

    def compute(self, cases: Recordings) -> Array:
        """Cases x `names`. They are worked through in blocks, so that only the result takes memory for each."""
        step = max(1, _CELLS_AT_ONCE // max(len(self.names), len(self.shape.channels) * self.shape.length))
        values = np.empty((len(cases), len(self.names)))
        for start in range(0, len(cases), step):
            some = cases if step >= len(cases) else cases.take(np.arange(start, min(start + step, len(cases))))
            samples = self.samples(some)
            blocks = [bank.compute(samples) for bank in self.banks] + [some.lengths[:, None]] * self.counts_samples
            values[start : start + step] = np.hstack(blocks) if blocks else 0
        if not np.isfinite(values).all():
            case, feature = np.argwhere(~np.isfinite(values))[0]
            raise FourfoldError(f'The receptor gave no number for "{self.names[feature]}" at {cases.place(case)}.')
        return values

    def samples(self, cases: Recordings) -> Array:
        """Cases x all the channels of training x their length. New cases may lack the channels that are not needed."""
        own = self.shape
        given = cases.shape
        if own.image is None and given.image is not None:
            raise FourfoldError(f"The model takes signals, and there is a picture at {cases.place(0)}.")
        if None not in (own.rate, given.rate) and own.rate != given.rate:
            raise FourfoldError(
                f"The recording at {cases.place(0)} has {given.rate:g} samples a second, and the model was fitted at "
                f"{own.rate:g}. Resample it."
            )
        if not own.varies and (odd := np.flatnonzero(cases.lengths != own.length)).size:
            length = cases.lengths[odd[0]]
            raise FourfoldError(
                f"The recording at {cases.place(odd[0])} is too {'short' if length < own.length else 'long'}: it has "
                f"{length:,} samples, and the model was fitted to cases of {own.length:,}."
            )
        samples = cases.samples(own.length)
        names = given.channels if cases.named and len(own.channels) > 1 else self._by_count(len(given.channels))
        if names == own.channels:
            return samples
        if lacking := [channel for channel in self.channels if channel not in names]:
            raise FourfoldError(f"The model needs the channel {listing(lacking)}, which the cases do not have.")
        arranged = np.zeros((len(cases), len(own.channels), own.length))
        for channel in self.channels:
            arranged[:, own.channels.index(channel)] = samples[:, names.index(channel)]
        return arranged

    def _by_count(self, count: int) -> tuple[str, ...]:
        for names in (self.shape.channels, self.channels):
            if count == len(names):
                return names
        raise FourfoldError(
            f"The cases have {counted(count, 'channel')}. Give the {len(self.shape.channels)} that the model was "
            f"fitted on, or just the {len(self.channels)} that it needs: {listing(self.channels)}."
        )


def _learns(bank: FeatureBank) -> bool:
    return getattr(bank, "learned", None) is not None


@attrs.frozen(eq=False)
class Received:
    """The raw `cases` behind a table, whose last columns are the features of the `reception` that a `receptor` made.

    Until a receptor has been applied there are only the cases. The columns that must be learned hold zeros, so that
    nothing but a training set, which fills them in for itself, can read anything from them.
    """

    cases: Recordings
    receptor: Receptor | None = None
    reception: Reception | None = None

    def take(self, rows: Indices) -> "Received":
        return attrs.evolve(self, cases=self.cases.take(rows))
