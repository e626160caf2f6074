"""How a system is tested: on folds of its own table, or on a separate table."""

import time
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Resampling, Split, check_resampling, splits
from fourfold.data.training import TrainingSet
from fourfold.errors import FourfoldError, counted, listing
from fourfold.evaluation.cases import Cases, separate_cases, training_rows_among
from fourfold.evaluation.result import Caution, Result
from fourfold.evaluation.trial import Trial, run_trial, trial_of
from fourfold.model.recognizer import Recognizer
from fourfold.report.figures import percent, span
from fourfold.selection.system import System
from fourfold.workers import run_all

MANY_ROWS = 2000


@attrs.frozen(eq=False)
class Protocol:
    """How systems are tested."""

    cv: Resampling = attrs.field(converter=check_resampling)
    repeats: int | None = None
    test: Any = None
    jobs: int = 1

    def __attrs_post_init__(self) -> None:
        if self.repeats is not None and not (isinstance(self.repeats, Integral) and self.repeats >= 1):
            raise FourfoldError(f"repeats is {self.repeats!r}, and must be a whole number from 1 up.")
        if self.repeats not in (None, 1) and (self.test is not None or not isinstance(self.cv, int)):
            raise FourfoldError("Only a number of folds can be repeated. Leave out the repeats.")
        if self.test is not None and not (isinstance(self.cv, int) and self.cv == 5):
            raise FourfoldError("With a test table the rows are not split, so leave out cv. a has a cv of its own.")

    def splits(self, data: Dataset) -> list[Split]:
        if self.repeats not in (None, 1) and data.has("time"):
            raise FourfoldError("Splits in time are the same each time. Leave out the repeats.")
        pairs = splits(data, self.cv, self._repeats(data))
        _check_priors(data, data.y[np.concatenate([test for _, test in pairs])])
        return pairs

    def cases(self, data: Dataset) -> tuple[Any, Cases]:
        """The separate test table, and its cases."""
        X, cases = separate_cases(data, self.test)
        _check_priors(data, cases.y)
        return X, cases

    def run(self, system: System, data: Dataset, recognizer: Recognizer | None = None) -> Result:
        """`recognizer`, if the system has been fitted to all the rows already, saves doing it again."""
        if self.test is None:
            pairs = self.splits(data)
            return self.result(
                data, pairs, list(run_all(run_trial, [(system, data, *pair) for pair in pairs], self.jobs))
            )
        return self.test_result(data, self.test_trial(system, data, recognizer))

    def test_trial(self, system: System, data: Dataset, recognizer: Recognizer | None = None) -> Trial:
        (X, cases), began = self.cases(data), time.perf_counter()
        recognizer = recognizer or system.recognizer(system.design(TrainingSet(data), self.jobs))
        encoded, classes = recognizer.schema.encode(X)[0][cases.rows], len(data.classes)
        return trial_of(recognizer, encoded, np.arange(classes), classes, began)

    def result(self, data: Dataset, pairs: Sequence[Split], trials: Sequence[Trial]) -> Result:
        kind = "train" if isinstance(self.cv, str) and self.cv == "train" else "folds"
        tests = tuple(test for _, test in pairs)
        return _result(data, Cases.of(data), tests, tuple(trials), kind, self._method(data, len(pairs)))

    def test_result(self, data: Dataset, trial: Trial) -> Result:
        """If some test rows are training rows, the result is optimistic, and a caution gives that of the others."""
        X, cases = self.cases(data)
        everything, method = np.arange(len(cases.y)), f"a separate test table of {counted(len(cases.y), 'row')}"
        result = _result(data, cases, (everything,), (trial,), "test", method)
        if (seen := training_rows_among(data, X, cases)) is None:
            return result
        message, other = f"{seen.sum():,} of the {len(seen):,} test rows are also in the training table.", None
        if not seen.all():
            unseen = Trial(trial.decisions[~seen], None, None, trial.features, trial.terms, trial.price, trial.seconds)
            other = _result(data, cases, (everything[~seen],), (unseen,), "test", method)
            message += f" On the others the error is {percent(other.error)} ({span(other.interval)})."
        return attrs.evolve(result, cautions=(Caution("overlap", "the test rows are not all new", message, (), other),))

    def _repeats(self, data: Dataset) -> int:
        if not isinstance(self.cv, int) or data.has("time"):
            return 1
        return self.repeats or (1 if len(data) > MANY_ROWS else 3)

    def _method(self, data: Dataset, count: int) -> str:
        if isinstance(self.cv, str) and self.cv == "train":
            return "the training rows themselves"
        if data.has("time"):
            return f"{counted(count, 'stretch', 'stretches')} of time, each tested after training on earlier rows"
        if isinstance(self.cv, str):
            return f"leaving out one {'group' if data.has('groups') else 'row'} at a time"
        repeats, whole = self._repeats(data), " of whole groups" if data.problem.has_subjects else ""
        return f"{counted(count // repeats, 'fold')}{whole}" + (f", repeated {repeats} times" if repeats > 1 else "")


def _check_priors(data: Dataset, tested: Indices) -> None:
    if data.has("priors") and len(untested := np.setdiff1d(np.arange(len(data.classes)), tested)):
        raise FourfoldError(
            f"No test row is of class {listing(data.classes[untested])}, so the priors cannot be honoured."
        )


def _result(data: Dataset, cases: Cases, tests: Any, trials: Any, kind: str, method: str) -> Result:
    priors, loss = data.priors if data.has("priors") else None, data.loss if data.has("loss") else None
    if kind == "test" and data.problem.facts.get("priors") is None:
        priors = None  # They only stood in for interpolated training rows, and the test table has shares of its own.
    return Result(data.classes, data.features, cases, tests, trials, priors, loss, kind, method)
