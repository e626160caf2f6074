"""What candidates decided on some rows: all that a discriminant criterion sees of them."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices


@attrs.frozen(eq=False)
class Outcome:
    """What a batch of candidates decided on the same rows.

    Attributes:
        decisions: Candidates x rows. Each is a position in the classes.
        probabilities: Candidates x rows x classes, or None if the discriminant gives none.
        estimates: The probabilities, or else a rule's approximations of them, which may stray outside 0 to 1.
        price: The price of each candidate's measurements.
        scores: Candidates x rows x classes, where the decisions were taken from scores and not from probabilities.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> outcome = ff.Outcome(decisions=np.array([[0, 1, 1], [0, 0, 1]]))
        >>> (outcome.decisions != [0, 1, 1]).sum(axis=1)
        array([0, 1])
    """

    decisions: Indices
    probabilities: Array | None = None
    estimates: Array | None = attrs.field()
    price: Array = attrs.field()
    scores: Array | None = None

    @estimates.default
    def _probabilities_serve(self) -> Array | None:
        return self.probabilities

    @price.default
    def _free(self) -> Array:
        return np.zeros(len(self.decisions))

    @classmethod
    def joined(cls, outcomes: Sequence["Outcome"]) -> "Outcome":
        """The same candidates on one batch of rows after another.

        Args:
            outcomes: One for each batch of rows.
        """
        decisions = np.concatenate([outcome.decisions for outcome in outcomes], axis=1)
        probabilities = _joined([outcome.probabilities for outcome in outcomes])
        if probabilities is not None:
            return cls(decisions, probabilities)
        return cls(decisions, None, _joined([outcome.estimates for outcome in outcomes]))

    def among(self, known: Indices, classes: int) -> "Outcome":
        """From a rule that saw only the `known` classes, in terms of all of them.

        Args:
            known: The positions of the classes that the rule saw.
            classes: The number of all the classes.
        """
        if len(known) == classes:
            return self

        def widened(values: Array | None, absent: float) -> Array | None:
            if values is None:
                return None
            wide = np.full((*values.shape[:-1], classes), absent)
            wide[..., known] = values
            return wide

        return Outcome(
            decisions=known[self.decisions],
            probabilities=widened(self.probabilities, 0.0),
            estimates=widened(self.estimates, 0.0),
            price=self.price,
            scores=widened(self.scores, -np.inf),
        )

    def priced(self, price: Sequence[float] | Array) -> "Outcome":
        """The same, with a price for each candidate.

        Args:
            price: One number for each candidate.
        """
        return Outcome(self.decisions, self.probabilities, self.estimates, np.asarray(price, dtype=float), self.scores)


def _joined(batches: Sequence[Array | None]) -> Array | None:
    present = [batch for batch in batches if batch is not None]
    return np.concatenate(present, axis=1) if len(present) == len(batches) else None
