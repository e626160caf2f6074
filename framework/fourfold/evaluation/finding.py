"""The main job: the measurements needed, a rule, and how often it will be wrong."""

from typing import Any, Unpack

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling
from fourfold.evaluation.cautions import with_cautions
from fourfold.evaluation.evaluate import check_system
from fourfold.evaluation.protocol import Protocol
from fourfold.evaluation.result import Result
from fourfold.model.recognizer import Recognizer
from fourfold.report.document import to_html
from fourfold.report.finding import whole_finding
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
        return to_html(whole_finding(self))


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
    protocol = Protocol(cv, repeats, test, check_jobs(jobs))
    if test is not None:
        protocol.cases(data)  # Its faults are found before the work.
    splits = 0 if test is not None else len(protocol.splits(data))
    with progress.watching():
        # A design with every feature runs no search, so all of those count as a quarter of the others.
        tasks = progress.Tasks(1 + splits + 1 + splits // 4)
        with tasks.next():
            recognizer = system.fit(data, jobs=protocol.jobs)
        with tasks.next(splits):
            result = protocol.run(system, data, recognizer)
        unselected = None
        if system.extraction != All() and len(data.features) > 1:
            with tasks.rest():
                unselected = protocol.run(system.replace(extraction=All()), data)
        result = with_cautions(result, system, data, protocol) if checks else result
    return Finding(data, recognizer, result, unselected)
