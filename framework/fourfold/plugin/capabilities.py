"""The optional abilities of parts, scorers, extractors and rules. Each is a method, declared here as a Protocol.

A class has an ability simply by having the method; it need not derive from the Protocol. Those that are only for speed
may return None where they do not apply, and the core then takes the plain path.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeAlias, runtime_checkable

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.view import DataView
from fourfold.numerics.forms import QuadraticForm
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.pen import Pen

PrefixScores: TypeAlias = Callable[[Array, Sequence[int]], Array]
"""From rows and some numbers of leading columns to scores: widths x rows x classes."""

Totals: TypeAlias = Callable[[Indices, Indices, bool], tuple[Array, Mask]]
"""Like `Trial.changes`, but it gives each candidate's sum of payoffs in place of its decisions."""


# Of any part


@runtime_checkable
class ChecksTable(Protocol):
    """A part whose settings may not suit a table.

    Example:
        >>> import fourfold as ff
        >>> class NeedsAge:
        ...     def check(self, data):
        ...         if "age" not in data.source.names:
        ...             raise ff.FourfoldError("The table needs a column called age.")
        >>> isinstance(NeedsAge(), ff.capabilities.ChecksTable)
        True
    """

    def check(self, data: DataView) -> None:
        """Raise a FourfoldError if they do not. It is called once, with all the rows, and never with a fold.

        Args:
            data: All the rows.
        """


@runtime_checkable
class DefinesWords(Protocol):
    """A part, or a fitted rule, for which some words in a column stand for numbers.

    A part's words may be in the training table and in new cases. A rule's may be in new cases. Every part sees only
    the numbers. A word to which two parts of a system give different numbers is refused in the training table.

    Example:
        >>> import fourfold as ff
        >>> class Mine:
        ...     def word_values(self):
        ...         return {"height": {"short": 150, "tall": 190}}
        >>> isinstance(Mine(), ff.capabilities.DefinesWords)
        True
    """

    def word_values(self) -> Mapping[str, Mapping[str, float]]:
        """For each of some columns, by name, the number that each word stands for."""


# Of a scorer


@runtime_checkable
class SuitsSomeTables(Protocol):
    """An extraction rule or discriminant whose pipeline sits out on tables that do not suit it, if there are others.

    Example:
        >>> import fourfold as ff
        >>> class ForSmallTables:
        ...     def suits(self, data):
        ...         return len(data) < 100
        >>> isinstance(ForSmallTables(), ff.capabilities.SuitsSomeTables)
        True
    """

    def suits(self, data: DataView) -> bool:
        """Whether to run on these rows.

        Args:
            data: The rows of the design.
        """


@runtime_checkable
class ScoresAdditions(Protocol):
    """A scorer that scores a whole step of a search at once.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_fisher import Wilks
        >>> data = ff.read_table("sample:iris").view
        >>> scorer = Wilks().bind(data)
        >>> scores = scorer.additions([0], np.array([1, 2]))
        >>> np.allclose(scores, [scorer.score([0, 1]), scorer.score([0, 2])])
        True
    """

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """The score of `columns` with each of the `candidates` added.

        Args:
            columns: The set so far.
            candidates: Columns outside it.
        """


@runtime_checkable
class ScoresBlockAdditions(Protocol):
    """A scorer that can score the addition of several features of equal width at once, such as categories.

    Example:
        >>> import fourfold as ff
        >>> wilks = ff.System("forward", "wilks").feature_criterion.bind(ff.read_table("sample:iris").view)
        >>> isinstance(wilks, ff.capabilities.ScoresBlockAdditions)
        True
    """

    def block_additions(self, columns: Sequence[int], blocks: Indices) -> Array | None:
        """The score with each block added, or None where it does not apply.

        Args:
            columns: The columns that are chosen so far.
            blocks: Candidates x the columns of each.
        """


@runtime_checkable
class ScoresRemovals(Protocol):
    """A scorer that scores a whole step of a backward search at once.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_fisher import Wilks
        >>> data = ff.read_table("sample:iris").view
        >>> scorer = Wilks().bind(data)
        >>> scores = scorer.removals([0, 1], np.array([0, 1]))
        >>> np.allclose(scores, [scorer.score([1]), scorer.score([0])])
        True
    """

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """The score of `columns` with each of the `candidates` removed.

        Args:
            columns: The set so far.
            candidates: Columns in it.
        """


@runtime_checkable
class ScoresEmpty(Protocol):
    """A scorer that knows what no columns are worth, so that a first feature's gain can be weighed by its price.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Wilks
        >>> data = ff.read_table("sample:iris").view
        >>> scorer = Wilks().bind(data)
        >>> bool(scorer.empty < scorer.score([0]))
        True
    """

    @property
    def empty(self) -> float:
        """The score of no columns."""


@runtime_checkable
class KnowsChance(Protocol):
    """A scorer that knows what a category could gain by its number of levels alone.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Wilks
        >>> data = ff.read_table("sample:iris").view
        >>> scorer = Wilks().bind(data)
        >>> bool(scorer.chance(2) < scorer.chance(10))
        True
    """

    def chance(self, width: int) -> float:
        """What `width` useless columns would add to the score, at most 1 time in 100.

        Args:
            width: A number of columns.
        """


@runtime_checkable
class HasQuadraticForm(Protocol):
    """A scorer whose score rises with a quadratic form, so that an exact search can run compiled.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Wilks
        >>> scorer = Wilks().bind(ff.read_table("sample:breast_cancer").view)
        >>> type(scorer.quadratic()).__name__
        'QuadraticForm'
    """

    def quadratic(self) -> QuadraticForm | None:
        """That form."""


@runtime_checkable
class RanksColumns(Protocol):
    """A scorer that can say at once how useful each column of a set is, as a fitted model can.

    Example:
        >>> import fourfold as ff
        >>> class Mine:
        ...     def importances(self, columns):
        ...         return [1.0] * len(columns)
        >>> isinstance(Mine(), ff.capabilities.RanksColumns)
        True
    """

    def importances(self, columns: Sequence[int]) -> Array:
        """A number from 0 up for each of the columns. Those of a feature's columns are added.

        Args:
            columns: The set.
        """


# Of a discriminant


@runtime_checkable
class FitsPrefixes(Protocol):
    """A discriminant whose one fit also holds the rule for every leading part of the columns.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> score = Lda().prefixes(data)
        >>> score(data.X, [1, 4]).shape
        (2, 150, 3)
    """

    def prefixes(self, data: DataView) -> PrefixScores | None:
        """The function that scores them. If it offers probabilities, the scores are their logarithms.

        Args:
            data: The rows to learn from.
        """


@runtime_checkable
class Trial(Protocol):
    """Decides some held-out rows under every change of one column.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> trial = Lda().trial(data, data.X, soft=False)
        >>> decisions, exact = trial.changes(np.array([0]), np.array([1, 2]), True)
        >>> decisions.shape, exact.tolist()
        ((2, 150), [True, True])
    """

    def changes(self, columns: Indices, candidates: Indices, adding: bool) -> tuple[Array | Indices, Mask]:
        """Each candidate's decisions, or its scores if the trial is soft; and which candidates' are exact.

        Args:
            columns: The set so far.
            candidates: The columns to add or remove, one at a time.
            adding: Whether they are added.
        """


@runtime_checkable
class SumsPayoffs(Protocol):
    """A Trial that can add up its decisions' payoffs without storing the decisions.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> trial = Lda().trial(data, data.X, soft=False)
        >>> is_right = np.eye(3)[:, data.y]
        >>> rows_right, exact = trial.totals(is_right)(np.array([0]), np.array([1, 2]), True)
        >>> rows_right.tolist()
        [120.0, 145.0]
    """

    def totals(self, payoffs: Array) -> Totals:
        """The function that sums `payoffs[decision, row]` over the rows.

        Args:
            payoffs: Classes x rows.
        """


@runtime_checkable
class TriesSubsets(Protocol):
    """Decides some held-out rows on any one set of columns. It may be a Trial too, or stand in for one.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> decisions = Lda().trial(data, data.X, soft=False).subset(np.array([0, 2]))
        >>> int((decisions == data.y).sum())
        145
    """

    def subset(self, columns: Indices) -> Array | Indices | None:
        """Each row's decision, or its scores if the trial is soft; or None if they would not be exact.

        Args:
            columns: One or more columns.
        """


@runtime_checkable
class RunsTrials(Protocol):
    """A discriminant that can serve a wrapper search without being fitted for each subset.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> Lda().trial(data, data.X, soft=False) is not None
        True
    """

    def trial(self, data: DataView, X: Array, soft: bool) -> Trial | TriesSubsets | None:
        """A Trial that learns from `data` and decides `X`. It is `soft` if log probabilities are wanted.

        Args:
            data: The rows to learn from.
            X: The rows to decide.
            soft: Whether scores are wanted, and not just decisions.
        """


@runtime_checkable
class LeavesOneOut(Protocol):
    """A discriminant with a shortcut for leave-one-out.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> Lda(shrinkage=0).leave_one_out(data).shape
        (150, 3)
    """

    def leave_one_out(self, data: DataView) -> Array | None:
        """Each row's scores under the rule that is fitted to all the other rows.

        Args:
            data: All the rows.
        """


# Of a discriminant criterion


@runtime_checkable
class GivesVerdict(Protocol):
    """A discriminant criterion that has something to say of the candidate that it picked.

    Example:
        >>> import fourfold as ff
        >>> class Strict:
        ...     def verdict(self, loss):
        ...         return "This is too poor to use." if loss > 0.2 else None
        >>> isinstance(Strict(), ff.capabilities.GivesVerdict)
        True
    """

    def verdict(self, loss: float) -> str | None:
        """A sentence for the user, given that candidate's mean loss.

        Args:
            loss: The mean over the inner folds.
        """


@runtime_checkable
class SetsLimit(Protocol):
    """A discriminant criterion that says for itself which candidates are good enough. The cheapest of those wins.

    Example:
        >>> import fourfold as ff
        >>> class Mine:
        ...     def limit_on_loss(self, least):
        ...         return 1.1 * least
        >>> isinstance(Mine(), ff.capabilities.SetsLimit)
        True
    """

    def limit_on_loss(self, least: float) -> float | None:
        """The highest mean loss that is good enough, or None for the usual one standard error above the least.

        Args:
            least: The least mean loss of any candidate.
        """


# Of an extractor


@runtime_checkable
class NamesOutputs(Protocol):
    """An extractor whose outputs have names. Those of another are called z1, z2 and so on.

    Example:
        >>> import fourfold as ff
        >>> ff.Subset([2, 0]).names(["height", "age"])
        ['height', 'age']
    """

    def names(self, inputs: Sequence[str]) -> Sequence[str]:
        """The name of each output, from the names of its columns.

        Args:
            inputs: The names of its columns.
        """


@runtime_checkable
class Leads(Protocol):
    """An extractor that can tell when one fit of a discriminant serves both it and a wider one.

    Example:
        >>> import fourfold as ff
        >>> ff.Subset([2]).leads(ff.Subset([2, 0])), ff.Subset([0]).leads(ff.Subset([2, 0]))
        (True, False)
    """

    def leads(self, other: Extractor) -> bool:
        """Whether its outputs are the first outputs of the other.

        Args:
            other: Another extractor.
        """


@runtime_checkable
class CrossFits(Protocol):
    """An extractor that follows the classes of its own training rows so closely that they look better than new rows.

    Discriminants and searches then learn from its `held_out` outputs, and the report plots those.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("kernel_canonical(size=2)", None, "lda").fit(ff.read_table("sample:iris"))
        >>> isinstance(recognizer.extractor, ff.capabilities.CrossFits)
        True
    """

    def held_out(self, X: Array, rows: Indices) -> Array:
        """As `transform`, but a row that it learned from gets the outputs of a fit that left that row out.

        Args:
            X: Just its `columns`, in that order.
            rows: Each row's position in its table, as in `data.rows`.
        """


@runtime_checkable
class HasFormula(Protocol):
    """An extractor or a rule that can be printed as arithmetic.

    Example:
        >>> import fourfold as ff
        >>> class Ratio:
        ...     def formula(self, pen, inputs):
        ...         return [f"{inputs[0]} / {inputs[1]}"]
        >>> isinstance(Ratio(), ff.capabilities.HasFormula)
        True
    """

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """An expression for each output or class, written with the Pen.

        Args:
            pen: What writes the expressions.
            inputs: An expression for each column.
        """


# Of a rule


@runtime_checkable
class GivesProbabilities(Protocol):
    """A rule with probabilities. The core then decides for the least expected loss.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> Lda().fit(data).probabilities(data.X[:1]).round(2)
        array([[1., 0., 0.]])
    """

    def probabilities(self, X: Array) -> Array:
        """Rows x classes.

        Args:
            X: Rows x columns.
        """


@runtime_checkable
class GivesEstimates(Protocol):
    """A rule that approximates the probabilities, perhaps with values outside 0 to 1.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_phi import Phi
        >>> data = ff.read_table("sample:iris").view
        >>> Phi().fit(data).estimates(data.X[:1]).round(2)
        array([[ 0.98,  0.12, -0.1 ]])
    """

    def estimates(self, X: Array) -> Array:
        """Rows x classes.

        Args:
            X: Rows x columns.
        """


@runtime_checkable
class HasSentences(Protocol):
    """A rule that is a list of conditions, and is printed in words.

    Example:
        >>> import fourfold as ff
        >>> class Cut:
        ...     def sentences(self, names, classes):
        ...         return [f"If {names[0]} is under 2.5, it is {classes[0]}."]
        >>> isinstance(Cut(), ff.capabilities.HasSentences)
        True
    """

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """The conditions, given the names of its columns and of the classes.

        Args:
            names: The names of its columns.
            classes: The labels, as text.
        """


@runtime_checkable
class HasImportances(Protocol):
    """A rule that knows how much it leans on each column.

    Example:
        >>> import fourfold as ff
        >>> class Mine:
        ...     importances = [0.7, 0.3]
        >>> isinstance(Mine(), ff.capabilities.HasImportances)
        True
    """

    @property
    def importances(self) -> Array | None:
        """A number from 0 up for each column, in no particular unit; or None if this one does not know after all."""


@runtime_checkable
class HasEffects(Protocol):
    """A rule that can say how each column moves its decision, for `fourfold explain`.

    Example:
        >>> import fourfold as ff
        >>> class Mine:
        ...     def effects(self, names, classes):
        ...         return [f"More {names[0]} means {classes[1]}."]
        >>> isinstance(Mine(), ff.capabilities.HasEffects)
        True
    """

    def effects(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Lines for the user.

        Args:
            names: The names of its columns.
            classes: The labels, as text.
        """


@runtime_checkable
class HasNotes(Protocol):
    """A rule with something to say of how it was fitted.

    Example:
        >>> import fourfold as ff
        >>> class Unfinished:
        ...     notes = ("Training stopped before it converged.",)
        >>> isinstance(Unfinished(), ff.capabilities.HasNotes)
        True
    """

    @property
    def notes(self) -> Sequence[str]:
        """Sentences for the user."""


@runtime_checkable
class StopsEarly(Protocol):
    """A rule that reads its columns in order, and stops once it is sure. Its discriminant offers "early_stops".

    Example:
        >>> import fourfold as ff
        >>> from fourfold_bayes.sequential import Sequential
        >>> data = ff.read_table("sample:iris").view
        >>> Sequential().fit(data).stops.tolist()
        [1, 2, 3, 4]
    """

    @property
    def stops(self) -> Indices:
        """How many columns are known after each measurement."""

    def used(self, X: Array) -> Indices:
        """How many measurements each row takes. It must not depend on the columns after those.

        Args:
            X: The rows.
        """


@runtime_checkable
class LearnsOnline(Protocol):
    """A rule that can learn from more rows.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold_phi import Phi
        >>> data = ff.read_table("sample:iris").view
        >>> rule = Phi().fit(data.take(np.arange(0, 150, 2)))
        >>> rule = rule.update(data.take(np.arange(1, 150, 2)))
        >>> np.allclose(rule.scores(data.X), Phi().fit(data).scores(data.X))
        True
    """

    def update(self, data: DataView) -> DecisionRule:
        """The rule that has learned from these rows too. They are in this rule's columns.

        Args:
            data: The new rows.
        """
