"""A feature that holds consecutive whole numbers. It may be a dose, or it may only number rows that were sorted."""

from __future__ import annotations

from collections.abc import Iterator

import fourfold as ff


def counter(review: ff.Review) -> Iterator[ff.Caution]:
    survey = review.data.survey
    if not review.splits:
        return
    doubted = review.used.keys() - review.vouched_for
    for column in survey.features:
        if (name := survey.table.names[column]) in doubted and survey.counts_the_rows(column):
            yield ff.Caution(
                "id",
                "a feature may only number the rows",
                f'"{name}" holds consecutive whole numbers, as an id does, and the rule uses it.',
                (name,),
                otherwise={"ignore": [name]},
                holds=f'if "{name}" is a measurement',
                premise=f'If "{name}" only numbers the rows',
                advice=f"In that case give {ff.option('ignore', name)}.",
            )
