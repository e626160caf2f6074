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
    """A recognizer designed on all the rows, its system's result, and the result of not selecting.

    `unselected` is None if the system selects nothing anyway.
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
    """All that `fourfold fit` does: `fit`, `evaluate`, and `evaluate` with every feature, on the same splits."""
    data = as_dataset(X, y, facts).seeded(seed)
    check_system(system).check(data)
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
