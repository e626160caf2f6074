"""The labels of some rows, and the facts of the problem as they bear on just those rows."""

from typing import TypeVar

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.counts import Pieces
from fourfold.data.labels import class_position
from fourfold.data.problem import Problem

_Column = TypeVar("_Column", Array, Indices)


@attrs.frozen(eq=False)
class RowFacts:
    """Every array has an entry for each of these rows, and for no other.

    `rows` are their positions in a table of `table_rows` rows. `whole` says that no row has been left out since.
    `given` names the facts that the problem has. `balanced` says that the loss follows from the priors; `loss` is then
    None until it is fixed for a fold. If the rows are the `Pieces` of a table of counts, several have one position,
    and `case_counts` and `lots` are theirs. `positive` is a label. The other fields are those of `Problem`.
    """

    rows: Indices
    y: Indices
    classes: Labels
    groups: Indices | None
    originals: Indices | None
    time: Array | None
    weights: Array | None
    priors: Array | None
    loss: Array | None
    balanced: bool
    given: frozenset[str]
    has_subjects: bool
    weight_unit: float
    repeats_rows: bool
    table_rows: int
    whole: bool = True
    case_counts: Array | None = None
    lots: Indices | None = None
    positive: object = None

    @classmethod
    def of(cls, problem: Problem) -> "RowFacts":
        rows = problem.rows
        facts = {
            "groups": problem.groups,
            "time": problem.time,
            "weights": problem.weights,
            "priors": problem.priors,
            "loss": problem.loss,
            "costs": problem.costs,
        }
        return cls(
            rows=rows,
            y=problem.y[rows],
            classes=problem.classes,
            groups=_taken(problem.groups, rows),
            originals=_taken(problem.originals, rows),
            time=_taken(problem.time, rows),
            weights=_taken(problem.weights, rows),
            priors=problem.priors,
            loss=None if isinstance(problem.loss, str) else problem.loss,
            balanced=isinstance(problem.loss, str),
            given=frozenset(name for name, fact in facts.items() if fact is not None),
            has_subjects=problem.has_subjects,
            weight_unit=problem.weight_unit,
            repeats_rows=problem.repeats_rows,
            table_rows=len(problem.table),
            positive=None if problem.target.positive is None else problem.classes[problem.target.positive],
        )

    @property
    def counts(self) -> Array:
        """The weight of each class."""
        return np.bincount(self.y, self.weights, minlength=len(self.classes)).astype(float)

    @property
    def sizes(self) -> Indices:
        """How many cases each row holds: one, unless it is a piece of a large count."""
        return np.ones(len(self.y), dtype=np.int64) if self.case_counts is None else self.case_counts.astype(np.int64)

    @property
    def mass(self) -> Array:
        """Each row's weight with the priors folded in. Their mean is 1."""
        mass = np.ones(len(self.y)) if self.weights is None else self.weights
        if self.priors is not None:
            mass = mass * self.priors[self.y] / self.counts[self.y]
        return np.asarray(mass / mass.mean())

    @property
    def losses(self) -> Array:
        """The loss matrix in force: the one that was given, the balanced one, or the 0/1 loss."""
        if self.loss is not None:
            return self.loss
        wrong = 1 - np.eye(len(self.classes))
        if not self.balanced:
            return wrong
        shares = self.counts / self.counts.sum() if self.priors is None else self.priors
        return wrong / shares[:, None]

    def take(self, rows: Indices, loss: Array | None) -> "RowFacts":
        """Some of the rows, under this loss matrix."""
        return attrs.evolve(
            self,
            rows=self.rows[rows],
            y=self.y[rows],
            groups=_taken(self.groups, rows),
            originals=_taken(self.originals, rows),
            time=_taken(self.time, rows),
            weights=_taken(self.weights, rows),
            case_counts=_taken(self.case_counts, rows),
            lots=_taken(self.lots, rows),
            loss=loss,
            whole=False,
        )

    def in_pieces(self, pieces: Pieces) -> "RowFacts":
        return attrs.evolve(
            self.take(pieces.rows, self.loss),
            weights=pieces.weights,
            weight_unit=1.0,
            case_counts=pieces.counts,
            lots=pieces.lots,
            whole=self.whole,
        )

    def without_absent_classes(self) -> "RowFacts":
        present = np.bincount(self.y, minlength=len(self.classes)) > 0
        if present.all():
            return self
        return attrs.evolve(
            self,
            y=(np.cumsum(present) - 1)[self.y],
            classes=self.classes[present],
            priors=None if self.priors is None else self.priors[present] / self.priors[present].sum(),
            loss=None if self.loss is None else self.loss[np.ix_(present, present)],
        )

    def positions_in(self, classes: Labels) -> Indices:
        """Each row's position among other classes, such as those that a rule has learned."""
        used = np.unique(self.y).tolist()
        found = np.array([class_position(classes, self.classes[each], "the new rows") for each in used], dtype=np.intp)
        return found[np.searchsorted(used, self.y)]


def _taken(column: _Column | None, rows: Indices) -> _Column | None:
    return None if column is None else column[rows]
