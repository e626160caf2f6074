"""The 4-tuple (t, b; u, a) as hooks.

A recognition system answers two questions, and each answer has a rule and a criterion that judges it:

    What is measured?    t proposes feature spaces,    b ranks them.
    How is it decided?   u decides the class,          a judges the candidates.

One algorithm designs every system. t proposes spaces under b, u is fitted in each, and a picks among the results by
cross-validation. A method of the literature is thus a choice of four parts, and each part combines with the others.

A plugin is a module that implements some of these hooks with `@fourfold.hookimpl`, and is named under the
entry-point group `fourfold`. The hooks return classes; `fourfold.plugin.contracts` says what the instances do.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import attrs
import pluggy

import fourfold

hookspec = pluggy.HookspecMarker("fourfold")
hookimpl = pluggy.HookimplMarker("fourfold")


class Recipe(NamedTuple):
    """A named system, as a plugin offers it. A slot that is None takes the part that the system `quick` has.

    Attributes:
        extraction: The text of the extraction rule.
        feature_criterion: The text of the feature criterion.
        discriminant: The text of the discriminant.
        discriminant_criterion: The text of the discriminant criterion.
        about: A sentence on what it is and where it comes from.
        robust: Whether codes are read as missing and far values are bounded, as for `System`.
        others: For a union, the texts of the first three slots of each further pipeline.
        most_features: The widest table that it suits, for its speed. Comparing "all" systems leaves it out beyond.
        for_operating_points: The criterion that takes the place of its own for a target of sensitivity or specificity.
            Only those of `default` and `quick` are read.

    Example:
        >>> import fourfold as ff
        >>> @ff.hookimpl
        ... def fourfold_systems():
        ...     return {"pair": ff.Recipe("forward(size=2)", "wilks", "lda", about="The best two measurements.")}
    """

    extraction: str | None = None
    feature_criterion: str | None = None
    discriminant: str | None = None
    discriminant_criterion: str | None = None
    about: str = ""
    robust: bool | None = None
    others: tuple[tuple[str, str, str], ...] = ()
    most_features: int | None = None
    for_operating_points: str | None = None


class Check(NamedTuple):
    """A check, as a plugin offers it. It has either function, or both.

    Attributes:
        of_table: From a Survey to a Guess, or None. It runs whenever a table is read, unless `groups` is False. A guess
            changes what the model learns from, so it needs evidence beyond doubt.
        of_study: From a Review to any number of Cautions. It runs once the error is known, unless `checks` is False.
            A caution changes nothing but what is said.

    Example:
        >>> import fourfold as ff
        >>> def small(review):
        ...     if len(review.data) < 50:
        ...         yield ff.Caution("small", "the table is small", "It has under 50 rows.")
        >>> @ff.hookimpl
        ... def fourfold_checks():
        ...     return {"small": ff.Check(of_study=small)}
    """

    of_table: Callable[["fourfold.Survey"], "fourfold.Guess | None"] | None = None
    of_study: Callable[["fourfold.Review"], Iterable["fourfold.Caution"]] | None = None


class Reader(NamedTuple):
    """The reader of a file format, as a plugin offers it.

    Attributes:
        recognizes: Whether a TableFile is in this format, judged by its `start` or its `head`.
        read: From the file to its cells: a polars DataFrame, Columns or a Grid.
        read_blocks: For a file that may be too long to hold. From the file and a number of rows, it yields some cells
            at a time, each with the share of the file that is done. That is 1 for the last, and only then. A Grid
            must repeat the file's first lines, in which the header is found.
    """

    recognizes: Callable[["fourfold.io.TableFile"], bool]
    read: Callable[["fourfold.io.TableFile"], object]
    read_blocks: Callable[["fourfold.io.TableFile", int], Iterator[tuple[object, float]]] | None = None


@attrs.frozen
class Metric:
    """A figure from held-out decisions, as a plugin offers it.

    Attributes:
        formula: From some Decisions, and the Result that they are from, to a number. It returns None if they do not
            allow one. The tests call it on parts of the decisions too, so it must compute from those that it is given.
        title: What tables call it. By default that is its name, with spaces.
        higher_is_better: Whether it is a gain and not a loss.
        by_class: Whether a rare class counts in it as much as a common one. Its tests are then more cautious.
        reads_scores: Whether it depends on the probabilities or scores, and not only on the classes decided.
        ranks_cases: Whether it ranks cases against one another. Very small splits are then joined, as for the AUC.
        rewards_guessing: Whether the commonest class is too weak a baseline, as for F1. The baseline then decides the
            positive class or, with none named, guesses in the classes' shares.
        limits: The least and the most that it can be.
        aliases: Other names for it.
        name: Its key in the dict that the hook returns. Fourfold fills it in.

    Example:
        >>> import fourfold as ff
        >>> import numpy as np
        >>> def accuracy(decisions, result):
        ...     return np.average(decisions.decided == decisions.truths, weights=decisions.mass)
        >>> @ff.hookimpl
        ... def fourfold_metrics():
        ...     return {"accuracy": ff.Metric(accuracy, higher_is_better=True)}
    """

    formula: Callable[["fourfold.Decisions", "fourfold.Result"], float | None] = attrs.field(
        validator=attrs.validators.is_callable()
    )
    title: str = ""
    higher_is_better: bool = False
    by_class: bool = False
    reads_scores: bool = False
    ranks_cases: bool = False
    rewards_guessing: bool = False
    limits: tuple[float, float] = attrs.field(default=(0.0, 1.0), hash=False)
    aliases: tuple[str, ...] = attrs.field(default=(), hash=False)
    name: str = ""

    @property
    def sign(self) -> int:
        """What turns a value into a risk, of which less is better, and back."""
        return -1 if self.higher_is_better else 1

    @property
    def span(self) -> float:
        """The length of its scale, or 1 if the scale has no end."""
        length = self.limits[1] - self.limits[0]
        return length if math.isfinite(length) else 1.0

    @property
    def counts_mistakes(self) -> bool:
        """Whether it is the error or the loss, which have tests and intervals of their own."""
        return self.name in ("error", "loss")

    def of(self, result: "fourfold.Result", decisions: "fourfold.Decisions | None" = None) -> float | None:
        """Its value, or None if the decisions allow none.

        Args:
            result: What to rate.
            decisions: Some of its held-out decisions. By default, all of them.
        """
        try:
            value = self.formula(result.held_out if decisions is None else decisions, result)
            return None if value is None or not math.isfinite(value) else float(value)
        except Exception as error:
            raise fourfold.FourfoldError(f'The metric "{self.name}" failed. {type(error).__name__}: {error}') from error


@hookspec
def fourfold_extraction_rules() -> Iterable[type]:  # type: ignore[empty-body]
    """t, the extraction rules: which feature spaces are worth trying?

    An `ExtractionRule` has `propose(data, criterion)`, which gives a Step for each size. A search over subsets is one,
    and so is a projection. It learns what is good only from b, so any t works with any b.
    """


@hookspec
def fourfold_feature_criteria() -> Iterable[type]:  # type: ignore[empty-body]
    """b, the feature criteria: how well does a feature space tell the classes apart?

    A `FeatureCriterion` has `bind(data)`, which gives a scorer with `score(columns)`. Higher is better. It ranks
    spaces of one size; most criteria only rise with the size, so they cannot choose it.
    """


@hookspec
def fourfold_discriminants() -> Iterable[type]:  # type: ignore[empty-body]
    """u, the discriminants: given a feature space, which class does a case belong to?

    A `Discriminant` has `fit(data)`, which gives a rule with `scores(X)` for each class. The highest wins.
    """


@hookspec
def fourfold_discriminant_criteria() -> Iterable[type]:  # type: ignore[empty-body]
    """a, the discriminant criteria: what does a decision lose?

    A `DiscriminantCriterion` has `losses(outcome, test)`. Lower is better. It sees what candidates decided on rows
    that they had not learned from, and so can pick the size, the settings and the pipeline.
    """


@hookspec
def fourfold_receptors() -> Iterable[type]:  # type: ignore[empty-body]
    """Classes that turn each raw recording or image into named candidate features."""


@hookspec
def fourfold_systems() -> Mapping[str, Recipe]:  # type: ignore[empty-body]
    """Whole systems by name, for `System.named`. A plain tuple (t, b, u, a) serves as a Recipe."""


@hookspec
def fourfold_writers() -> Mapping[str, Callable[["fourfold.export.Form"], str | bytes]]:  # type: ignore[empty-body]
    """Languages for `Recognizer.export`, by name. A writer takes a Form, and returns the content of a file.

    The form holds the whole recognizer as plain arithmetic, so a writer needs to know nothing of any rule.
    """


@hookspec
def fourfold_checks() -> Mapping[str, Check]:  # type: ignore[empty-body]
    """Checks by name: of a table, for rows that are not independent, and of a study, for an error that may mislead.

    They run in the order given. A check of a table sees what those before it have found.
    """


@hookspec
def fourfold_readers() -> Mapping[str, Reader]:  # type: ignore[empty-body]
    """File formats by name, for every table that Fourfold reads. The first reader that recognizes a file gets it.

    The plugin that was loaded last is asked first, and its readers in the order given.
    """


@hookspec
def fourfold_metrics() -> Mapping[str, Metric]:  # type: ignore[empty-body]
    """Metrics by name: figures from held-out decisions, for `compare`, `score` and the menu.

    A metric rates systems, and changes none. To design for a figure, offer it as a discriminant criterion.
    """
