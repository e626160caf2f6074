"""The unit of work of an evaluation: design on some rows, and decide others."""

import time
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.dataset import Dataset
from fourfold.data.training import TrainingSet
from fourfold.design.algorithm import design
from fourfold.design.found import Design
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.menu import Request
from fourfold.design.store import Store
from fourfold.design.system import System
from fourfold.model.decision import Decision, lead
from fourfold.model.recognizer import Recognizer
from fourfold.numerics.probabilities import log_odds
from fourfold.plugin.contracts import Discriminant
from fourfold.plugin.extractors import Subset
from fourfold.plugin.outcome import Outcome
from fourfold.records import record
from fourfold.workers import one_thread

_MANY_ROWS = 20_000


@record("fourfold.Trial")
class FoldResult:
    """What one design decided on its test rows, and what it needed.

    `evidence`, for two classes, rises with the second. `terms` counts the columns that the rule decided from.
    Unless it is `counted`, an outside estimator did not say which features it needs. Other unknown figures are NaN.
    `notes` say how such an estimator's table differed from the user's. `calls` marks the rows that a rule which may
    abstain decided. `decisions` has its best guess for the others.

    In stages, `measured` and `paid` say what each row took, and `unstaged` is the trial of the last stage alone.
    If the design chose among subsets of the features, `discriminant` is the one that it took.
    """

    decisions: Indices
    probabilities: Array | None
    evidence: Array | None
    features: tuple[str, ...]
    terms: float
    price: float
    seconds: float
    counted: bool = True
    notes: tuple[str, ...] = ()
    calls: Mask | None = None
    measured: Indices | None = None
    paid: Array | None = None
    unstaged: "FoldResult | None" = None
    discriminant: Discriminant | None = attrs.field(default=None, metadata={"saved_as": None})

    def compact(self) -> "FoldResult":
        """The same in under half the memory, if it has many rows. The probabilities keep seven digits."""
        if self.probabilities is None or len(self.decisions) <= _MANY_ROWS:
            return self
        decisions = self.decisions.astype(np.int16)
        return attrs.evolve(self, decisions=decisions, probabilities=self.probabilities.astype(np.float32))  # type: ignore[misc]

    @classmethod
    def of(
        cls, outcome: Outcome, evidence: Array | None, features: tuple[str, ...], terms: int, price: float, began: float
    ) -> "FoldResult":
        """`evidence` is for a rule that gives no probabilities."""
        soft = None if outcome.probabilities is None else outcome.probabilities[0]
        evidence = log_odds(soft, 1) if soft is not None and soft.shape[1] == 2 else evidence
        return cls(outcome.decisions[0], soft, evidence, features, terms, price, time.perf_counter() - began)


@attrs.frozen(eq=False)
class FoldResults:
    """The trial of what a design `picked`, and those of the requests that it could answer."""

    picked: FoldResult
    requested: dict[Request, FoldResult]

    @classmethod
    def of(cls, found: Design, requests: Sequence[Request], tested: Callable[[Design], FoldResult]) -> "FoldResults":
        picked = tested(found)
        trials = {found.picked.identity: picked}
        requested = {}
        for request in requests:
            if (candidate := request.answer(found)) is not None:
                if (name := candidate.identity) not in trials:
                    trials[name] = tested(found.ending_in(candidate)).compact()
                requested[request] = trials[name].unstaged or trials[name]
        return cls(picked, requested)


def run_fold(system: System, data: Dataset, train: Indices, test: Indices, folds: Indices | None = None) -> FoldResult:
    """If the split is one of a cross-validation, `folds` has each row's fold."""
    store = Store(expected=system.job_count(TrainingSet(data, train, system.robust)))
    return run_folds(system, data, train, test, folds, (), store).picked


def run_folds(
    system: System,
    data: Dataset,
    train: Indices,
    test: Indices,
    folds: Indices | None,
    requests: Sequence[Request],
    store: Store,
) -> FoldResults:
    """Nothing is learned from the test rows, not even the fills for missing values. The store is used up."""
    began = time.perf_counter() - store.seconds
    known = np.flatnonzero(np.bincount(data.y[train]))
    if len(known) < 2:
        certain = Decision().on_probabilities(np.ones((1, len(test), 1)))
        trial = FoldResult.of(certain.among(known, len(data.classes)), None, (), 0, 0.0, began)
        return FoldResults(trial, dict.fromkeys(requests, trial))

    def tested(found: Design) -> FoldResult:
        recognizer = system.recognizer(found)
        encoded = recognizer.schema.encoding.apply(training.problem.table, data.rows[test], recognizer.support)
        trial = fold_result_of(recognizer, encoded, known, len(data.classes), began)
        if len(found.candidates) == 1 or not isinstance(recognizer.extractor, Subset):
            return trial
        return attrs.evolve(trial, discriminant=found.picked.part)  # type: ignore[misc]

    training = store.training_set(TrainingSet(data, train, system.robust))
    found = design(system.plan, InnerFolds(system.plan, training, folds), store)
    store.clear()
    return FoldResults.of(found, requests, tested)


def fold_result_of(recognizer: Recognizer, encoded: Array, known: Indices, classes: int, began: float) -> FoldResult:
    with one_thread():
        verdicts = recognizer.verdicts(encoded)
    outcome = verdicts.outcome
    evidence = None
    if classes == 2 and outcome.scores is not None:
        # Folds have thresholds of their own, so each case is placed by how far it is past that of its fold.
        point = recognizer.operating_point
        evidence = lead(outcome.scores[0], 1) - (0 if point is None else point.threshold * (2 * point.positive - 1))
    picked = recognizer.picked
    trial = FoldResult.of(outcome.among(known, classes), evidence, picked.features, picked.width, picked.price, began)
    trial = attrs.evolve(trial, calls=verdicts.calls)  # type: ignore[misc]
    if verdicts.stops is None:
        return trial
    measured = np.array([stage.size for stage in recognizer.stages])[verdicts.stops]
    paid = np.array([stage.price for stage in recognizer.stages])[verdicts.stops]
    unstaged = fold_result_of(recognizer.unstaged(), encoded, known, classes, began) if recognizer.staged else None
    return attrs.evolve(trial, measured=measured, paid=paid, unstaged=unstaged)  # type: ignore[misc]
