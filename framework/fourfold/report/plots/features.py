"""A plot of one feature by class."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fourfold.arrays import Array
from fourfold.data.dataset import Dataset
from fourfold.data.training import TrainingSet
from fourfold.errors import FourfoldError, suggestion
from fourfold.report.plots.style import as_percent, colour, literal, name_rows, prepared

_MOST_CLASSES = 15
_MOST_LEVELS = 5
_GREYS = "#31475a", "#6b8499", "#a9b9c6", "#dbe3e9", "#c9a66b", "#eeeeee"


def feature_by_class(data: Dataset, feature: str, ax: Axes | None = None) -> Axes:
    """For a number, each class's quartiles, with whiskers to 5% and 95%. For a category, the shares of its levels.

    Args:
        data: The table.
        feature: The name of one of its usable columns.
        ax: The axes to draw on. By default, new ones.
    """
    if feature not in data.variables:
        raise FourfoldError(f'There is no feature "{feature}". {suggestion(feature, data.variables)}')
    ax = prepared(ax, (5, 2.5))
    table = data.problem.table
    if table.reception is not None and feature in table.reception.learning:
        table = TrainingSet(data).problem.table
    cells = table.values[data.rows, table.names.index(feature)]
    classes = data.classes[:_MOST_CLASSES].tolist()
    by_class = [cells[data.y == label] for label in range(len(classes))]
    if feature in table.levels:
        _shares(ax, by_class, [*table.levels[feature], "(missing)"])
    else:
        _boxes(ax, by_class)
    name_rows(ax, [str(label)[:14] for label in classes])
    ax.set_xlabel(literal(feature))
    return ax


def _boxes(ax: Axes, by_class: list[Array]) -> None:
    for row, cells in enumerate(by_class):
        if np.isnan(cells).all():
            continue
        low, lower, median, upper, high = np.nanquantile(cells, [0.05, 0.25, 0.5, 0.75, 0.95])
        ink = colour(row, len(by_class))
        ax.plot([low, high], [row, row], color=ink, linewidth=1.2)
        ax.barh(row, upper - lower, 0.5, lower, color=ink, alpha=0.55)
        ax.plot([median, median], [row - 0.3, row + 0.3], color=ink, linewidth=2)
    ax.use_sticky_edges = False
    ax.xaxis.set_major_locator(MaxNLocator(4))


def _shares(ax: Axes, by_class: list[Array], levels: list[str]) -> None:
    codes = [np.nan_to_num(cells, nan=len(levels) - 1).astype(np.intp) for cells in by_class]
    counts = np.array([np.bincount(each, minlength=len(levels)) for each in codes])
    commonest = [
        at for at in np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_LEVELS].tolist() if counts[:, at].any()
    ]
    shares = counts[:, commonest] / counts.sum(axis=1, keepdims=True)
    lefts = np.cumsum(shares, axis=1) - shares
    bars = [
        ax.barh(range(len(counts)), shares[:, at], 0.6, lefts[:, at], color=_GREYS[at]) for at in range(len(commonest))
    ]
    names = [f" {literal(levels[at], 9)}" for at in commonest]  # matplotlib hides a label that starts with _.
    style = {"frameon": False, "fontsize": 7.5, "handlelength": 0.8, "handletextpad": 0, "columnspacing": 0.6}
    ax.legend(bars, names, loc="lower center", bbox_to_anchor=(0.5, 0.95), ncols=3, **style)
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    as_percent(ax.xaxis)
