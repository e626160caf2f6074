"""A System as a scikit-learn classifier, and as a selector."""

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d, validate_data

from fourfold.arrays import Array, Labels, Mask
from fourfold.data.dataset import partial_dataset
from fourfold.design.system import Filling, System, alternatives_in
from fourfold.errors import FourfoldError, suggestion
from fourfold.plugin.contracts import Part
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import settings_of
from fourfold.slots import SLOTS

__all__ = ["Selector", "SystemClassifier"]


class _SystemEstimator(BaseEstimator):  # type: ignore[misc]
    """What the classifier and the selector share: their parameters, and `fit`."""

    # Once they are routed at all, groups and times must reach the inner folds.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "time": True}

    def __init__(
        self,
        extraction: Filling = None,
        feature_criterion: Filling = None,
        discriminant: Filling = None,
        discriminant_criterion: Filling = None,
        *,
        size: int | None = None,
        robust: bool | None = None,
        cv: Any = None,
        priors: Any = None,
        loss: Any = None,
        costs: Any = None,
        require: Any = None,
        sensors: Any = None,
        use_blanks: bool = False,
        seed: int = 0,
        jobs: int = 1,
    ) -> None:
        self.extraction = extraction
        self.feature_criterion = feature_criterion
        self.discriminant = discriminant
        self.discriminant_criterion = discriminant_criterion
        self.size = size
        self.robust = robust
        self.cv = cv
        self.priors = priors
        self.loss = loss
        self.costs = costs
        self.require = require
        self.sensors = sensors
        self.use_blanks = use_blanks
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Design the system. The Recognizer is then `recognizer_`.

        Args:
            X: An array, a list of rows or a data frame.
            y: The class of each row.
            sample_weight: How many cases each row counts as.
            groups: Each row's group. A group is never split between training and test rows.
            time: Each row's time. Tests are then on later rows.
        """
        system = System(*self._named_parts, self.discriminant_criterion, robust=self.robust)
        if self.cv is not None:
            system = system.replace(discriminant_criterion=attrs.evolve(system.discriminant_criterion, cv=self.cv))  # type: ignore[misc]
        if y is None:
            raise FourfoldError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        X = self._cases(X, reset=True)
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        facts = {
            "priors": self.priors,
            "loss": self.loss,
            "costs": self.costs,
            "require": self.require,
            "sensors": self.sensors,
            "use_blanks": self.use_blanks,
            "words": system.words,
        }
        data = partial_dataset(X, y, weights=sample_weight, groups=groups, time=time, **facts)
        self.recognizer_ = system.fit(data, size=self.size, seed=self.seed, jobs=self.jobs)
        self.classes_ = self.recognizer_.classes
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. A setting that differs between a slot's alternatives is given as the list of its values.

        Args:
            deep: Whether to include the settings of the parts.
        """
        params: dict[str, Any] = super().get_params(deep=False)
        for slot in SLOTS if deep else ():
            with contextlib.suppress(FourfoldError):  # A bad slot is for `fit` to report.
                values: dict[str, list[Any]] = {}
                for name, value in (pair for part in self._parts(slot) for pair in _settings(part, slot)):
                    seen = values.setdefault(name, [])
                    if all(value is not other and repr(value) != repr(other) for other in seen):
                        seen.append(value)
                params |= {name: each if len(each) > 1 else each[0] for name, each in values.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters. A setting of a slot is changed in each of the slot's alternatives that has it.

        Args:
            **params: The new values, by the names of `get_params`.
        """
        nested = {name: params.pop(name) for name in list(params) if name.partition("__")[0] in SLOTS and "__" in name}
        super().set_params(**params)
        for name in sorted(nested, key=lambda name: name.count("__")):  # A new part comes before its settings.
            slot = name.partition("__")[0]
            parts = self._parts(slot)
            known = self.get_params()
            if name not in known:
                raise FourfoldError(f'There is no parameter "{name}". {suggestion(name, known)}')
            if repr(nested[name]) != repr(known[name]):
                changed = [_changed(part, name.split("__")[1:], nested[name]) for part in parts]
                distinct = [part for at, part in enumerate(changed) if part not in changed[:at]]
                if self.robust is None and all(each is None for each in self._named_parts):
                    self.robust = True  # With a setting changed, the default becomes `quick`, which is robust too.
                setattr(self, slot, distinct if len(distinct) > 1 else distinct[0])
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "recognizer_")

    @property
    def _named_parts(self) -> tuple[Filling, Filling, Filling]:
        return self.extraction, self.feature_criterion, self.discriminant

    def _parts(self, slot: str) -> tuple[Part, ...]:
        return alternatives_in(self.get_params(deep=False)[slot], slot)

    def _cases(self, X: Any, reset: bool) -> Any:
        """A frame keeps the types of its columns."""
        if not reset:
            check_is_fitted(self)
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        X = np.array(X, dtype=object) if isinstance(X, list) else X
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)


def _gives_probabilities(estimator: _SystemEstimator) -> bool:
    if hasattr(estimator, "recognizer_"):
        return estimator.recognizer_.gives_probabilities
    return all("probabilities" in Tags.of(part).offers for part in estimator._parts("discriminant"))


class SystemClassifier(ClassifierMixin, _SystemEstimator):  # type: ignore[misc]
    """A whole system as a scikit-learn classifier: `fit` chooses the measurements and the rule, and `predict` decides.

    The four slots take what `System` takes. The parts' settings are parameters too, as in `extraction__size`.

    Args:
        extraction: What proposes features.
        feature_criterion: What ranks them.
        discriminant: What decides the class.
        discriminant_criterion: What picks the size and the settings.
        size: The exact number of features. Left out, the system picks it.
        robust: Whether codes are read as missing and far values are bounded, as for `System`.
        cv: Inner folds, in place of those of the discriminant criterion.
        priors: The share of each class among future cases.
        loss: `loss[true, decided]`, or "balanced".
        costs: What each feature costs to measure.
        require: The features that must be kept.
        sensors: The columns of each sensor, under its name.
        use_blanks: Whether a missing number is evidence of the class.
        seed: The seed of every random choice.
        jobs: The number of cores to use, or -1 for all.

    Attributes:
        recognizer_: The Recognizer that `fit` designed.
        classes_: The labels, sorted.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from fourfold.sklearn import SystemClassifier
        >>> X, y = load_iris(return_X_y=True)
        >>> classifier = SystemClassifier("forward", "wilks", "lda").set_params(extraction__size=2)
        >>> classifier.fit(X, y).predict(X[[0, 50]]).tolist()
        [0, 1]
    """

    def predict(self, X: Any) -> Labels:
        """The class of each case.

        Args:
            X: The cases, with the columns that `fit` was given.
        """
        cases = self._cases(X, reset=False)
        return self.recognizer_.predict(cases)

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Cases x `classes_`. It exists only if the discriminant gives probabilities.

        Args:
            X: The cases, with the columns that `fit` was given.
        """
        cases = self._cases(X, reset=False)
        return self.recognizer_.predict_proba(cases)

    @available_if(lambda self: not _gives_probabilities(self))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        """The scores of a rule that gives no probabilities; for two classes, the second's lead.

        Args:
            X: The cases, with the columns that `fit` was given.
        """
        cases = self._cases(X, reset=False)
        scores = self.recognizer_.rule.scores(self.recognizer_.transform(cases))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores


class Selector(SelectorMixin, _SystemEstimator):  # type: ignore[misc]
    """A scikit-learn selector that keeps the columns that a system needs, as they are.

    The four slots take what `System` takes. The parts' settings are parameters too, as in `extraction__size`.

    Args:
        extraction: What proposes features.
        feature_criterion: What ranks them.
        discriminant: What decides the class.
        discriminant_criterion: What picks the size and the settings.
        size: The exact number of features. Left out, the system picks it.
        robust: Whether codes are read as missing and far values are bounded, as for `System`.
        cv: Inner folds, in place of those of the discriminant criterion.
        priors: The share of each class among future cases.
        loss: `loss[true, decided]`, or "balanced".
        costs: What each feature costs to measure.
        require: The features that must be kept.
        sensors: The columns of each sensor, under its name.
        use_blanks: Whether a missing number is evidence of the class.
        seed: The seed of every random choice.
        jobs: The number of cores to use, or -1 for all.

    Attributes:
        recognizer_: The Recognizer that `fit` designed.
        classes_: The labels, sorted.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from fourfold.sklearn import Selector
        >>> X, y = load_iris(return_X_y=True)
        >>> Selector("forward(size=2)", "wilks", "lda").fit_transform(X, y).shape
        (150, 2)
    """

    def transform(self, X: Any) -> Any:
        """The columns kept, in the order of the training table.

        Args:
            X: The cases, with the columns that `fit` was given.
        """
        return super().transform(self._in_training_order(X))

    def _in_training_order(self, X: Any) -> Any:
        """scikit-learn checks column names only if they are strings, and would take any others by position."""
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_") or not hasattr(X, "iloc") or X.shape[1] != self.n_features_in_:
            return X
        positions = self.recognizer_.schema.positions_by_name(X)
        if positions is None:
            return X
        kept = self._get_support_mask()
        order = np.empty(len(kept), dtype=np.intp)
        order[kept] = positions
        order[~kept] = np.setdiff1d(np.arange(len(kept)), positions)
        return X.iloc[:, order]

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.recognizer_.support)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _settings(part: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Every setting of a part, and of the parts and estimators inside it, under scikit-learn's names."""
    if isinstance(part, BaseEstimator):
        yield from ((f"{prefix}__{name}", value) for name, value in part.get_params().items())
    elif attrs.has(type(part)):
        for field in settings_of(type(part)):
            name = f"{prefix}__{field.alias}"
            value = getattr(part, field.name)
            yield name, value
            yield from _settings(value, name)


def _changed(part: Any, path: list[str], value: Any) -> Any:
    """A part with one setting changed, if it has that setting."""
    if isinstance(part, BaseEstimator):
        name = "__".join(path)
        return clone(part).set_params(**{name: value}) if name in part.get_params() else part
    if not attrs.has(type(part)) or not hasattr(part, path[0]):
        return part
    setting, *deeper = path
    if deeper:
        value = _changed(getattr(part, setting), deeper, value)
    return attrs.evolve(part, **{setting: value})
