"""A recognizer's answer on new cases, with how far each can be trusted."""

import attrs
import numpy as np

from fourfold.arrays import Array, Labels, Mask
from fourfold.model.profile import Profile
from fourfold.model.reading import Reading

STATUSES = "empty", "unusual", "unsure", "filled", "ok"
"""A case has the first that applies."""


@attrs.frozen(eq=False)
class Assessment:
    """What `Recognizer.assess` returns. Each array has an entry for each case.

    Attributes:
        predicted: The class, or None where the case is empty or the recognizer abstains.
        probabilities: Cases x classes, with NaN where the status is "empty". None if the rule gives none.
        status: The first that applies of "empty" (no value is usable), "unusual" (it lies far outside the training
            rows), "unsure" (the recognizer abstains), "filled" (some value had to be guessed) and "ok".
        unusual: Cases x features: the values that make a case unusual.
        notes: Sentences on all the cases that are not "ok".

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


@attrs.frozen(eq=False)
class Doubts:
    """What speaks against some cases. `unusual` is cases x features, and the others have an entry for each case."""

    empty: Mask
    unusual: Mask
    unsure: Mask
    filled: Mask

    @classmethod
    def of(cls, reading: Reading, profile: Profile | None, calls: Mask | None) -> "Doubts":
        """A model that was saved without a profile can find no case unusual."""
        rows, features = reading.cells.shape
        empty = (np.isnan(reading.cells) | reading.guessed).sum(axis=1) == features
        if not features or (profile is not None and profile.blank_is_a_case):
            empty = np.zeros(rows, dtype=bool)
        return cls(
            empty=empty,
            unusual=np.zeros((rows, features), dtype=bool) if profile is None else profile.unusual(reading),
            unsure=np.zeros(rows, dtype=bool) if calls is None else ~calls,
            filled=(reading.guessed | reading.gross).sum(axis=1) > 0,
        )

    @property
    def status(self) -> Labels:
        return np.select([self.empty, self.unusual.any(axis=1), self.unsure, self.filled], STATUSES[:-1], STATUSES[-1])
