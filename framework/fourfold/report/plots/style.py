"""What the plots have in common."""

from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from fourfold.errors import printable

STRONG = "#0b5d94"
FAINT = "#a9b4bf"
MARK = "#d55e00"

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222")


def prepared(ax: Axes | None, size: tuple[float, float] = (7, 3.6)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: object, most: int = 36) -> str:
    """A name that is short enough for a plot, and that matplotlib will not read as mathematics."""
    words = printable(str(text))
    if len(words) > most:  # Long names often differ only at their ends.
        words = f"{words[: most // 2]}…{words[most // 2 + 1 - most :]}"
    return words.replace("$", r"\$")


def colour(position: int, count: int) -> Any:
    return _COLOURS[position] if count <= len(_COLOURS) else colormaps["tab20"](position * 2 % 20 + position // 10 % 2)


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 6):g}%"))


def name_rows(ax: Axes, names: Sequence[object]) -> None:
    """One row for each name, the first at the top."""
    ax.set_yticks(range(len(names)), [literal(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[object]) -> None:
    labels = [f" {literal(name, 24)}" for name in names[:20]]  # matplotlib hides a label that starts with _.
    ax.legend(handles[:20], labels, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.3)
