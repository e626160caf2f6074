"""A recognizer's answer on new cases, with how far each can be trusted."""

import attrs
import numpy as np

from fourfold.arrays import Array, Labels, Mask
from fourfold.data.foreign import Foreign
from fourfold.model.profile import Profile
from fourfold.model.reading import Reading
from fourfold.model.stages import Progress

STATUSES = "empty", "unusual", "unsure", "filled", "ok"
"""A case has the first that applies."""


@attrs.frozen(eq=False)
class Assessment:
    """What `Recognizer.assess` returns. Each array has an entry for each case.

    Attributes:
        predicted: The class, or None where the case is empty, the recognizer abstains, or more must be measured.
        probabilities: Cases x classes, with NaN where a case is empty or needs more. None if the rule gives none.
        status: The first that applies of "empty" (no value is usable), "unusual" (it lies far outside the training
            rows), "unsure" (it abstains, or more must be measured), "filled" (some value is missing or was replaced)
            and "ok".
        unusual: Cases x features: the values that make a case unusual.
        notes: Sentences on all the cases that are not "ok".
        measure: For a recognizer in stages, what to measure next. The list of a case that is decided is empty.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("forward(size=2)", "wilks", "lda").fit(ff.read_table("sample:iris"))
        >>> assessment = recognizer.assess([[3.5, 1.4], [3.5, None], [None, None], [35, 14]])
        >>> assessment.status.tolist()
        ['ok', 'filled', 'empty', 'unusual']
    """

    predicted: Labels
    probabilities: Array | None
    status: Labels
    unusual: Mask
    notes: tuple[str, ...]
    measure: list[list[str]] | None = None


@attrs.frozen
class NextStep:
    """What `Recognizer.next` returns: either what to measure, or the decision.

    Attributes:
        measure: The features, or sensors, to measure next. It is None once there is nothing more to measure.
        predicted: The class. It is None while more must be measured, and where the recognizer abstains.
        probabilities: Those of the classes, by label, once it has finished. None if the rule gives none.
        status: As in an `Assessment`.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"), staged=True)
        >>> recognizer.next({}).measure
        ['petal length (cm)']
        >>> recognizer.next({"petal length (cm)": 1.4}).predicted
        'setosa'
    """

    measure: list[str] | None
    predicted: Foreign
    probabilities: dict[Foreign, float] | None
    status: str


@attrs.frozen(eq=False)
class Doubts:
    """What speaks against some cases. `unusual` is cases x features, and the others have an entry for each case."""

    empty: Mask
    unusual: Mask
    unsure: Mask
    filled: Mask
    waiting: Mask
    new_batch: Mask

    @classmethod
    def of(
        cls, reading: Reading, profile: Profile | None, calls: Mask | None, progress: Progress | None = None
    ) -> "Doubts":
        """A model saved without a profile can find no case unusual.

        Given their `progress` through the stages, only the values that were used can be unusual or filled.
        """
        rows, features = reading.cells.shape
        empty = (np.isnan(reading.cells) | reading.guessed).sum(axis=1) == features
        if not features or (profile is not None and profile.blank_is_a_case):
            empty = np.zeros(rows, dtype=bool)
        waiting = np.zeros(rows, dtype=bool)
        if progress is not None:
            reading = reading.only(progress.used)
            waiting = progress.waiting
        return cls(
            empty=empty,
            unusual=np.zeros((rows, features), dtype=bool) if profile is None else profile.unusual(reading),
            unsure=np.zeros(rows, dtype=bool) if calls is None else ~calls & ~waiting,
            filled=(reading.guessed | reading.blank | reading.gross).sum(axis=1) > 0,
            waiting=waiting,
            new_batch=np.zeros(rows, dtype=bool) if reading.new_batch is None else reading.new_batch,
        )

    @property
    def status(self) -> Labels:
        unsure = self.unsure | self.waiting
        unusual = self.unusual.any(axis=1) | self.new_batch
        return np.select([self.empty, unusual, unsure, self.filled], STATUSES[:-1], STATUSES[-1])
