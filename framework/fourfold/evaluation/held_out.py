"""Every held-out decision of a result, trial after trial, and the figures that rest on its probabilities."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.evaluation.ranking import Concordance
from fourfold.evaluation.statistics import Z, wilson
from fourfold.numerics.probabilities import log_odds

_LEAST_PROBABILITY = 1e-15


@attrs.frozen(eq=False, slots=False)
class Decisions:
    """Held-out decisions. Each array has an entry for each decision, so a case appears once for each repeat.

    Attributes:
        truths: The position of the true class among the result's `classes`.
        decided: That of the class decided.
        mass: The weight of the decision, with the case's weight and the priors in it.
        rows: The case that it is of.
        units: Its subject, or its case with any copies. Decisions of one unit are not independent.
        strata: A decision is ranked only against those of the same number.
        probabilities: A column for each class, or None.
        evidence: For two classes, a score that rises with the second. Otherwise None.
        worth: How many independent cases a case is worth, for sharing training rows with others.
        joined: The decisions on unions of very small splits, if any. The AUC and the ROC curve are then theirs.
    """

    truths: Indices
    decided: Indices
    mass: Array
    rows: Indices
    units: Indices
    strata: Indices
    probabilities: Array | None
    evidence: Array | None
    worth: float
    joined: "Decisions | None" = None

    def evidence_for(self, label: int) -> Array | None:
        """What rises with one class against the rest, if anything is known to."""
        if self.evidence is not None:
            return self.evidence if label == 1 else -self.evidence
        return None if self.probabilities is None else log_odds(self.probabilities, label)

    @property
    def ranked_classes(self) -> list[int]:
        """The classes whose ROC curves make up the AUC. Of two, one is enough."""
        return list(self._rankings)

    @property
    def ranked_by_split(self) -> bool:
        """Whether cases are ranked only within their own split, where there are several."""
        return bool(self.ranked.strata.any())

    @property
    def auc(self) -> float | None:
        areas = [ranking.area for ranking in self._rankings.values()]
        return min(max(float(np.mean(areas)), 0.0), 1.0) if areas else None

    @property
    def auc_interval(self) -> tuple[float, float] | None:
        """Wilson's, on the number of cases at which a share would have DeLong's variance between the units.

        That variance vanishes when almost no pair is misranked. So the number is at most what Newcombe (2006) gives
        there: 4mn/(m + n), for m and n units on the two sides. But where most units have misranked pairs of their own,
        as sites do, their spread can be trusted, and m and n count the rows.
        """
        if (area := self.auc) is None:
            return None
        from scipy.special import stdtrit

        rankings = list(self._rankings.values())
        units = np.unique(self.ranked.units, return_inverse=True)[1]
        count = len(np.unique(units[np.any([ranking.shares for ranking in rankings], axis=0)]))
        if count < 2:
            return 0.0, 1.0
        residuals = self.auc_moves
        smallest = self.ranked.rows if all(ranking.errs_within(units) for ranking in rankings) else units
        squares = max(float(np.square(np.bincount(each, residuals)).sum()) for each in (units, smallest))
        variance = count / (count - 1) * squares
        cases = float(np.mean([_most_cases(ranking, smallest) for ranking in rankings]))
        if variance > 0 and 0 < area < 1:
            cases = min(cases, area * (1 - area) / variance)
        return wilson(area, self.worth * cases * (Z / float(stdtrit(count - 1, 0.975))) ** 2)

    def roc(self, label: int) -> tuple[Array, Array]:
        """The shares of the other classes' cases, and of this one's, that lie above each threshold."""
        return self.ranked._ranking(label).curve()

    @property
    def auc_moves(self) -> Array:
        """How far each of the `ranked` decisions moves the AUC, if there is one."""
        return np.asarray(np.mean([ranking.residuals for ranking in self._rankings.values()], axis=0))

    @property
    def log_losses(self) -> Array | None:
        if self.probabilities is None:
            return None
        of_truth = self.probabilities[np.arange(len(self.truths)), self.truths]
        return np.asarray(-np.log(np.maximum(of_truth, _LEAST_PROBABILITY)))

    @property
    def log_loss(self) -> float | None:
        return None if (each := self.log_losses) is None else float(np.average(each, weights=self.mass))

    @property
    def squared_errors(self) -> Array | None:
        if self.probabilities is None:
            return None
        squares = np.square(self.probabilities - np.eye(self.probabilities.shape[1])[self.truths]).sum(axis=1)
        return np.asarray(squares / (2 if self.probabilities.shape[1] == 2 else 1))

    @property
    def brier(self) -> float | None:
        return None if (each := self.squared_errors) is None else float(np.average(each, weights=self.mass))

    def of_cases(self, members: Mask) -> "Decisions":
        """The decisions on some of the cases."""
        kept = members[self.rows]
        fields = attrs.asdict(self, recurse=False)
        arrays: dict[str, Any] = {name: each[kept] for name, each in fields.items() if isinstance(each, np.ndarray)}
        return attrs.evolve(self, **arrays, joined=self.joined and self.joined.of_cases(members))

    @property
    def confidences(self) -> Array | None:
        """The probability of the class that was decided."""
        return None if self.probabilities is None else self.probabilities[np.arange(len(self.truths)), self.decided]

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.truths != self.decided)

    @property
    def ranked(self) -> "Decisions":
        """The decisions that the AUC is of."""
        return self.joined or self

    @cached_property
    def _rankings(self) -> dict[int, Concordance]:
        if self.joined is not None:
            return self.joined._rankings
        if self.evidence is None and self.probabilities is None:
            return {}
        labels: list[int] = np.unique(self.truths).tolist() if self.evidence is None else [1]
        return {label: ranking for label in labels if (ranking := self._ranking(label)).shares.any()}

    def _ranking(self, label: int) -> Concordance:
        return Concordance(np.asarray(self.evidence_for(label)), self.truths == label, self.mass, self.strata)


def _most_cases(ranking: Concordance, units: Indices) -> float:
    """For each side, Kish's count of its units. Both sides of a stratum have its whole share of the area."""
    counts = []
    for side in (ranking.positive, ~ranking.positive):
        whole, own = (np.bincount(ranking.strata, ranking.shares * among) for among in (1, side))
        totals = np.bincount(units, ranking.shares * side * (whole / np.where(own > 0, own, 1))[ranking.strata])
        counts.append(1 / float(totals @ totals))
    return 4 * math.prod(counts) / sum(counts)


def probability_columns(classes: Labels, probabilities: Array | None) -> list[tuple[str, Sequence[object]]]:
    """For a CSV file: the name and the cells of each class's column."""
    if probabilities is None:
        return []
    cells = [["" if math.isnan(cell) else cell for cell in column] for column in probabilities.T.tolist()]
    return list(zip((f"p_{label}" for label in classes), cells, strict=True))
