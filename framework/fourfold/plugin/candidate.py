"""What a discriminant criterion chooses among, and what it returns."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.errors import FourfoldError
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.contracts import Discriminant, Step
from fourfold.plugin.tags import Tags
from fourfold.records import record


@attrs.frozen(eq=False, slots=False)
class HeldOutScores:
    """One candidate's scores for the rows of the inner folds, each from a fit that had not seen that row.

    The candidates of one design have the same rows. On a large table, those are a sample.

    Attributes:
        rows: The positions of the rows in the design's data.
        y: Their classes.
        mass: Their weights, with the priors and any sampling folded in.
        folds: The inner fold that held out each.
        known: Whether that fold had learned the row's class.
        loss: The criterion's mean loss over all the held-out rows.
        standard_error: That of the loss.
        by_fold: The pieces of `scores`.
        columns: For a design in stages, the columns that each fold chose.
    """

    rows: Indices
    y: Indices
    mass: Array
    folds: Indices
    known: Mask
    loss: float
    standard_error: float
    by_fold: Sequence[Array]
    columns: Sequence[tuple[int, ...]]

    @cached_property
    def scores(self) -> Array:
        """Rows x classes. If the discriminant gives probabilities, these are their logarithms, up to a constant."""
        return np.concatenate(self.by_fold, dtype=float)

    @cached_property
    def probabilities(self) -> Array:
        """Rows x classes, if the discriminant gives any. They are not calibrated."""
        return softmax(self.scores)


@record("fourfold.Candidate")
class Candidate:
    """One pipeline at one of its steps. Its figures are optimistic: only `evaluate` gives the error.

    Attributes:
        extraction: The text of the pipeline's extraction rule.
        feature_criterion: The text of its feature criterion.
        discriminant: The text of its discriminant.
        key: What was asked of the extraction rule, such as a size.
        features: The measurements needed.
        width: The number of columns that are made from them.
        price: What the measurements cost.
        score: The feature criterion's score, on all the rows.
        estimate: The mean loss over the inner folds, or None if there was nothing to choose between.
        standard_error: That of the estimate.
        proven: For an exact search, whether this set is certainly the best of its kind.
        evaluations: How many sets the search had scored when it proposed this one.
        held_out: Its held-out scores, while the design is under way. A recognizer does not keep them.
        origin: Until then too, the number of its search, its step and its discriminant.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("forward(max_size=2)", "wilks", "lda").fit(ff.read_table("sample:iris"))
        >>> [candidate.key for candidate in recognizer.path]
        [1, 2]
    """

    extraction: str
    feature_criterion: str
    discriminant: str
    key: int | str
    features: tuple[str, ...]
    width: int
    price: float
    score: float | None
    estimate: float | None
    standard_error: float | None
    proven: bool | None
    evaluations: int
    held_out: HeldOutScores | None = attrs.field(default=None, repr=False, metadata={"saved_as": None})
    origin: tuple[int, Step, Discriminant] | None = attrs.field(default=None, repr=False, metadata={"saved_as": None})

    @property
    def search(self) -> int:
        """The number of its search. Candidates that share it and their `key` have the same features in every fold."""
        return self._origin[0]

    @property
    def step(self) -> Step:
        """What that search proposed."""
        return self._origin[1]

    @property
    def part(self) -> Discriminant:
        """Its discriminant."""
        return self._origin[2]

    @property
    def identity(self) -> tuple[object, ...]:
        """What tells it from the others of its design. A blend is made anew whenever it is chosen."""
        return self.search, self.key, self.discriminant, self.estimate

    @property
    def is_readable(self) -> bool:
        """Whether a person can read its rule."""
        return not Tags.of(self.part).opaque

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are log probabilities."""
        return "probabilities" in Tags.of(self.part).offers

    @property
    def _origin(self) -> tuple[int, Step, Discriminant]:
        if self.origin is None:
            raise AttributeError("The candidates in a recognizer's path keep only their figures and texts.")
        return self.origin


@attrs.frozen(eq=False, init=False)
class Selection:
    """What a discriminant criterion chooses: one set of features, with one or more of its candidates.

    Several are blended: the rule gives the weighted mean of their probabilities.

    Args:
        *members: Candidates with the same `search` and `key`.
        weights: One for each, at least 0. They are scaled to add up to 1, and are equal if left out.
    """

    members: tuple[Candidate, ...]
    weights: tuple[float, ...]

    def __init__(self, *members: Candidate, weights: Sequence[float] | Array | None = None) -> None:
        shares = np.ones(len(members)) if weights is None else np.asarray(weights, dtype=float)
        if shares.shape != (len(members),) or not ((shares >= 0).all() and 0 < shares.sum() < np.inf):
            raise FourfoldError("A Selection needs one or more candidates, with a weight of at least 0 for each.")
        used = tuple(member for member, share in zip(members, shares, strict=True) if share > 0)
        if len({(member.search, member.key) for member in used}) > 1:
            raise FourfoldError("The candidates of a Selection must have the same features: one search and one key.")
        if len(used) > 1 and not all(member.gives_probabilities for member in used):
            raise FourfoldError("Only candidates that give probabilities can be blended.")
        self.__attrs_init__(used, tuple((shares[shares > 0] / shares.sum()).tolist()))
