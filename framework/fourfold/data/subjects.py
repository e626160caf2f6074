"""Which column names the subject of each row, and which ones name a batch.

The evidence for both is that, within a class, the other features cluster by the column's levels. A subject has many
levels, and becomes the group. A batch is never made the group unasked.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.clustering import class_agreement, clustering
from fourfold.data.roles import may_count, names_a_subject, names_an_id
from fourfold.data.table import Table

_MANY_LEVELS = 8.5
"""Levels count by 1/Σ share², so ten of about one size are many, and forty of which one fills most rows are not."""
_STRONG = 0.5
"""Clustering that marks a subject by itself."""
_BEYOND_MEASUREMENTS = 0.35
"""Features cluster somewhat by the values of any related measurement. On real tables that stays below this."""
_WEAK = 0.15
_ONE_CLASS_EACH = 0.8
_EDGE = 20


@attrs.frozen
class Subject:
    """A column of subjects. `aliases` are columns that name the same subjects, or parts of them."""

    column: int
    clusters: bool
    aliases: tuple[int, ...] = ()


def find_subject(
    table: Table, rows: Indices, y: Indices, columns: Sequence[int], features: Sequence[int]
) -> Subject | None:
    """The subject among some columns, if there is one."""
    strengths = {}
    for column in _label_like(table, columns):
        cells = table.values[rows, column]
        if not _has_many_levels(cells):
            continue
        strength = clustering(table, rows, y, column, features)
        # If each level also has one class, then weak clustering is enough to give the class away.
        nested = strength >= _WEAK and class_agreement(cells, y) >= _ONE_CLASS_EACH
        if strength >= _STRONG or nested or names_a_subject(table.names[column]):
            strengths[column] = strength
    if not strengths:
        return None
    best = max(strengths, key=lambda column: (round(strengths[column], 2), names_a_subject(table.names[column])))
    # Samples cluster more tightly than the patients that they came from, but the patient is the subject.
    for column in sorted(strengths, key=lambda column: -len(np.unique(table.values[rows, column]))):
        if _lies_within(table.values[rows, best], table.values[rows, column]) and column != best:
            firsts = np.unique(table.values[rows, best], return_index=True)[1]
            clusters_too = clustering(table, rows[firsts], y[firsts], column, features) >= _BEYOND_MEASUREMENTS
            if clusters_too or names_a_subject(table.names[column]):
                best = column
    aliases = [
        column
        for column in strengths
        if column != best
        and _is_a_label(table, column)
        and _lies_within(table.values[rows, column], table.values[rows, best])
    ]
    return Subject(best, clusters=strengths[best] >= _WEAK, aliases=tuple(aliases))


def find_batch(
    table: Table, rows: Indices, y: Indices, columns: Sequence[int], features: Sequence[int], groups: Indices | None
) -> int | None:
    """The column by which the features cluster most, among those that predict the class or are named as subjects."""
    strengths = {}
    for column in _label_like(table, columns):
        used = np.arange(len(rows))
        if groups is not None:  # The rows of one group are alike anyway, so one of them speaks for each level.
            levels = np.unique(table.values[rows, column], return_inverse=True)[1]
            used = np.unique(groups * (levels.max() + 1) + levels, return_index=True)[1]
        cells = table.values[rows[used], column]
        if not names_a_subject(table.names[column]) and class_agreement(cells, y[used]) < 0.03:
            continue
        strength = clustering(table, rows[used], y[used], column, features)
        measurement = _has_many_levels(cells) and not _is_a_label(table, column)
        if strength >= (_BEYOND_MEASUREMENTS if measurement else _WEAK):
            strengths[column] = strength
    return max(strengths, key=strengths.__getitem__, default=None)


def _label_like(table: Table, columns: Sequence[int]) -> list[int]:
    """The columns of text or whole numbers. Of a wide table's plain numbers, only those near its edges are tried."""
    if not table.named:
        return []
    edges = {*columns[:_EDGE], *columns[-_EDGE:]}
    return [
        column for column in columns if (column in edges or _is_a_label(table, column)) and may_count(table, column)
    ]


def _is_a_label(table: Table, column: int) -> bool:
    """Whether a column is plainly not a measurement on a scale."""
    name = table.names[column]
    return name in table.levels or names_an_id(name) or names_a_subject(name)


def _has_many_levels(cells: Array) -> bool:
    """Whether there are many levels, of which some recur."""
    counts = np.unique(cells[cells == cells], return_counts=True)[1].astype(float)
    return bool(counts.max(initial=0) > 1 and counts.sum() ** 2 >= _MANY_LEVELS * (counts @ counts))


def _lies_within(finer: Array, coarser: Array) -> bool:
    """Whether all the rows of each level of one column share their level of another."""
    known = (finer == finer) & (coarser == coarser)
    order = np.argsort(finer[known], kind="stable")
    same_level = np.diff(finer[known][order]) == 0
    return not np.diff(coarser[known][order])[same_level].any()
