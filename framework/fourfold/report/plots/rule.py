"""Plots of what a fitted rule does with its measurements."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError, suggestion
from fourfold.model.effects import typical_case
from fourfold.model.recognizer import Recognizer
from fourfold.numerics.sampling import stratified_sample
from fourfold.plugin.capabilities import ExtractorExtras, has
from fourfold.report.plots.style import FAINT, as_percent, colour, legend, literal, prepared

_MARKERS = "os^Dv<>pPX"


def best_plane(recognizer: Recognizer, data: Dataset, ax: Axes | None = None) -> Axes:
    """Up to 1500 rows, on the plane of the rule's terms that best parts the class means.

    Two classes lie along one line, and the second axis is then the one in which their spreads differ most. An
    extractor that cross-fits, such as that of `kernel_canonical`, shows each training row as if it were new.

    Args:
        recognizer: A recognizer, from `fit` or `study`.
        data: The table whose rows are used.
        ax: The axes to draw on. By default, new ones.
    """
    ax = prepared(ax, (7, 4.5))
    encoded, rows = _sample(recognizer, data, 1500)
    y = data.y[rows]
    if has(recognizer.extractor, ExtractorExtras.held_out):
        Z = recognizer.extractor.held_out(encoded[:, list(recognizer.inputs)], data.rows[rows])
    else:
        Z = recognizer.extract(encoded)
    known = ~np.isnan(Z)  # A rule may take missing values as they are. They are drawn at the mean.
    Z = np.where(known, Z, Z.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1))
    names = [literal(name) for name in recognizer.terms]
    if not names:
        raise FourfoldError("The rule measures nothing, so there is no plane to plot.")
    if len(names) > 2:
        Z = _plane(Z, y)
        names = ["the direction that parts the classes best", "the next best direction"]
    elif len(names) == 1:
        Z = np.column_stack([Z, -y + np.random.default_rng(0).uniform(-0.3, 0.3, len(y))])
        names = [*names, ""]
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
    size = 18 if len(y) < 500 else 9
    classes = len(data.classes)
    dots = [
        ax.scatter(
            Z[y == at, 0],
            Z[y == at, 1],
            size,
            color=colour(at, classes),
            marker=_MARKERS[at % 10],
            alpha=0.65,
            linewidths=0,
        )
        for at in range(classes)
    ]
    ax.set(xlabel=names[0], ylabel=names[1])
    legend(ax, dots, data.classes.tolist())
    return ax


def effect(
    recognizer: Recognizer, data: Dataset, feature: str, ax: Axes | None = None, key: bool = True, typical: bool = False
) -> Axes:
    """Each class's mean probability if every row had this value of one feature (its partial dependence).

    For a rule with no probabilities it is the share of the rows that would be decided so.
    Grey bars show how the rows are spread over the feature. A dashed line is for a blank, if the rule uses those.

    Args:
        recognizer: A recognizer, from `fit` or `study`.
        data: The table whose rows are used.
        feature: The name of one of the recognizer's features.
        ax: The axes to draw on. By default, new ones.
        key: Whether to draw the legend.
        typical: Whether to hold the other features at typical values, as `Recognizer.effects` does. Then only the
            positive class is drawn, or the second of two, and the axis suits its probabilities.
    """
    if feature not in recognizer.features:
        raise FourfoldError(f'The rule does not use "{feature}". {suggestion(feature, recognizer.features)}')
    ax = prepared(ax, (5.5, 3))
    recognizer = recognizer.unstaged() if typical else recognizer
    encoding = recognizer.schema.encoding
    sample = (
        _sample(recognizer, data, 150, least=0)[0] if not typical else typical_case(encoding, recognizer.profile)[None]
    )
    position = recognizer.features.index(feature)
    start = encoding.starts[position]
    text = encoding.categories[position]
    table = data.problem.table
    cells = table.values[data.rows, recognizer.support[position]]
    if table.reception is not None and feature in table.reception.learning:
        cells = recognizer.schema.table_of(table).values[data.rows, position]
    if text is None:
        cells = encoding.limits[feature].read(cells) if feature in encoding.limits else cells
        x, counts = _spread(cells[cells == cells])
        values = x[:, None]
        if len(x) <= 4:
            ax.set_xticks(x)
        elif max(len(f"{tick:g}") for tick in x[[0, -1]].round(3)) > 4:  # Long numbers would run into one another.
            ax.locator_params(axis="x", nbins=3)
    else:
        columns = text.columns(cells, table.levels.get(feature))
        counts = np.bincount(columns[columns >= 0], minlength=len(text.levels))
        shown = np.sort(np.argsort(-counts, kind="stable")[:12])
        x, counts, values = np.arange(float(len(shown))), counts[shown], np.eye(len(text.levels))[shown]
        levels = [name.removeprefix(f"{feature}=") for name in text.column_names(feature)]
        ax.set_xticks(x, [literal(levels[level], 12) for level in shown], rotation=40 * (len(x) > 3))
        ax.set_xlim(-0.5, len(x) - 0.5)
    shares = []
    for value in values:
        sample[:, start : start + len(value)] = value
        shares.append(_shares(recognizer, sample))
    style = "o" if text is not None else "-" if len(x) > 8 else "o:"
    only = recognizer.class_of_interest if typical else None
    drawn = list(range(len(recognizer.classes))) if only is None else [only]
    lines = [ax.plot(x, np.array(shares)[:, at], style, color=colour(at, len(shares[0])))[0] for at in drawn]
    if text is None and encoding.learned_blanks[position]:
        sample[:, start] = encoding.fills[position]
        _mark_missing(ax, _shares(recognizer, sample), drawn)
    width = 0.8 * (np.diff(x).min() if len(x) > 1 else 1)
    ax.bar(x, 0.22 * counts / max(counts.max(), 1), width, color=FAINT, alpha=0.5, transform=ax.get_xaxis_transform())
    ax.set_xlabel(literal(feature))
    if only is None:
        ax.set_ylim(-0.03, 1.03)
    else:
        ax.update_datalim([(x[0], 0)])
        ax.use_sticky_edges = False
    as_percent(ax.yaxis)
    if key:
        legend(ax, lines, recognizer.classes[drawn].tolist())
    return ax


def _mark_missing(ax: Axes, shares: Array, drawn: list[int]) -> None:
    """A level line for each class, at what the rule says if the number is missing."""
    for at in drawn:
        ax.axhline(shares[at], color=colour(at, len(shares)), linestyle="--", linewidth=1)
    where = ax.get_yaxis_transform()
    ax.annotate("if missing", (0.02, shares[drawn].max()), (0, -3), where, "offset points", va="top", size="small")


def _spread(numbers: Array) -> tuple[Array, Indices]:
    """The values at which to draw a curve, and how many of the numbers lie nearest to each."""
    distinct, counts = np.unique(numbers, return_counts=True)
    low, high = np.quantile(numbers, [0.02, 0.98])
    if len(distinct) <= 20:
        return distinct, counts
    if low == high:
        low, high = distinct[[0, -1]]
    x, step = np.linspace(low, high, 30, retstep=True)
    if (distinct % 1 == 0).all():  # Each bar must cover equally many whole numbers.
        step = np.ceil(step)
        x = np.arange(np.floor(x[0]), x[-1] + step, step)
    return x, np.histogram(numbers, len(x), (x[0] - step / 2, x[-1] + step / 2))[0]


def _shares(recognizer: Recognizer, encoded: Array) -> Array:
    outcome = recognizer.verdicts(encoded).outcome
    if outcome.probabilities is not None:
        return np.asarray(outcome.probabilities[0].mean(axis=0))
    return np.bincount(outcome.decisions[0], minlength=len(recognizer.classes)) / len(encoded)


def _sample(recognizer: Recognizer, data: Dataset, most: int, least: int | None = None) -> tuple[Array, Indices]:
    """Some rows, encoded, and their positions in the data."""
    rows, _ = stratified_sample(data.y, most, seed=0, least=least)
    table = recognizer.schema.table_of(data.problem.table.take(data.rows[rows]))
    return recognizer.schema.encoding.apply(table, np.arange(len(rows)), range(len(table.names))), rows


def _plane(Z: Array, y: Indices) -> Array:
    """Canonical variates, with a little shrinkage so that dependent and many columns do no harm."""
    y = np.unique(y, return_inverse=True)[1]
    spread = Z.std(axis=0)
    left, lengths, _ = np.linalg.svd((Z - Z.mean(axis=0)) / np.where(spread > 0, spread, 1), full_matrices=False)
    Z = np.pad(left * lengths, ((0, 0), (0, max(0, 2 - len(lengths)))))
    means = np.array([Z[y == label].mean(axis=0) for label in range(y.max() + 1)])
    within = Z - means[y]
    values, axes = np.linalg.eigh(within.T @ within / len(Z))
    whiten = axes / np.sqrt(np.maximum(values, 0) + 0.01 + Z.shape[1] / len(Z) / 2)
    Z = Z @ whiten
    within = within @ whiten
    directions = np.linalg.svd(np.sqrt(np.bincount(y))[:, None] * means @ whiten, full_matrices=False)[2][:2]
    if len(means) == 2:
        rest = within - np.outer(within @ directions[0], directions[0])
        values, axes = np.linalg.eigh(np.cov(rest[y == 0].T, bias=True) - np.cov(rest[y == 1].T, bias=True))
        directions[1] = axes[:, np.abs(values).argmax()]
    return np.asarray(Z @ directions.T)
