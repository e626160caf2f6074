"""The main job: the measurements needed, a rule, and how often it will be wrong."""

from typing import Any, Unpack

import attrs

import fourfold
from fourfold import progress
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling
from fourfold.evaluation.cautions import with_cautions
from fourfold.evaluation.evaluate import check_system
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.model.recognizer import Recognizer
from fourfold.selection.everything import All
from fourfold.selection.system import System
from fourfold.workers import check_jobs


@attrs.frozen(eq=False, repr=False)
class Finding:
    """What `study` returns: what to measure, the rule, and how often it will be wrong.

    Attributes:
        data: The table, with its facts.
        recognizer: The recognizer, designed on all the rows.
        result: The held-out result of the system.
        unselected: The result of the same system with every feature. It is None if the system selects nothing anyway.

    Example:
        >>> import fourfold as ff
        >>> finding = ff.study(ff.System("forward(size=2)", "wilks", "lda"), ff.read_table("sample:iris"), repeats=1)
        >>> finding.result.measurements, finding.unselected.measurements
        (2.0, 4.0)
    """

    data: Dataset
    recognizer: Recognizer
    result: Result
    unselected: Result | None

    def __repr__(self) -> str:
        return f"<Finding: {self.recognizer!r}, {self.result!r}>"

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.finding_html(self)


def study(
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
) -> Finding:
    """Design a recognizer, measure its error, and measure the error with every feature on the same splits.

    Args:
        system: The system to test.
        X: A Dataset, or else an array, a list of rows or a data frame.
        y: The class of each row, unless X is a Dataset.
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, or a scikit-learn splitter.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        test: A Dataset or a pair (X, y). The system is then designed once, and tested on this table only.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> finding = ff.study(ff.System("forward(size=2)", "wilks", "lda"), ff.read_table("sample:iris"), repeats=1)
        >>> finding.recognizer.features
        ['sepal width (cm)', 'petal length (cm)']
    """
    check_system(system)
    data = as_dataset(X, y, facts).seeded(seed)
    system.check(data)
    validation = Validation(cv, repeats, test, check_jobs(jobs))
    if test is not None:
        validation.cases(data)  # Its faults are found before the work.
    splits = 0 if test is not None else len(validation.splits(data))
    with progress.watching():
        # A design with every feature runs no search, so all of those count as a quarter of the others.
        tasks = progress.Tasks(1 + splits + 1 + splits // 4)
        with tasks.next():
            recognizer = system.fit(data, jobs=validation.jobs)
        with tasks.next(splits):
            result = validation.run(system, data, recognizer)
        unselected = None
        if system.extraction != All() and len(data.features) > 1:
            with tasks.rest():
                unselected = validation.run(system.replace(extraction=All()), data)
        result = with_cautions(result, system, data, validation) if checks else result
    return Finding(data, recognizer, result, unselected)
