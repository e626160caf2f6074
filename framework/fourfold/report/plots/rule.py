"""Plots of what a fitted rule does with its measurements."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError, suggestion
from fourfold.model.recognizer import Recognizer
from fourfold.numerics.sampling import stratified_sample
from fourfold.plugin.capabilities import ExtractorExtras, has
from fourfold.report.plots.style import as_percent, colour, legend, literal, prepared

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


def effect(recognizer: Recognizer, data: Dataset, feature: str, ax: Axes | None = None, key: bool = True) -> Axes:
    """Each class's mean probability if every row had this value of one feature (its partial dependence).

    For a rule with no probabilities it is the share of the rows that would be decided so.

    Args:
        recognizer: A recognizer, from `fit` or `study`.
        data: The table whose rows are used.
        feature: The name of one of the recognizer's features.
        ax: The axes to draw on. By default, new ones.
        key: Whether to draw the legend.
    """
    if feature not in recognizer.features:
        raise FourfoldError(f'The rule does not use "{feature}". {suggestion(feature, recognizer.features)}')
    ax = prepared(ax, (5.5, 3))
    encoding = recognizer.schema.encoding
    encoded = _sample(recognizer, data, 150, least=0)[0]
    position = recognizer.features.index(feature)
    start = encoding.starts[position]
    text = encoding.categories[position]
    if text is None:
        cells = data.problem.table.values[data.rows, recognizer.support[position]]
        distinct = np.unique(cells[cells == cells][:10_000])
        low, high = np.nanquantile(cells, [0.02, 0.98])
        x = distinct if len(distinct) <= 8 else np.linspace(low, high, 30)
        values = x[:, None]
        if len(x) <= 4:
            ax.set_xticks(x)
    else:
        values = np.eye(len(text.levels))[:12]
        x = np.arange(len(values))
        levels = [name.removeprefix(f"{feature}=") for name in text.column_names(feature)]
        ax.set_xticks(x, [literal(level, 12) for level in levels[: len(x)]], rotation=40 * (len(x) > 3))
        ax.set_xlim(-0.5, len(x) - 0.5)
    shares = []
    for value in values:
        encoded[:, start : start + len(value)] = value
        shares.append(_shares(recognizer, recognizer.extract(encoded)))
    style = "-" if len(x) > 8 and text is None else "o:"
    lines = [
        ax.plot(x, each, style, color=colour(at, len(shares[0])))[0] for at, each in enumerate(np.transpose(shares))
    ]
    ax.set(xlabel=literal(feature), ylim=(-0.03, 1.03))
    as_percent(ax.yaxis)
    if key:
        legend(ax, lines, recognizer.classes.tolist())
    return ax


def _shares(recognizer: Recognizer, Z: Array) -> Array:
    outcome = recognizer.outcome(Z)
    if outcome.probabilities is not None:
        return np.asarray(outcome.probabilities[0].mean(axis=0))
    return np.bincount(outcome.decisions[0], minlength=len(recognizer.classes)) / len(Z)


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
