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
    cv: Resampling = 5,
    repeats: int | None = None,
    test: Any = None,
    seed: int | None = None,
    jobs: int | None = 1,
    checks: bool = True,
    **facts: Unpack[Facts],
) -> Result:
    """How often a system will be wrong on new cases. The whole design is repeated inside every fold.

    `cv` is a number of folds, "loo", "train" or a scikit-learn splitter. A number is repeated 3 times, or once past
    2000 rows. With `test`, a Dataset or a pair (X, y), the system is designed once and judged on that instead.
    `checks` looks for traits of the table that make the one figure misleading, and gives the result its `cautions`.
    """
    data = as_dataset(X, y, facts).seeded(seed)
    check_system(system).check(data)
    validation = Validation(cv, repeats, test, check_jobs(jobs))
    with progress.watching():
        result = validation.run(system, data)
        return with_cautions(result, system, data, validation) if checks else result


def check_system(system: Any) -> System:
    if not isinstance(system, System):
        raise FourfoldError(f"The first argument must be a System, such as System(), not {type(system).__name__}.")
    return system
