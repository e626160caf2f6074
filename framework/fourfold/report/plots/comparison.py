"""Plots of a comparison. Systems that are shown to be close to the best are drawn strongly."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from fourfold.comparison.entrants import BASELINE, REFERENCES
from fourfold.comparison.leaderboard import Leaderboard
from fourfold.comparison.results import ComparisonResults
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.metrics import ERROR
from fourfold.options import option
from fourfold.report.comparison import metric_of
from fourfold.report.diagnostics import written
from fourfold.report.plots.ranks import ranking_of
from fourfold.report.plots.style import FAINT, MARK, STRONG, as_percent, colour, legend, literal, name_rows, prepared

_MARKERS = "os^Dv<>PX*"
_REFERENCE = "#55616d"


def errors(comparison: ComparisonResults, table: str | None = None, ax: Axes | None = None) -> Axes:
    """Each system's error, loss or first metric, with its 95% interval. They are numbered from the best.

    The margin is shaded, and a triangle marks the upper bound on how far each system trails the best. With several
    sizes, each is a block of rows with a best of its own.

    Args:
        comparison: What `compare` returned.
        table: The name of a table. It may be left out if there is only one.
        ax: The axes to draw on. By default, new ones.
    """
    table = _table_named(comparison, table)
    whole = comparison.standings[table]
    ax = prepared(ax, (7, errors_height(whole)))
    labels: list[str] = []
    for part in comparison.by_size.values():
        labels += _draw_systems(ax, part.standings[table], len(labels))
    for name in filter(REFERENCES.__contains__, _shown(whole)):
        ax.plot(whole.ratings[name].interval, [len(labels)] * 2, color=_REFERENCE, linewidth=1, linestyle="--")
        ax.plot(whole.ratings[name].value, len(labels), "D", color=_REFERENCE, markerfacecolor="white", markersize=5)
        labels.append(name)
    name_rows(ax, labels)
    if whole.metric.sign > 0:
        ax.set_xlim(left=0)
    _name_risk(ax.xaxis, whole)
    ax.grid(axis="x", alpha=0.25)
    ax.set_title(comparison.titled(literal(table)), fontsize="medium")
    _explain_marks(ax, whole)
    return ax


def errors_height(board: Leaderboard) -> float:
    """In inches, with room for the title and the legend."""
    return 1.7 + 0.25 * len(board.results)


def _draw_systems(ax: Axes, board: Leaderboard, top: int) -> list[str]:
    """From the row `top` down. Returns the labels of the rows."""
    if not (names := [name for name in board.order if name not in REFERENCES]):
        return []
    sign = board.metric.sign
    best = board.ratings[board.best].value
    rows = [top - 0.45, top + len(names) - 0.55]
    ax.fill_betweenx(rows, best, best + sign * board.margin, color=STRONG, alpha=0.12, linewidth=0)
    if top:
        ax.axhline(top - 0.5, color=FAINT, linewidth=0.6)
    for row, name in enumerate(names, start=top):
        rating = board.ratings[name]
        ink = STRONG if name in board.close else FAINT
        ax.plot(rating.interval, [row, row], color=ink, linewidth=2)
        ax.plot(rating.value, row, "o", color=ink)
        if name in board.useful_bounds:
            bound = np.clip(best + sign * board.bounds[name], *rating.metric.limits)
            ax.scatter(bound, row, s=22, marker=_bound_marker(board), color=MARK, zorder=3)
    return [f"{number}. {name}" for number, name in enumerate(names, start=1)]


def _bound_marker(board: Leaderboard) -> str:
    return "<" if board.metric.sign > 0 else ">"


def _explain_marks(ax: Axes, board: Leaderboard) -> None:
    marks = {
        "best, or shown to be close": Line2D([], [], color=STRONG, marker="o", linewidth=2),
        "not shown to be close": Line2D([], [], color=FAINT, marker="o", linewidth=2),
        "reference": Line2D([], [], color=_REFERENCE, marker="D", mfc="white", ms=5, linewidth=1, linestyle="--"),
        "margin of closeness": Line2D([], [], color=STRONG, alpha=0.12, linewidth=8),
        "bound on the gap to the best": Line2D([], [], color=MARK, marker=_bound_marker(board), ms=5, linewidth=0),
    }
    below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    ax.legend(
        marks.values(),
        marks,
        title="Lines are 95% intervals.",
        loc="upper right",
        bbox_to_anchor=(1, 0),
        bbox_transform=below,
        ncols=2,
        frameon=False,
        fontsize="small",
        title_fontsize="small",
    )


def pareto_front(comparison: ComparisonResults, table: str | None = None, ax: Axes | None = None) -> Axes:
    """Error against measurements or, with costs, price. The line is the least error to be had for so much.

    Systems are numbered as in `errors`. A is "all features", and B is the baseline.
    A system whose measurements or price are unknown has no place on the axis, so a title names it instead.

    Args:
        comparison: What `compare` returned.
        table: The name of a table. It may be left out if there is only one.
        ax: The axes to draw on. By default, new ones.
    """
    table = _table_named(comparison, table)
    board = comparison.standings[table]
    ax = prepared(ax, (5, 3.6))
    marks = _marks(comparison, table)
    names = [name for name in marks if board.is_counted(name)] or [BASELINE]
    if unknown := [mark for name, mark in marks.items() if not board.is_counted(name)]:
        ax.set_title(f"not shown, of unknown size: no. {', '.join(unknown)}", fontsize=8, loc="right")
    close = {name for part in comparison.by_size.values() for name in part.standings[table].close}
    results = [board.results[name] for name in names]
    priced = any(each.price for each in results)
    x = np.array([each.price if priced else each.measurements for each in results])
    risks = np.array([board.ratings[name].risk for name in names])
    y = board.metric.sign * risks
    order = np.array([at for at in np.lexsort((risks, x)) if names[at] not in REFERENCES], dtype=int)
    front = order[np.diff(np.minimum.accumulate(risks[order]), prepend=np.inf) < 0]
    ax.step(x[front], y[front], where="post", color=MARK, linewidth=1.2, zorder=1)
    for at in reversed(range(len(results))):
        ink = STRONG if names[at] in close else FAINT
        ax.scatter(x[at], y[at], s=150, color=ink, edgecolors="white", zorder=2 + len(results) - at, clip_on=False)
        ax.text(
            x[at],
            y[at],
            marks.get(names[at], "B"),
            color="white",
            ha="center",
            va="center",
            fontsize=8,
            zorder=2.5 + len(results) - at,
        )
    if x.max() > 20 * np.median(x[x > 0] if x.any() else 1):
        ax.set_xscale("symlog", linthresh=max(x[x > 0].min(), 1))
        ax.xaxis.set_major_formatter("{x:,g}")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=not priced))
    ax.margins(0.1)
    ax.set_xlabel("price" if priced else "measurements")
    ax.set_xlim(left=max(ax.get_xlim()[0], 0))
    least, most = metric_of(board).limits
    ax.set_ylim(max(ax.get_ylim()[0], least), min(ax.get_ylim()[1], most))
    _name_risk(ax.yaxis, board)
    return ax


def errors_by_size(comparison: ComparisonResults, table: str | None = None, ax: Axes | None = None) -> Axes:
    """The error, loss or first metric against the number of features, with a line for each system.

    A system that takes no size, such as the one on all the features, is a level dashed line. A size at which a system
    failed is a break in its line.

    Args:
        comparison: What `compare` returned when it was given `sizes`.
        table: The name of a table. It may be left out if there is only one.
        ax: The axes to draw on. By default, new ones.
    """
    table = _table_named(comparison, table)
    board = comparison.standings[table]
    if not comparison.series:
        raise FourfoldError(f"No system ran at several numbers of features. Give {option('sizes')} to compare.")
    values = {name: rating.value for name, rating in board.ratings.items()}
    sized = {name for names in comparison.series.values() for name in names.values()}
    unsized = [name for name in _shown(board) if name not in sized]
    ax = prepared(ax, (7, max(3.6, 0.6 + 0.22 * (len(comparison.series) + len(unsized)))))
    lines = {}
    for position, (system, names) in enumerate(comparison.series.items()):
        if values.keys().isdisjoint(names.values()):
            continue
        heights = [values.get(name, np.nan) for name in names.values()]
        ink = colour(position, len(comparison.series))
        marker = _MARKERS[position % len(_MARKERS)]
        lines[system] = ax.plot(list(names), heights, color=ink, marker=marker, markersize=5, clip_on=False)[0]
    for position, name in enumerate(name for name in comparison.systems if name in unsized):
        dashes = (5, 2, *(1, 2) * position)
        lines[name] = ax.axhline(values[name], color=_REFERENCE, dashes=dashes, linewidth=1, zorder=1)
    legend(ax, list(lines.values()), list(lines))
    sizes = sorted(set(comparison.sizes))
    if sizes[-1] >= 20 * sizes[0] and sizes[-1] > 2 * len(sizes):
        ax.set_xscale("log")
        ax.minorticks_off()
    ticks = sizes[:: math.ceil(len(sizes) / 12)]
    ax.set_xticks(ticks, [str(size) for size in ticks])
    ax.set_xlabel("number of features")
    ax.set_title(literal(table), fontsize="medium")
    ax.grid(axis="y", alpha=0.25)
    _name_risk(ax.yaxis, board)
    return ax


def mean_ranks(comparison: ComparisonResults, ax: Axes | None = None) -> Axes:
    """Each system's mean rank over the tables.

    Args:
        comparison: What `compare` returned.
        ax: The axes to draw on. By default, new ones.
    """
    ranking = ranking_of(comparison)
    ax = prepared(ax, (7, 1 + 0.3 * len(ranking.mean_ranks)))
    for row, (name, rank) in enumerate(ranking.mean_ranks.items()):
        ax.plot(rank, row, "o", color=STRONG if name in ranking.close else FAINT, markersize=8)
    name_rows(ax, list(ranking.mean_ranks))
    ax.set(xlim=(0.8, len(ranking.mean_ranks) + 0.2), xlabel="mean rank (1 is the best)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(alpha=0.25)
    return ax


def _table_named(comparison: ComparisonResults, table: str | None) -> str:
    if table is None and len(comparison.tables) == 1:
        return next(iter(comparison.tables))
    if table not in comparison.standings:
        raise FourfoldError(f"Name a table of the comparison. {suggestion(table, comparison.tables)}")
    return str(table)


def _marks(comparison: ComparisonResults, table: str) -> dict[str, str]:
    """Each system's place at its size, and each reference's initial."""
    orders = [part.standings[table].order for part in comparison.by_size.values()]
    marks = {name: str(place) for order in orders for place, name in enumerate(order, start=1)}
    shown = _shown(comparison.standings[table])
    return {name: name[0].upper() if name in REFERENCES else marks[name] for name in shown}


def _shown(board: Leaderboard) -> list[str]:
    """A baseline that is far behind would squeeze the rest together, so the axis names it instead."""
    names = [*board.order, *board.references]
    others = [name for name in names if name != BASELINE]
    ideal = min(board.metric.sign * limit for limit in board.metric.limits)
    shortfalls = {name: board.ratings[name].risk - ideal for name in names}
    far = others and shortfalls[BASELINE] > 2 * max(shortfalls[name] for name in others)
    return others if far and board.beats_baseline else names


def _name_risk(axis: Axis, board: Leaderboard) -> None:
    metric = metric_of(board)
    baseline = board.ratings[BASELINE]
    name = f"optimistic {metric.title}" if baseline.result.optimistic else metric.title
    aside = "" if BASELINE in _shown(board) else f" (baseline {written(baseline.value, metric)})"
    axis.set_label_text(name + aside)
    if metric == ERROR:
        as_percent(axis)
