"""The details of a form: what `assess`, `next` and `why` work from, written as arithmetic."""

import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import fourfold
from fourfold.form.details import InputDetails, StageDetails
from fourfold.form.expressions import variables
from fourfold.form.form import Input, written_out
from fourfold.form.parsing import FormPen
from fourfold.model.arithmetic import Written, WrittenStage
from fourfold.model.reasons import typical_value
from fourfold.model.status_form import Flags
from fourfold.plugin.pen import Pen


@runtime_checkable
class _WritesPoints(Protocol):
    toward: int

    def points_formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The points that each condition earns."""


@runtime_checkable
class _WritesUsed(Protocol):
    def used_formula(self, pen: Pen, inputs: Sequence[str]) -> str:
        """How many measurements a case takes."""


def input_details(
    pen: FormPen, recognizer: "fourfold.Recognizer", position: int, feature: Input, flags: Flags
) -> InputDetails:
    encoding, profile = recognizer.schema.encoding, recognizer.profile
    columns, _ = typical_value(encoding, profile, position)
    usual = None
    if (categories := encoding.categories[position]) is not None:
        typical = feature.spellings[categories.levels[int(columns.argmax())][0]]
    else:
        typical = float(columns[0])
        if profile is not None:
            low, high = profile.edges[profile.numeric.tolist().index(position), [0, -1]].tolist()
            usual = (low, high) if math.isfinite(high - low) else None
    return InputDetails(typical, usual, *map(pen.variable, flags))


def written_stop(pen: FormPen, recognizer: "fourfold.Recognizer", arithmetic: Written) -> str:
    """The position of the stage that decides."""
    *early, last = arithmetic.stages
    stop = str(max(len(recognizer.stages) - 1, 0))
    if recognizer.stages and not recognizer.staged and isinstance(last.rule, _WritesUsed):
        stop = f"{last.rule.used_formula(pen, last.terms)} - 1"
    for position, stage in reversed(list(enumerate(early))):
        stop = pen.define("stop", f"where({stage.sure}, {position}, {stop})")
    return stop


def stage_details(pen: FormPen, recognizer: "fourfold.Recognizer", arithmetic: Written) -> tuple[StageDetails, ...]:
    width = len(recognizer.features)
    needs = [stage.needs for stage in recognizer.stages] or [tuple(range(width))]
    *early, last = arithmetic.stages
    deciding = [*early, *[last] * (len(needs) - len(early))]
    return tuple(_stage(pen, recognizer, stage, own) for stage, own in zip(deciding, needs, strict=True))


def _stage(
    pen: FormPen, recognizer: "fourfold.Recognizer", stage: WrittenStage, needs: tuple[int, ...]
) -> StageDetails:
    """Points are given by input only if no condition reads several."""
    evidence = tuple(map(pen.variable, stage.evidence))
    width = len(recognizer.features)
    if recognizer.channels or not isinstance(stage.rule, _WritesPoints):
        return StageDetails(needs, evidence)
    earned = [pen.define("earned", each) for each in stage.rule.points_formula(pen, stage.terms)]
    read = [{position} for position in range(width)]
    for step in written_out(pen.steps()):
        read.append(set().union(*(read[index] for index in variables(step.expression))))
    owners = {name: read[pen.variable(name).index] for name in earned}
    if any(len(owner) != 1 for owner in owners.values()):
        return StageDetails(needs, evidence)
    sums = (" + ".join(name for name in earned if position in owners[name]) or "0" for position in range(width))
    return StageDetails(needs, evidence, tuple(map(pen.variable, sums)), stage.rule.toward)
