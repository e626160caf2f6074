"""The figures that a study reports besides the error, in words."""

import math
from collections.abc import Callable, Sequence

from fourfold.errors import counted
from fourfold.evaluation.metrics import ERROR, LOSS
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Figure
from fourfold.formatting import figure, percent, points, span
from fourfold.hookspecs import Metric
from fourfold.report.document import Block, Heading, TextTable

_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "auc": ("an AUC", "{:.3f}".format),
    "error": ("an error", percent),
    "loss": ("a mean loss", figure),
}


def ranking(result: Result) -> list[str]:
    """The AUC and the log loss."""
    sentences = []
    if result.auc is not None and result.auc_interval is not None:
        low, high = result.auc_interval
        mean = "" if len(result.classes) == 2 else ", as a mean over the classes, each against the rest,"
        sentences.append(
            f"The area under the ROC curve (AUC){mean} is {result.auc:.3f} (95% interval {low:.3f} to {high:.3f})."
        )
        sentences += _what_was_ranked(result)
    if result.log_loss is not None:
        sentences.append(
            f"The log loss is {result.log_loss:.3f}, against {result.baseline_log_loss:.3f} for measuring nothing."
        )
    return [" ".join(sentences)] if sentences else []


def area(auc: float | None) -> str:
    return "-" if auc is None else f"{auc:.3f}"


def _what_was_ranked(result: Result) -> list[str]:
    if result.joined is not None:
        folds = counted(len(result.joined.tests), "larger split")
        return [f"A split of one class ranks nothing, so the splits were joined into {folds} to measure it."]
    if result.held_out.ranked_by_split:
        return ["Each case was ranked only against those that were held out with it."]
    return []


def detection(result: Result) -> list[Block]:
    """Sensitivity and specificity, and what they mean at a prevalence."""
    if result.positive is None:
        return []
    label = result.classes[result.positive]
    assert result.sensitivity is not None
    assert result.specificity is not None
    rows = [
        ["sensitivity: the share of it that is found", percent(result.sensitivity), span(result.sensitivity_interval)],
        [
            "specificity: the share of the rest that is cleared",
            percent(result.specificity),
            span(result.specificity_interval),
        ],
    ]
    if (values := result.predictive_values) is not None:
        at = f"at a prevalence of {100 * values.prevalence:g}%"
        rows += [
            [f"positive predictive value {at}", percent(values.positive.value), span(values.positive.interval)],
            [f"negative predictive value {at}", percent(values.negative.value), span(values.negative.interval)],
            ["likelihood ratio of a positive result", *_ratio(values.positive_likelihood_ratio)],
            ["likelihood ratio of a negative result", *_ratio(values.negative_likelihood_ratio)],
        ]
    return [Heading(f'Detecting "{label}"'), TextTable(["", "", "95% interval"], rows)]


def abstention(result: Result) -> list[Block]:
    if result.decided is None:
        return []
    if not result.decided:
        return [Heading("No case is decided"), "The rule is never sure enough. Allow a higher error, or measure more."]
    if result.decided == 1:
        return [Heading("The rule decides every case")]
    heading = Heading(
        f"The rule decides {percent(result.decided)} of the cases (95% interval {span(result.decided_interval)}), "
        "and makes no call on the rest"
    )
    wrong = f"{percent(result.error_when_decided)} are wrong (95% interval {span(result.error_when_decided_interval)})"
    if result.final_decided is None:
        sentence = f"Of those that it decides, {wrong}."
    elif result.error_when_decided is None:
        sentence = "The error of its calls could not be measured: with fewer rows to learn from, no fold made a call."
    else:
        sentence = (
            f"Each fold set a threshold of its own, on fewer rows. They decided {percent(result.held_out_decided)} of "
            f"the held-out cases, and of those {wrong}."
        )
    return [heading, f"{sentence} Other figures count its best guess on all."]


def permutations(result: Result) -> list[Block]:
    if (test := result.permutations) is None:
        return []
    name, shown = _MEASURES[test.measure]
    count = len(test.shuffled)
    best = max(test.shuffled) if test.measure == "auc" else min(test.shuffled)
    floor = " With this number of shuffles, p cannot be lower." if not test.as_good else ""
    return [
        Heading(f"Against shuffled labels, p = {test.p_value:.2g}"),
        f"The whole design was run again on each of {count:,} shuffles, and {test.as_good:,} did as well as the real "
        f"labels. The real ones gave {name} of {shown(test.observed)} in one round of folds, and the best shuffle "
        f"{shown(best)}.{floor}",
    ]


def learning_curve(result: Result) -> list[Block]:
    if (curve := result.learning_curve) is None:
        return []
    header = ["training rows", "error", "95% interval"]
    rows = [[f"{each.rows:,.0f}", percent(each.error), span(each.interval)] for each in curve.points]
    if result.loss is not None:
        header.append("mean loss")
        rows = [[*row, figure(each.loss)] for row, each in zip(rows, curve.points, strict=True)]
    heading = "More rows would probably help" if curve.still_falling else "More rows are not shown to help"
    sentence = f"The last doubling of the training rows lowered {paired_gain(curve.gain, result)}."
    return [Heading(heading), TextTable(header, rows, 0), f"{sentence} Each further doubling usually gains less."]


def paired_gain(gain: Figure, result: Result) -> str:
    """As in: the error by 2.0 points (paired 95% interval 0.5 to 3.5)."""
    low, high = gain.interval
    if result.loss is None:
        return f"the error by {points(gain.value)} points (paired 95% interval {points(low)} to {points(high)})"
    return f"the mean loss by {figure(gain.value)} (paired 95% interval {figure(low)} to {figure(high)})"


def _ratio(ratio: Figure) -> list[str]:
    texts = ["unbounded" if math.isinf(each) else figure(each) for each in (ratio.value, *ratio.interval)]
    return [texts[0], f"{texts[1]} to {texts[2]}"]


def written(value: float | None, metric: Metric) -> str:
    if metric == ERROR:
        return percent(value)
    if metric == LOSS or value is None:
        return figure(value)
    return f"{value:z.3f}"


def metric_grid(result: Result, metrics: Sequence[Metric]) -> list[Block]:
    rows = [[metric.title, written(metric.of(result), metric)] for metric in metrics]
    return [TextTable(["metric", "value"], rows)] if rows else []
