"""Columns of numbers whose blanks predict the class. The rule does not use that unless it is asked to."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import fourfold as ff
from fourfold.numerics import chi_square_limit

_TELLING = 1 / 3
"""The least value of Cramér's V between the blanks and the class."""


def blanks(review: ff.Review) -> Iterator[ff.Caution]:
    if names := unused_telling_blanks(review):
        yield ff.Caution(
            "blanks",
            "the blanks predict the class",
            f"Whether {ff.listing(names, most=5)} {'is' if len(names) == 1 else 'are'} blank predicts the class. The "
            "rule does not use that, since new cases may lack a value for other reasons.",
            tuple(names),
            otherwise={"use_blanks": True},
            premise=f"With {ff.option('use_blanks', True)}",
            advice="Give it only if the blanks of new cases will arise in the same way, before the class is known.",
        )


def unused_telling_blanks(review: ff.Review) -> list[str]:
    """The columns of numbers whose blanks go closely with the class, far beyond chance, and are not used."""
    data = review.data
    survey = data.survey
    columns = [each for each in survey.features if each in data.problem.incomplete and not survey.is_text(each)]
    if not columns or data.problem.facts.get("use_blanks"):
        return []
    rows = review.independent_rows
    y = np.unique(data.y[rows], return_inverse=True)[1]
    totals = np.bincount(y)
    missing = np.array([np.bincount(y, np.isnan(survey.cells(column)[rows])) for column in columns])
    shares = missing.sum(axis=1) / len(y)
    # V is at most half the range of the classes' shares over √(share·(1 − share)), so most tables need no test.
    suspect = np.ptp(missing / totals, axis=1) ** 2 > 4 * _TELLING**2 * shares * (1 - shares)
    if not suspect.any():
        return []
    observed = np.hstack([missing, totals - missing])[suspect]
    expected = np.hstack([np.outer(shares, totals), np.outer(1 - shares, totals)])[suspect]
    statistics = ((observed - expected) ** 2 / expected).sum(axis=1)
    limit = max(len(y) * _TELLING**2, 3 * chi_square_limit(len(totals) - 1))
    return [survey.table.names[column] for column in np.array(columns)[suspect][statistics > limit]]
