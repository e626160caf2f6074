"""Each class's typical signal, spectrum or image, with the chosen features marked on it."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fourfold.arrays import Array
from fourfold.data.dataset import Dataset
from fourfold.data.recordings import CaseShape
from fourfold.errors import FourfoldError
from fourfold.model.recognizer import Recognizer
from fourfold.report.plots.style import MARK, colour, legend, literal, prepared
from fourfold.report.raw import regions

MOST_MARKED = 12
MOST_CHANNELS = 6
_MOST_CLASSES = 20
_MOST_CASES = 200
_MOST_POINTS = 1000
_ACROSS = 5


def typical_cases(recognizer: Recognizer, data: Dataset, figure: Figure | None = None) -> Figure:
    """Each class's mean image, or its median signal in each of the first six channels that are needed.

    The first twelve of the recognizer's features are marked where they look, by their numbers from 1.

    Args:
        recognizer: A recognizer of raw cases, from `fit` or `study`.
        data: The raw cases.
        figure: An empty figure to draw on, which is resized to fit. By default, a new one.
    """
    reception, received = recognizer.schema.reception, data.problem.table.received
    if reception is None or received is None:
        raise FourfoldError("Only raw cases have a typical signal or image, and this is a table.")
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(layout="constrained")
    shape = received.cases.shape
    classes = data.classes[:_MOST_CLASSES].tolist()
    members = (data.rows[data.y == label] for label in range(len(classes)))
    by_class = [received.cases.take(rows[:: -(-len(rows) // _MOST_CASES)]).samples() for rows in members]
    places = regions(reception)
    marked = {at: name for at, name in enumerate(recognizer.features[:MOST_MARKED], start=1) if name in places}
    if shape.image is not None:
        means = np.array([cases.mean(axis=0).reshape(shape.image) for cases in by_class])
        _images(figure, means, classes, {number: places[name] for number, name in marked.items()})
        return figure
    channels = (reception.channels or shape.channels)[:MOST_CHANNELS]
    figure.set_size_inches(8, 0.6 + 1.7 * len(channels) + 0.17 * len(marked))
    for ax, channel in zip(figure.subplots(len(channels), sharex=True, squeeze=False)[:, 0], channels, strict=True):
        own = {number: places[name] for number, name in marked.items() if channel in reception.needs[name]}
        _signals(prepared(ax), shape, [cases[:, shape.channels.index(channel)] for cases in by_class], own)
        ax.set_ylabel(literal(channel, 20))
        ax.label_outer()
    legend(figure.axes[0], figure.axes[0].lines[: len(classes)], classes)
    return figure


def _signals(ax: Axes, shape: CaseShape, by_class: list[Array], marks: Mapping[int, tuple[int, ...]]) -> None:
    x = np.arange(shape.length) if shape.axis is None else shape.axis
    step = -(-shape.length // _MOST_POINTS)
    for label, cases in enumerate(by_class):
        lower, median, upper = np.quantile(cases[:, ::step], [0.25, 0.5, 0.75], axis=0)
        ink = colour(label, len(by_class))
        ax.plot(x[::step], median, color=ink, linewidth=1.4)
        ax.fill_between(x[::step], lower, upper, color=ink, alpha=0.15, linewidth=0)
    low, high = ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= high])
    for row, (number, ends) in enumerate(marks.items(), start=1):
        level = low - 0.11 * row * (high - low)
        ax.plot(x[list(ends)], [level, level], "|-", color="#444444", linewidth=2, markersize=6)
        ax.annotate(
            str(number), (x[list(ends)].min(), level), (-4, 0), textcoords="offset points", ha="right", va="center"
        )
    ax.set_xlabel("sample" if shape.axis is None else "wavelength")


def _images(figure: Figure, means: Array, classes: list[object], marks: Mapping[int, tuple[int, ...]]) -> None:
    """The classes come first. Each feature then has the mean of them all to itself, since boxes overlap."""
    class_rows = math.ceil(len(classes) / _ACROSS)
    down = class_rows + math.ceil(len(marks) / _ACROSS)
    figure.set_size_inches(7.5, 1.6 * down)

    def panel(place: int, image: Array, title: str) -> Axes:
        ax = figure.add_subplot(down, _ACROSS, place + 1, xticks=[], yticks=[], title=title)
        ax.imshow(image, cmap="Greys", vmin=means.min(), vmax=means.max(), interpolation="nearest")
        return ax

    for place, (image, label) in enumerate(zip(means, classes, strict=True)):
        panel(place, image, literal(label, 16))
    for place, (number, (top, left, bottom, right)) in enumerate(marks.items(), start=class_rows * _ACROSS):
        box = Rectangle((left - 0.5, top - 0.5), right - left + 1, bottom - top + 1, clip_on=False, zorder=3)
        box.set(fill=False, edgecolor=MARK, linewidth=2.5)
        panel(place, means.mean(axis=0), f"feature {number}").add_patch(box)
