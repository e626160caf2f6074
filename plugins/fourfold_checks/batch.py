"""A column by which the features cluster and that predicts the class: a site, a month, a category of product.

The table cannot say whether new cases will come from its levels or from others. So the column stays a feature, and the
error on a new level is given too.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fourfold as ff
from fourfold_checks.clustering import class_agreement, clustering
from fourfold_checks.levels import can_only_be_a_subject, has_a_labels_name, has_many_levels, is_a_label, label_like

_LEAST_AGREEMENT = 0.03


def batch(review: ff.Review) -> Iterator[ff.Caution]:
    on_test_table = not review.splits
    if not (review.can_split_anew or on_test_table) or (column := _likeliest(review)) is None:
        return
    survey = review.data.survey
    name = survey.table.names[column]
    cells = survey.cells(column)
    known = f'come from these {len(np.unique(cells[cells == cells])):,} values of "{name}"'
    advice = ff.option("groups", name)
    if (earlier := review.data.problem.fact_columns.get("groups")) is not None:
        advice += f" and {ff.option('ignore', earlier)}"
    if column in survey.features:
        advice += f", and if not, {ff.option('keep', name)}"
    yield ff.Caution(
        "batch",
        f'the rows of one "{name}" are alike',
        f'Rows with the same "{name}" are alike, and it says something of their class. A rule may tell the class by '
        f'recognising the "{name}", which fails on a new one.',
        (name,),
        otherwise={"groups": name},
        cv=5 if on_test_table else None,
        holds="when they are like the test rows" if on_test_table else f"when they {known}",
        premise=f'For cases with a new "{name}"',
        advice=f"That takes a rule designed for them, and this one may do worse. If the model is meant for those, "
        f"give {advice}.",
        batch=name,
    )


def _likeliest(review: ff.Review) -> int | None:
    """The column by which the features cluster most, among those that predict the class or are named as subjects."""
    data = review.data
    survey = review.survey
    table = survey.table
    taken = {*data.problem.fact_columns.values(), *review.vouched_for}
    sample = np.sort(table.values[survey.rows[:: -(-len(data) // 1000)]], axis=0)
    variety = 1 + np.count_nonzero(np.diff(sample, axis=0) > 0, axis=0)
    strengths = {}
    for column in label_like(survey, [at for at, name in enumerate(table.names) if name not in taken]):
        if variety[column] <= 2 and not has_a_labels_name(survey, column):  # A yes or no has no new level.
            continue
        used = np.arange(len(data))
        if data.groups is not None:  # The rows of one group are alike anyway, so one of them speaks for each level.
            levels = np.unique(survey.cells(column), return_inverse=True)[1]
            used = np.unique(data.groups * (levels.max() + 1) + levels, return_index=True)[1]
        cells = survey.cells(column)[used]
        named = can_only_be_a_subject(survey, column)
        predicts = class_agreement(cells, survey.y[used]) >= _LEAST_AGREEMENT
        if not (named or predicts):
            continue
        measurement = has_many_levels(cells) and not is_a_label(survey, column)
        others = list(survey.features)
        if column in others and not measurement and not named and not survey.named_as_id(column):
            # One item of a questionnaire goes with the other items. That is no evidence of a batch.
            peers = {each for each in others if survey.is_text(each) == survey.is_text(column)}
            others = [each for each in others if each not in peers or not 0.5 < variety[each] / variety[column] < 2]
        share = clustering(survey, column, others, used)
        if share.is_strong or (share.is_weak and not measurement) or (named and predicts):
            strengths[column] = max(share)
    return max(strengths, key=strengths.__getitem__, default=None)
