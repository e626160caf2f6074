"""Rows that were made to fill up a rare class, each from two others of that class, as SMOTE makes them."""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.boxes import in_boxes
from fourfold_checks.lines import on_lines
from fourfold_checks.neighbourhoods import Neighbourhoods, as_points, distinct_rows, number_columns

_OVERSHOOT = 1.25
"""A class is filled up to the size of the commonest, give or take this factor."""


def interpolated(survey: ff.Survey) -> ff.Guess | None:
    distinct, original = distinct_rows(survey)
    if not survey.whole or not len(columns := number_columns(survey, distinct)):
        return None
    y = survey.y[distinct]
    some = survey.table.cells(survey.rows[:: -(-len(survey.rows) // 200)], columns)
    whole_numbers = np.count_nonzero(np.floor(some) < some, axis=0) == 0
    sample = Neighbourhoods.of_a_sample(as_points(survey, distinct, columns), y)
    made = on_lines(sample, y, whole_numbers)
    if made is None and (made := in_boxes(sample, y)) is None:
        return None
    # Mixtures lie on lines too, but in every class. So the commonest class must be real, and the others rarer.
    counts = np.bincount(survey.y)
    filled = np.bincount(y[made], minlength=len(counts)) > 0
    if filled.all() or counts[filled].max() > _OVERSHOOT * counts[~filled].max():
        return None
    left_out = made[original]
    return ff.Guess(
        "interpolated",
        "some rows were taken for interpolations, and left out",
        f"Left out {np.count_nonzero(left_out):,} rows of {ff.listing(survey.classes[filled])} that lie between two "
        "others, as SMOTE makes them. Testing on such rows gives far too low an error. Give the table as it was before "
        f"oversampling. To favour a rare class, use {ff.option('priors', 'equal')} or {ff.option('loss', 'balanced')}.",
        left_out=left_out,
    )
