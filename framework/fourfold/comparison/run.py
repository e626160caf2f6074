"""Running every system on every split of every table."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.comparison.benchmark import Benchmark
from fourfold.comparison.cache import Cache
from fourfold.comparison.comparison import Comparison
from fourfold.comparison.entrants import EVERYTHING, entrants
from fourfold.comparison.estimator import Estimator
from fourfold.comparison.leaderboard import share_of_each
from fourfold.comparison.loading import timed_warm
from fourfold.comparison.picks import selects_inside
from fourfold.comparison.recovery import Relevant, checked_relevant
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling, Split, check_resampling
from fourfold.data.training import TrainingSet
from fourfold.data.words import agreed_words
from fourfold.design.system import System
from fourfold.errors import FourfoldError, FourfoldWarning, suggestion
from fourfold.evaluation.metrics import LOSS, metrics_named
from fourfold.evaluation.trial import Trial, run_trial
from fourfold.evaluation.validation import Validation
from fourfold.evaluation.waiting import Workload
from fourfold.io.reading import read_table
from fourfold.io.samples import is_sample
from fourfold.options import option
from fourfold.workers import WorkerDiedError, check_jobs, run_isolated, spread_over


def compare(
    systems: Any,
    tables: Any,
    *,
    cv: Resampling = 5,
    repeats: int | None = None,
    tests: Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    metrics: str | Sequence[str] | None = None,
    relevant: Mapping[str, Sequence[str | Sequence[str]]] | None = None,
    seed: int | None = None,
    jobs: int | None = 1,
    cache: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    checks: bool = True,
    **facts: Unpack[Facts],
) -> Comparison:
    """Evaluate systems on the same splits of some tables, beside the baseline and a rule on all the features.

    Args:
        systems: A dict from names to Systems, names of systems or scikit-learn classifiers. A list will do. None
            runs a usual set, and "all" every named system that suits a table.
        tables: A dict from names to Datasets, pairs (X, y) or files. A list, or one table, will do.
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, a scikit-learn splitter,
            or a list or generator of (train, test) positions.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        tests: Separate test tables, under the names of their training tables.
        sizes: Numbers of features. Each system that can be asked for a size runs at each of them.
        metrics: Any of "error", "loss", "balanced_accuracy", "f1", "auc", "log_loss", "mcc" and those of plugins.
            The first orders the systems and drives the tests. By default that is the loss if given, or else the error.
        relevant: The columns that are known to matter, under the name of their table. A list among them stands for
            copies of one feature. Each system then gets its precision and recall of them, as on a synthetic table.
        cache: A folder that keeps finished work. Only systems whose code is all installed are cached.
        scheduler: The address of a Dask cluster to run on.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> systems = {"two": ff.System("forward(size=2)", "wilks", "lda")}
        >>> comparison = ff.compare(systems, "sample:iris", repeats=1)
        >>> sorted(comparison.results["iris"])
        ['all features', 'baseline', 'two']
    """
    sizes = None if sizes is None else np.ravel(sizes).tolist()
    asked = metrics_named(metrics)
    datasets = _datasets(tables, facts, seed)
    tests = tests or {}
    if unknown := [name for name in tests if name not in datasets]:
        raise FourfoldError(
            f'There is a test table for "{unknown[0]}", but no such table. {suggestion(unknown[0], datasets)}'
        )
    known = _relevant(relevant or {}, datasets)
    cv = _shared(cv, [data for name, data in datasets.items() if name not in tests])
    field = entrants(systems, sizes, datasets.values())
    words = agreed_words(each.words for each in field.named.values() if isinstance(each, System))
    datasets = {name: as_dataset(data, None, {}, words) for name, data in datasets.items()}
    cores = check_jobs(jobs)
    store = None if cache is None else Cache(cache)
    benchmarks = {}
    for name, data in datasets.items():
        try:
            validation = (
                Validation(5, None, tests[name], cores) if name in tests else Validation(cv, repeats, None, cores)
            )
            benchmarks[name] = Benchmark.of(data, validation, field, store)
        except FourfoldError as error:
            raise FourfoldError(f"{name}: {error}") from None
    with progress.watching(), spread_over(cores, scheduler):
        largest = max(benchmarks.values(), key=lambda each: len(each.data) * len(each.data.variables))
        progress.advise(Workload(largest.data, largest.validation).advice)
        _run_pending(list(benchmarks.values()), store, cores)
        share = share_of_each(len(benchmarks))
        leaderboards = {name: each.leaderboard(asked[0] if asked else LOSS, share) for name, each in benchmarks.items()}
        with progress.afterwards("Checking whether the errors may mislead"):
            cautions = {name: each.cautions(leaderboards[name]) if checks else () for name, each in benchmarks.items()}
    texts = {name: _text_of(each) for name, each in field.named.items()} | field.references
    failures = {table: each.failures() for table, each in benchmarks.items()}
    unsuited = {
        table: {name: found.pop(name) for name in list(found) if name in (*field.optional, EVERYTHING)}
        for table, found in failures.items()
    }
    sized = tuple(sizes or ())
    return Comparison(texts, datasets, leaderboards, failures, cautions, sized, asked, unsuited, field.series, known)


def _relevant(
    given: Mapping[str, Sequence[str | Sequence[str]]], datasets: Mapping[str, Dataset]
) -> dict[str, Relevant]:
    if not isinstance(given, Mapping):
        raise FourfoldError("relevant must be a dict from the name of a table to its relevant columns.")
    known = {table: data.relevant for table, data in datasets.items() if data.relevant}
    for table, names in given.items():
        if table not in datasets:
            raise FourfoldError(f'There is no table "{table}" to have relevant features. {suggestion(table, datasets)}')
        known[table] = checked_relevant(names, datasets[table])
    return known


def _shared(cv: Resampling, datasets: Sequence[Dataset]) -> Resampling:
    """A generator is read once, for all the tables."""
    checked = check_resampling(cv)
    if isinstance(checked, list) and len({data.row_facts.table_rows for data in datasets}) > 1:
        raise FourfoldError(
            "cv lists the positions of rows, but the tables differ in their numbers of rows. "
            "Give a number of folds or a splitter."
        )
    return checked


def _text_of(entrant: System | Estimator) -> str:
    shown = entrant.estimator if isinstance(entrant, Estimator) else entrant
    return " ".join(repr(shown).split())


class _Fold(NamedTuple):
    """One system on one split of one table."""

    benchmark: Benchmark
    name: str
    split: int


def _run_pending(benchmarks: Sequence[Benchmark], store: Cache | None, jobs: int) -> None:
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
        if store and name in benchmark.keys and isinstance(outcome, Trial):
            store.put(benchmark.keys[name][split], outcome)


def _attempt(
    entrant: System | Estimator, data: Dataset, split: Split | Validation, folds: Indices | None
) -> Trial | str:
    """A trial on one split or on a separate test table, or the reason why it failed."""
    try:
        return timed_warm(lambda: _trial(entrant, data, split, folds))
    except Exception as error:
        kind = "" if isinstance(error, FourfoldError) else f"{type(error).__name__}: "
        return kind + " ".join(str(error).split())


def _trial(entrant: System | Estimator, data: Dataset, split: Split | Validation, folds: Indices | None) -> Trial:
    if isinstance(entrant, System):
        if isinstance(split, Validation):
            trial = split.test_trials(entrant, data).picked
        else:
            trial = run_trial(entrant, data, *split, folds)
        return _uncounted(trial) if any(selects_inside(each.discriminant) for each in entrant.pipelines) else trial
    classes = len(data.classes)
    if isinstance(split, Validation):
        X, cases = split.cases(data)
        return entrant.trial(TrainingSet(data), X, cases.rows, np.arange(classes), classes)
    training = TrainingSet(data, split[0])
    known = np.flatnonzero(np.bincount(data.y[split[0]]))
    return entrant.trial(training, None, data.rows[split[1]], known, classes)


def _uncounted(trial: Trial) -> Trial:
    """The rule decides from fewer features than a saved model asks for, so neither count is the system's."""
    note = "selects features inside its discriminant, so they are not counted"
    price = math.nan if trial.price else 0.0
    return attrs.evolve(trial, features=(), counted=False, terms=math.nan, price=price, notes=(note,))  # type: ignore[misc]


def _datasets(tables: Any, facts: Facts, seed: int | None) -> dict[str, Dataset]:
    if not isinstance(tables, Mapping):
        several = isinstance(tables, list) or (
            isinstance(tables, tuple) and all(isinstance(each, str | Path | Dataset) for each in tables)
        )
        listed = tables if several else [tables]
        names = table_names([each if isinstance(each, str | Path) else "table" for each in listed])
        tables = dict(zip(names, listed, strict=True))
    datasets = {}
    for name, given in tables.items():
        if isinstance(given, str | Path):
            given = read_table(given, **facts)
        elif isinstance(given, tuple) and len(given) == 2:
            given = Dataset(*given, **facts)
        elif not isinstance(given, Dataset):
            raise FourfoldError(f'The table "{name}" must be a Dataset, a pair (X, y) or the path of a file.')
        elif facts:
            given = given.with_facts(**facts)
        datasets[str(name)] = as_dataset(given, None, {}).seeded(seed)
    if any(data.problem.target.shapes_the_decision for data in datasets.values()):
        raise FourfoldError(
            "compare rates systems by their error on every case, so it takes no sensitivity, specificity or abstain. "
            "Use evaluate on each system, or weigh the mistakes with a loss."
        )
    if any(data.problem.target.staged for data in datasets.values()):
        raise FourfoldError(
            f"compare rates systems on all that they choose to measure, so it does not take {option('staged')}. "
            "Use evaluate on each system."
        )
    if not datasets:
        raise FourfoldError("There is no table to compare the systems on.")
    return datasets


def _stem(source: str) -> str:
    return source.partition(":")[2] if is_sample(source) else Path(source.removesuffix(".gz")).stem


def table_names(sources: Sequence[str | Path]) -> list[str]:
    """Each file's name without its folder and endings; or, where two would be alike, with a number."""
    stems = [_stem(str(source)) for source in sources]
    return [f"{stem} {stems[: at + 1].count(stem)}" if stems.count(stem) > 1 else stem for at, stem in enumerate(stems)]
