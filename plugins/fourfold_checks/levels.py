"""What a column's name and levels say of it: whether it could name a subject or a batch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import fourfold as ff

_MANY_LEVELS = 8.5
"""Levels count by 1/Σ share², so ten of about one size are many, and forty of which one fills most rows are not."""
_EDGE = 20
_BATCHES = {
    *("site", "batch", "centre", "center", "hospital", "clinic", "lab", "plate", "run", "session", "cohort", "study"),
    *("instrument", "scanner", "machine", "device"),
}


def label_like(survey: ff.Survey, columns: Sequence[int]) -> list[int]:
    """The columns of text or whole numbers. Of a wide table's plain numbers, only those near its edges are tried."""
    if not survey.table.named:
        return []
    edges = {*columns[:_EDGE], *columns[-_EDGE:]}
    return [each for each in columns if (each in edges or is_a_label(survey, each)) and survey.may_be_codes(each)]


def is_a_label(survey: ff.Survey, column: int) -> bool:
    """Whether a column is plainly not a measurement on a scale."""
    return survey.is_text(column) or has_a_labels_name(survey, column)


def has_a_labels_name(survey: ff.Survey, column: int) -> bool:
    named_as_batch = survey.table.names[column].casefold() in _BATCHES
    return named_as_batch or survey.named_as_id(column) or survey.named_as_subject(column)


def can_only_be_a_subject(survey: ff.Survey, column: int) -> bool:
    """By its name. A `subject` may also be one that is taught, so that word needs codes under it."""
    if survey.table.names[column].casefold() == "subject":
        return not survey.is_text(column) or are_codes(survey, column)
    return survey.named_as_subject(column)


def are_codes(survey: ff.Survey, column: int) -> bool:
    """Text with digits, or whole numbers that have a label's name or fill most of their range. Amounts leave gaps."""
    if (levels := survey.table.levels.get(survey.table.names[column])) is not None:
        return all(any(map(str.isdigit, level)) for level in levels) or survey.named_as_id(column)
    cells = survey.cells(column)
    values = np.unique(cells[cells == cells])
    return has_a_labels_name(survey, column) or (len(values) > 0 and bool(2 * len(values) > np.ptp(values)))


def has_many_levels(cells: ff.Array) -> bool:
    """Whether there are many levels, of which some recur."""
    counts = np.unique(cells[cells == cells], return_counts=True)[1].astype(float)
    return bool(counts.max(initial=0) > 1 and counts.sum() ** 2 >= _MANY_LEVELS * (counts @ counts))
