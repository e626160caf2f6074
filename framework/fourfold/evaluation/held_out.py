"""Every held-out decision of a result, trial after trial, and the figures that rest on its probabilities."""

import math
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.evaluation.statistics import Z, wilson
from fourfold.numerics.probabilities import log_odds
from fourfold.numerics.ranks import auc_terms

_LEAST_PROBABILITY = 1e-15


@attrs.frozen(eq=False, slots=False)
class Decisions:
    """Each array has an entry for each decision, so a case appears once for each repeat.

    Decisions of one of the `units`, a subject or a case with its copies, are not independent. `evidence`, for two
    classes, rises with the second. A case is worth `worth` independent ones, for sharing training rows with others.
    """

    truths: Indices
    decided: Indices
    mass: Array
    units: Indices
    probabilities: Array | None
    evidence: Array | None
    worth: float

    def evidence_for(self, label: int) -> Array | None:
        """What rises with one class against the rest, if anything is known to."""
        if self.evidence is not None:
            return self.evidence if label == 1 else -self.evidence
        return None if self.probabilities is None else log_odds(self.probabilities, label)

    @property
    def ranked_classes(self) -> list[int]:
        """The classes whose ROC curves make up the AUC. Of two, one is enough."""
        present: list[int] = np.unique(self.truths).tolist()
        if len(present) < 2 or (self.evidence is None and self.probabilities is None):
            return []
        return present[1:] if self.evidence is not None else present

    @property
    def auc(self) -> float | None:
        return (
            None if self._auc_terms is None else min(max(float(np.average(self._auc_terms, weights=self.mass)), 0), 1)
        )

    @property
    def auc_interval(self) -> tuple[float, float] | None:
        """Wilson's, on the number of cases at which a share would have DeLong's variance between the units.

        That variance vanishes when almost no pair is misranked. So the number is at most what Newcombe (2006) gives
        there: 4mn/(m + n), for m and n units on the two sides.
        """
        if self._auc_terms is None or (area := self.auc) is None:
            return None
        from scipy.special import stdtrit

        units = np.unique(self.units, return_inverse=True)[1]
        count = int(units.max()) + 1
        if count < 2:
            return 0.0, 1.0
        residuals = np.bincount(units, self.mass * (self._auc_terms - area)) / self.mass.sum()
        variance = count / (count - 1) * float(residuals @ residuals)
        cases = float(np.mean([self._most_cases(units, self.truths == label) for label in self.ranked_classes]))
        if variance > 0 and 0 < area < 1:
            cases = min(cases, area * (1 - area) / variance)
        return wilson(area, self.worth * cases * (Z / float(stdtrit(count - 1, 0.975))) ** 2)

    def roc(self, label: int) -> tuple[Array, Array]:
        """The shares of the other classes' cases, and of this one's, that lie above each threshold."""
        from sklearn.metrics import roc_curve

        ranks = np.unique(np.asarray(self.evidence_for(label)), return_inverse=True)[1]  # Evidence may be infinite.
        false_alarms, found, _ = roc_curve(self.truths == label, ranks, sample_weight=self.mass)
        return false_alarms, found

    @property
    def log_loss(self) -> float | None:
        if self.probabilities is None:
            return None
        of_truth = self.probabilities[np.arange(len(self.truths)), self.truths]
        return float(np.average(-np.log(np.maximum(of_truth, _LEAST_PROBABILITY)), weights=self.mass))

    @property
    def confidences(self) -> Array | None:
        """The probability of the class that was decided."""
        return None if self.probabilities is None else self.probabilities[np.arange(len(self.truths)), self.decided]

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.truths != self.decided)

    @cached_property
    def _auc_terms(self) -> Array | None:
        terms = [
            auc_terms(evidence, self.truths == label, self.mass)
            for label in self.ranked_classes
            if (evidence := self.evidence_for(label)) is not None
        ]
        return np.mean(terms, axis=0) if terms else None

    def _most_cases(self, units: Indices, positive: Mask) -> float:
        sides = [np.bincount(units[side], self.mass[side]) for side in (positive, ~positive)]
        counts = [float(totals.sum() ** 2 / (totals @ totals)) for totals in sides]
        return 4 * math.prod(counts) / sum(counts)
