"""The receptor for signals."""

import itertools
from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np

from fourfold import CaseShape, FeatureBank, FourfoldError, settings
from fourfold_signals.bank import BankBuilder
from fourfold_signals.kinds import TAPS, Source, Statistic
from fourfold_signals.shapes import Shapes

_WORDS = {
    Statistic.MEAN: "mean",
    Statistic.DEVIATION: "deviation",
    Statistic.LEAST: "minimum",
    Statistic.GREATEST: "maximum",
}
_VIEWS = {
    "": [1.0],
    " of the slope": [-0.2, 0, 0, 0, 0, 0.2],
    " of the curvature": [1.0, -2, 1],
}
_FILTER_TAPS = 9
_LEVELS = (-0.7, 0.0, 0.7)
_MOST_SPACINGS = 7
_MOST_CORRELATED = 32


@attrs.frozen
class Signals:
    """Features of each channel's intervals, spectrum, filters and shapes, and the correlations between the channels.

    The intervals are the whole, its halves, its quarters and so on, to `depth` levels, and those shifted by half. Each
    gives the mean, deviation, minimum and maximum of the signal, of its slope and of its curvature. The spectrum is cut
    into bands in the same way, and each also gives its energy. With over three channels there is a level fewer, and
    with over twelve, two. After Dempster and others (2024).

    About so many `filters` are shared among the channels. Each has nine weights, three of 2 (+) and six of −1 (-), at
    one of several spacings. It gives the root mean square of its output, and the share of the output that lies above
    −0.7, 0 and 0.7 times that. After Dempster and others (2021), but no level is learned.

    So many `shapes` of eleven points are learned in each fold. Each is the mean of like pieces of three cases of a
    class, and gives the least distance to it. After Guillaume and others (2022).
    """

    name: ClassVar[str] = "signals"
    title: ClassVar[str] = "intervals, bands, filters and shapes"
    depth: int = settings.whole(5, 0, 10)
    filters: int = settings.whole(600, 0, 100_000)
    shapes: int = settings.whole(300, 0, 100_000)

    def suits(self, shape: CaseShape) -> bool:
        return shape.image is None and shape.axis is None

    def candidates(self, shape: CaseShape) -> list[FeatureBank]:
        if shape.image is not None:
            raise FourfoldError("signals takes no images. Use the receptor images.")
        builder = BankBuilder(shape.length)
        count = len(shape.channels)
        depth = max(self.depth - (count > 3) - (count > 12), min(self.depth, 1))
        for channel in range(count):
            _add_intervals(builder, shape, channel, depth)
            _add_bands(builder, shape, channel, depth)
        _add_filters(builder, shape, self.filters)
        for first, second in itertools.combinations(range(min(count, _MOST_CORRELATED)), 2):
            places = builder.view(first, source=Source.PRODUCT, other=second)
            builder.add(
                f"{shape.channels[first]}: correlation with {shape.channels[second]}", Statistic.MEAN, 0, places
            )
        banks: list[FeatureBank] = [builder.bank()]
        if self.shapes and (spacings := _spacings(shape.length, TAPS)):
            banks.append(Shapes.of(shape, self.shapes, spacings))
        return banks


def _intervals(places: int, depth: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each. None has fewer than two places."""
    for level in range(depth):
        if places >= 2 << level:
            edges = np.linspace(0, places, (2 << level) + 1).astype(int).tolist()
            yield from zip(edges, edges[2:], strict=False)


def _add_intervals(builder: BankBuilder, shape: CaseShape, channel: int, depth: int) -> None:
    for view, weights in _VIEWS.items():
        places = builder.view(channel, weights)
        for start, stop in _intervals(places, depth):
            last = stop + len(weights) - 2
            where = f", samples {start} to {last}"
            if shape.varies:
                where = f", from {start / (shape.length - 1):.0%} to {last / (shape.length - 1):.0%} of the way"
            for statistic, word in _WORDS.items():
                name = f"{shape.channels[channel]}: {word}{view}{where * (stop - start < places)}"
                builder.add(name, statistic, start, stop)


def _add_bands(builder: BankBuilder, shape: CaseShape, channel: int, depth: int) -> None:
    """The constant part is left out. The lowest frequencies, where most signals differ, also get bands of their own."""
    places = builder.view(channel, source=Source.SPECTRUM)
    step, unit = (shape.rate / shape.length, "Hz") if shape.rate and not shape.varies else (1, "per case")
    bands = [(start + 1, stop + 1) for start, stop in _intervals(places - 1, depth)]
    bands += [(start, start + 1 + start // 4) for start in range(1, min(3 * depth, places * 3 // 4))]
    words = {Statistic.POWER: "energy", Statistic.DEVIATION: "unevenness of the spectrum", Statistic.GREATEST: "peak"}
    for start, stop in bands:
        band = f"from {start * step:.4g} to {(stop - 1) * step:.4g}" if stop - start > 1 else f"at {start * step:.4g}"
        for statistic in list(words)[: 1 if stop - start < 4 else None]:
            builder.add(f"{shape.channels[channel]}: {words[statistic]} {band} {unit}", statistic, start, stop)


def _add_filters(builder: BankBuilder, shape: CaseShape, most: int) -> None:
    peaks = itertools.combinations(range(_FILTER_TAPS), 3)
    filters = list(itertools.product(range(len(shape.channels)), _spacings(shape.length, _FILTER_TAPS), peaks))
    for position in np.sort(np.random.default_rng(0).permutation(len(filters))[:most]).tolist():
        channel, spacing, raised = filters[position]
        places = builder.view(channel, [2 if tap in raised else -1 for tap in range(_FILTER_TAPS)], spacing)
        signs = "".join("+" if tap in raised else "-" for tap in range(_FILTER_TAPS))
        name = f"{shape.channels[channel]}: filter {signs} at spacing {spacing}"
        builder.add(f"{name}, rms", Statistic.POWER, 0, places)
        for level in _LEVELS:
            builder.add(f"{name}, share above {f'{level} rms' if level else 0}", Statistic.SHARE, 0, places, level)


def _spacings(length: int, taps: int) -> list[int]:
    """From 1 to the widest at which a pattern spans three quarters of the signal."""
    widest = int(0.75 * length) // (taps - 1)
    return np.unique(np.geomspace(1, widest, _MOST_SPACINGS).round().astype(int)).tolist() if widest else []
