"""A reason why one figure would mislead, as plain facts. Its words are in `fourfold.report.cautions`."""

from collections.abc import Hashable, Mapping
from typing import Literal

import attrs

import fourfold
from fourfold.model.recognizer import Recognizer


@attrs.frozen
class Leak:
    """Features that give the class away: one by its values, one by where it is missing, or several together."""

    how: Literal["alone", "missing", "together"]
    features: tuple[str, ...]


@attrs.frozen(eq=False)
class Caution:
    """Why a result's error may mislead, with a second result to read beside it.

    Attributes:
        kind: "rare", "drift", "batch", "leak" or "overlap". For a guess about the table it is "subject", "copies",
            "replicates", "interpolated" or "id".
        subjects: The classes or columns concerned.
        result: The second result, if one could be measured. For a rare class it is that under the balanced loss.
        refusal: The error that prevented a second result, if one did.
        figures: What was measured: the recall of each rare class, the "correlation" of neighbouring rows, or the
            numbers of test rows that were "seen" in training and "tested" in all.
        recognizer: For a rare class, the recognizer that was designed for the balanced loss.
        leaks: For a leak, how each suspect gives the class away.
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
    subjects: tuple[Hashable, ...] = ()
    result: "fourfold.Result | None" = None
    refusal: str | None = None
    figures: Mapping[Hashable, float] = attrs.field(factory=dict)
    recognizer: Recognizer | None = None
    leaks: tuple[Leak, ...] = ()
    date_column: str | None = None
    system: str | None = None

    @property
    def title(self) -> str:
        """What was found, in a few words."""
        return fourfold.report.cautions.title(self)

    @property
    def message(self) -> str:
        """What was found, the second figure, and what to do about it."""
        return fourfold.report.cautions.message(self)
