"""The feature criterion that asks a fitted model how much it leans on each feature."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Discriminant, FourfoldError, Indices, capabilities, fitted_once, settings


@attrs.frozen
class Importance:
    """How much a model leans on the features: each one's share of its importances, when it is fitted to them all.

    The `model` is the pipeline's discriminant unless another is given. `logistic`, `boosted_trees` and `kda` with the
    Laplace kernel have importances. So has any scikit-learn classifier with `feature_importances_` or `coef_`, as in
    importance(RandomForestClassifier()). A set scores the sum of its shares. Under `recursive` the model is fitted
    again to the features that are left, after each step.
    """

    name: ClassVar[str] = "importance"
    title: ClassVar[str] = "their importance to {model}"
    offers: ClassVar[set[str]] = {"monotone", "additive"}
    honours: ClassVar[set[str]] = {"weights"}
    model: Discriminant | None = settings.part("discriminant", wrapper="sklearn")

    def bind(self, data: DataView) -> "ImportanceScorer":
        if self.model is None:
            raise FourfoldError("Outside a System, importance must be given its model.")
        return ImportanceScorer(data, self.model)


@attrs.frozen(slots=False)
class ImportanceScorer:
    data: DataView
    model: Discriminant
    empty: ClassVar[float] = 0.0

    def importances(self, columns: Sequence[int]) -> Array:
        if len(self.data.classes) < 2:
            return np.zeros(len(columns))
        rule = fitted_once(self.model, self.data, columns)
        if not isinstance(rule, capabilities.HasImportances) or rule.importances is None:
            raise FourfoldError(
                f"importance needs a model with importances or coefficients, and {self.model.name} has none. "
                "Give it one that has, as in importance(logistic) or importance(boosted_trees)."
            )
        importances = np.abs(rule.importances)
        return np.asarray(importances / (importances.sum() or 1))

    def score(self, columns: Sequence[int]) -> float:
        return float(self._shares[list(columns)].sum())

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) + self._shares[candidates]

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        return self.score(columns) - self._shares[candidates]

    def chance(self, width: int) -> float:
        """The model has weighed a category against the numbers already."""
        return 0.0

    @cached_property
    def _shares(self) -> Array:
        return self.importances(range(len(self.data.column_names)))
