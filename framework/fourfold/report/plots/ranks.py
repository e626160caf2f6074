"""The critical-difference diagram."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from fourfold.comparison.entrants import BASELINE
from fourfold.comparison.leaderboard import Ranking
from fourfold.comparison.results import ComparisonResults
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.significance import LEVEL, cliques, nemenyi_difference
from fourfold.report.plots.style import STRONG, literal, prepared

TESTS = {"wilcoxon": "Wilcoxon's test with Holm's correction", "nemenyi": "Nemenyi's test"}

_LONGEST_NAME = 26
_INK = "#222222"
_BETWEEN_BARS = 0.5
"""Heights are in lines of text, down from the axis of the ranks."""


def critical_difference(comparison: ComparisonResults, test: str = "wilcoxon", ax: Axes | None = None) -> Axes:
    """The systems along an axis of mean rank. A bar joins those that cannot be told apart at the 5% level.

    If Friedman's test finds no difference, one bar joins them all.

    Args:
        comparison: What `compare` returned, for two tables or more.
        test: With "wilcoxon", the bars follow the comparison's own p-values. With "nemenyi", they join systems whose
            mean ranks are within the critical difference, which is drawn above the axis.
        ax: The axes to draw on. By default, new ones.
    """
    if test not in TESTS:
        raise FourfoldError(f'There is no test "{test}". {suggestion(test, TESTS)}')
    ranking = ranking_of(comparison)
    ranks = ranking.mean_ranks
    ax = prepared(ax, diagram_size(ranking))
    ax.set_axis_off()
    differ: Callable[[str, str], bool] = ranking.differ
    right = float(len(ranks))
    if test == "nemenyi":
        least = nemenyi_difference(len(ranks), len(ranking.tables))
        differ = _by_ranks(ranking, least)
        _draw_ruler(ax, least)
        right = max(right, 1 + least)
    runs = cliques(list(ranks), differ)
    _draw_axis(ax, len(ranks))
    below_bars = _draw_bars(ax, [(ranks[run[0]], ranks[run[-1]]) for run in runs])
    bottom = _draw_names(
        ax, [(comparison.name_without_size(name), rank) for name, rank in ranks.items()], below_bars + 0.9
    )
    overhang = _overhang(len(ranks))
    ax.set(xlim=(1 - overhang, right + overhang), ylim=(bottom + 0.6, -3.0 if test == "nemenyi" else -1.4))
    metric = next(iter(comparison.standings.values())).ratings[BASELINE].metric
    subject = comparison.titled(f"mean rank over {len(ranking.tables)} tables, by {metric.title}")
    title = f"{subject}\na bar joins systems not told apart\nby {TESTS[test]}"
    ax.set_title(title, fontsize="medium")
    return ax


def ranking_of(comparison: ComparisonResults) -> Ranking:
    if len(sizes := list(comparison.by_size)) > 1:
        raise FourfoldError(f"Each size has ranks of its own. Give one, such as comparison.by_size[{sizes[0]}].")
    if comparison.ranking is None:
        raise FourfoldError("There are no ranks, because fewer than two tables were finished by every system.")
    return comparison.ranking


def diagram_size(ranking: Ranking) -> tuple[float, float]:
    """In inches, with room for the names on both sides."""
    longest = max(len(literal(name, _LONGEST_NAME)) for name in ranking.mean_ranks)
    return 3.4 + 0.13 * longest, 1.9 + 0.17 * len(ranking.mean_ranks)


def _by_ranks(ranking: Ranking, least: float) -> Callable[[str, str], bool]:
    some_differ = ranking.friedman is None or ranking.friedman < LEVEL
    return lambda better, worse: some_differ and ranking.mean_ranks[worse] - ranking.mean_ranks[better] > least


def _overhang(systems: int) -> float:
    return 0.05 * systems


def _draw_axis(ax: Axes, systems: int) -> None:
    ticks = range(1, systems + 1)
    ax.hlines(0, 1, systems, color=_INK, linewidth=1)
    ax.vlines(ticks, -0.3, 0, color=_INK, linewidth=1)
    for tick in ticks[:: math.ceil(systems / 20)]:
        ax.text(tick, -0.4, str(tick), ha="center", va="bottom")


def _draw_ruler(ax: Axes, length: float) -> None:
    ax.plot([1, 1 + length], [-1.8, -1.8], color=_INK, linewidth=1, marker="|")
    ax.text(1, -2.15, f"critical difference {length:.2f}", ha="left", va="bottom")


def _draw_bars(ax: Axes, spans: Sequence[tuple[float, float]]) -> float:
    """Each on the first level that has room for it. Returns the height of the lowest."""
    ends: list[float] = []
    for start, end in spans:
        level = next((at for at, taken in enumerate(ends) if start > 1.1 * taken), len(ends))
        ends[level : level + 1] = [end]
        height = _BETWEEN_BARS * (level + 1)
        ax.plot([start, end], [height, height], color=STRONG, linewidth=3.5, marker="s", ms=2.5, gid="bar", zorder=3)
    return _BETWEEN_BARS * len(ends)


def _draw_names(ax: Axes, ranks: Sequence[tuple[str, float]], top: float) -> float:
    """The better half to the left and the rest to the right, so that no lines cross. Returns the lowest height."""
    half = math.ceil(len(ranks) / 2)
    for place, (name, rank) in enumerate(ranks):
        is_left = place < half
        height = top + (place if is_left else len(ranks) - 1 - place)
        edge = 1 - _overhang(len(ranks)) if is_left else len(ranks) + _overhang(len(ranks))
        ax.plot([rank, rank, edge], [0, height, height], color=_INK, linewidth=0.7)
        label = (
            f"{literal(name, _LONGEST_NAME)} ({rank:.2f})"
            if is_left
            else f"({rank:.2f}) {literal(name, _LONGEST_NAME)}"
        )
        offset, side = (-3, "right") if is_left else (3, "left")
        ax.annotate(
            label, (edge, height), (offset, 0), textcoords="offset points", ha=side, va="center", annotation_clip=False
        )
    return top + half - 1
