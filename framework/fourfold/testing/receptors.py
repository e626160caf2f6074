"""The checks of a receptor. Each runs on every kind of raw case that the receptor takes."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np

from fourfold.arrays import Array
from fourfold.data.reception import Receptor
from fourfold.data.recordings import CaseShape
from fourfold.errors import FourfoldError, listing
from fourfold.model import model_file
from fourfold.plugin.pen import EXACT, FUNCTIONS, Pen
from fourfold.testing.subject import Subject, alike, expect

_Y = np.arange(12) % 3
_SHAPES = (
    CaseShape(("left", "right"), 32, rate=50.0),
    CaseShape(("light",), 32, axis=900.0 + 2 * np.arange(32)),
    CaseShape(("image",), 80, image=(8, 10)),
)


def _candidates(subject: Subject) -> Iterator[tuple[CaseShape, Any, Array]]:
    """Each bank as the receptor makes it, with the shape of its cases and some samples."""
    refusals = []
    for shape in _SHAPES:
        try:
            banks = cast(Receptor, subject.given).candidates(shape)
        except FourfoldError as refusal:
            refusals.append(str(refusal))
            continue
        expect(len(banks), "`candidates` gave no bank.")
        samples = np.random.default_rng(0).random((len(_Y), len(shape.channels), shape.length))
        samples.flags.writeable = False
        yield from ((shape, bank, samples) for bank in banks)
    expect(len(refusals) < len(_SHAPES), f"It refused signals, spectra and images alike: {' '.join(refusals[:1])}")


def _learned(bank: Any, samples: Array) -> Any:
    return bank if getattr(bank, "learned", None) is None else bank.learned(samples, _Y, 0)


def _banks(subject: Subject) -> Iterator[tuple[Any, Array]]:
    return ((_learned(bank, samples), samples) for _, bank, samples in _candidates(subject))


def _some(bank: Any) -> list[int]:
    """Up to twelve features from all over a bank, without its first unless that is the only one."""
    return sorted(set(np.linspace(len(bank.names) - 1, min(1, len(bank.names) - 1), 12).astype(int).tolist()))


def feature_names(subject: Subject) -> None:
    """Give each feature a name of its own that starts with one of its channels, and list those in `needs`."""
    names: Counter[tuple[tuple[str, ...], str]] = Counter()
    for shape, bank, _ in _candidates(subject):
        expect(len(bank.names) == len(bank.needs), "`names` and `needs` differ in length.")
        for name, needs in zip(bank.names, bank.needs, strict=True):
            channels = tuple(shape.channels[at] for at in needs)
            expect(name.startswith(channels), f'"{name}" does not start with a channel that it needs.')
            names[shape.channels, name] += 1
    repeated = [name for (_, name), count in names.items() if count > 1]
    expect(not repeated, f"More than one feature is named {listing(repeated, most=3)}.")


def seeded_learning(subject: Subject) -> None:
    """`learned` must keep the names and needs, and draw every random choice from its seed."""
    for _, bank, samples in _candidates(subject):
        first, second = _learned(bank, samples), _learned(bank, samples)
        is_kept = list(first.names) == list(bank.names) and list(first.needs) == list(bank.needs)
        expect(is_kept, "Learning changed the names or the needs.")
        expect(alike(first.compute(samples), second.compute(samples)), "The same cases and seed gave other values.")


def finite_values(subject: Subject) -> None:
    """`compute` must give a finite number for each case and feature, even where a case is flat."""
    for bank, samples in _banks(subject):
        for cases in (samples, np.zeros_like(samples)):
            values = bank.compute(cases)
            expect(np.shape(values) == (len(cases), len(bank.names)), f"It gave the shape {np.shape(values)}.")
            expect(np.isfinite(values).all(), "A value is not finite.")


def cases_alone(subject: Subject) -> None:
    """Compute each case from its own samples. Whatever comes from other cases belongs in `learned`."""
    for bank, samples in _banks(subject):
        expect(alike(bank.compute(samples[3:4]), bank.compute(samples)[3:4]), "A case depends on the others.")


def some_features(subject: Subject) -> None:
    """`only` must give a bank with the names, the needs and the values of just those features."""
    for bank, samples in _banks(subject):
        some = _some(bank)
        part = bank.only(some)
        described = [(bank.names[at], bank.needs[at]) for at in some]
        expect(list(zip(part.names, part.needs, strict=True)) == described, "`only` gave other names or needs.")
        expect(alike(part.compute(samples), bank.compute(samples)[:, some]), "`only` gave other values.")


def unneeded_channels(subject: Subject) -> None:
    """List in `needs` every channel that a feature reads. The others may not have been measured."""
    for bank, samples in _banks(subject):
        for channel in range(samples.shape[1]):
            others = [at for at, needs in enumerate(bank.needs) if channel not in needs]
            without = samples.copy()
            without[:, channel] = 0
            is_unread = alike(bank.compute(without)[:, others], bank.compute(samples)[:, others])
            expect(is_unread, "A feature changed with a channel that it does not need.")


def saving(subject: Subject) -> None:
    """Declare each bank with @fourfold.record, and keep all that it needs in its fields."""
    for bank, samples in _banks(subject):
        part = bank.only(_some(bank))
        with tempfile.TemporaryDirectory() as folder:
            model_file.write(part, path := Path(folder, "bank"))
            loaded: Any = model_file.read(path)
        expect(alike(loaded.compute(samples), part.compute(samples), 1e-12), "The loaded bank gives other values.")


def formula(subject: Subject) -> None:
    """`formula` must write, with the Pen, the same sums that `compute` works out."""
    for bank, samples in _banks(subject):
        if not hasattr(bank, "formula"):
            continue
        part = bank.only(_some(bank))
        pen = Pen(EXACT, [0, 1])
        inputs = [[pen.name(f"s{channel}_{at}") for at in range(len(own))] for channel, own in enumerate(samples[0])]
        written = part.formula(pen, inputs)
        values: dict[str, Any] = {name: getattr(math, name) for name in FUNCTIONS}
        values |= {inputs[channel][at]: float(sample) for (channel, at), sample in np.ndenumerate(samples[0])}
        exec("\n".join([*pen.lines, f"found = [{', '.join(written)}]"]), values)
        expect(alike(values["found"], part.compute(samples)[0]), "The formula gives other values.")


CHECKS = (feature_names, seeded_learning, finite_values, cases_alone, some_features, unneeded_channels, saving, formula)
