"""A reason why one figure would mislead."""

from collections.abc import Hashable, Mapping

import attrs

import fourfold
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling
from fourfold.formatting import figure, percent, span
from fourfold.model.recognizer import Recognizer


@attrs.frozen(eq=False)
class Caution:
    """Why a result's error may mislead, with a second result to read beside it.

    A check of a study gives the words, and the other reading to try. Fourfold measures that, and drops the caution if
    the answer is the same.

    Attributes:
        kind: A word for it. [Cautions](../cautions.md) lists the bundled ones.
        title: What was found, in a few words.
        found: The evidence, in full sentences.
        subjects: The classes or columns concerned.
        otherwise: The facts of the other reading. Columns to `ignore` are added to those that are ignored already.
        cv: The splits of the other reading, if they differ.
        premise: The words that open the sentence of the second figure, such as "Without it".
        advice: What to do, in full sentences.
        holds: For a question that the table cannot settle, when the first figure is true, such as "if the dose is a
            measurement". The headline then gives both figures.
        batch: A column such that the first figure does not hold for its new levels. The saved model marks those.
        result: The second result, if one could be measured. For a rare class it is that under the balanced loss.
        refusal: The error that prevented a second result, if one did.
        first_auc: The AUC of the first result, if the two differ in nothing else.
        figures: What was measured: the recall of each rare class, the "correlation" of neighbouring rows, or the
            numbers of test rows that were "seen" in training and "tested" in all.
        recognizer: The recognizer of the other reading, if the two are to be shown side by side.
        leaks: For a leak, `how` each set of `features` gives the class away: "alone" or "together".
        date_column: For drift, a column that may hold the time.
        system: In a comparison, the name of the system that was checked.

    Example:
        >>> import fourfold as ff
        >>> iris = ff.read_table("sample:iris")
        >>> (caution,) = ff.evaluate(ff.System("all", None, "lda"), iris, test=iris, checks=False).cautions
        >>> caution.kind, caution.message
        ('overlap', '150 of the 150 test rows are also in the training table.')
    """

    kind: str
    title: str
    found: str
    subjects: tuple[Hashable, ...] = ()
    otherwise: Facts | None = None
    cv: Resampling | None = None
    premise: str = "Otherwise"
    advice: str = ""
    holds: str = ""
    batch: str | None = None
    result: "fourfold.Result | None" = None
    refusal: str | None = None
    first_auc: float | None = None
    figures: Mapping[Hashable, float] = attrs.field(factory=dict)
    recognizer: Recognizer | None = None
    leaks: tuple[object, ...] = ()
    date_column: str | None = None
    system: str | None = None

    @property
    def is_open(self) -> bool:
        """Whether the headline has two answers because of it."""
        return bool(self.holds) and self.result is not None

    @property
    def message(self) -> str:
        """What was found, the second figure, and what to do about it."""
        second = ""
        if self.result is not None:
            second = f"{self.premise}, the error is {_second_figures(self)}."
        elif self.refusal is not None:
            second = f"{self.premise}, the error cannot be measured. {self.refusal}"
        return " ".join(filter(None, [self.found, second, self.advice]))


def overlap(seen: int, tested: int, others: "fourfold.Result | None" = None) -> Caution:
    """Of so many `tested` rows, so many were `seen` in training. `others` is the result on the rest."""
    return Caution(
        "overlap",
        "the test rows are not all new",
        f"{seen:,} of the {tested:,} test rows are also in the training table.",
        premise="On the others",
        result=others,
        figures={"seen": seen, "tested": tested},
    )


def second_answer(caution: Caution) -> str:
    """The sentences of an open question that follow the first answer in the headline."""
    return f"{caution.premise}, expect an error of about {_second_figures(caution)}. {caution.advice}".rstrip()


def _second_figures(caution: Caution) -> str:
    result = caution.result
    assert result is not None
    words = f"{percent(result.error)} ({span(result.interval)})"
    if result.aimed_at is not None:
        words += f", with a sensitivity of {percent(result.sensitivity)} at {percent(result.specificity)} specificity"
    elif result.loss is not None and caution.recognizer is None:
        words += f", with a mean loss of {figure(result.loss)}"
    if caution.first_auc is not None:
        words += f", but an AUC of {result.auc:.2f} in place of {caution.first_auc:.2f}"
    return words
