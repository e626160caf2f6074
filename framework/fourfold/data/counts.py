"""Whole-number weights as repeated rows: which rows count independent cases, and the pieces that they are dealt into.

A row of a table of counts stands for cases that are equal by chance, and those belong on both sides of a split. A row
with a survey weight, or one that was oversampled, is one case. Its repeats would be copies, so it stays whole. To split
such a row is to test on training rows, so the rows of a class are split only if chance explains their repeats.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import Table

_MOST_PIECES = 20_000
"""Up to so many cases, each is a piece of its own. More make about so many pieces, or one for each row and lot."""
_FEWEST_LOTS = 20
_MOST_LOTS = 100
_MOST_COLUMNS = 128
_FEWEST_FINE_VALUES = 5
_LISTED_EVENLY = 0.8
_DEPENDENCE = 2.2
"""Columns that depend on one another may repeat rows so many times as often as independent ones would."""
_STANDARD_ERRORS = 3


@attrs.frozen(eq=False)
class Pieces:
    """Each piece's row among those that were dealt, its weight, and the number of independent cases that it holds.

    Where a piece may hold several, each case was put in one of the `lots` at random. A lot is then a sample of the
    whole table, so splitting the lots is splitting the cases.
    """

    rows: Indices
    weights: Array
    counts: Array
    lots: Indices | None


def pieces_of(
    table: Table, rows: Indices, y: Indices, weights: Array, features: Sequence[int], others: Sequence[Array]
) -> Pieces | None:
    """Deal out the cases of those `rows` that count independent ones. None if no row counts more than one.

    `y`, `weights` and `others` are for just these rows. `others` are any further columns that tell them apart.
    """
    if not features or not 2 <= weights.max() <= 2**53 or (weights != weights.round()).any():
        return None
    columns = [_codes(table.values[rows, position]) for position in features[:_MOST_COLUMNS]]
    coarse = not any(map(_is_fine, columns))
    columns += [codes for codes in map(_codes, others) if not _is_fine(codes)]
    patterns = _patterns(columns)
    if not _listed_evenly(_patterns([patterns, y])):
        return None
    whole = np.ones(len(y), dtype=bool)
    for label in np.unique(y[weights > 1]).tolist():
        own = y == label
        # A class that has most of what the other classes' cases show has been seen nearly in full.
        complete = weights[~own] @ np.isin(patterns[~own], patterns[own]) > weights[~own].sum() / 2
        whole[own] = not (complete or (coarse and _repeat_by_chance([codes[own] for codes in columns], weights[own])))
    return None if whole.all() else _dealt(weights, whole)


def _codes(column: Array) -> Indices:
    return np.unique(column, return_inverse=True)[1]


def _patterns(columns: Sequence[Indices]) -> Indices:
    """A number from 0 up for each combination of codes, found by a hash."""
    generator = np.random.default_rng(0)
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for codes in columns:
        keys += generator.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes]
    return np.unique(keys, return_inverse=True)[1]


def _is_fine(codes: Indices) -> bool:
    """Whether many rows have a value that no other row has."""
    return bool(np.count_nonzero(np.bincount(codes) == 1) > max(len(codes) / 4, _FEWEST_FINE_VALUES))


def _listed_evenly(patterns: Indices) -> bool:
    """Whether nearly every pattern has the same number of rows, as it has in a table of counts.

    In a list of respondents, the common patterns have more rows than the rare ones.
    """
    rows = np.bincount(patterns)
    return bool(np.bincount(rows).max() >= _LISTED_EVENLY * len(rows))


def _repeat_by_chance(columns: Sequence[Indices], weights: Array) -> bool:
    """Whether cases that are drawn a column at a time repeat about as often as these.

    Where the columns depend closely on one another, they do not. A sample of such cases still shows itself: most rows
    occur once, and the others are those with the common values.
    """
    total = weights.sum()
    generator = np.random.default_rng(0)
    draws = int(min(total, 10 * len(weights)))
    shares = (np.bincount(codes, weights) / total for codes in columns)
    expected = _patterns([generator.choice(len(each), draws, p=each) for each in shares]).max() + 1
    found = _patterns(columns).max() + 1
    if total / found - 1 <= _DEPENDENCE * (total / expected - 1):
        return True
    commonness = np.sum([np.log(np.bincount(codes)[codes]) for codes in columns], axis=0).round(9)
    if np.median(weights) > 1 or not np.ptp(commonness):
        return False
    return bool(np.corrcoef(commonness, np.log(weights))[0, 1] * np.sqrt(len(weights)) > _STANDARD_ERRORS)


def _dealt(weights: Array, whole: Mask) -> Pieces:
    """Pieces of about one size, so that a part which counts rows sees the cases in their true shares."""
    cases = np.where(whole, 1, weights).astype(np.int64)
    size = cases.sum(dtype=float) / _MOST_PIECES
    rows: Indices = np.arange(len(cases))
    lots = None
    if size > 1:
        count = int(np.clip(_MOST_PIECES // len(cases), _FEWEST_LOTS, _MOST_LOTS))
        in_each = np.random.default_rng(0).multinomial(cases, np.full(count, 1 / count))
        rows, lots = np.nonzero(in_each)
        cases = in_each[rows, lots]
    parts = np.maximum(cases / max(size, 1), 1).round().astype(np.intp)
    source = np.repeat(np.arange(len(cases)), parts)
    turn = np.arange(len(source)) - (np.cumsum(parts) - parts)[source]
    counts = ((cases[source] + turn) // parts[source]).astype(float)
    rows = rows[source]
    return Pieces(rows, np.where(whole[rows], weights[rows], counts), counts, None if lots is None else lots[source])
