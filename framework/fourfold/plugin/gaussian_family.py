"""What every Gaussian discriminant shares: its rule, and the fast paths that one Cholesky factor allows."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.numerics.gaussian import MANY_COLUMNS, Densities, LinearPrefixes, class_covariances, leave_one_out
from fourfold.numerics.gaussian_trial import GaussianTrial
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.pen import Pen
from fourfold.plugin.updating import GaussianStatistics
from fourfold.records import record


@record("fourfold.GaussianRule")
class GaussianRule:
    """The Bayes rule for Gaussian class densities.

    Attributes:
        densities: The fitted densities and priors.
        statistics: What `update` needs of the training rows, or None.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Densities
        >>> data = ff.read_table("sample:iris").view
        >>> rule = ff.GaussianRule(Densities.fit(data.moments, data.priors, 1.0, 0.0))
        >>> rule.probabilities(data.X[:1]).round(3)
        array([[1., 0., 0.]])
    """

    densities: Densities
    statistics: GaussianStatistics | None = attrs.field(default=None, kw_only=True)

    def scores(self, X: Array) -> Array:
        """Rows x classes. The highest wins.

        Args:
            X: Rows x columns.
        """
        return self.densities.scores(X)

    def probabilities(self, X: Array) -> Array:
        """Rows x classes: the softmax of the scores.

        Args:
            X: Rows x columns.
        """
        return softmax(self.scores(X))

    def update(self, data: DataView) -> Self:
        """The rule that these rows and all the earlier ones give together.

        Args:
            data: The new rows, in this rule's columns.
        """
        if self.statistics is None:
            raise FourfoldError(
                "This rule lacks the sums that update needs, as do those saved by Fourfold 0.1.0. "
                "Fit again, with all the rows."
            )
        densities, statistics = self.statistics.including(data, self.densities)
        return attrs.evolve(self, densities=densities, statistics=statistics)  # type: ignore[misc]

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The same arithmetic, as Python expressions.

        Args:
            pen: What writes them.
            inputs: An expression for each column.
        """
        densities = self.densities
        shared = len(densities.whiteners) == 1
        pen.reserve(len(densities.means) * len(inputs) * (1 if shared else len(inputs) // 2))
        whitening = densities.whitening()
        weights = (whitening @ densities.means[:, :, None])[:, :, 0]
        constants = densities.log_priors - (densities.means**2).sum(axis=1) / 2
        if shared:
            return pen.linears(weights, inputs, constants - weights @ densities.centre)
        constants += np.log(np.diagonal(densities.whiteners, axis1=1, axis2=2)).sum(axis=1)
        centred = pen.centred(inputs, densities.centre)
        classes = zip(whitening, weights, constants - constants.max(), strict=True)
        return [pen.quadratic(-each @ each.T / 2, row, centred, constant) for each, row, constant in classes]


class GaussianFamily:
    """A base for discriminants with Cᵢ = (1 − shrinkage)((1 − pooling)Sᵢ + pooling·S) + shrinkage·diag(S).

    Sᵢ is the covariance of class i, and S the pooled one. A subclass writes `blend`, and gets `fit` and every shortcut.
    Its rule learns online.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Halfway(ff.GaussianFamily):
        ...     name = "halfway"
        ...     blend = (0.5, 0.0)
        >>> ff.System("all", None, Halfway()).fit(ff.read_table("sample:iris")).gives_probabilities
        True
    """

    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}

    @property
    def blend(self) -> tuple[float, float]:
        """The pooling and the shrinkage."""
        raise NotImplementedError

    def fit(self, data: DataView) -> GaussianRule:
        """The Bayes rule for the blended covariances.

        Args:
            data: The rows to learn from.
        """
        densities, statistics = GaussianStatistics.fit(data, *self.blend)
        return GaussianRule(densities, statistics=statistics)

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array] | None:
        """What scores every leading part of the columns from one fit, or None with as many columns as rows.

        Args:
            data: The rows to learn from.
        """
        if len(data.column_names) >= len(data):  # The rule then works in the span of the rows, which mixes columns.
            return None
        pooling, shrinkage = self.blend
        if pooling == 1 and len(data.column_names) > MANY_COLUMNS:
            return LinearPrefixes(data.moments, data.priors, shrinkage).scores
        return Densities.fit(data.moments, data.priors, *self.blend).prefix_scores

    def trial(self, data: DataView, X: Array, soft: bool) -> GaussianTrial:
        """What decides some rows under every change of one column.

        Args:
            data: The rows to learn from.
            X: The rows to decide.
            soft: Whether log probabilities are wanted, and not just decisions.
        """
        return GaussianTrial(class_covariances(data.moments, *self.blend), data.priors, X, soft)

    def leave_one_out(self, data: DataView) -> Array | None:
        """Each row's scores under the rule fitted to the others, or None with shrinkage or weights.

        Args:
            data: All the rows.
        """
        pooling, shrinkage = self.blend
        if shrinkage or data.has("weights"):
            return None
        scores = leave_one_out(data.moments, data.X, data.y, pooling)
        if scores is None:
            return None
        priors = data.priors if data.has("priors") else data.counts - np.eye(len(data.classes))[data.y]
        return np.asarray(scores + np.log(priors))
