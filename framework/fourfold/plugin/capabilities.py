"""The optional methods of parts, scorers, extractors and rules. A class need only have one, and derives from nothing.

`Trial` and the protocols that end in `Extras` list methods of which a class may have any. Ask for one with `has`.
The other protocols are one ability each. Ask for those with `isinstance`.

A method that is only for speed may return None where it does not apply, and the core then takes the plain path.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Concatenate, Protocol, TypeAlias, TypeGuard, TypeVar, runtime_checkable

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.view import DataView
from fourfold.numerics.forms import QuadraticForm
from fourfold.plugin.contracts import DecisionRule, Discriminant, Extractor
from fourfold.plugin.pen import Pen

PrefixScores: TypeAlias = Callable[[Array, Sequence[int]], Array]
"""From rows and some numbers of leading columns to scores: widths x rows x classes."""

Totals: TypeAlias = Callable[[Indices, Indices, bool], tuple[Array, Mask]]
"""Like `Trial.changes`, but it gives each candidate's sum of payoffs in place of its decisions."""

_Owner = TypeVar("_Owner")


def has(owner: object, member: Callable[Concatenate[_Owner, ...], object]) -> TypeGuard[_Owner]:
    """Whether something has one member of a protocol.

    Args:
        owner: A part, scorer, trial, extractor or rule.
        member: A method or property of a protocol.

    Example:
        >>> import fourfold as ff
        >>> from fourfold import capabilities
        >>> capabilities.has(ff.Subset([0]), capabilities.ExtractorExtras.held_out)
        False
    """
    name = getattr(member, "fget", member).__name__
    return getattr(owner, name, None) is not None


# Of any part


@runtime_checkable
class ChecksTable(Protocol):
    """A part whose settings may not suit a table."""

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
    """

    def word_values(self) -> Mapping[str, Mapping[str, float]]:
        """For each of some columns, by name, the number that each word stands for."""


@runtime_checkable
class SuitsSomeTables(Protocol):
    """An extraction rule or discriminant whose pipeline sits out on tables that do not suit it, if there are others."""

    def suits(self, data: DataView) -> bool:
        """Whether to run on these rows.

        Args:
            data: The rows of the design.
        """


# Of a scorer


class ScorerExtras(Protocol):
    """What a scorer may have beside `score`. The first four are only for speed.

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

    def block_additions(self, columns: Sequence[int], blocks: Indices) -> Array | None:
        """The score with each of some features of equal width added, such as categories.

        Args:
            columns: The columns that are chosen so far.
            blocks: Candidates x the columns of each.
        """

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """The score of `columns` with each of the `candidates` removed.

        Args:
            columns: The set so far.
            candidates: Columns in it.
        """

    def quadratic(self) -> QuadraticForm | None:
        """A quadratic form with which the score rises, so that an exact search can run compiled."""

    @property
    def empty(self) -> float:
        """The score of no columns, so that a first feature's gain can be weighed by its price."""

    def chance(self, width: int) -> float:
        """What `width` useless columns would add to the score, at most 1 time in 100.

        A category is then not favoured for its number of levels.

        Args:
            width: A number of columns.
        """

    def importances(self, columns: Sequence[int]) -> Array:
        """How useful each column of a set is, from 0 up, as a fitted model can say. A feature gets their sum.

        Args:
            columns: The set.
        """


# Of a discriminant


class Trial(Protocol):
    """Decides some held-out rows on many sets of columns. It must have `changes` or `subset`.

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

    def totals(self, payoffs: Array) -> Totals:
        """The function that sums `payoffs[decision, row]` over the rows, so that no decision is stored.

        Args:
            payoffs: Classes x rows.
        """

    def subset(self, columns: Indices) -> Array | Indices | None:
        """Each row's decision on one set of columns, or its scores if the trial is soft; or None if not exact.

        Args:
            columns: One or more columns.
        """


class DiscriminantExtras(Protocol):
    """What a discriminant may have beside `fit`, to spare it some fits.

    If it offers "probabilities", these scores are their logarithms, up to a constant for each row.

    Example:
        >>> import fourfold as ff
        >>> from fourfold_fisher import Lda
        >>> data = ff.read_table("sample:iris").view
        >>> score = Lda().prefixes(data)
        >>> score(data.X, [1, 4]).shape
        (2, 150, 3)
    """

    def prefixes(self, data: DataView) -> PrefixScores | None:
        """From one fit, the function that scores rows on any leading part of the columns.

        Args:
            data: The rows to learn from.
        """

    @staticmethod
    def screen(
        discriminants: Sequence[Discriminant], extractors: Sequence[Extractor], data: DataView
    ) -> list[set[int]]:
        """For each of a search's discriminants, the positions of the extractors that are worth trying with it.

        Args:
            discriminants: All that share the search, its own class among them.
            extractors: The search's steps in one inner fold.
            data: That fold's training rows.
        """

    def smaller(self) -> Sequence[Discriminant]:
        """Discriminants like it whose rules take less room. They are tried beside it under a limit on flash."""

    def trial(self, data: DataView, X: Array, soft: bool) -> Trial | None:
        """A Trial that learns from `data` and decides `X`, so that a wrapper search need not fit each subset.

        Args:
            data: The rows to learn from.
            X: The rows to decide.
            soft: Whether scores are wanted, and not just decisions.
        """

    def leave_one_out(self, data: DataView) -> Array | None:
        """Each row's scores under the rule that is fitted to all the other rows.

        Args:
            data: All the rows.
        """


# Of an extractor


class ExtractorExtras(Protocol):
    """What an extractor may have beside `transform`."""

    def names(self, inputs: Sequence[str]) -> Sequence[str]:
        """The name of each output. Without this method, they are called z1, z2 and so on.

        Args:
            inputs: The names of its columns.
        """

    def leads(self, other: Extractor) -> bool:
        """Whether its outputs are the first outputs of the other. One fit of a discriminant may then serve both.

        Args:
            other: Another extractor.
        """

    def held_out(self, X: Array, rows: Indices) -> Array:
        """As `transform`, but a row that it learned from gets the outputs of a fit that left that row out.

        It is for an extractor that follows the classes of its training rows so closely that they look better than new
        rows. Discriminants and searches then learn from these outputs, and the report plots them.

        Args:
            X: Just its `columns`, in that order.
            rows: Each row's position in its table, as in `data.rows`.
        """


@runtime_checkable
class HasFormula(Protocol):
    """An extractor or a rule that can be printed as arithmetic."""

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """An expression for each output or class, written with the Pen.

        Args:
            pen: What writes the expressions.
            inputs: An expression for each column.
        """


# Of a rule


@runtime_checkable
class GivesProbabilities(Protocol):
    """A rule with probabilities. The core then decides for the least expected loss."""

    def probabilities(self, X: Array) -> Array:
        """Rows x classes.

        Args:
            X: Rows x columns.
        """


@runtime_checkable
class GivesEstimates(Protocol):
    """A rule that approximates the probabilities, perhaps with values outside 0 to 1."""

    def estimates(self, X: Array) -> Array:
        """Rows x classes.

        Args:
            X: Rows x columns.
        """


@runtime_checkable
class HasSentences(Protocol):
    """A rule that is a list of conditions, and is printed in words."""

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """The conditions, given the names of its columns and of the classes.

        Args:
            names: The names of its columns.
            classes: The labels, as text.
        """


@runtime_checkable
class HasImportances(Protocol):
    """A rule that knows how much it leans on each column."""

    @property
    def importances(self) -> Array | None:
        """A number from 0 up for each column, in no particular unit; or None if this one does not know after all."""


@runtime_checkable
class StopsEarly(Protocol):
    """A rule that reads its columns in order, and stops once it is sure. Its discriminant offers "early_stops"."""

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


class RuleExtras(Protocol):
    """What a rule may tell the user of itself."""

    @property
    def notes(self) -> Sequence[str]:
        """Sentences on how it was fitted, such as that training stopped before it converged."""

    def outcomes(self) -> tuple[list[str], Array]:
        """For a rule in sentences that has only a few results: a name for each, and results x class probabilities.

        They are printed as a table, with the recognizer's calibration and threshold applied.
        """

    def basis(self, X: Array) -> tuple[Array, float]:
        """For a ridge logistic regression: rows x the terms that it weighs, and its ridge. Its effects get intervals.

        Args:
            X: Some rows, in its columns.
        """

    def effects(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Lines on how each column moves its decision, for `fourfold explain`.

        Args:
            names: The names of its columns.
            classes: The labels, as text.
        """
