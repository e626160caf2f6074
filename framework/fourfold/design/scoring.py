"""Scoring the candidates of one search in each inner fold, and joining what the folds found."""

import time
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Array
from fourfold.data.training import TrainingSet
from fourfold.design.batches import batches
from fourfold.design.inner_folds import InnerFold
from fourfold.design.loss_sums import LossSums
from fourfold.design.plan import Search
from fourfold.design.steps import Steps
from fourfold.plugin.candidate import HeldOutScores
from fourfold.plugin.contracts import DiscriminantCriterion

_Key: TypeAlias = tuple[Hashable, int]
"""Folds choose different features, so a candidate is known by its step's key and its discriminant's position."""
SearchScores: TypeAlias = dict[_Key, HeldOutScores]


@attrs.frozen(eq=False)
class FoldScores:
    """What one fold found of one search, in so many `seconds`.

    `places` says where each candidate is in `sums` and `scores`. For stages, `columns` has those that each step read.
    """

    places: dict[_Key, int]
    sums: LossSums
    scores: list[Array]
    columns: dict[Hashable, tuple[int, ...]]
    seconds: float


def scored(
    search: Search,
    steps: Steps,
    training: TrainingSet,
    folds: Sequence[InnerFold],
    criterion: DiscriminantCriterion,
    began: float,
) -> list[FoldScores]:
    """For each of some folds that all learn from one `training` set, on which the search has proposed these steps."""
    encoded = [fold.encoded(training, criterion) for fold in folds]
    keys = list(steps)
    extractors = [step.extractor for step in steps.values()]
    places: dict[_Key, int] = {}
    sums: list[list[LossSums]] = [[] for _ in folds]
    scores: list[list[Array]] = [[] for _ in folds]
    for batch in batches(encoded, search.discriminants, extractors, [fold.kept[0] for fold in folds]):
        for each in batch.extractors:
            places[keys[each], batch.discriminant] = len(places)
        for at, fold in enumerate(encoded):
            sums[at].append(LossSums.of(batch.losses[at], fold.mass, fold.test.groups))
            scores[at] += list(batch.scores[at])
        progress.reach(len(places) / len(steps) / len(search.discriminants))
    columns = {}
    if training.data.problem.target.staged:
        columns = {key: tuple(step.extractor.columns) for key, step in steps.items()}
    seconds = time.perf_counter() - began
    return [
        FoldScores(places, LossSums.concatenated(sums[at]), scores[at], columns, seconds) for at in range(len(folds))
    ]


def joined(by_fold: Sequence[tuple[InnerFold, FoldScores | None]]) -> SearchScores:
    """A candidate counts only if every fold that could be scored had it."""
    folds = [fold for fold, found in by_fold if found is not None]
    found = [found for _, found in by_fold if found is not None]
    if not found:
        return {}
    keys = [key for key in found[0].places if all(key in each.places for each in found)]
    sums = LossSums.added([each.sums.take([each.places[key] for key in keys]) for each in found])
    owner = folds[0].owner
    y = owner.row_facts.y
    tested = [fold.test[fold.kept[0]] for fold in folds]
    rows = np.concatenate(tested)
    stands_for = np.concatenate([fold.kept[1] for fold in folds])
    of_rows = {
        "rows": rows,
        "y": y[rows],
        "mass": owner.mass[rows] * stands_for / stands_for.min(),
        "folds": np.repeat([fold.number for fold in folds], [len(each) for each in tested]),
        "known": np.concatenate([np.isin(y[each], y[fold.train]) for fold, each in zip(folds, tested, strict=True)]),
    }
    return {
        key: HeldOutScores(
            **of_rows,
            loss=estimate.loss,
            standard_error=estimate.standard_error,
            by_fold=[each.scores[each.places[key]] for each in found],
            columns=[each.columns.get(key[0], ()) for each in found],
        )
        for key, estimate in zip(keys, sums.estimates(), strict=True)
    }
