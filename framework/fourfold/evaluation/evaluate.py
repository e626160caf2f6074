"""The honest error of a system."""

import os
from typing import Any, Unpack

import attrs

from fourfold import progress
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling
from fourfold.data.training import TrainingSet
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.calls import share_decided
from fourfold.evaluation.extras import Extras
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.evaluation.waiting import Workload
from fourfold.workers import check_jobs, spread_over


def evaluate(
    system: System,
    X: Any,
    y: Any = None,
    *,
    size: int | None = None,
    within: float | None = None,
    at_most: float | None = None,
    calibrate: bool | None = None,
    readable: bool = False,
    cv: Resampling = 5,
    repeats: int | None = None,
    test: Any = None,
    seed: int | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    checks: bool = True,
    prevalence: float | None = None,
    by: Any = None,
    permutations: int | None = None,
    learning_curve: bool = False,
    predictions: str | os.PathLike[str] | None = None,
    **facts: Unpack[Facts],
) -> Result:
    """How often a system will be wrong on new cases. The whole design is repeated inside every fold.

    Args:
        system: The system to test.
        X: A Dataset, or else an array, a list of rows or a data frame.
        y: The class of each row, unless X is a Dataset.
        size: Take exactly this many features.
        within: Take the fewest features whose error is within this much of the best.
        at_most: Take the fewest features whose error is at most this.
        calibrate: Whether to calibrate the probabilities. Left out, it is done unless there is only one candidate.
        readable: Whether to allow only the rules that a person can read.
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, a scikit-learn splitter,
            or a list or generator of (train, test) positions.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        test: A Dataset or a pair (X, y). The system is then designed once, and tested on this table only.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        scheduler: The address of a Dask cluster to run the folds on.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        prevalence: The share of the `positive` class at which to give `predictive_values`.
        by: A column, or a value for each tested row, for whose `subgroups` to give the main figures.
        permutations: How many times to run the whole design on shuffled labels, for a p-value.
        learning_curve: Whether to measure the error with a quarter and a half of the training rows too.
        predictions: A CSV file to write each row's held-out class and probabilities to.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> result = ff.evaluate(ff.System("all", None, "lda"), ff.read_table("sample:iris"))
        >>> result.method, result.beats_baseline
        ('5 folds, repeated 3 times', True)
    """
    system = check_system(system).asked_for(size=size, within=within, at_most=at_most, calibrate=calibrate)
    system = system.asked_for(readable=readable)
    data = system.dataset(X, y, facts).seeded(seed)
    system = system.ready_for(data)
    validation = Validation(cv, repeats, test, check_jobs(jobs))
    extras = Extras(checks, prevalence, permutations, learning_curve, predictions, by)
    extras.check(data, validation)
    with progress.watching(), spread_over(validation.jobs, scheduler):
        progress.advise(Workload(data, validation, size).advice)
        if data.problem.target.abstain is None or validation.test is not None:
            return extras.added_to(validation.run(system, data), system, data, validation)
        # The share that is decided is that of the final threshold, so it takes the design on all the rows.
        outer = validation.outer_folds(system, data, validation.splits(data))
        store = outer.store(validation.jobs, with_whole=True)
        decided = share_decided(system.design(TrainingSet(data), store=store))
        result, _ = validation.on_folds(outer, (), store)
        if result.kind == "folds":
            result = attrs.evolve(result, final_decided=decided)
        return extras.added_to(result, system, data, validation)


def check_system(system: object) -> System:
    if not isinstance(system, System):
        raise FourfoldError(f"The first argument must be a System, such as System(), not {type(system).__name__}.")
    return system
