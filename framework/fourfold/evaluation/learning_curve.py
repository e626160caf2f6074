"""Whether more rows would help: the error after training on a quarter, a half and all of the rows."""

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.design.system import System
from fourfold.evaluation.closeness import difference
from fourfold.evaluation.fold_result import run_fold
from fourfold.evaluation.follow_ups import CurvePoint, LearningCurve
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.workers import run_all

_SHARES = 0.25, 0.5


def learning_curve(system: System, data: Dataset, validation: Validation, whole: Result) -> LearningCurve:
    """The test rows stay those of the `whole` result, so the points can be paired."""
    pairs = validation.splits(data)
    orders = [_order(data, train, np.random.default_rng([data.seed, fold])) for fold, (train, _) in enumerate(pairs)]
    sizes = data.row_facts.sizes
    results = []
    rows = []
    for share in progress.track(_SHARES, len(_SHARES)):
        trains = [train[order <= share] for (train, _), order in zip(pairs, orders, strict=True)]
        tasks = [(system, data, train, test) for train, (_, test) in zip(trains, pairs, strict=True)]
        results.append(attrs.evolve(whole, trials=tuple(run_all(run_fold, tasks, validation.jobs))))
        rows.append(float(np.mean([sizes[train].sum() for train in trains])))
    rows.append(float(np.mean([sizes[train].sum() for train, _ in pairs])))
    points = [
        CurvePoint(count, each.error, each.interval, each.loss)
        for count, each in zip(rows, [*results, whole], strict=True)
    ]
    trained = float(np.mean([len(train) for train, _ in pairs]))
    return LearningCurve(tuple(points), difference(results[-1], whole, trained))


def _order(data: Dataset, train: Indices, generator: np.random.Generator) -> np.ndarray:
    """For each training row, the share of the rows at which it joins. Groups join whole, and classes in proportion.

    With times, the latest rows join first.
    """
    if data.time is not None:
        return np.asarray(np.argsort(np.argsort(-data.time[train], kind="stable")) / len(train))
    units = np.arange(len(train)) if data.groups is None else data.groups[train]
    _, firsts, members = np.unique(units, return_index=True, return_inverse=True)
    classes = data.y[train][firsts]
    shares = np.empty(len(firsts))
    for label in np.unique(classes).tolist():
        alike = np.flatnonzero(classes == label)
        shares[alike] = generator.permutation(len(alike)) / len(alike) + 1e-9
    return shares[members]
