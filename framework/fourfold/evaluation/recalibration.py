"""Refitting a recognizer's probabilities to another cohort, and the folds in which that is rated."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.errors import FourfoldError
from fourfold.evaluation.cases import Cases
from fourfold.model.calibration import Recalibration
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.pen import EXACT

FOLDS = 5


def check_recalibration(recognizer: Recognizer, cases: Cases) -> None:
    if not recognizer.gives_probabilities:
        raise FourfoldError(f"{recognizer.picked.discriminant} gives no probabilities, so it cannot be recalibrated.")
    if recognizer.staged or recognizer.abstention is not None:
        kind = "measures in stages" if recognizer.staged else "may abstain"
        raise FourfoldError(
            f"A model that {kind} cannot be recalibrated: when it is sure enough was set for its present "
            "probabilities. Fit again on the new cohort, or recalibrate a model that was fitted without that option."
        )
    for position, label in enumerate(recognizer.classes):
        if (count := len(np.unique(_units(cases)[cases.y == position]))) < FOLDS:
            units = "subjects" if cases.group_names else "distinct cases"
            raise FourfoldError(f'Recalibrating needs {FOLDS} {units} of each class, and "{label}" has {count}.')


def folds_of(cases: Cases) -> tuple[Indices, ...]:
    """The test cases of each fold. Groups stay whole, and are dealt out in the order of their rarest class."""
    units = np.unique(_units(cases), return_inverse=True)[1]
    rarity = np.bincount(cases.y).argsort(kind="stable").argsort()
    rarest = np.full(units.max() + 1, len(rarity))
    np.minimum.at(rarest, units, rarity[cases.y])
    order = np.lexsort([np.random.default_rng(0).random(len(rarest)), rarest])
    folds = (order.argsort() % FOLDS)[units]
    return tuple(np.flatnonzero(folds == fold) for fold in range(FOLDS))


def refitted(recognizer: Recognizer, chances: Array, cases: Cases, among: Indices, digest: str) -> Recognizer:
    """From the `chances` that it gave the cases, of which only those `among` are used. `digest` is the cases' hash."""
    y, weights = cases.y[among], cases.weights[among]
    count = len(among) if cases.counts is None else cases.counts[among].sum()
    fitted = Recalibration.fit(chances[among], y, weights * count / weights.sum(), recognizer.calibration)
    fitted = attrs.evolve(fitted, rows=len(np.unique(cases.rows[among])), cases_hash=digest)  # type: ignore[misc]
    if (point := recognizer.operating_point) is not None:
        threshold = fitted.slope * point.threshold + fitted.intercept(point.positive)
        point = attrs.evolve(point, threshold=threshold)  # type: ignore[misc]
    loss = recognizer.loss
    if recognizer.balanced:
        shares = np.bincount(y, weights) / weights.sum()
        loss = (1 - np.eye(len(shares))) / shares[:, None]
    return attrs.evolve(  # type: ignore[misc]
        recognizer, calibration=fitted, operating_point=point, loss=loss, class_weights=None, digits=EXACT
    )


def _units(cases: Cases) -> Indices:
    return np.arange(len(cases.y)) if cases.groups is None else cases.groups
