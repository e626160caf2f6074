"""The honest error of a system."""

from typing import Any, Unpack

from fourfold import progress
from fourfold.data.dataset import as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling
from fourfold.errors import FourfoldError
from fourfold.evaluation.cautions import with_cautions
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.selection.system import System
from fourfold.workers import check_jobs


def evaluate(
    system: System,
    X: Any,
    y: Any = None,
    *,
    size: int | None = None,
    within: float | None = None,
    at_most: float | None = None,
    cv: Resampling = 5,
    repeats: int | None = None,
    test: Any = None,
    seed: int | None = None,
    jobs: int | None = 1,
    checks: bool = True,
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
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, or a scikit-learn splitter.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        test: A Dataset or a pair (X, y). The system is then designed once, and tested on this table only.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> result = ff.evaluate(ff.System("all", None, "lda"), ff.read_table("sample:iris"))
        >>> result.method, result.beats_baseline
        ('5 folds, repeated 3 times', True)
    """
    system = check_system(system).asked_for(size=size, within=within, at_most=at_most)
    data = as_dataset(X, y, facts).seeded(seed)
    system.check(data)
    validation = Validation(cv, repeats, test, check_jobs(jobs))
    with progress.watching():
        result = validation.run(system, data)
        return with_cautions(result, system, data, validation) if checks else result


def check_system(system: object) -> System:
    if not isinstance(system, System):
        raise FourfoldError(f"The first argument must be a System, such as System(), not {type(system).__name__}.")
    return system
