"""Running every system on every split of every table."""

import math
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import NamedTuple

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.comparison.benchmark import Benchmark
from fourfold.comparison.cache import Cache
from fourfold.comparison.estimator import Estimator
from fourfold.comparison.picks import selects_inside
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.design.system import System
from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.evaluation.fold_result import FoldResult, run_fold
from fourfold.evaluation.validation import Validation
from fourfold.workers import WorkerDiedError, run_isolated


class _Fold(NamedTuple):
    """One system on one split of one table."""

    benchmark: Benchmark
    name: str
    split: int


def run_pending(benchmarks: Sequence[Benchmark], store: Cache | None, jobs: int) -> None:
    """Run what is not yet known. The first split of everything comes first, so that the rate of progress is typical."""
    folds = sorted(_pending(benchmarks), key=lambda fold: fold.split)
    try:
        _run_folds(folds, store, jobs)
    except WorkerDiedError:
        _run_each_system_alone(_pending(benchmarks), store, jobs)


def _pending(benchmarks: Sequence[Benchmark]) -> list[_Fold]:
    return [_Fold(benchmark, name, split) for benchmark in benchmarks for name, split in benchmark.pending()]


def _run_each_system_alone(folds: Sequence[_Fold], store: Cache | None, jobs: int) -> None:
    """After a worker has died, take one system on one table at a time. Another death then fails only that system."""
    batches = [list(batch) for _, batch in groupby(folds, key=lambda fold: (id(fold.benchmark), fold.name))]
    died_again = False
    for batch in progress.track(batches, len(batches)):
        try:
            _run_folds(batch, store, jobs)
        except WorkerDiedError as error:
            died_again = True
            for benchmark, name, split in batch:
                if benchmark.outcomes[name][split] is None:
                    benchmark.outcomes[name][split] = str(error)
    if not died_again:
        warnings.warn("A worker died. Its work was run again, and nothing is lost.", FourfoldWarning, stacklevel=4)


def _run_folds(folds: Sequence[_Fold], store: Cache | None, jobs: int) -> None:
    tasks = [
        (each.entrants[name], each.data, each.splits[split] or each.validation, each.folds[split])
        for each, name, split in folds
    ]
    outcomes = run_isolated(_attempt, tasks, jobs)
    for outcome, (benchmark, name, split) in zip(outcomes, folds, strict=True):
        benchmark.outcomes[name][split] = outcome
        if store and name in benchmark.keys and isinstance(outcome, FoldResult):
            store.put(benchmark.keys[name][split], outcome)


def _attempt(
    entrant: System | Estimator, data: Dataset, split: Split | Validation, folds: Indices | None
) -> FoldResult | str:
    """A trial on one split or on a separate test table, or the reason why it failed."""
    try:
        return timed_warm(lambda: _trial(entrant, data, split, folds))
    except Exception as error:
        kind = "" if isinstance(error, FourfoldError) else f"{type(error).__name__}: "
        return kind + " ".join(str(error).split())


def _trial(entrant: System | Estimator, data: Dataset, split: Split | Validation, folds: Indices | None) -> FoldResult:
    if isinstance(entrant, System):
        if isinstance(split, Validation):
            trial = split.test_trials(entrant, data).picked
        else:
            trial = run_fold(entrant, data, *split, folds)
        return _uncounted(trial) if any(selects_inside(each.discriminant) for each in entrant.pipelines) else trial
    classes = len(data.classes)
    if isinstance(split, Validation):
        X, cases = split.cases(data)
        return entrant.trial(TrainingSet(data), X, cases.rows, np.arange(classes), classes)
    training = TrainingSet(data, split[0])
    known = np.flatnonzero(np.bincount(data.y[split[0]]))
    return entrant.trial(training, None, data.rows[split[1]], known, classes)


def _uncounted(trial: FoldResult) -> FoldResult:
    """The rule decides from fewer features than a saved model asks for, so neither count is the system's."""
    note = "selects features inside its discriminant, so they are not counted"
    price = math.nan if trial.price else 0.0
    return attrs.evolve(trial, features=(), counted=False, terms=math.nan, price=price, notes=(note,))  # type: ignore[misc]


_LONGEST_REPEATED = 60.0
"""In seconds. Loading is a small part of a longer trial, and repeating it would cost much."""


def timed_warm(run: Callable[[], FoldResult]) -> FoldResult:
    """A trial, timed by a second run if the first had to load code. That happens a few times in a process."""
    modules = len(sys.modules)
    compilations: list[float] = []
    with ExitStack() as stack:
        if event := sys.modules.get("numba.core.event"):
            stack.enter_context(event.install_timer("numba:compiler_lock", compilations.append))
        trial = run()
    if (compilations or len(sys.modules) > modules) and trial.seconds < _LONGEST_REPEATED:
        return attrs.evolve(trial, seconds=run().seconds)  # type: ignore[misc]
    return trial
