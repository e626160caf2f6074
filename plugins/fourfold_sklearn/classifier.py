"""The discriminant that hands the work to a scikit-learn classifier."""

from contextlib import nullcontext
from typing import Any, ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, estimator_for, record, settings
from fourfold_sklearn.storage import packed, unpacked
from fourfold_sklearn.text import estimator_of, estimator_text

_NAMING = ("class_weight", "pos_label", "constant")


def _is_classifier(estimator: object) -> bool:
    from sklearn.base import BaseEstimator, is_classifier

    return isinstance(estimator, BaseEstimator) and bool(is_classifier(estimator))


@attrs.frozen
class Sklearn:
    """A classifier from scikit-learn: for example, sklearn(SVC(C=10)).

    The columns are standardised first, unless scale is False. A random_state that is left open takes the seed, and
    a cv that is left as a number follows the groups and the time. It gives probabilities if the classifier has
    predict_proba, and honours weights and priors if its fit takes sample_weight. Saving needs the extra skops.
    """

    name: ClassVar[str] = "sklearn"
    opaque: ClassVar[bool] = True
    estimator: Any = settings.setting(
        "LogisticRegression",
        "a scikit-learn classifier",
        _is_classifier,
        converter=estimator_of,
        eq=estimator_text,
        repr=estimator_text,
    )
    scale: bool = settings.flag(True)

    @property
    def offers(self) -> set[str]:
        """A classifier with a threshold of its own does not decide by its probabilities."""
        own_threshold = "ThresholdClassifier" in estimator_text(self.estimator)
        return {"probabilities"} if hasattr(self.estimator, "predict_proba") and not own_threshold else set()

    @property
    def honours(self) -> set[str]:
        from sklearn.utils.validation import has_fit_parameter

        return {"weights", "priors"} if has_fit_parameter(self.estimator, "sample_weight") else set()

    def fit(self, data: DataView) -> "SklearnRule":
        from sklearn import config_context

        centre, spread = (data.centre, data.spread) if self.scale else (np.zeros(1), np.ones(1))
        weighing = {"sample_weight": data.sample_weight} if data.has("weights", "priors") else {}
        # Some classifiers take only 0, 1, 2..., so the labels themselves are given only to those that name a class.
        params = self.estimator.get_params().items()
        naming = any(name.rpartition("__")[2] in _NAMING and value not in (None, "balanced") for name, value in params)
        y = np.array(data.classes.tolist())[data.y] if naming else data.y
        try:
            # With metadata routing on, the weights would reach only those inner estimators that had asked for them.
            with config_context(enable_metadata_routing=False) if weighing else nullcontext():
                estimator = estimator_for(data, self.estimator).fit((data.X - centre) / spread, y, **weighing)
        except (ValueError, TypeError, np.linalg.LinAlgError) as error:
            raise FourfoldError(f"{estimator_text(self.estimator)} could not be fitted: {error}") from error
        return (SklearnProbabilityRule if self.offers else SklearnRule)(centre, spread, estimator)


@record("fourfold_sklearn.SklearnRule")
class SklearnRule:
    centre: Array
    spread: Array
    estimator: Any = attrs.field(metadata={"save": packed, "load": unpacked})

    @property
    def importances(self) -> Array | None:
        """The classifier's own importances, or else its squared coefficients."""
        inner = getattr(self.estimator, "best_estimator_", self.estimator)
        inner = inner.steps[-1][1] if hasattr(inner, "steps") else inner
        if hasattr(inner, "feature_importances_"):
            found = np.asarray(inner.feature_importances_, dtype=float)
        elif hasattr(inner, "coef_"):
            found = np.square(np.atleast_2d(inner.coef_)).sum(axis=0)
        else:
            return None
        return found if len(found) == self.estimator.n_features_in_ else None

    def scores(self, X: Array) -> Array:
        """The classifier's own decision wins. For two classes its margin is kept, to order the cases by."""
        standard = (X - self.centre) / self.spread
        classes = self.estimator.classes_
        scores = (self.estimator.predict(standard)[:, None] == classes).astype(float)
        if len(classes) == 2 and hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(standard)
            scores[:, 1] += margins / (1 + np.abs(margins)) / 2
        return np.asarray(scores)


@record("fourfold_sklearn.SklearnProbabilityRule")
class SklearnProbabilityRule(SklearnRule):
    def scores(self, X: Array) -> Array:
        return self.probabilities(X)

    def probabilities(self, X: Array) -> Array:
        return np.asarray(self.estimator.predict_proba((X - self.centre) / self.spread), dtype=float)
