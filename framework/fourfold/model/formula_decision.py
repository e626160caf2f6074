"""The end of a formula: from the dict `score` to `predicted`, just as a Decision goes."""

import math
from collections.abc import Sequence

from fourfold.model.calibration import WIDEST_GAP, Calibration
from fourfold.model.decision import Decision
from fourfold.plugin.pen import EXACT, Pen


def decision_lines(decision: Decision, labels: Sequence[str], soft: bool, with_margin: bool) -> list[str]:
    """Lines of Python. The labels are Python literals. The scores are `soft` if they are log probabilities."""
    lines = [] if decision.calibration is None else _calibration_lines(decision.calibration, labels)
    weighs_loss = decision.loss is not None and soft
    if decision.calibration is not None or decision.abstention is not None or weighs_loss or (soft and with_margin):
        lines += [
            "chance = {label: exp(score[label] - max(score.values())) for label in score}",
            "chance = {label: chance[label] / sum(chance.values()) for label in chance}",
        ]
    if (point := decision.operating_point) is not None:
        positive, negative = labels[point.positive], labels[1 - point.positive]
        lines.append(
            f"predicted = {positive} if score[{positive}] - score[{negative}] > {point.threshold!r} else {negative}"
        )
    elif decision.loss is not None and soft:
        pen = Pen(EXACT, labels)
        chances = [f"chance[{label}]" for label in labels]
        losses = zip(labels, decision.loss.T, strict=True)
        lines += ["loss = {", *(f"    {label}: {pen.linear(each, chances)}," for label, each in losses), "}"]
        lines.append("predicted = min(loss, key=loss.get)")
    else:
        lines.append("predicted = max(score, key=score.get)")
    if decision.abstention is not None and decision.abstention.confidence > 0:
        confidence = min(decision.abstention.confidence, 2.0)
        lines += [f"if chance[predicted] < {confidence!r}:", "    predicted = None"]
    return lines


def sure_line(decision: Decision, labels: Sequence[str], soft: bool, threshold: float) -> str:
    """The line that follows those, and says whether a stage may decide."""
    if (point := decision.operating_point) is not None:
        margin = f"abs(score[{labels[point.positive]}] - score[{labels[1 - point.positive]}] - {point.threshold!r})"
    elif decision.loss is not None and soft:
        margin = "sorted(loss.values())[1] - min(loss.values())"
    else:
        values = "chance.values()" if soft else "score.values()"
        margin = f"max({values}) - sorted({values})[-2]"
    called = "" if decision.abstention is None else "predicted is not None and "
    return f"sure = {called}{margin} >= {threshold!r}"


def margin_in_words(decision: Decision, soft: bool) -> str:
    if decision.operating_point is not None:
        return "the distance from that threshold"
    if decision.loss is not None and soft:
        return "the lead of the decision in expected loss"
    return f"the lead of the decision in {'probability' if soft else 'score'}"


def decision_sentences(decision: Decision, labels: Sequence[str], soft: bool) -> list[str]:
    """The same in words, for a rule that is a list of conditions."""
    sentences = []
    if (calibration := decision.calibration) is not None:
        sentences.append(
            f"The probabilities are then calibrated: where the logarithm of one is lower than the highest by some gap, "
            f"that gap becomes {calibration.power:g}·ln(1 + gap/{calibration.knee:g})."
        )
    if (point := decision.operating_point) is not None:
        what = "log odds are" if soft else "lead in score is"
        sentences.append(f"The class is {labels[point.positive]} only if its {what} above {point.threshold:.6g}.")
    elif decision.loss is not None and soft:
        sentences.append("Under the loss, the decision is not the likeliest class but that of least expected loss.")
    if (abstention := decision.abstention) is not None:
        least = "any value" if math.isinf(abstention.confidence) else f"less than {abstention.confidence:.6g}"
        sentences.append(f"No call is made if the probability of that class is {least}.")
    return sentences


def _calibration_lines(calibration: Calibration, labels: Sequence[str]) -> list[str]:
    lines = ["# The calibration, which was learned from held-out rows."]
    restored = ""
    if calibration.centre.any():
        entries = (f"{label}: {centre!r}" for label, centre in zip(labels, calibration.centre.tolist(), strict=True))
        lines.append(f"log_prior = {{{', '.join(entries)}}}")
        lines.append("score = {label: score[label] - log_prior[label] for label in score}")
        restored = "log_prior[label] "
    return [
        *lines,
        f"gap = {{label: min(max(score.values()) - score[label], {WIDEST_GAP:g}) for label in score}}",
        f"score = {{label: {restored}-{' ' if restored else ''}{calibration.power!r} * "
        f"log(1 + gap[label] / {calibration.knee:g}) for label in gap}}",
    ]
