"""Measuring in stages: a case stops at the first stage whose rule is sure enough of it."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.model.calibration import Calibration
from fourfold.model.decision import Decision
from fourfold.model.thresholds import Abstention, OperatingPoint
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.extractors import Subset
from fourfold.plugin.outcome import Outcome
from fourfold.records import record


@record("fourfold.EarlyRule")
class EarlyRule:
    """The rule of a stage before the last. It reads the encoded columns `inputs`, and has a decision of its own.

    It decides a case if its margin is at least `threshold` and, where it may abstain, it makes a call.
    """

    inputs: tuple[int, ...]
    rule: DecisionRule
    threshold: float
    loss: Array | None
    calibration: Calibration | None
    operating_point: OperatingPoint | None
    abstention: Abstention | None

    @property
    def extractor(self) -> Subset:
        return Subset(self.inputs)

    @property
    def decision(self) -> Decision:
        return Decision(self.loss, self.calibration, self.operating_point, self.abstention)


@record("fourfold.Stage")
class Stage:
    """One stage of a recognizer that measures only until it is sure.

    Attributes:
        measure: The features, or sensors, that are measured at this stage.
        size: How many are known by its end.
        price: What all of those cost.
        share: The share of the cases that stop here: of the inner folds' held-out rows, or of the training rows for a
            discriminant that stops by itself.
        needs: The columns that are known by its end, as positions in the recognizer's `features`.
        early: Its own rule, with its `threshold`. It is None where the recognizer's rule decides.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"), staged=True)
        >>> recognizer.stages[0].measure, recognizer.stages[-1].size
        (('petal length (cm)',), 4)
    """

    measure: tuple[str, ...]
    size: int
    price: float
    share: float
    needs: tuple[int, ...]
    early: EarlyRule | None = None


@attrs.frozen(eq=False)
class Verdicts:
    """What a recognizer makes of some cases.

    `calls` marks those that it is sure enough to decide, and is None if it never abstains. `stops` has the position of
    the stage at which each stopped, and is None if there are no stages.
    """

    outcome: Outcome
    calls: Mask | None
    stops: Indices | None = None


def stopped_early(stages: Sequence[Stage], encoded: Array, last: Verdicts, decision: Decision) -> Verdicts:
    """The verdicts of the `last` stage, which has this `decision`, but for the cases that stop before it."""
    decisions = last.outcome.decisions.copy()
    soft = last.outcome.probabilities is not None
    evidence = _evidence(last.outcome, decision, decision).copy()
    stops = np.full(len(encoded), len(stages) - 1)
    waiting = np.arange(len(encoded))
    for position, stage in enumerate(stages):
        if (early := stage.early) is None or not len(waiting):
            break
        outcome = early.decision.on_rule(early.rule, encoded[waiting[:, None], list(early.inputs)])
        sure = early.decision.margins(outcome) >= early.threshold
        if (calls := early.decision.calls(outcome)) is not None:
            sure &= calls
        decisions[:, waiting[sure]] = outcome.decisions[:, sure]
        evidence[:, waiting[sure]] = _evidence(outcome, early.decision, decision)[:, sure]
        stops[waiting[sure]] = position
        waiting = waiting[~sure]
    outcome = Outcome(decisions, evidence) if soft else Outcome(decisions, scores=evidence)
    return Verdicts(outcome, None if last.calls is None else last.calls | (stops < len(stages) - 1), stops)


def _evidence(outcome: Outcome, own: Decision, last: Decision) -> Array:
    """The probabilities or else the scores, moved so that every stage has the threshold of the last."""
    if outcome.probabilities is not None:
        return outcome.probabilities
    assert outcome.scores is not None
    if own.operating_point is None or last.operating_point is None or own is last:
        return outcome.scores
    scores = outcome.scores.copy()
    scores[..., own.operating_point.positive] += last.operating_point.threshold - own.operating_point.threshold
    return scores


@attrs.frozen(eq=False)
class Progress:
    """How far some partly measured cases have come. Both are cases x features.

    `used` marks the values that their stages have read. `wanted` marks what to measure next, for a case that cannot be
    decided yet.
    """

    used: Mask
    wanted: Mask

    @classmethod
    def of(cls, stages: Sequence[Stage], stops: Indices | None, unmeasured: Mask) -> "Progress":
        """The `stops` were found with stand-ins for the unmeasured values, so they hold up to the first of those."""
        needs = np.ones((max(len(stages), 1), unmeasured.shape[1]), dtype=bool)
        for position, stage in enumerate(stages):
            needs[position] = np.isin(np.arange(needs.shape[1]), stage.needs)
        reached = np.zeros(len(unmeasured), dtype=np.intp) if stops is None else stops
        for position in reversed(range(len(needs))):
            reached = np.where(unmeasured[:, needs[position]].any(axis=1), np.minimum(reached, position), reached)
        return cls(used=needs[reached] & ~unmeasured, wanted=needs[reached] & unmeasured)

    @property
    def waiting(self) -> Mask:
        return np.asarray(self.wanted.any(axis=1))

    def to_measure(self, case: int, columns: Sequence[str], sensors: dict[str, tuple[str, ...]]) -> list[str]:
        """The names of what a case wants: the sensors of its wanted columns, and the columns that belong to none.

        A derived column wants just those of its sensors that have given nothing yet, or else it is named itself.
        """
        known = {columns[position] for position in np.flatnonzero(self.used[case]).tolist()}
        names = []
        for position in np.flatnonzero(self.wanted[case]).tolist():
            owners = [sensor for sensor, own in sensors.items() if columns[position] in own]
            if len(owners) > 1:
                owners = [sensor for sensor in owners if known.isdisjoint(sensors[sensor])]
            names += owners or [columns[position]]
        return list(dict.fromkeys(names))
