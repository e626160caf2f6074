"""Plots of the held-out probabilities: how well they rank the cases, and whether they mean what they say."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.errors import FourfoldError
from fourfold.evaluation.result import Result
from fourfold.evaluation.risks import Risks
from fourfold.report.plots.style import FAINT, MARK, STRONG, as_percent, colour, legend, literal, prepared


def roc(result: Result, ax: Axes | None = None) -> Axes:
    """The ROC curve of the held-out decisions, whose area is `result.auc`. With many classes, one for each.

    Of two classes, it is that of the result's `risk_class`.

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
        label = result.risk_position or 0
        (line,) = ax.plot(*decisions.roc(label), color=STRONG, clip_on=False)
        recall = list(result.recall.values())
        (mark,) = ax.plot(1 - recall[1 - label], recall[label], "o", color=MARK, markersize=8, clip_on=False)
        ax.legend([line, mark], [f"AUC {result.auc:.3f}", "the rule's threshold"], frameon=False, loc="lower right")
        ax.set(xlabel="1 − specificity", ylabel=f"sensitivity for {literal(result.classes[label], 24)}")
    else:
        lines = [ax.plot(*decisions.roc(at), color=colour(at, len(result.classes)), clip_on=False)[0] for at in labels]
        legend(ax, lines, result.classes[labels].tolist())
        ax.set(xlabel="1 − specificity", ylabel="sensitivity")
    return _square(ax)


def calibration(result: Result, ax: Axes | None = None) -> Axes:
    """How often a class was the true one, against the probability that it was given, with 95% intervals.

    It shows the result's `risk_class` or, if there is none, each case's likeliest. The axes end where the risks do.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    decisions = result.held_out
    if decisions.probabilities is None:
        raise FourfoldError("The rule gives no probabilities, so there is no calibration to plot.")
    ax = prepared(ax, (5, 4.5))
    likeliest = decisions.probabilities.argmax(axis=1)
    risks = result.risks or Risks(
        decisions.probabilities.max(axis=1), decisions.truths == likeliest, decisions, result.cases
    )
    ax.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle=":")
    highest = [float(risks.quantiles([0.99])[0]), 0.001]
    if (curve := risks.curve) is not None:
        ax.fill_between(curve.given, curve.low, curve.high, color=STRONG, alpha=0.15, linewidth=0)
        ax.plot(curve.given, curve.observed, color=STRONG)
        highest.append(curve.observed.max())
    groups = np.searchsorted(risks.quantiles([tenth / 10 for tenth in range(1, 10)]), risks.given)
    for among in (groups == each for each in np.unique(groups)):
        share = result.share_of(among, risks.happened)
        x = np.average(risks.given[among], weights=decisions.mass[among])
        ax.plot([x, x], share.interval, color=MARK, alpha=0.5, linewidth=1)
        ax.plot(x, share.value, "o", color=MARK, markersize=4, clip_on=False)
        highest += [float(x), share.value]
    top = min(1.1 * max(highest), 1.0)
    heights, edges = np.histogram(risks.given, 40, (0, top), weights=decisions.mass)
    ax.stairs(0.1 * top * heights / heights.max(), edges, fill=True, color=FAINT, alpha=0.6, zorder=0)
    what = "the likeliest class" if result.risks is None else literal(result.risk_class, 24)
    ax.set(xlabel=f"probability given to {what}", ylabel="share of the cases that were of it")
    return _square(ax, top)


def decision_curve(result: Result, ax: Axes | None = None) -> Axes:
    """The net benefit of treating the cases whose risk reaches each threshold, beside treating all and treating none.

    Args:
        result: What `evaluate` returned.
        ax: The axes to draw on. By default, new ones.
    """
    if (risks := result.risks) is None:
        raise FourfoldError("A decision curve needs probabilities, and either two classes or a positive one.")
    ax = prepared(ax)
    curve = risks.net_benefit
    ax.plot(curve.thresholds, 100 * curve.rule, color=STRONG, label="this rule", zorder=3)
    ax.plot(curve.thresholds, 100 * curve.treat_all, color=MARK, linestyle="--", label="treating all")
    ax.axhline(0, color=FAINT, label="treating none")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    top = 100 * max(risks.observed, 0.001)
    widest = min(max(1.1 * float(risks.quantiles([0.99])[0]), 2 * risks.observed, 0.01), 1.0)
    ax.set(xlim=(0, widest), ylim=(-0.2 * top, 1.05 * top), ylabel="net benefit in 100 cases")
    ax.set_xlabel(f"risk of {literal(result.risk_class, 24)} from which a case is treated")
    as_percent(ax.xaxis)
    return ax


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


def _square(ax: Axes, top: float = 1.0) -> Axes:
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    as_percent(ax.xaxis)
    as_percent(ax.yaxis)
    return ax
