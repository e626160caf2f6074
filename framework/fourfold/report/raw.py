"""Raw cases in words: what they are, and which channels and wavelengths a rule needs of them."""

from typing import Any

import numpy as np

from fourfold.data.dataset import Dataset
from fourfold.data.receiving import without_features
from fourfold.data.reception import Reception
from fourfold.data.recordings import CaseShape
from fourfold.errors import counted, listing
from fourfold.formatting import some
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.text import text_of
from fourfold.report.names import joined, title_of


def kind_of(shape: CaseShape) -> str:
    return "image" if shape.image is not None else "signal" if shape.axis is None else "spectrum"


def one_case(shape: CaseShape) -> str:
    """As in: a signal of 3 channels (x, y, z) and 128 samples."""
    if shape.image is not None:
        return "an image of {} x {} pixels".format(*shape.image)
    channels = ""
    if len(shape.channels) > 1:
        channels = f"{len(shape.channels)} channels ({', '.join(some(shape.channels, 12))}) and "
    if shape.axis is not None:
        return f"a spectrum of {channels}{shape.length:,} wavelengths from {shape.axis.min():g} to {shape.axis.max():g}"
    rate = "" if shape.rate is None else f", at {shape.rate:g} a second"
    length = "varying length, which is stretched to " * shape.varies
    return f"a signal of {channels}{length}{shape.length:,} samples{rate}"


def what_was_received(data: Dataset, brief: bool = False) -> list[str]:
    """Sentences on the raw cases and their receptor. There are none for an ordinary table."""
    received = data.problem.table.received
    if received is None or received.reception is None:
        return []
    reception = received.reception
    name, title = text_of(received.receptor), title_of(received.receptor)
    sentences = [
        f"Each case is {one_case(reception.shape)}.",
        f"The receptor {name} made "
        f"{counted(len(reception.names), 'candidate feature')} of each{f': {title}' * (title != name)}.",
    ]
    if brief:
        return sentences
    if useless := len(reception.names) - len(data.problem.positions) + len(data.problem.measured):
        sentences.append(f"Constant, copied or ignored candidates were set aside: {useless:,} in all.")
    if reception.learning:
        sentences.append(
            f"It learns {counted(len(reception.learning), 'candidate')} anew in each fold, from the training cases."
        )
    return sentences


def columns_set_aside(data: Dataset) -> dict[str, str]:
    """Those that are `ignored`, but for a receptor's candidates, which are only counted."""
    given = set(without_features(data.problem.table).names)
    return {name: why for name, why in data.ignored.items() if name in given}


def regions(reception: Reception) -> dict[str, tuple[int, ...]]:
    """Where each feature looks. One whose bank does not say is taken to look everywhere."""
    shape = reception.shape
    whole = (0, shape.length - 1) if shape.image is None else (0, 0, shape.image[0] - 1, shape.image[1] - 1)
    found: dict[str, tuple[int, ...]] = {}
    for bank in reception.banks:
        own = bank.regions() if hasattr(bank, "regions") else [whole] * len(bank.names)
        found |= zip(bank.names, map(tuple, own), strict=True)
    return found


def wavelengths(reception: Reception) -> dict[str, list[tuple[float, float]]] | None:
    """For spectra, the ranges that the features read in each channel, with those that touch joined."""
    if (axis := reception.shape.axis) is None:
        return None
    read = {channel: np.zeros(len(axis), dtype=int) for channel in reception.channels}
    for name, (first, last) in regions(reception).items():
        for channel in reception.needs[name]:
            read[channel][first : last + 1] = 1
    ranges = {}
    for channel, marks in read.items():
        edges = np.flatnonzero(np.diff(marks, prepend=0, append=0)).reshape(-1, 2).tolist()
        ranges[channel] = sorted((float(axis[start:end].min()), float(axis[start:end].max())) for start, end in edges)
    return ranges


def what_to_record(recognizer: Recognizer) -> list[str]:
    """Sentences on the channels, and the ranges of a spectrum, that its features read."""
    if (reception := recognizer.schema.reception) is None or not reception.channels:
        return []
    shape = reception.shape
    sentences = []
    if (total := len(shape.channels)) > 1:
        which = "all" if len(reception.channels) == total else f"{len(reception.channels)} of the"
        sentences.append(f"Record {which} {total} channels: {', '.join(reception.channels)}.")
    if shape.axis is None:
        return sentences
    whole = [(shape.axis.min(), shape.axis.max())]
    ranges = wavelengths(reception) or {}
    for channel, own in ranges.items():
        spans = joined([f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in own])
        what = "the whole spectrum," if own == whole else "only the wavelengths"
        sentences.append(f"An instrument must measure {what} {spans}{f', of {listing([channel])}' * (total > 1)}.")
    if whole in ranges.values() and any(name.endswith("corrected for scatter") for name in reception.names):
        sentences.append(
            "A feature that is corrected for scatter needs all of it. To find a few ranges for a simpler instrument, "
            "use the receptor spectrum(scatter=False)."
        )
    return sentences


def what_it_takes(recognizer: Recognizer) -> list[str]:
    """Sentences on the raw cases of a saved model."""
    if (reception := recognizer.schema.reception) is None:
        return []
    return [
        f"Each case is {one_case(reception.shape)}.",
        f"The receptor {reception.text} computes its features.",
        *what_to_record(recognizer),
    ]


def raw_summary(data: Dataset, recognizer: Recognizer) -> dict[str, Any]:
    """The `receptor`, and the `channels` and `wavelengths` that are needed. All are None for an ordinary table."""
    made, chosen = data.problem.table.reception, recognizer.schema.reception
    if made is None or chosen is None:
        return dict.fromkeys(["receptor", "channels", "wavelengths"])
    shape = made.shape
    receptor: dict[str, Any] = {"name": chosen.text, "candidates": len(made.names), "channels": shape.channels}
    receptor |= {"samples": shape.length, "rate": shape.rate, "image": shape.image}
    return {"receptor": receptor, "channels": chosen.channels, "wavelengths": wavelengths(chosen)}
