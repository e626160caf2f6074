"""Features that give the class away, alone or together. They are still used: only the user knows if they leak."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

import fourfold as ff
from fourfold.numerics import stratified_sample
from fourfold_checks.joint_leak import leak_limit, telling_combination, telling_flags

_MOST_ROWS = 20_000
_MOST_FEATURES = 200
_FEWEST_ROWS = 20
_MOST_NAMED = 5


class Leak(NamedTuple):
    how: Literal["alone", "together"]
    features: tuple[str, ...]


def leak(review: ff.Review) -> Iterator[ff.Caution]:
    # What a receptor learns has values only within a fold, where it is meant to tell the class.
    reception = review.data.survey.table.reception
    learned = set(reception.learning if reception else ())
    usage = {name: share for name, share in review.result.column_frequencies.items() if name not in learned}
    rows = review.independent_rows
    rows = rows[stratified_sample(review.data.y[rows], _MOST_ROWS, seed=0)[0]]
    if len(rows) < _FEWEST_ROWS or not (leaks := _leaks(review, rows, usage)):
        return
    # A suspect that stands in for another is not in use until that one has gone.
    while len(leaks) < 2 * _MOST_NAMED:
        suspects = {name for each in leaks for name in each.features}
        if not (hidden := _leaks(review, rows, {name: 1.0 for name in usage if name not in suspects})):
            break
        leaks += hidden
    names = [name for each in leaks for name in each.features]
    alone = [each.features[0] for each in leaks if each.how == "alone"]
    found = [f'"{name}" alone predicts the class almost perfectly.' for name in alone[:_MOST_NAMED]]
    found += [
        f"Together, {ff.listing(each.features, most=20)} predict the class almost perfectly."
        for each in leaks
        if each.how == "together"
    ]
    it, it_is = ("it", "it is") if len(names) == 1 else ("them", "they are")
    yield ff.Caution(
        "leak",
        "a possible leak",
        " ".join(found),
        tuple(names),
        otherwise={"ignore": names},
        premise=f"Without {it}",
        advice=f"If {it_is} known only after the class is, leave {it} out with "
        f"{ff.option('ignore', names[0] if len(names) == 1 else names)}.",
        leaks=tuple(leaks),
    )


def _leaks(review: ff.Review, rows: ff.Indices, usage: Mapping[str, float]) -> list[Leak]:
    """`usage` has the features to try, with the share of the folds that chose each. A leak holds one that is in use."""
    data = review.data
    if alone := _telling_columns(review, rows, [name for name, share in usage.items() if share]):
        return [Leak("alone", (name,)) for name in alone]
    together = telling_flags(data, rows, usage) or telling_combination(data, rows, usage, review.result.error)
    return [Leak("together", tuple(together))] if together else []


def _telling_columns(review: ff.Review, rows: ff.Indices, names: list[str]) -> list[str]:
    """Those of some features that alone decide nearly every row rightly."""
    data = review.data
    table = data.survey.table
    y = data.y[rows]
    limit = leak_limit(np.bincount(y))
    if len(names) > _MOST_FEATURES:  # Only those whose class means lie farthest apart are tried.
        apart = np.abs(data.moments.deviations * data.moments.scale).max(axis=0)
        variables = data.space.by_variable.features_of(np.argsort(-apart)[:_MOST_FEATURES].tolist())
        best = {data.variables[variable] for variable in variables}
        names = [name for name in names if name in best]

    def error(name: str) -> float:
        values = table.values[data.rows[rows], table.names.index(name)]
        if name in review.unused_blanks:  # The rule takes a blank for any other value, and so does this.
            values = np.where(values == values, values, np.resize(values[values == values], len(values)))
        return _error_alone(values, y, name in table.levels)

    return [name for name in names if error(name) <= limit]


def _error_alone(values: ff.Array, y: ff.Indices, text: bool) -> float:
    """The error of a vote of the other rows with the same value or, where there are few, of the four nearest."""
    levels, kinds = np.unique(np.nan_to_num(values, nan=np.inf), return_inverse=True)
    own = np.eye(y.max() + 1, dtype=np.int32)[y]
    votes = np.zeros((len(levels), own.shape[1]), dtype=np.int32)
    np.add.at(votes, kinds, own)
    votes = votes[kinds] - own
    if not text:
        order = np.argsort(kinds, kind="stable")
        padded = np.pad(own[order], ((2, 2), (0, 0)))
        near = np.empty_like(own)
        near[order] = padded[:-4] + padded[1:-3] + padded[3:-1] + padded[4:]
        votes = np.where(votes.sum(axis=1, keepdims=True) < 4, near, votes)
    return float((votes[np.arange(len(y)), y] < np.maximum(votes.max(axis=1), 1)).mean())
