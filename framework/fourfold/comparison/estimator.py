"""A scikit-learn classifier or pipeline as an entrant."""

import math
import time
from copy import deepcopy
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.comparison.picks import Picks, steps_in, transforms
from fourfold.comparison.views import View, Views
from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.prices import total_price
from fourfold.data.training import TrainingSet
from fourfold.errors import FourfoldError, listing
from fourfold.evaluation.fold_result import FoldResult
from fourfold.model.decision import Decision
from fourfold.model.recognizer import Recognizer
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
        if data.required or data.problem.channels.required:
            refused.append("require")
        if data.problem.channels.most is not None:
            refused.append("most_channels")
        if refused:
            raise FourfoldError(f"This scikit-learn estimator cannot honour the {refused[0]}.")
        table = data.problem.table
        ignored = {table.names[at] for at in column_list(table, data.problem.facts.get("ignore"), "to ignore")}
        if asked := sorted(ignored & Picks.of(self.estimator).asked_among(table.names)):
            raise FourfoldError(f"It asks for {listing(asked)}, which you said to ignore. Change one or the other.")

    def trial(self, training: TrainingSet, test: Any, rows: Indices, known: Indices, classes: int) -> FoldResult:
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
            may_have_slipped = picks.has_own_transformer and not (picks.has_column_transformer or trial.counted)
            if view.in_place or not may_have_slipped:
                return trial
        # A plain estimator's first error is only that the table is not all numbers.
        raise errors[0] if picks.needs_every_column else errors[-1]

    def _trial_on(self, view: View, rows: TrainingSet, known: Indices, classes: int) -> FoldResult:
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
        columns, terms = _needs(fitted, len(view.owners))
        owners = (view.owners[column] for column in columns or ())
        names = rows.data.problem.declared_sensors.needed_for(name for name in owners if name is not None)
        price = _price(rows.data, None if columns is None else names)
        trial = FoldResult.of(outcome.among(known, classes), evidence, names, 0, price, began)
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


def _needs(fitted: Any, width: int) -> tuple[list[int] | None, int | None]:
    """The columns that a fitted estimator needs, and the number of terms that it decides from. None is unknown."""
    *steps, classifier = _in_order(fitted)
    columns = list(range(width))
    for step in steps:
        if (kept := _passed_on(step, len(columns))) is None:
            return None, getattr(classifier, "n_features_in_", None)
        columns = [columns[at] for at in kept]
    if getattr(classifier, "n_features_in_", len(columns)) != len(columns):
        return None, classifier.n_features_in_
    if (kept := _read_by(classifier, len(columns))) is None:
        return None, None
    return sorted({columns[at] for at in kept}), len(kept)


def _in_order(fitted: Any) -> list[Any]:
    """The steps that a case goes through. A search stands for the estimator that it settled on."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if hasattr(fitted, "steps"):
        return [each for _, step in fitted.steps for each in _in_order(step)]
    return [] if fitted in (None, "passthrough") or hasattr(fitted, "fit_resample") else [fitted]


def _passed_on(step: Any, width: int) -> list[int] | None:
    """The inputs that a step keeps, if it is a selector or gives its outputs the names of its inputs."""
    support = np.asarray(step.get_support() if hasattr(step, "get_support") else getattr(step, "support_", ()))
    if support.dtype == bool and support.shape == (width,):
        return np.flatnonzero(support).tolist()
    names = getattr(step, "feature_names_in_", [f"x{at}" for at in range(width)])
    places = {name: at for at, name in enumerate(names)}
    try:
        # A ColumnTransformer or a union puts the name of its branch first, as in "scaler__age".
        outputs = [name if name in places else name.partition("__")[2] for name in step.get_feature_names_out()]
        return [places[name] for name in outputs] if len(places) == width else None
    except (AttributeError, KeyError, TypeError, ValueError):
        return None


def _read_by(classifier: Any, width: int) -> list[int] | None:
    """The inputs that a classifier reads. That is unknown if it transforms them inside, as an ensemble of pipelines."""
    if isinstance(recognizer := getattr(classifier, "recognizer_", None), Recognizer):
        return recognizer.support
    if hasattr(classifier, "get_support"):
        return _passed_on(classifier, width)
    weights = getattr(classifier, "coef_", None)
    if isinstance(weights, np.ndarray) and weights.shape[-1:] == (width,):
        return np.flatnonzero(np.atleast_2d(weights).any(axis=0)).tolist()
    return None if any(map(transforms, steps_in(classifier))) else list(range(width))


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
