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
    """A record that makes a feature space from some columns.

    It may also give `names(inputs)` for its outputs, and say that they are the first of another's: `leads(other)`.
    """

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns that it needs."""

    @property
    def width(self) -> int:
        """How many it makes."""

    def transform(self, X: Array) -> Array:
        """X holds just `columns`, in that order."""


@attrs.frozen(eq=False)
class Step:
    """One feature space that t proposes.

    `key` names the same request on any rows, such as a size. `score` is b's, or None if it was not asked.
    `proven` is for exact searches: whether this is certainly the best. `evaluations` counts b's scores so far.
    `remark` is a sentence for the user, if this step is picked.
    """

    key: Hashable
    extractor: Extractor
    score: float | None = None
    proven: bool | None = None
    evaluations: int = 0
    remark: str | None = None


class Scorer(Protocol):
    """A criterion on one DataView. It may also offer, for speed or fairness:

    additions(columns, candidates)   the score with each candidate column added
    removals(columns, candidates)    the score with each removed
    quadratic()                      a numerics.QuadraticForm with which the score rises, for the compiled search
    empty                            the score of no columns
    chance(width)                    what so many useless columns would add to the score, at most 1 time in 100
    """

    def score(self, columns: Sequence[int]) -> float:
        """Higher is better."""


class DecisionRule(Protocol):
    """A record that decides. If it also has `probabilities(X)`, the decision is that of least expected loss."""

    def scores(self, X: Array) -> Array:
        """Rows x classes. The highest wins."""


class FeatureCriterion(Part, Protocol):
    """b ranks feature spaces."""

    def bind(self, data: DataView) -> Scorer: ...


class ExtractionRule(Part, Protocol):
    """t proposes feature spaces. One that never asks b sets `uses_criterion = False`."""

    def propose(self, data: DataView, criterion: FeatureCriterion) -> Iterable[Step]: ...


class Discriminant(Part, Protocol):
    """u learns to decide. For speed it may also offer these, each of which returns None where it does not apply.

    prefixes(data)         a function (X, widths) -> scores on each number of leading columns
    trial(data, X, soft)   an object whose `changes` decides X under every one-column change, for `wrapper`
    leave_one_out(data)    each row's scores under the rule fitted to all the others

    If u offers "probabilities", these scores are their logarithms, up to a constant for each row.
    """

    def fit(self, data: DataView) -> DecisionRule: ...


class DiscriminantCriterion(Part, Protocol):
    """a judges candidates on held-out rows.

    It may also have `pick`, `verdict(loss)` for a remark on the winner, and `decisions_only = True` for speed.
    """

    @property
    def cv(self) -> Resampling: ...

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        """Candidates x rows. Lower is better."""


@attrs.frozen
class Slot:
    """One place in the 4-tuple. Its parts have this `method`, and must honour these `facts` or be refused."""

    name: str
    letter: str
    title: str
    hook: str
    method: str
    facts: tuple[str, ...]

    def holds(self, part: object) -> bool:
        """Whether a part, or a class of parts, keeps this contract."""
        cls = part if isinstance(part, type) else type(part)
        return attrs.has(cls) and isinstance(getattr(cls, "name", None), str) and hasattr(cls, self.method)


SLOTS = {
    slot.name: slot
    for slot in (
        Slot("extraction", "t", "extraction rule", "fourfold_extraction_rules", "propose", ("weights",)),
        Slot("feature_criterion", "b", "feature criterion", "fourfold_feature_criteria", "bind", ("weights",)),
        Slot("discriminant", "u", "discriminant", "fourfold_discriminants", "fit", ("weights", "priors", "loss")),
        Slot(
            "discriminant_criterion",
            "a",
            "discriminant criterion",
            "fourfold_discriminant_criteria",
            "losses",
            ("loss",),
        ),
    )
}
