"""The four contracts. A part is a frozen attrs class of settings, with a `name` and the one method of its slot.

`fourfold.plugin.tags` has what a part may declare of itself, and `fourfold.plugin.capabilities` its optional methods.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Protocol

import attrs

from fourfold.arrays import Array
from fourfold.data.splits import Resampling
from fourfold.data.view import DataView
from fourfold.plugin.outcome import Outcome


class Part(Protocol):
    """Any part: a frozen attrs class of settings, with a name."""

    @property
    def name(self) -> str:
        """The one word by which the text form knows it."""


class Extractor(Protocol):
    """What an extraction rule proposes: a record that makes a feature space from some columns.

    Its optional methods are in `fourfold.capabilities`: `ExtractorExtras` and `HasFormula`.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> @ff.record("my_plugin.Total")
        ... class Total:
        ...     columns: tuple[int, ...]
        ...     width = 1
        ...
        ...     def transform(self, X):
        ...         return X.sum(axis=1, keepdims=True)
        >>> Total((0, 3)).transform(np.array([[1.0, 2.0]]))
        array([[3.]])
    """

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns that it needs."""

    @property
    def width(self) -> int:
        """How many it makes."""

    def transform(self, X: Array) -> Array:
        """The rows in its feature space: rows x `width`.

        Args:
            X: Just its `columns`, in that order.
        """


@attrs.frozen(eq=False)
class Step:
    """One feature space that an extraction rule proposes.

    Attributes:
        key: What was asked for, such as a size. It matches this step with the same one in each fold, so it must not
            depend on the rows.
        extractor: What makes the features.
        score: The feature criterion's score, or None if it was not asked.
        proven: For an exact search, whether this set is certainly the best.
        evaluations: How many sets the search had scored so far.
        remark: A sentence for the user, shown if this step is picked.

    Example:
        >>> import fourfold as ff
        >>> ff.Step(key=2, extractor=ff.Subset((0, 3))).extractor.width
        2
    """

    key: Hashable
    extractor: Extractor
    score: float | None = None
    proven: bool | None = None
    evaluations: int = 0
    remark: str | None = None


class Scorer(Protocol):
    """A feature criterion that is bound to some rows.

    Its optional methods are in `fourfold.capabilities.ScorerExtras`.

    Example:
        >>> import fourfold as ff
        >>> scorer = ff.System("forward", "wilks").feature_criterion.bind(ff.read_table("sample:iris").view)
        >>> bool(scorer.score((2,)) > scorer.score((1,)))
        True
    """

    def score(self, columns: Sequence[int]) -> float:
        """How well some columns tell the classes apart. Higher is better.

        Args:
            columns: Positions in `data.X`. To index an array with them, use `list(columns)`.
        """


class DecisionRule(Protocol):
    """What a discriminant learns: a record that scores the classes.

    Its optional methods are in `fourfold.capabilities`: `GivesProbabilities`, `GivesEstimates`, `HasFormula`,
    `HasSentences`, `HasImportances`, `StopsEarly`, `LearnsOnline` and `RuleExtras`. With probabilities, it decides for
    the least expected loss.

    Example:
        >>> import fourfold as ff
        >>> data = ff.read_table("sample:iris").view
        >>> ff.System(discriminant="lda").discriminant.fit(data).scores(data.X).shape
        (150, 3)
    """

    def scores(self, X: Array) -> Array:
        """Rows x classes. The highest wins.

        Args:
            X: Rows in the columns that it was fitted to.
        """


class FeatureCriterion(Part, Protocol):
    """The part that ranks feature spaces.

    Example:
        >>> import numpy as np
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Range:
        ...     name = "range"
        ...
        ...     def bind(self, data):
        ...         return Sum(np.ptp(data.moments.means, axis=0) / data.spread)
        >>> @attrs.frozen
        ... class Sum:
        ...     values: np.ndarray
        ...
        ...     def score(self, columns):
        ...         return self.values[list(columns)].sum()
        >>> ff.System("forward(size=1)", Range(), "lda").fit(ff.read_table("sample:iris")).features
        ['petal width (cm)']
    """

    def bind(self, data: DataView) -> Scorer:
        """The scorer for some rows. Work that every subset shares belongs here.

        Args:
            data: The rows to learn from.
        """


class ExtractionRule(Part, Protocol):
    """The part that proposes feature spaces. For a search over subsets, derive from `SubsetSearch`.

    If it never asks the feature criterion, set `uses_criterion = False`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class First:
        ...     name = "first"
        ...     uses_criterion = False
        ...
        ...     def propose(self, data, criterion):
        ...         return [ff.Step(1, ff.Subset(data.blocks[0]))]
        >>> ff.System(First(), None, "lda").fit(ff.read_table("sample:iris")).features
        ['sepal length (cm)']
    """

    def propose(self, data: DataView, criterion: FeatureCriterion) -> Iterable[Step]:
        """One Step for each feature space, each with its own key. Every one keeps the features in `data.required`.

        Args:
            data: The rows to learn from.
            criterion: The pipeline's feature criterion.
        """


class Discriminant(Part, Protocol):
    """The part that learns to decide the class.

    Its optional methods are in `fourfold.capabilities.DiscriminantExtras`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class NearestMean:
        ...     name = "nearest_mean"
        ...
        ...     def fit(self, data):
        ...         means = (data.moments.means - data.centre) / data.spread
        ...         return ff.LinearRule(data.centre, means / data.spread, -(means**2).sum(axis=1) / 2)
        >>> recognizer = ff.System("all", None, NearestMean()).fit(ff.read_table("sample:iris"))
        >>> recognizer.predict([[5.1, 3.5, 1.4, 0.2]]).tolist()
        ['setosa']
    """

    def fit(self, data: DataView) -> DecisionRule:
        """The rule that it learns.

        Args:
            data: The rows to learn from, in the feature space of one step.
        """


class DiscriminantCriterion(Part, Protocol):
    """The part that judges candidates on held-out rows, and so picks the size and the settings. Derive from `Judge`.

    If it needs only the predicted class, and not probabilities, set `decisions_only = True`. Searches then run faster.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> test = ff.read_table("sample:iris").take([0, 50, 100])
        >>> outcome = ff.Outcome(decisions=np.array([[0, 1, 1]]))
        >>> ff.System.named("quick").discriminant_criterion.losses(outcome, test).astype(float)
        array([[0., 0., 1.]])
    """

    @property
    def cv(self) -> Resampling:
        """The inner folds: a number, "loo", "train" or a scikit-learn splitter."""

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        """Candidates x rows. Lower is better.

        Args:
            outcome: What the candidates decided.
            test: The held-out rows, with their true classes.
        """
