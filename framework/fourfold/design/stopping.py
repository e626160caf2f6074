"""When a case may stop before the last stage. The threshold on its margin is chosen on held-out rows."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.target import Target
from fourfold.model.decision import Decision
from fourfold.plugin.outcome import Outcome

EXPECTED_RISE = 0.75
"""Stopping early may add this many standard errors to the loss that the last stage's probabilities expect."""
MOST_EXPECTED_RISE = 0.015
"""On few rows a standard error is large, so that rise is also held to this share of the cost of a mistake."""
SEEN_RISE = 1.0
"""Probabilities can mislead, so the loss on the held-out rows may itself rise by only so many standard errors."""
SEEN_RISE_ALONE = 0.2
"""The same, where there are no probabilities to go by."""

_THRESHOLDS_TRIED = 200


@attrs.frozen(eq=False, slots=False)
class Stopping:
    """The `outcomes` of every stage's `decisions`, on the same held-out rows. They have classes `y` and this `mass`."""

    decisions: Sequence[Decision]
    outcomes: Sequence[Outcome]
    y: Indices
    mass: Array
    loss: Array
    target: Target

    def thresholds(self) -> Array:
        """One for each stage but the last. They are lowered together, for as long as that does no harm."""
        levels = np.unique(np.append(self._margins / self._units[:, None], 0.0))
        levels = levels[np.isfinite(levels)]
        between = np.append(0.0, (levels[1:] + levels[:-1]) / 2)
        places = np.unique(np.linspace(0, len(between) - 1, _THRESHOLDS_TRIED).round().astype(np.intp))
        lowest = np.inf
        for level in between[places][::-1].tolist():
            if not self._is_harmless(self.stops(level * self._units)):
                break
            lowest = level
        return lowest * self._units

    def stops(self, thresholds: Array) -> Indices:
        """The stage at which each row stops."""
        sure = np.ones((len(self.outcomes), len(self.y)), dtype=bool)
        sure[:-1] = (self._margins >= thresholds[:, None]) & self._calls[:-1] & self._may_decide(thresholds)[:, None]
        return np.asarray(sure.argmax(axis=0))

    def _may_decide(self, thresholds: Array) -> Mask:
        """Not a stage whose operating point gives every case one class. Its margins are all infinite."""
        points = [decision.operating_point for decision in self.decisions[:-1]]
        reachable = [point is None or np.isfinite(point.threshold) for point in points]
        return np.asarray(np.isfinite(thresholds) & reachable)

    def _is_harmless(self, stops: Indices) -> bool:
        rows = np.arange(len(stops))
        decided = self._decided[stops, rows]
        last = self._decided[-1]
        if self.target.measure is not None:
            return self._keeps_the_operating_point(decided != self.y, last != self.y)
        if self.target.abstain is not None:
            allowed = self._mean(last != self.y, self._calls[-1])
            if self._mean(decided != self.y, self._calls[stops, rows]) > max(allowed, self.target.abstain / 2):
                return False
        losses = self.loss[self.y, last]
        error = self._standard_error(losses)
        rise = self._mean(self.loss[self.y, decided] - losses)
        if self._expected_losses is None:
            return rise <= SEEN_RISE_ALONE * error
        expected = self._mean(self._expected_losses[rows, decided] - self._expected_losses[rows, last])
        return rise <= SEEN_RISE * error and expected <= min(EXPECTED_RISE * error, MOST_EXPECTED_RISE * self._mistake)

    def _keeps_the_operating_point(self, wrong: Mask, wrong_at_last: Mask) -> bool:
        """The measure that was aimed at loses no row that the last stage gets right. The other may fall a little."""
        aimed = (self.y == self.target.positive) == (self.target.measure == "sensitivity")
        if (wrong & ~wrong_at_last & aimed).any():
            return False
        before = self._mean(wrong_at_last, ~aimed)
        error = np.sqrt(before * (1 - before) / max(int(np.count_nonzero(~aimed)), 1))
        return bool(self._mean(wrong, ~aimed) - before <= SEEN_RISE_ALONE * error)

    @cached_property
    def _decided(self) -> Indices:
        return np.concatenate([outcome.decisions for outcome in self.outcomes])

    @cached_property
    def _margins(self) -> Array:
        pairs = zip(self.decisions[:-1], self.outcomes, strict=False)
        return np.array([decision.margins(outcome) for decision, outcome in pairs])

    @cached_property
    def _calls(self) -> Mask:
        calls = [decision.calls(outcome) for decision, outcome in zip(self.decisions, self.outcomes, strict=True)]
        return np.array([np.ones(len(self.y), dtype=bool) if each is None else each for each in calls])

    @cached_property
    def _expected_losses(self) -> Array | None:
        """Rows x decisions, by the last stage's probabilities. They vary less with luck than the real losses do."""
        probabilities = self.outcomes[-1].probabilities
        return None if probabilities is None else np.asarray(probabilities[0] @ self.loss)

    @cached_property
    def _units(self) -> Array:
        """Probabilities mean the same at every stage. Other margins count in those of the stage's own mistakes."""
        if self._expected_losses is not None and self.target.measure is None:
            return np.ones(len(self._margins))
        units = []
        for margins, decided in zip(self._margins, self._decided, strict=False):
            finite = np.isfinite(margins)
            units.append(self._mean(margins, finite & (decided != self.y)) or self._mean(margins, finite) or 1.0)
        return np.array(units)

    @cached_property
    def _mistake(self) -> float:
        """The mean cost of a row's worst mistake. It is 1 under the 0/1 loss."""
        return self._mean(np.ptp(self.loss, axis=1)[self.y])

    def _standard_error(self, losses: Array) -> float:
        count = self.mass.sum() ** 2 / (self.mass @ self.mass)
        # In a sample, the rows of a rare class are many for their mass, so their losses add little to the error.
        error = np.linalg.norm(self.mass * (losses - self._mean(losses))) / self.mass.sum()
        return float(max(error, self._mistake / count))

    def _mean(self, values: Array | Mask, among: Mask | None = None) -> float:
        if among is None:
            return float(self.mass @ values / self.mass.sum())
        return float(np.average(values[among], weights=self.mass[among])) if among.any() else 0.0
