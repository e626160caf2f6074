"""How alike the tested rows are: which are copies, and how closely the rows of one subject agree."""

from collections.abc import Sequence

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset, partial_dataset
from fourfold.data.table import Table

_MOST_ROWS = 20_000


def copies_in(data: Dataset) -> Indices | None:
    """A number for each row, which its copies share; None if there are no copies."""
    if data.row_facts.case_counts is not None:  # Its equal rows were found to be independent cases.
        return None
    if not data.problem.has_subjects:
        return data.groups
    # The copies were merged into the subjects, so they are sought again without those.
    table = data.problem.table
    return copies_among(table, data.rows, [table.names[position] for position in data.problem.positions], data.y)


def copies_among(table: Table, rows: Indices, names: Sequence[str], y: Indices) -> Indices | None:
    """The same for some rows and columns of any table. `y` holds the classes of those rows."""
    if not names:
        return None
    positions = {name: position for position, name in enumerate(table.names)}
    values = table.values[rows[:, None], np.array([positions[name] for name in names])]
    levels = {name: table.levels[name] for name in names if name in table.levels}
    return partial_dataset(Table(tuple(names), values, levels), y, keep=list(names)).groups


def intraclass_correlation(values: Array, y: Indices, groups: Indices) -> float:
    """The correlation between two rows of one group and class, from 0 to 1, by analysis of variance on ranks."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    values = values[rows]
    y = y[rows]
    ranks = np.zeros(len(rows))
    for label in (labels := np.unique(y).tolist()):
        own = values[y == label]
        ordered = np.sort(own)
        ranks[y == label] = (np.searchsorted(ordered, own) + np.searchsorted(ordered, own, "right")) / len(own) - 1
    cells = np.unique(groups[rows] * (y.max(initial=0) + 1) + y, return_inverse=True)[1]
    sizes = np.bincount(cells)
    if not len(labels) < len(sizes) < len(rows) or not ranks.any():
        return 0.0
    means = np.bincount(cells, ranks) / sizes
    between = sizes @ means**2 / (len(sizes) - len(labels))
    within = np.square(ranks - means[cells]).sum() / (len(rows) - len(sizes))
    typical_size = (len(rows) - (sizes[cells] / np.bincount(y)[y]).sum()) / (len(sizes) - len(labels))
    return max(float((between - within) / (between + (typical_size - 1) * within)), 0.0) if between else 0.0
