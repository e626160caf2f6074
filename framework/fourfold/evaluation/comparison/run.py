"""Running every system on every split of every table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import attrs
import numpy as np

from fourfold import progress
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling, Split
from fourfold.data.training import TrainingSet
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.cases import table_of
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.cautions import with_cautions
from fourfold.evaluation.comparison.cache import Cache, digest
from fourfold.evaluation.comparison.comparison import Comparison
from fourfold.evaluation.comparison.entrants import BASELINE, entrants
from fourfold.evaluation.comparison.estimator import Estimator
from fourfold.evaluation.comparison.leaderboard import Leaderboard
from fourfold.evaluation.result import Result
from fourfold.evaluation.trial import Trial, run_trial
from fourfold.evaluation.validation import Validation
from fourfold.io.reading import read_table
from fourfold.selection.system import System
from fourfold.workers import check_jobs, run_all, run_on_cluster


def compare(
    systems: Any,
    tables: Any,
    *,
    cv: Resampling = 5,
    repeats: int | None = None,
    tests: Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    seed: int | None = None,
    jobs: int | None = 1,
    cache: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    checks: bool = True,
    **facts: Unpack[Facts],
) -> Comparison:
    """Evaluate systems on tables over shared splits, beside the baseline and the default rule on all the features.

    `systems` maps names to Systems, names of systems or scikit-learn classifiers; a list will do, and None is a usual
    set. `tables` maps names to Datasets, pairs (X, y) or files, and `tests` gives some of them a separate test table.
    With `sizes`, each system runs at each number of features. `cache` is a folder that keeps finished work, and
    `scheduler` the address of a Dask cluster. Neither changes a result, and nor does `jobs`.
    """
    sizes = None if sizes is None else np.ravel(sizes).tolist()
    datasets, tests = _datasets(tables, facts, seed), tests or {}
    for name in tests.keys() - datasets.keys():
        raise FourfoldError(f'There is a test table for "{name}", but no such table. {suggestion(name, datasets)}')
    field, store = entrants(systems, sizes, datasets.values()), None if cache is None else Cache(cache)
    rounds = {}
    for name, data in datasets.items():
        try:
            validation = Validation(5, None, tests[name]) if name in tests else Validation(cv, repeats)
            rounds[name] = _Round.of(data, attrs.evolve(validation, jobs=check_jobs(jobs)), field, store)
        except FourfoldError as error:
            raise FourfoldError(f"{name}: {error}") from None
    with progress.watching():
        _play(list(rounds.values()), store, check_jobs(jobs), scheduler)
        standings = {name: each.board() for name, each in rounds.items()}
        cautions = {name: each.cautions(standings[name], checks) for name, each in rounds.items()}
    texts = {name: " ".join(repr(getattr(each, "estimator", each)).split()) for name, each in field.items()}
    failures = {name: each.failures() for name, each in rounds.items()}
    return Comparison(
        texts | {BASELINE: "the best rule that measures nothing"},
        datasets,
        standings,
        failures,
        cautions,
        tuple(sizes or ()),
    )


@attrs.define
class _Round:
    """One table. Each entrant has a slot for each split: a Trial, the reason for a failure, or None until it is run."""

    data: Dataset
    validation: Validation
    field: Mapping[str, System | Estimator]
    splits: Sequence[Split | None]
    slots: dict[str, list[Trial | str | None]]
    keys: dict[str, list[str]]

    @classmethod
    def of(cls, data: Dataset, validation: Validation, field: Mapping[str, Any], store: Cache | None) -> "_Round":
        splits: Sequence[Split | None] = validation.splits(data) if validation.test is None else [None]
        tested = None if validation.test is None else _test_of(data, validation)
        made = cls(data, validation, field, splits, {name: [None] * len(splits) for name in field}, {})
        places = [digest(store.data_key(data), tested)] if store else []
        places = [digest(place, split) for place in places for split in splits]
        for name, entrant in field.items():
            try:
                entrant.check(data)
            except FourfoldError as error:
                made.slots[name] = [str(error)] * len(splits)
                continue
            if store:
                made.keys[name] = [digest(own, place) for own in [store.entrant_key(entrant)] for place in places]
                made.slots[name] = [store.get(key) for key in made.keys[name]]
        return made

    def failures(self) -> dict[str, str]:
        reasons = {name: [each for each in slots if isinstance(each, str)] for name, slots in self.slots.items()}
        return {name: found[0] for name, found in reasons.items() if found}

    def board(self) -> Leaderboard:
        finished = {name: [each for each in slots if isinstance(each, Trial)] for name, slots in self.slots.items()}
        results = {name: self._result(trials) for name, trials in finished.items() if len(trials) == len(self.splits)}
        trained = np.mean([len(self.data) if split is None else len(split[0]) for split in self.splits])
        return Leaderboard(results | {BASELINE: self._baseline()}, float(trained))

    def cautions(self, board: Leaderboard, checks: bool) -> tuple[Caution, ...]:
        """Those of the best of Fourfold's own systems."""
        for name in board.order if checks else ():
            if isinstance(system := self.field.get(name), System):
                checked = with_cautions(board.results[name], system, self.data, self.validation)
                found = (*checked.guesses, *checked.cautions)
                return tuple(attrs.evolve(each, system=name) for each in found)
        return ()

    def _result(self, trials: Sequence[Trial]) -> Result:
        if self.validation.test is not None:
            return self.validation.test_result(self.data, trials[0])
        return self.validation.result(self.data, [split for split in self.splits if split], trials)

    def _baseline(self) -> Result:
        counts = [len(split[1] if split else self.validation.cases(self.data)[1].y) for split in self.splits]

        def always(label: int) -> Result:
            return self._result([Trial(np.full(count, label), None, None, (), 0, 0.0, 0.0) for count in counts])

        return always(always(0).best_guess)


def _test_of(data: Dataset, validation: Validation) -> tuple[Any, ...]:
    """All of a test table that a result depends on. An outside estimator may read more than the usable features."""
    X, cases = validation.cases(data)
    return table_of(data, X), cases, X


def _play(rounds: Sequence[_Round], store: Cache | None, jobs: int, scheduler: str | None) -> None:
    """Run what is not yet known. The first split of everything comes first, so that the rate of progress is typical."""
    waiting = [
        (at, each, name)
        for each in rounds
        for name, slots in each.slots.items()
        for at, slot in enumerate(slots)
        if slot is None
    ]
    waiting.sort(key=lambda task: task[0])
    tasks = [(each.field[name], each.data, each.splits[at] or each.validation) for at, each, name in waiting]
    outcomes: Iterator[Trial | str] = (
        run_on_cluster(_attempt, tasks, scheduler) if scheduler else run_all(_attempt, tasks, jobs)
    )
    for outcome, (at, each, name) in zip(outcomes, waiting, strict=True):
        each.slots[name][at] = outcome
        if store and isinstance(outcome, Trial):
            store.put(each.keys[name][at], outcome)


def _attempt(entrant: System | Estimator, data: Dataset, split: Split | Validation) -> Trial | str:
    """A trial on one split or on a separate test table, or the reason why it failed."""
    try:
        if isinstance(entrant, System):
            return (
                split.test_trial(entrant, data) if isinstance(split, Validation) else run_trial(entrant, data, *split)
            )
        classes = len(data.classes)
        if isinstance(split, Validation):
            X, cases = split.cases(data)
            return entrant.trial(TrainingSet(data), X, cases.rows, np.arange(classes), classes)
        training, known = TrainingSet(data, split[0]), np.flatnonzero(np.bincount(data.y[split[0]]))
        return entrant.trial(training, None, data.rows[split[1]], known, classes)
    except Exception as error:
        kind = "" if isinstance(error, FourfoldError) else f"{type(error).__name__}: "
        return kind + " ".join(str(error).split())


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
    if not datasets:
        raise FourfoldError("There is no table to compare the systems on.")
    return datasets


def table_names(sources: Sequence[str | Path]) -> list[str]:
    """Each file's name without its folder and endings; or, where two would be alike, with a number."""
    stems = [Path(str(source).removeprefix("sample:").removesuffix(".gz")).stem for source in sources]
    return [f"{stem} {stems[: at + 1].count(stem)}" if stems.count(stem) > 1 else stem for at, stem in enumerate(stems)]
