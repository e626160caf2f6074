"""The rating of a saved model, in words."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.errors import counted
from fourfold.evaluation.scoring import Score, Shift
from fourfold.evaluation.statistics import Figure
from fourfold.formatting import figure, percent, span
from fourfold.hookspecs import Metric
from fourfold.report import diagnostics, risk
from fourfold.report.diagnostics import metric_grid
from fourfold.report.document import Block, Heading, TextTable
from fourfold.report.finding import cautions, conclusion, each_class, errors
from fourfold.report.recognizer import measuring_in_stages, recalibration_in_words

_MEANINGS = {
    "empty": "with no usable value",
    "unusual": "far outside the training rows, or from a new batch",
    "filled": "with a value that was missing or replaced",
}
_MOST_SHIFTS = 15


def whole_score(scored: Score, metrics: Sequence[Metric] = ()) -> list[Block]:
    blocks: list[Block] = [Heading(conclusion(scored)), *errors(scored), beside_saved(scored), *statuses(scored)]
    blocks += metric_grid(scored, metrics)
    blocks += measuring_in_stages(scored.recognizer, scored)
    blocks += cautions(scored)
    if scored.statuses["empty"] < len(scored.cases.y):  # Otherwise no case is decided, but not for lack of confidence.
        blocks += diagnostics.abstention(scored)
    return [*blocks, *diagnostics.detection(scored), *shifts(scored), *each_class(scored), *risk.subgroups(scored)]


def beside_saved(scored: Score) -> str:
    provenance = scored.recognizer.provenance
    if provenance is None or (saved := provenance.measured) is None:
        return "The model was saved without a measured error to compare this with."
    kind = "an optimistic error" if saved.optimistic else "an error"
    sentence = f"The model was saved with {kind} of {percent(saved.error)} (95% interval {span(saved.interval)})."
    expected, arm = saved.error, saved.interval[1] - saved.error
    if saved.recall is not None and np.isfinite(saved.recall).all():
        shares = scored.confusion.sum(axis=1) / scored.confusion.sum()
        found, least, _ = saved.recall.T
        if not saved.interval[0] <= (here := float(shares @ (1 - found))) <= saved.interval[1]:
            expected, arm = here, math.hypot(*shares * (found - least))
            sentence += f" The classes have other shares in this table, and for those it would be {percent(here)}."
    # The arms of the two intervals add in squares.
    if scored.error - expected > math.hypot(scored.error - scored.interval[0], arm):
        return f"{sentence} It does clearly worse on these cases."
    return sentence if scored.optimistic else f"{sentence} It does not do clearly worse than that on these cases."


def beside_development(scored: Score) -> list[Block]:
    """The figures that the model was saved with, each beside that of this cohort."""
    if (made := scored.recognizer.provenance) is None or (saved := made.measured) is None:
        return []
    rows = [
        ["error", _ranged(saved.error, saved.interval), _ranged(scored.error, scored.interval)],
        ["AUC", diagnostics.area(saved.auc), diagnostics.area(scored.auc)],
    ]
    if saved.recall is not None:
        for label, (found, low, high) in zip(scored.classes.tolist(), saved.recall.tolist(), strict=True):
            here = _ranged(scored.recall.get(label), scored.recall_intervals.get(label))
            rows.append([f'share of "{label}" that is found', _ranged(found, (low, high)), here])
    source = f"The saved figures are from {saved.tested_by}. In brackets are 95% intervals."
    return [TextTable(["", "as saved", "this cohort"], rows), source]


def _ranged(share: float | None, interval: tuple[float, float] | None) -> str:
    return "-" if share is None or interval is None or math.isnan(share) else f"{percent(share)} ({span(interval)})"


def _value(found: Figure | None) -> str:
    return "-" if found is None else f"{found.value:.2f}"


def after_recalibration(scored: Score, rated: Score) -> list[Block]:
    rows = [
        [
            name,
            _ranged(each.error, each.interval),
            figure(each.log_loss),
            figure(each.brier),
            _value(each.observed_over_expected),
        ]
        for name, each in (("as it was", scored), ("recalibrated, on held-out folds", rated))
    ]
    table = TextTable(["", "error (95% interval)", "log loss", "Brier score", "observed / expected"], rows)
    return [Heading("After recalibration"), *recalibration_in_words(rated.recognizer), table]


def statuses(scored: Score) -> list[str]:
    found = [
        f"{counted(scored.statuses[name], 'case')} {words}"
        for name, words in _MEANINGS.items()
        if scored.statuses[name]
    ]
    return [f"The figures include the rule's best guess on {', and on '.join(found)}."] if found else []


def shifts(scored: Score) -> list[Block]:
    if scored.shifted is None:
        return [Heading("Shifts cannot be found"), "The model holds no summary of its training rows. Fit it again."]
    if not scored.shifted:
        return [Heading("No feature has clearly shifted since training")]
    rows = [[each.feature, _change(each), f"{each.moved:.0%}"] for each in scored.shifted[:_MOST_SHIFTS]]
    return [
        Heading(f"{counted(len(scored.shifted), 'feature has', 'features have')} shifted since training"),
        TextTable(["feature", "change", "share of the values that moved"], rows, 2),
        "A change of units or instruments does this, and so does a change in the shares of the classes.",
    ]


def _change(shift: Shift) -> str:
    if shift.medians is None or shift.missing is None:
        return "its categories have other shares"
    changes = [] if math.isnan(shift.medians[1]) else [f"median {shift.medians[0]:.4g}, now {shift.medians[1]:.4g}"]
    if abs(shift.missing[0] - shift.missing[1]) >= 0.05:
        changes.append(f"missing {shift.missing[0]:.0%}, now {shift.missing[1]:.0%}")
    return "; ".join(changes)
