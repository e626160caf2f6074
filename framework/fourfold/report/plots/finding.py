"""Plots of a design and of its held-out decisions."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from fourfold.errors import FourfoldError
from fourfold.evaluation.closeness import risk
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.formatting import count
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.candidate import Candidate
from fourfold.report.menu import by_price, unit_of_size
from fourfold.report.plots.style import FAINT, MARK, STRONG, as_percent, literal, name_rows, prepared
from fourfold.report.rare import rare_outcome


def menu(finding: Finding, ax: Axes | None = None) -> Axes:
    """The held-out error, or the loss if one was given, of each size or price in the menu.

    For a rare outcome it is the AUC, since the error then hardly changes. With a test table, every point still
    comes from folds of the training table.

    Args:
        finding: What `study` returned.
        ax: The axes to draw on. By default, new ones.
    """
    if len(finding.sizes) < 2:
        raise FourfoldError("The system tried only one size, so there is no menu to plot.")
    ax = prepared(ax)
    result = finding.menu_result
    if by_price(finding):
        unit = "mean price"
        x = [row.result.price for row in finding.sizes]
        own = result.price
    else:
        unit = unit_of_size(finding)
        x = [row.size for row in finding.sizes]
        own = result.measurements if unit == "measurements" else result.terms
    results = [row.result for row in finding.sizes]
    by_auc = rare_outcome(finding.result) is not None and all(each.auc_interval for each in (*results, result))
    intervals: Any = [each.auc_interval if by_auc else each.loss_interval or each.interval for each in results]
    heights = np.array([each.auc if by_auc else risk(each) for each in (*results, result)])
    low, high = np.transpose(intervals)
    band = ax.fill_between(x, low, high, color=STRONG, alpha=0.13, linewidth=0)
    (line,) = ax.plot(x, heights[:-1], "o-", color=STRONG, markersize=4, linewidth=1.4)
    (mark,) = ax.plot(own, heights[-1], "o", color=MARK, markersize=9, clip_on=False)
    if min(*x, own) > 0 and max(x) > 12 * min(x):
        ax.set_xscale("log")
        ax.minorticks_off()
        ax.xaxis.set_major_formatter(ScalarFormatter())
    if not by_price(finding):
        ax.set_xticks(x)
    measure = "AUC" if by_auc else "error" if result.loss is None else "mean loss"
    ax.set(xlabel=unit, ylabel=f"{'optimistic' if result.optimistic else 'held-out'} {measure}")
    ax.set_ylim(bottom=min(0.5, low.min()) if by_auc else 0)
    if measure == "error":
        as_percent(ax.yaxis)
    ax.legend([line, band, mark], ["each row of the menu", "95% interval", "this system, on average"], frameon=False)
    return ax


def error_against_size(recognizer: Recognizer, ax: Axes | None = None) -> Axes:
    """The criterion's estimate for the best candidate of each size.

    The size is the number of measurements or, if the rule decides from terms that are made of them, of terms.

    Args:
        recognizer: A recognizer, from `fit` or `study`.
        ax: The axes to draw on. By default, new ones.
    """
    by_terms = recognizer.makes_terms
    ax = _path(recognizer, (lambda each: each.width) if by_terms else (lambda each: len(each.features)), prepared(ax))
    ax.set_xlabel("terms" if by_terms else "measurements")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if ax.dataLim.x1 > 80:
        ax.set_xscale("log")
        ax.set_xlim(0.9, ax.dataLim.x1 * 1.1)
        ax.xaxis.set_major_formatter(ScalarFormatter())
    return ax


def error_against_price(recognizer: Recognizer, ax: Axes | None = None) -> Axes:
    """The criterion's estimate for the best candidate at each price.

    Args:
        recognizer: A recognizer, from `fit` or `study`.
        ax: The axes to draw on. By default, new ones.
    """
    ax = _path(recognizer, lambda each: each.price, prepared(ax), stairs=True)
    ax.set_xlabel("price")
    return ax


def frequencies(result: Result, chosen: Collection[str] | None = None, ax: Axes | None = None, most: int = 25) -> Axes:
    """The share of the folds that chose each feature.

    Args:
        result: What `evaluate` returned.
        chosen: The features to draw dark, such as those of the final rule.
        ax: The axes to draw on. By default, new ones.
        most: The most features to show.
    """
    shown = [(name, share) for name, share in result.frequencies.items() if share or name in (chosen or ())][:most]
    ax = prepared(ax, (7, 1 + 0.25 * len(shown)))
    names = [name for name, _ in shown]
    colours = [STRONG if chosen is None or name in chosen else FAINT for name in names]
    ax.barh(range(len(shown)), [share for _, share in shown], color=colours, height=0.7)
    name_rows(ax, names)
    ax.set(xlim=(0, 1), xlabel="share of the folds")
    as_percent(ax.xaxis)
    return ax


def confusion(result: Result, ax: Axes | None = None) -> Axes:
    """Held-out rows by true class and decision. The shade is the share of the true class.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    ax = prepared(ax, (5, 4.5))
    counts = result.confusion
    size = len(result.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if size > 15:
        as_percent(ax.figure.colorbar(image, ax=ax, shrink=0.6).ax.yaxis)
    if size <= 40:
        labels = [literal(label, 20) for label in result.classes]
        slanted = size * max(map(len, labels)) > 30
        ax.set_xticks(range(size), labels, rotation=40 * slanted, ha="right" if slanted else "center")
        ax.set_yticks(range(size), labels)
    for true, decided in np.argwhere(counts >= (0.05 if size > 4 else 0)).tolist() if size <= 15 else ():
        ink = "white" if shares[true, decided] > 0.55 else "black"
        text = count(counts[true, decided]) if counts.max() < 1000 else f"{counts[true, decided]:,.0f}"
        ax.text(decided, true, text, ha="center", va="center", color=ink, fontsize=10 if size <= 7 else 7.5)
    ax.set(xlabel="decided as", ylabel="true class")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def _path(recognizer: Recognizer, cost: Callable[[Candidate], float], ax: Axes, stairs: bool = False) -> Axes:
    judged = [each for each in recognizer.path if each.estimate is not None]
    picked = recognizer.picked
    if not judged or picked.estimate is None:
        raise FourfoldError("There was only one candidate, so there is no path to plot.")
    best = {cost(each): each for each in sorted(judged, key=lambda each: -(each.estimate or 0.0))}
    x = sorted(best)
    y, error = np.array([(best[at].estimate, best[at].standard_error) for at in x], dtype=float).T
    ax.plot(x, y, "o", color=STRONG, markersize=3.5)
    if stairs:
        so_far = [int(y[: at + 1].argmin()) for at in range(len(y))]
        y = y[so_far]
        error = error[so_far]
    shape: Any = {"step": "post"} if stairs else {}
    band = ax.fill_between(x, np.maximum(y - error, 0), y + error, color=STRONG, alpha=0.13, linewidth=0, **shape)
    (line,) = ax.plot(x, y, color=STRONG, linewidth=1.4, drawstyle="steps-post" if stairs else "default")
    (mark,) = ax.plot(cost(picked), picked.estimate, "o", color=MARK, markersize=9, clip_on=False)
    name, is_share = _estimate_name(recognizer)
    ax.set_ylabel(f"{name} in the inner folds (optimistic)")
    if is_share:
        ax.set_ylim(bottom=0)
        as_percent(ax.yaxis)
    ax.legend([line, band, mark], ["best candidate", "one standard error", "picked"], frameon=False)
    return ax


def _estimate_name(recognizer: Recognizer) -> tuple[str, bool]:
    """What the criterion's estimates are of, and whether they are shares."""
    name = recognizer.texts[3].partition("(")[0].rpartition(".")[2]
    if name != "error":
        return name, False
    return ("error", True) if recognizer.loss is None else ("mean loss", False)
