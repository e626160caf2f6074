"""A recognizer in words, for a rule that is a list of conditions."""

import math
from collections.abc import Sequence

import fourfold
from fourfold.arrays import Array
from fourfold.data.frames import spelled
from fourfold.errors import printable
from fourfold.formatting import percent
from fourfold.model.calibration import Calibration, Recalibration
from fourfold.model.decision import Decision
from fourfold.model.schema import InputSchema
from fourfold.model.stages import EarlyRule
from fourfold.plugin.capabilities import HasSentences, RuleExtras, has
from fourfold.plugin.extractors import output_names


def sentences_of(recognizer: "fourfold.Recognizer") -> str:
    early = [stage.early for stage in recognizer.stages if stage.early is not None]
    sentences = []
    for number, rule in enumerate(early, start=1):
        margin = _margin(rule.decision, recognizer.gives_probabilities)
        sentences += [f"Stage {number}:", *_stage(recognizer, rule)]
        sentences.append(f"Stop here if there is a call, and {margin} is at least {rule.threshold:.6g}.")
    if early:
        sentences.append(f"Stage {len(early) + 1}:")
    sentences += [*_stage(recognizer, recognizer), *_reading(recognizer.schema)]
    return "\n".join(map(printable, sentences))


def _stage(recognizer: "fourfold.Recognizer", stage: "fourfold.Recognizer | EarlyRule") -> list[str]:
    assert isinstance(stage.rule, HasSentences)
    names = recognizer.schema.encoding.column_names
    terms = output_names(stage.extractor, [names[column] for column in stage.inputs])
    labels = [str(label) for label in recognizer.classes]
    sentences = stage.rule.sentences(terms, labels)
    quoted = [f'"{label}"' for label in labels]
    if has(stage.rule, RuleExtras.outcomes):
        positive = None if recognizer.provenance is None else recognizer.provenance.positive
        return [*sentences, *_table(*stage.rule.outcomes(), stage.decision, quoted, positive)]
    return [*sentences, *_deciding(stage.decision, quoted, recognizer.gives_probabilities)]


def _table(
    names: Sequence[str], probabilities: Array, decision: Decision, labels: Sequence[str], positive: int | None
) -> list[str]:
    """Each of a rule's few results, with the probability and the class that the recognizer gives for it."""
    outcome = decision.on_probabilities(probabilities[None])
    assert outcome.probabilities is not None
    calls = decision.calls(outcome)
    shown = len(labels) - 1 if positive is None else positive
    lines = [f"Then read off the chance of {labels[shown]}, and the class:"]
    for row, name in enumerate(names):
        decided = labels[outcome.decisions[0, row]] if calls is None or calls[row] else "no call"
        lines.append(f"  {name}: {percent(outcome.probabilities[0, row, shown])}, {decided}")
    return lines


def _margin(decision: Decision, soft: bool) -> str:
    if decision.operating_point is not None:
        return "the distance from that threshold"
    if decision.loss is not None and soft:
        return "the lead of the decision in expected loss"
    return f"the lead of the decision in {'probability' if soft else 'score'}"


def _calibrating(calibration: Calibration | Recalibration | None, labels: Sequence[str]) -> list[str]:
    if calibration is None:
        return []
    if isinstance(calibration, Recalibration):
        added = ", ".join(f"{at:.6g} for {label}" for at, label in zip(calibration.intercepts, labels, strict=True))
        return [
            *_calibrating(calibration.earlier, labels),
            f"The probabilities are then recalibrated: the logarithm of each is multiplied by {calibration.slope:.6g} "
            f"and raised by {added}. They are then scaled to add up to 1.",
        ]
    return [
        f"The probabilities are then calibrated: where the logarithm of one is lower than the highest by some gap, "
        f"that gap becomes {calibration.power:g}·ln(1 + gap/{calibration.knee:g})."
    ]


def _deciding(decision: Decision, labels: Sequence[str], soft: bool) -> list[str]:
    sentences = _calibrating(decision.calibration, labels)
    if (point := decision.operating_point) is not None:
        what = "log odds are" if soft else "lead in score is"
        sentences.append(f"The class is {labels[point.positive]} only if its {what} above {point.threshold:.6g}.")
    elif decision.loss is not None and soft:
        sentences.append("Under the loss, the decision is not the likeliest class but that of least expected loss.")
    if (abstention := decision.abstention) is not None:
        least = "any value" if math.isinf(abstention.confidence) else f"less than {abstention.confidence:.6g}"
        sentences.append(f"No call is made if the probability of that class is {least}.")
    return sentences


def _rounded(value: float) -> str:
    """Six significant digits, or the whole number if that has more."""
    return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.0f}"


def _reading(schema: InputSchema) -> list[str]:
    encoding = schema.encoding
    features = zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True)
    fills = [f"{name} {_rounded(fill)}" for name, fill, categories in features if categories is None]
    sentences = [f"A missing value is read as: {', '.join(fills)}."] if fills else []
    if schema.missing.all:
        sentences.append(f"These stand for a missing value: {', '.join(map(spelled, schema.missing.all))}.")
    for name, limits in encoding.limits.items():
        if limits.codes:
            sentences.append(f"In {name}, these stand for a missing value: {', '.join(map(spelled, limits.codes))}.")
        for side, limit, stand_in in (("below", limits.low, limits.below), ("above", limits.high, limits.above)):
            if math.isfinite(limit):
                reading = "missing" if math.isnan(stand_in) else _rounded(stand_in)
                sentences.append(f"A value of {name} {side} {_rounded(limit)} is read as {reading}.")
    return sentences
