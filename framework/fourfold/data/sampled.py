"""Rows that were drawn as a sample, weighted so that a part sees the shares of the whole table."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.row_facts import RowFacts
from fourfold.data.view import DataView
from fourfold.numerics.sampling import stratified_sample


def sample_weights(y: Indices, size: int, least: int, seed: int, may_weigh: bool) -> Array | None:
    """How many rows each row stands for, or 0 if it is not drawn. None if the sample would be all of them.

    It has a share of each class that would come to `size` rows, and more where a class needs it to keep `least`.
    If the parts cannot take weights, every class is drawn at the rate that the rarest needs. That is also done where
    the weights would not halve the rows, since some parts are slower with weights.
    """
    counts = np.bincount(y)
    counts = counts[counts > 0]
    share = max(size / len(y), least / counts.min())
    topped_up = round(np.maximum(counts * size / len(y), np.minimum(counts, least)).sum())
    if may_weigh and 2 * topped_up <= min(share, 1) * len(y):
        rows, stands_for = stratified_sample(y, topped_up, seed, least)
    elif share < 1:
        rows, _ = stratified_sample(y, round(share * len(y)), seed, least=0)
        stands_for = np.ones(len(rows))
    else:
        return None
    return np.bincount(rows, stands_for, len(y)).astype(float)


def reweighted(facts: RowFacts, stands_for: Array) -> RowFacts:
    """The facts of some rows that stand for so many each. A fit is then as sure of itself as one to all the rows."""
    if (stands_for == 1).all():
        return facts
    if facts.weights is not None:
        return attrs.evolve(facts, weights=facts.weights * stands_for)
    return attrs.evolve(facts, weights=stands_for, repeats_rows=True, given=facts.given | {"weights"})


def sampled(data: DataView, drawn: Array | None) -> DataView:
    """The rows that `sample_weights` has drawn, with their weights."""
    if drawn is None:
        return data
    rows = np.flatnonzero(drawn)
    some = data.training(rows)
    facts = reweighted(some.row_facts, drawn[rows])
    return some if facts is some.row_facts else DataView(some.space, facts, some.source, some.seed)
