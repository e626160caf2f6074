"""The unit of work of an evaluation: design on some rows, and decide others."""

import time

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.data.training import TrainingSet
from fourfold.model.decision import Decision
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.outcome import Outcome
from fourfold.records import record
from fourfold.selection.system import System
from fourfold.workers import one_thread


@record("fourfold.Trial")
class Trial:
    """What one design decided on its test rows, and what it needed.

    `evidence`, for two classes, rises with the second. `terms` counts the columns that the rule decided from.
    Unless it is `counted`, an outside estimator did not say which features it needs. Other unknown figures are NaN.
    `notes` say how such an estimator's table differed from the user's.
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

    @classmethod
    def of(
        cls, outcome: Outcome, evidence: Array | None, features: tuple[str, ...], terms: int, price: float, began: float
    ) -> "Trial":
        """`evidence` is for a rule that gives no probabilities."""
        soft = None if outcome.probabilities is None else outcome.probabilities[0]
        evidence = soft[:, 1] - soft[:, 0] if soft is not None and soft.shape[1] == 2 else evidence
        return cls(outcome.decisions[0], soft, evidence, features, terms, price, time.perf_counter() - began)


def run_trial(system: System, data: Dataset, train: Indices, test: Indices) -> Trial:
    """Nothing is learned from the test rows, not even the fills for missing values."""
    began = time.perf_counter()
    known = np.flatnonzero(np.bincount(data.y[train]))
    if len(known) < 2:
        certain = Decision().on_probabilities(np.ones((1, len(test), 1)))
        return Trial.of(certain.among(known, len(data.classes)), None, (), 0, 0.0, began)
    recognizer = system.recognizer(system.design(TrainingSet(data, train)))
    encoded = recognizer.schema.encoding.apply(data.problem.table, data.rows[test], recognizer.support)[0]
    return trial_of(recognizer, encoded, known, len(data.classes), began)


def trial_of(recognizer: Recognizer, encoded: Array, known: Indices, classes: int, began: float) -> Trial:
    with one_thread():
        Z = recognizer.extract(encoded)
        picked = recognizer.picked
        outcome = recognizer.outcome(Z).among(known, classes)
        margins = classes == 2 and outcome.probabilities is None
        evidence = np.diff(recognizer.rule.scores(Z))[:, 0] if margins else None
    return Trial.of(outcome, evidence, picked.features, picked.width, picked.price, began)
