"""A scikit-learn classifier or pipeline as an entrant."""

import math
import time
from copy import deepcopy
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.comparison.lineage import needs
from fourfold.comparison.picks import Picks
from fourfold.comparison.views import View, Views
from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.prices import total_price
from fourfold.data.training import TrainingSet
from fourfold.errors import FourfoldError, listing
from fourfold.evaluation.trial import Trial
from fourfold.model.decision import Decision
from fourfold.plugin.estimators import estimator_for
from fourfold.plugin.outcome import Outcome
from fourfold.workers import one_thread


@attrs.frozen
class Estimator:
    """It is rated on the first of the `Views` of a split that it can take."""

    estimator: Any

    def check(self, data: Dataset) -> None:
        able = {
            "weights": self._weighing is not None,
            "priors": self._weighing is not None,
            "loss": hasattr(self.estimator, "predict_proba"),
        }
        refused = [fact for fact in able if data.has(fact) and not able[fact]]
        if data.required:
            refused.append("require")
        if refused:
            raise FourfoldError(f"This scikit-learn estimator cannot honour the {refused[0]}.")
        table = data.problem.table
        ignored = {table.names[at] for at in column_list(table, data.problem.facts.get("ignore"), "to ignore")}
        if asked := sorted(ignored & Picks.of(self.estimator).asked_among(table.names)):
            raise FourfoldError(f"It asks for {listing(asked)}, which you said to ignore. Change one or the other.")

    def trial(self, training: TrainingSet, test: Any, rows: Indices, known: Indices, classes: int) -> Trial:
        """Learn from a Dataset, and decide some rows of a test table or, if that is None, of its own table."""
        picks = Picks.of(self.estimator)
        errors: list[Exception] = []
        for view in Views(picks, training, test, rows):
            try:
                trial = self._trial_on(view, training, known, classes)
            except FourfoldError:
                raise
            except Exception as error:
                errors.append(error)
                continue
            # A step that does not say what it reads may go by position, and so have read other columns than it meant.
            may_have_slipped = picks.runs_own_code and not (picks.has_column_transformer or trial.counted)
            if view.in_place or not may_have_slipped:
                return trial
        # A plain estimator's first error is only that the table is not all numbers.
        raise errors[0] if picks.needs_every_column else errors[-1]

    def _trial_on(self, view: View, rows: TrainingSet, known: Indices, classes: int) -> Trial:
        training = rows.view
        began = time.perf_counter()
        weighing = {str(self._weighing): training.sample_weight} if training.has("weights", "priors") else {}
        with one_thread():
            fitted = estimator_for(training, self.estimator).fit(
                view.training, training.classes[training.y], **weighing
            )
            # A step may write to its input, so each call gets its own copy.
            soft = fitted.predict_proba(deepcopy(view.test))[None] if hasattr(fitted, "predict_proba") else None
            matches = np.asarray(fitted.predict(deepcopy(view.test)))[:, None] == training.classes
            if not matches.any(axis=1).all():
                raise FourfoldError("It predicts values that are not classes. Give a classifier.")
            outcome = Outcome(matches.argmax(axis=1)[None], soft)
            if soft is not None and training.has("loss"):
                outcome = Decision(training.loss).on_probabilities(soft)
            margin = soft is None and classes == 2 and hasattr(fitted, "decision_function")
            evidence = fitted.decision_function(view.test) if margin else None
        columns, terms = needs(fitted, len(view.owners))
        owners = (view.owners[column] for column in sorted(columns or ()))
        names = rows.data.problem.declared_sensors.needed_for(name for name in owners if name is not None)
        price = _price(rows.data, None if columns is None else names)
        trial = Trial.of(outcome.among(known, classes), evidence, names, 0, price, began)
        return attrs.evolve(  # type: ignore[misc]
            trial, terms=math.nan if terms is None else int(terms), counted=columns is not None, notes=view.notes
        )

    @property
    def _weighing(self) -> str | None:
        """The keyword of `fit` that takes the weights, if there is one."""
        from sklearn.utils.validation import has_fit_parameter

        last = self.estimator
        prefix = ""
        while hasattr(last, "steps"):
            prefix = f"{prefix}{last.steps[-1][0]}__"
            last = last.steps[-1][1]
        return f"{prefix}sample_weight" if has_fit_parameter(last, "sample_weight") else None


def _price(data: Dataset, names: tuple[str, ...] | None) -> float:
    """NaN if the measurements are unknown, or if one of them was set aside and so has no cost."""
    costs = data.problem.costs
    if costs is None:
        return 0.0
    if names is None:
        return math.nan
    if set(names) <= set(data.features):
        return data.price([data.features.index(name) for name in names])
    return total_price(costs, names) if set(names) <= costs.keys() else math.nan
