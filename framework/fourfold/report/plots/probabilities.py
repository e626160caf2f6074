"""Plots of the held-out probabilities: how well they rank the cases, and whether they mean what they say."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.errors import FourfoldError
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import wilson
from fourfold.report.plots.style import FAINT, MARK, STRONG, as_percent, colour, legend, literal, prepared

_BINS = np.array([0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.98])


def roc(result: Result, ax: Axes | None = None) -> Axes:
    """The ROC curve of the held-out decisions, whose area is `result.auc`. With many classes, one for each.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    decisions = result.held_out
    if not (labels := decisions.ranked_classes):
        raise FourfoldError("The rule does not rank these cases, so there is no ROC curve.")
    ax = prepared(ax, (5, 4.5))
    ax.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle=":")
    if len(result.classes) == 2:
        label = 1 if result.positive is None else result.positive
        (line,) = ax.plot(*decisions.roc(label), color=STRONG, clip_on=False)
        recall = list(result.recall.values())
        (mark,) = ax.plot(1 - recall[1 - label], recall[label], "o", color=MARK, markersize=8, clip_on=False)
        ax.legend([line, mark], [f"AUC {result.auc:.3f}", "the rule's threshold"], frameon=False, loc="lower right")
        ax.set(xlabel="1 − specificity", ylabel=f"sensitivity for {literal(result.classes[label], 24)}")
    else:
        lines = [ax.plot(*decisions.roc(at), color=colour(at, len(result.classes)), clip_on=False)[0] for at in labels]
        legend(ax, lines, result.classes[labels].tolist())
        ax.set(xlabel="1 − specificity", ylabel="sensitivity")
    return _unit_square(ax)


def calibration(result: Result, ax: Axes | None = None) -> Axes:
    """How often a class was the true one, against the probability that it was given, with 95% intervals.

    Of two classes it shows the positive one, or else the second. Of more, it shows each case's likeliest.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    decisions = result.held_out
    if decisions.probabilities is None:
        raise FourfoldError("The rule gives no probabilities, so there is no calibration to plot.")
    ax = prepared(ax, (5, 4.5))
    labels = decisions.probabilities.argmax(axis=1)
    what = "the likeliest class"
    if len(result.classes) == 2:
        labels[:] = 1 if result.positive is None else result.positive
        what = literal(result.classes[labels[0]], 24)
    given = decisions.probabilities[np.arange(len(labels)), labels]
    bins = np.searchsorted(_BINS, given)
    repeats = len(labels) / len(np.unique(np.concatenate(result.tests)))
    ax.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle=":")
    for among in (bins == each for each in np.unique(bins)):
        mass = decisions.mass[among]
        share = float(np.average(decisions.truths[among] == labels[among], weights=mass))
        low, high = wilson(share, min(len(np.unique(decisions.units[among])), among.sum() / repeats))
        x = np.average(given[among], weights=mass)
        ax.plot([x, x], [low, high], color=STRONG, alpha=0.45, linewidth=1.2, clip_on=False)
        ax.plot(x, share, "o", color=STRONG, markersize=5, clip_on=False)
    ax.set(xlabel=f"probability given to {what}", ylabel="share of the cases that were of it")
    return _unit_square(ax)


def error_against_decided(result: Result, ax: Axes | None = None) -> Axes:
    """The held-out error if only the surest cases are decided, against their share.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    decisions = result.held_out
    if (confidences := decisions.confidences) is None:
        raise FourfoldError("The rule gives no probabilities, so it cannot say which cases it is surest of.")
    ax = prepared(ax)
    order = np.argsort(-confidences, kind="stable")
    totals = np.cumsum(decisions.mass[order])
    errors = np.cumsum((decisions.mass * decisions.wrong)[order]) / totals
    shown = np.unique(np.linspace(len(order) // 20, len(order) - 1, 300).astype(np.intp))
    handles = ax.plot(totals[shown] / totals[-1], errors[shown], color=STRONG, clip_on=False)
    if result.held_out_decided:
        handles += ax.plot(
            result.held_out_decided, result.error_when_decided or 0.0, "o", color=MARK, markersize=8, clip_on=False
        )
        ax.legend(handles, ["at any threshold", "at the rule's own"], frameon=False, loc="upper left")
    ax.set(xlabel="share of the cases that are decided", ylabel="error among them", xlim=(0, 1))
    ax.set_ylim(bottom=0)
    as_percent(ax.xaxis)
    as_percent(ax.yaxis)
    return ax


def _unit_square(ax: Axes) -> Axes:
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    as_percent(ax.xaxis)
    as_percent(ax.yaxis)
    return ax
