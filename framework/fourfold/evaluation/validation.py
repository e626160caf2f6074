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
from fourfold.design.found import Design
from fourfold.design.menu import Request
from fourfold.design.store import Store
from fourfold.design.system import System
from fourfold.errors import FourfoldError, listing
from fourfold.evaluation.cases import Cases, Splitting, separate_cases, training_rows_among
from fourfold.evaluation.caution import overlap
from fourfold.evaluation.fold_result import FoldResult, FoldResults, fold_result_of
from fourfold.evaluation.nesting import OuterFolds
from fourfold.evaluation.ranking import joined_splits
from fourfold.evaluation.result import Result

MANY_ROWS = 2000


@attrs.frozen(eq=False)
class Validation:
    """On the splits that `cv` and `repeats` give or, if there is one, on the `test` table."""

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
            raise FourfoldError("With a test table the rows are not split, so leave out cv.")

    def splits(self, data: Dataset) -> list[Split]:
        if self.repeats not in (None, 1) and data.has("time"):
            raise FourfoldError("Splits in time are the same each time. Leave out the repeats.")
        pairs = splits(data, self.cv, self.repeats_on(data))
        _check_priors(data, data.y[np.concatenate([test for _, test in pairs])])
        return pairs

    def folds_of(self, data: Dataset, pairs: Sequence[Split]) -> list[Indices | None]:
        """For each of `splits`, every row's fold in that repeat. None unless the rows were dealt into `cv` folds."""
        if not isinstance(self.cv, int) or data.has("time") or len(pairs) != self.cv * self.repeats_on(data):
            return [None] * len(pairs)
        found: list[Indices | None] = []
        for first in range(0, len(pairs), self.cv):
            folds = np.empty(len(data), dtype=np.min_scalar_type(self.cv))
            for fold, (_, test) in enumerate(pairs[first : first + self.cv]):
                folds[test] = fold
            found += [folds] * self.cv
        return found

    def joined(self, data: Dataset, pairs: Sequence[Split]) -> list[Split]:
        """The further splits that the AUC needs, if any. They are made from the first repeat."""
        return joined_splits(data, pairs[: len(pairs) // self.repeats_on(data)]) if pairs else []

    def cases(self, data: Dataset) -> tuple[Any, Cases]:
        """The separate test table, and its cases."""
        X, cases = separate_cases(data, self.test)
        _check_priors(data, cases.y)
        return X, cases

    def run(self, system: System, data: Dataset) -> Result:
        if self.test is not None:
            return self.test_result(data, self.test_trials(system, data).picked)
        outer = self.outer_folds(system, data, self.splits(data))
        return self.on_folds(outer, (), outer.store(self.jobs, with_whole=False))[0]

    def on_test_table(
        self, system: System, data: Dataset, requests: Sequence[Request], found: Design
    ) -> tuple[Result, dict[Request, Result]]:
        """The result of a design on all the rows, and that of each request that it can answer."""
        trials = self.test_trials(system, data, requests, found)
        results = {request: self.test_result(data, trial) for request, trial in trials.requested.items()}
        return self.test_result(data, trials.picked), results

    def outer_folds(self, system: System, data: Dataset, pairs: Sequence[Split]) -> OuterFolds:
        joined = self.joined(data, pairs)
        return OuterFolds(system, data, pairs, joined, [*self.folds_of(data, pairs), *[None] * len(joined)])

    def on_folds(
        self, outer: OuterFolds, requests: Sequence[Request], store: Store
    ) -> tuple[Result, dict[Request, Result]]:
        """The system's result, and that of each request that every design could answer."""
        folds = outer.trials(requests, store)
        result = self.result(outer.data, outer.pairs, [fold.picked for fold in folds], outer.joined)
        return result, {
            request: _with_trials(result, [fold.requested[request] for fold in folds])
            for request in requests
            if all(request in fold.requested for fold in folds)
        }

    def test_trials(
        self, system: System, data: Dataset, requests: Sequence[Request] = (), found: Design | None = None
    ) -> FoldResults:
        X, cases = self.cases(data)
        began = time.perf_counter()
        classes = len(data.classes)

        def tested(design: Design) -> FoldResult:
            recognizer = system.recognizer(design)
            return fold_result_of(
                recognizer, recognizer.schema.read(X).encoded[cases.rows], np.arange(classes), classes, began
            )

        return FoldResults.of(found or system.design(TrainingSet(data), self.jobs), requests, tested)

    def result(
        self, data: Dataset, pairs: Sequence[Split], trials: Sequence[FoldResult], joined: Sequence[Split] = ()
    ) -> Result:
        """`trials` has those of the `pairs`, and then those of the `joined` splits."""
        result = _result(data, Cases.of(data), tuple(test for _, test in pairs), (), self._splitting(data, len(pairs)))
        if joined:
            result = attrs.evolve(result, joined=attrs.evolve(result, tests=tuple(test for _, test in joined)))
        return _with_trials(result, trials)

    def test_result(self, data: Dataset, trial: FoldResult) -> Result:
        """If some test rows are training rows, the result is optimistic, and a caution gives that of the others."""
        X, cases = self.cases(data)
        everything = np.arange(len(cases.y))
        result = _result(data, cases, (everything,), (trial,), Splitting("test"))
        if (seen := training_rows_among(data, X, cases)) is None:
            return result
        other = None
        if not seen.all():
            unseen = FoldResult(
                trial.decisions[~seen], None, None, trial.features, trial.terms, trial.price, trial.seconds
            )
            other = _result(data, cases, (everything[~seen],), (unseen,), Splitting("test"))
        return attrs.evolve(result, cautions=(overlap(int(seen.sum()), len(seen), other),))

    def repeats_on(self, data: Dataset) -> int:
        if not isinstance(self.cv, int) or data.has("time"):
            return 1
        return self.repeats or (1 if len(data) > MANY_ROWS else 3)

    def _splitting(self, data: Dataset, count: int) -> Splitting:
        if isinstance(self.cv, str) and self.cv == "train":
            return Splitting("train")
        if data.has("time"):
            return Splitting("time", count)
        if isinstance(self.cv, str):
            return Splitting("leave_one_out", count, grouped=data.has("groups"))
        repeats = self.repeats_on(data)
        return Splitting("folds", count // repeats, repeats, data.problem.has_subjects)


def _check_priors(data: Dataset, tested: Indices) -> None:
    if data.has("priors") and len(untested := np.setdiff1d(np.arange(len(data.classes)), tested)):
        raise FourfoldError(
            f"No test row is of class {listing(data.classes[untested])}, so the priors cannot be honoured."
        )


def _with_trials(result: Result, trials: Sequence[FoldResult]) -> Result:
    own = len(result.tests)
    joined = result.joined and _with_trials(result.joined, trials[own:])
    return attrs.evolve(result, trials=tuple(trials[:own]), joined=joined)


def _result(
    data: Dataset, cases: Cases, tests: tuple[Indices, ...], trials: tuple[FoldResult, ...], splitting: Splitting
) -> Result:
    priors = data.priors if data.has("priors") else None
    loss = data.loss if data.has("loss") else None
    if splitting.scheme == "test" and data.problem.facts.get("priors") is None:
        priors = None  # They only stood in for interpolated training rows, and the test table has shares of its own.
    target = data.problem.target
    result = Result(data.classes, data.features, cases, tests, trials, priors, loss, splitting)
    return attrs.evolve(result, positive=target.positive, aimed_at=target.measure, sensors=data.problem.sensors)
