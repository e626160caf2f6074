"""The column that names the subject of each row.

A subject and a strong category can look the same in the numbers. So the rows of a level must be alike, and besides
either the name can only mean a subject, or the levels are codes that each keep to one class. Anything less is a batch.
"""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.clustering import Clustering, class_agreement, clustering
from fourfold_checks.levels import are_codes, can_only_be_a_subject, has_many_levels, is_a_label, label_like

_ONE_CLASS_EACH = 0.95


def subject(survey: ff.Survey) -> ff.Guess | None:
    found = {}
    for column in label_like(survey, survey.unsettled):
        if (share := _evidence(survey, column)) is not None:
            found[column] = share

    def within(finer: int, coarser: int) -> bool:
        return _lies_within(survey.cells(finer), survey.cells(coarser))

    def adds_nothing(coarser: int, finer: int) -> bool:
        """Whether a column only describes the levels of a finer one, as an age does a patient."""
        if can_only_be_a_subject(survey, coarser) or not within(finer, coarser) or within(coarser, finer):
            return False
        firsts = np.unique(survey.cells(finer), return_index=True)[1]
        return not clustering(survey, coarser, survey.features, firsts).is_strong

    standing = [column for column in found if not any(adds_nothing(column, other) for other in found)]
    # Samples cluster more tightly than the patients that they came from, but the patient is the subject.
    outermost = [one for one in standing if all(within(other, one) or not within(one, other) for other in standing)]
    if not outermost:
        return None
    strongest = max(outermost, key=lambda column: max(found[column]))
    alike = [column for column in outermost if within(strongest, column)]
    best = max(alike, key=lambda column: (can_only_be_a_subject(survey, column), is_a_label(survey, column)))
    names = survey.table.names
    aliases = [column for column in found if column != best and is_a_label(survey, column) and within(column, best)]
    cells = survey.cells(best)
    evidence = "the other features cluster by it" if found[best].is_weak else "of its name"
    return ff.Guess(
        "subject",
        "a column was taken for the subject",
        f'"{names[best]}" looks like a subject, because {evidence}. So the rows of each of its '
        f"{len(np.unique(cells[cells == cells])):,} values stay together in every test.",
        subject=names[best],
        set_aside={names[alias]: f'an id within "{names[best]}"' for alias in aliases},
    )


def _evidence(survey: ff.Survey, column: int) -> Clustering | None:
    """How the features cluster by a column, if it is a subject."""
    cells = survey.cells(column)
    named = can_only_be_a_subject(survey, column)
    if not (named or are_codes(survey, column)) or not has_many_levels(cells):
        return None
    one_class_each = class_agreement(cells, survey.y) >= _ONE_CLASS_EACH
    if not (named or one_class_each):
        return None
    share = clustering(survey, column, survey.features)
    # A name such as patient_id is an id's too, so the model loses nothing by it.
    return share if share.is_weak or (named and (one_class_each or survey.named_as_id(column))) else None


def _lies_within(finer: ff.Array, coarser: ff.Array) -> bool:
    """Whether all the rows of each level of one column share their level of another."""
    known = (finer == finer) & (coarser == coarser)
    order = np.argsort(finer[known], kind="stable")
    same_level = np.diff(finer[known][order]) == 0
    return not np.diff(coarser[known][order])[same_level].any()
