"""Which Gaussian rules to leave untried in spaces of many columns.

A quadratic rule there costs many times what a linear one does. Its noise grows with the square of the columns, so one
that is clearly behind on the leading columns is not tried on more. Only the training rows have a say in that.
"""

from collections.abc import Sequence

import numpy as np

from fourfold import Array, DataView, Discriminant, Extractor, GaussianFamily, Indices, Subset
from fourfold.numerics import Densities

MOST_COLUMNS = 256
"""With no more columns than this, or no more rows, every rule is cheap and is tried."""

_STANDARD_ERRORS = 2
"""A rule is clearly behind by so many standard errors of the difference."""


def worth_trying(
    discriminants: Sequence[Discriminant], extractors: Sequence[Extractor], train: DataView
) -> list[set[int]]:
    """For each discriminant, the positions of the extractors to try it with."""
    tried = [set(range(len(extractors))) for _ in discriminants]
    wide = {at for at, each in enumerate(extractors) if isinstance(each, Subset) and each.width > MOST_COLUMNS}
    blends = {at: each.blend for at, each in enumerate(discriminants) if isinstance(each, GaussianFamily)}
    linear = [blend for blend in blends.values() if blend[0] == 1]
    quadratic = {at: blend for at, blend in blends.items() if blend[0] < 1}
    if not wide or not linear or not quadratic or len(train) <= MOST_COLUMNS:
        return tried
    widest = max((extractors[at] for at in sorted(wide)), key=lambda each: each.width)
    columns = _telling_columns(train, widest.columns)
    # The steadiest quadratic rule suffers least from the width. It meets the linear rule that is most like it.
    challenger = max(quadratic.values())
    holder = min(linear, key=lambda blend: abs(blend[1] - challenger[1]))
    if not columns or _clearly_behind(train.select(columns), challenger, holder):
        for position in quadratic:
            tried[position] -= wide
    return tried


def _telling_columns(train: DataView, columns: Sequence[int]) -> list[int]:
    """The leading columns, but for categories with so many levels that a pair of them would have more cells than rows.

    An indicator's variance only repeats its mean, so on those a quadratic rule has nothing more to learn.
    """
    return [column for column in columns if column not in train.rare_levels][:MOST_COLUMNS]


def _clearly_behind(data: DataView, challenger: tuple[float, float], holder: tuple[float, float]) -> bool:
    """Whether one blend loses clearly more than another, when both learn from half of each class."""
    if np.bincount(data.y).min() < 6:
        return False
    order = np.argsort(data.y, kind="stable")
    half = data.take(np.sort(order[::2]))
    rest = np.sort(order[1::2])
    differences = _losses(data, half, rest, challenger) - _losses(data, half, rest, holder)
    return bool(differences.mean() > _STANDARD_ERRORS * differences.std() / np.sqrt(len(rest)))


def _losses(data: DataView, half: DataView, rest: Indices, blend: tuple[float, float]) -> Array:
    """The error on each of the `rest` of the rows. Every class counts alike, so that a rare one is not overlooked."""
    even = np.full(len(data.classes), 1 / len(data.classes))
    decisions = Densities.fit(half.moments, even, *blend).scores(data.X[rest]).argmax(axis=1)
    truth = data.y[rest]
    return np.asarray((decisions != truth) / np.bincount(truth)[truth])
