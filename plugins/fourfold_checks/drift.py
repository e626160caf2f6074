"""Rows in time order, or in runs. Shuffled folds then test on near neighbours of the training rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fourfold as ff

_MOST_ROWS = 20_000
_MOST_FEATURES = 200
_FEWEST_ROWS = 20
_BLOCKS = 5


def drift(review: ff.Review) -> Iterator[ff.Caution]:
    data = review.data
    has_an_order = data.row_facts.case_counts is None  # The cases of a table of counts have none.
    if data.has("time") or not has_an_order or not review.can_split_anew:
        return
    if (correlation := _resemblance(review)) is None:
        return
    date = next((name for name, why in data.ignored.items() if why == "a date"), None)
    yield ff.Caution(
        "drift",
        "the rows may be in time order",
        f"Neighbouring rows of a class are much alike (correlation {correlation:.2f}), so shuffled folds may test on "
        "near copies of training rows. The second figure is from tests on unbroken blocks of rows.",
        cv=_blocks(data),
        holds="when they come from the same periods or runs as these rows",
        premise="For cases from a new period or run",
        advice=f"If the rows are in time order, give {ff.option('time', date)}. "
        f"If they come in runs, name the run with {ff.option('groups')}.",
        figures={"correlation": correlation},
        date_column=date,
    )


def _resemblance(review: ff.Review) -> float | None:
    """The correlation of each row with the next of its class, if that is large, on the measurements that are used."""
    data = review.data
    survey = review.survey
    usage = review.used
    places = {name: place for place, name in enumerate(survey.table.names)}
    columns = [places[name] for name in list(usage)[:_MOST_FEATURES]]
    columns = [column for column in columns if not survey.is_text(column) and not survey.counts_the_rows(column)]
    first, second = _neighbours(data)
    if len(first) < _FEWEST_ROWS or not columns:
        return None
    y = data.y[first]
    pairs = [_within_classes(survey.table.values[data.rows[rows, None], columns], y) for rows in (first, second)]
    sizes = np.sqrt((pairs[0] ** 2).sum(axis=0) * (pairs[1] ** 2).sum(axis=0))
    correlations = (pairs[0] * pairs[1]).sum(axis=0) / np.where(sizes > 0, sizes, np.inf)
    mean = float(np.average(correlations, weights=[usage[survey.table.names[column]] for column in columns]))
    return mean if mean > max(0.4, 4 / len(first) ** 0.5) else None


def _blocks(data: ff.Dataset) -> list[tuple[ff.Indices, ff.Indices]]:
    """Splits that test on unbroken blocks of rows; or, if those would starve a class, on a block of each class."""
    folds = np.arange(len(data)) * _BLOCKS // len(data)
    shares = np.array([np.bincount(data.y[folds == fold], minlength=len(data.classes)) for fold in range(_BLOCKS)])
    if (shares > 0.8 * shares.sum(axis=0)).any() or np.count_nonzero(np.diff(data.y)) < len(data.classes):
        for label, size in enumerate(np.bincount(data.y).tolist()):
            folds[data.y == label] = np.arange(size) * _BLOCKS // size
    if data.groups is not None:
        _, first, kinds = np.unique(data.groups, return_index=True, return_inverse=True)
        folds = folds[first][kinds]
    return [(data.rows[folds != fold], data.rows[folds == fold]) for fold in np.unique(folds).tolist()]


def _neighbours(data: ff.Dataset) -> tuple[ff.Indices, ff.Indices]:
    """Pairs of rows that follow one another within a class, and that a split could part."""
    order = np.argsort(data.y, kind="stable")
    first = order[:-1]
    second = order[1:]
    apart = data.y[first] == data.y[second]
    if data.groups is not None:
        apart &= data.groups[first] != data.groups[second]
    step = max(1, len(order) // _MOST_ROWS)
    return first[apart][::step], second[apart][::step]


def _within_classes(cells: ff.Array, y: ff.Indices) -> ff.Array:
    """Each cell's rank in its class less the mean rank, so that outliers count for little. A missing value is 0."""
    for rows in (np.flatnonzero(y == label) for label in np.unique(y).tolist()):
        for column, values in enumerate(cells[rows].T):
            ordered = np.sort(values[values == values])
            ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right") - len(ordered)
            cells[rows, column] = np.where(values == values, ranks / len(rows), 0)
    return cells
