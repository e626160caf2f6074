"""Which column names the subject of each row, and which ones name a batch.

The evidence for both is that, within a class, the other features cluster by the column's levels. A subject has many
levels, and becomes the group. A batch is never made the group unasked.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.clustering import Clustering, class_agreement, clustering, is_a_label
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
    found = {}
    for column in _label_like(table, columns):
        cells = table.values[rows, column]
        if not _has_many_levels(cells):
            continue
        share = clustering(table, rows, y, column, features)
        # If each level also has one class, then weak clustering is enough to give the class away.
        nested = _is_weak(share) and class_agreement(cells, y) >= _ONE_CLASS_EACH
        if share.typical >= _STRONG or nested or names_a_subject(table.names[column]):
            found[column] = share

    def within(finer: int, coarser: int) -> bool:
        return _lies_within(table.values[rows, finer], table.values[rows, coarser])

    def adds_nothing(coarser: int, finer: int) -> bool:
        """Whether a column only describes the levels of a finer one, as an age does a patient."""
        if names_a_subject(table.names[coarser]) or not within(finer, coarser) or within(coarser, finer):
            return False
        firsts = np.unique(table.values[rows, finer], return_index=True)[1]
        return clustering(table, rows[firsts], y[firsts], coarser, features).typical < _BEYOND_MEASUREMENTS

    standing = [column for column in found if not any(adds_nothing(column, other) for other in found)]
    # Samples cluster more tightly than the patients that they came from, but the patient is the subject.
    outermost = [one for one in standing if all(within(other, one) or not within(one, other) for other in standing)]
    if not outermost:
        return None
    strongest = max(outermost, key=lambda column: max(found[column]))
    alike = [column for column in outermost if within(strongest, column)]
    best = max(alike, key=lambda column: _likeness_to_an_id(table, rows, column))
    aliases = [column for column in found if column != best and is_a_label(table, column) and within(column, best)]
    return Subject(best, clusters=_is_weak(found[best]), aliases=tuple(aliases))


def find_batch(
    table: Table, rows: Indices, y: Indices, columns: Sequence[int], features: Sequence[int], groups: Indices | None
) -> int | None:
    """The column by which the features cluster most, among those that predict the class or are named as subjects."""
    strengths = {}
    sample = np.sort(table.values[rows[:: -(-len(rows) // 1000)]], axis=0)
    variety = 1 + np.count_nonzero(np.diff(sample, axis=0) > 0, axis=0)
    for column in _label_like(table, columns):
        used = np.arange(len(rows))
        if groups is not None:  # The rows of one group are alike anyway, so one of them speaks for each level.
            levels = np.unique(table.values[rows, column], return_inverse=True)[1]
            used = np.unique(groups * (levels.max() + 1) + levels, return_index=True)[1]
        cells = table.values[rows[used], column]
        named = names_a_subject(table.names[column])
        if not named and class_agreement(cells, y[used]) < 0.03:
            continue
        measurement = _has_many_levels(cells) and not is_a_label(table, column)
        others = features
        if column in features and not measurement and not named and not names_an_id(table.names[column]):
            # One item of a questionnaire goes with the other items. That is no evidence of a batch.
            text = table.names[column] in table.levels
            peers = {each for each in features if (table.names[each] in table.levels) == text}
            others = [each for each in features if each not in peers or not 0.5 < variety[each] / variety[column] < 2]
        share = clustering(table, rows[used], y[used], column, others)
        if share.typical >= _BEYOND_MEASUREMENTS or (not measurement and _is_weak(share)):
            strengths[column] = max(share)
    return max(strengths, key=strengths.__getitem__, default=None)


def _is_weak(share: Clustering) -> bool:
    """Whether there is at least weak clustering: a little in most features, or much in some."""
    return share.typical >= _WEAK or share.partial >= _STRONG


def _likeness_to_an_id(table: Table, rows: Indices, column: int) -> tuple[bool, bool, float]:
    """Of columns that part the rows alike, the id is the one that is named so, or whose numbers leave fewest out."""
    values = np.unique(table.values[rows, column])
    density = len(values) / (np.nanmax(values) - np.nanmin(values) + 1)
    return names_a_subject(table.names[column]), is_a_label(table, column), float(density)


def _label_like(table: Table, columns: Sequence[int]) -> list[int]:
    """The columns of text or whole numbers. Of a wide table's plain numbers, only those near its edges are tried."""
    if not table.named:
        return []
    edges = {*columns[:_EDGE], *columns[-_EDGE:]}
    return [column for column in columns if (column in edges or is_a_label(table, column)) and may_count(table, column)]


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
