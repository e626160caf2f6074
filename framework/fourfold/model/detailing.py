"""The details of a form: what `assess`, `next` and `why` work from, written as arithmetic."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

import fourfold
from fourfold.data.encoding import MISSING_LEVEL
from fourfold.data.frames import as_number
from fourfold.form.details import InputDetails, Region, StageDetails
from fourfold.form.expressions import Variable, variables
from fourfold.form.form import Input, written_out
from fourfold.form.parsing import FormPen
from fourfold.model.arithmetic import Written, WrittenStage
from fourfold.model.profile import Profile
from fourfold.model.reasons import typical_value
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
    pen: FormPen, recognizer: "fourfold.Recognizer", position: int, feature: Input, cell: str
) -> InputDetails:
    encoding, profile = recognizer.schema.encoding, recognizer.profile
    columns, _ = typical_value(encoding, profile, position)
    batch = recognizer.batch
    batches = batch.levels if batch is not None and batch.column == feature.name else None
    known: Iterable[float | None]
    usual = None
    if (categories := encoding.categories[position]) is not None:
        typical = feature.spellings[categories.levels[int(columns.argmax())][0]]
        missing = f"({cell} != {cell})"
        absent = f"{missing} + ({cell} < 0)"
        filled = f"({cell} < 0)" if any(MISSING_LEVEL in entry for entry in categories.levels) else absent
        compared = "nan"
        known = map(feature.spellings.get, batches or ())
    else:
        typical = float(columns[0])
        absent = missing = f"({cell} != {cell}) + {_among(cell, recognizer.schema.missing.stored_numbers)}"
        filled = missing
        if (limits := encoding.limits.get(feature.name)) is not None:
            filled += f" + ({cell} < {limits.low}) + ({cell} > {limits.high}) + {_among(cell, limits.codes)}"
        compared = "nan"
        if profile is not None:
            place = profile.numeric.tolist().index(position)
            compared = f"where({missing} + {_among(cell, profile.codes[place])}, nan, {cell})"
            low, high = profile.edges[place, [0, -1]].tolist()
            usual = (low, high) if math.isfinite(high - low) else None
        known = map(as_number, batches or ())
    new_batch = "0" if batches is None else f"where({missing} + {_among(cell, known)}, 0, 1)"
    return InputDetails(typical, usual, *map(pen.variable, (absent, filled, new_batch, compared)))


def _among(cell: str, numbers: Iterable[float | None]) -> str:
    return " + ".join(f"({cell} == {number})" for number in numbers if number is not None) or "0"


def stage_details(
    pen: FormPen, recognizer: "fourfold.Recognizer", arithmetic: Written
) -> tuple[tuple[StageDetails, ...], Variable]:
    """The stages, and the variable for the position of the one that decides."""
    width = len(recognizer.features)
    needs = [stage.needs for stage in recognizer.stages] or [tuple(range(width))]
    *early, last = arithmetic.stages
    stop = str(len(needs) - 1)
    if recognizer.stages and not recognizer.staged and isinstance(last.rule, _WritesUsed):
        stop = f"{last.rule.used_formula(pen, last.terms)} - 1"
    for position, stage in reversed(list(enumerate(early))):
        stop = pen.define("stop", f"where({stage.sure}, {position}, {stop})")
    deciding = [*early, *[last] * (len(needs) - len(early))]
    stages = tuple(_stage(pen, stage, own, width) for stage, own in zip(deciding, needs, strict=True))
    return stages, pen.variable(stop)


def _stage(pen: FormPen, stage: WrittenStage, needs: tuple[int, ...], width: int) -> StageDetails:
    """Points are given by input only if no condition reads several."""
    evidence = tuple(map(pen.variable, stage.evidence))
    if not isinstance(stage.rule, _WritesPoints):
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


def region_of(profile: Profile | None) -> Region | None:
    if profile is None or (envelope := profile.envelope) is None:
        return None
    with np.errstate(over="ignore"):
        low = envelope.median - envelope.most_reach * envelope.below
        high = envelope.median + envelope.most_reach * envelope.above
    numeric = tuple(profile.numeric.tolist())
    return Region(numeric, low, high, envelope.mean, envelope.scale, envelope.precision, envelope.most_distance)
