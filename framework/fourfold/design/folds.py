"""One split of some rows, and what candidates that learn on one side decide on the other."""

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion, Extractor
from fourfold.plugin.extractors import extracted, to_learn_from
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.rules import fitted
from fourfold.plugin.tags import Tags

_LEAST_SHARE = 1e-9
"""If every fold has one class, they still have a mean."""


class Fold:
    """`train` lacks the classes that have no row in it, and has those at `known`. Outcomes are in terms of them all.

    `mass` is the weight of each test row.
    """

    def __init__(
        self, train: DataView, test: DataView, mass: Array, known: Indices, criterion: DiscriminantCriterion
    ) -> None:
        self.train = train
        self.test = test
        self.mass = mass
        self.known = known
        self.criterion = criterion
        self.decision = Decision.for_problem(train)
        self.judged_whole = Tags.of(criterion).ranks_rows
        if self.judged_whole:
            # A fold ranks only pairs of different classes, so it counts by their share, as in the AUC of a result.
            shares = np.bincount(test.y, mass) / mass.sum()
            self.mass = mass * max(1 - float(shares @ shares), _LEAST_SHARE)

    @classmethod
    def of(cls, data: DataView, train: Indices, test: Indices, criterion: DiscriminantCriterion) -> "Fold":
        """A split of a view, in that view's encoding."""
        known = np.flatnonzero(np.bincount(data.y[train]))
        return cls(data.training(train), data.take(test), data.mass[test], known, criterion)

    def outcome(self, discriminant: Discriminant, extractor: Extractor) -> Outcome:
        """One candidate, by the plain path."""
        train = to_learn_from(self.train, extractor)
        cases = given_to(discriminant, extracted(self.test, extractor), train)
        return self.in_all_classes(self.decision.on_rule(fitted(discriminant, train), cases))

    def in_all_classes(self, outcome: Outcome) -> Outcome:
        return outcome.among(self.known, len(self.test.classes))


def given_to(discriminant: Discriminant, rows: DataView, train: DataView) -> Array:
    """Some rows as a rule takes them. As in a recognizer, it meets NaN only in the columns where `train` had some."""
    if "missing_values" not in Tags.of(discriminant).offers:
        return rows.X
    cases = rows.with_missing()
    if not np.isnan(cases).any():
        return cases
    return np.where(np.isnan(train.with_missing()).any(axis=0), cases, rows.X)


def judged(criterion: DiscriminantCriterion, outcome: Outcome, test: DataView) -> Array:
    """The criterion's losses, checked."""
    losses = np.asarray(criterion.losses(outcome, test))
    if losses.shape != outcome.decisions.shape:
        raise FourfoldError(
            f"{criterion.name} gave losses of shape {losses.shape}, and must give one for each candidate and row: "
            f"{outcome.decisions.shape}."
        )
    return losses
