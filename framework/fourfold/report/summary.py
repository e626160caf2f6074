"""Findings as plain values, for JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from fourfold.evaluation.caution import Caution
from fourfold.evaluation.description import cases_by_class
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.menu import MenuRow
from fourfold.evaluation.result import Result
from fourfold.evaluation.scoring import Score
from fourfold.hookspecs import Metric
from fourfold.model.stages import Stage
from fourfold.report.effects import as_shown, effects_to_show
from fourfold.report.finding import MOST_GROUPS_SHOWN
from fourfold.report.methods import methods_paragraph
from fourfold.report.rare import rare_outcome
from fourfold.report.raw import columns_set_aside, raw_summary
from fourfold.report.recognizer import UNPROVEN
from fourfold.slots import SLOTS


def finding_summary(finding: Finding, metrics: Sequence[Metric] = ()) -> dict[str, Any]:
    data = finding.data
    recognizer = finding.recognizer
    result = finding.result
    priced = data.has("costs")
    notes = [*data.notes, *recognizer.notes]
    if recognizer.picked.proven is not None and not recognizer.picked.proven:
        notes.append(UNPROVEN)
    return {
        "rows": len(data.problem.rows),
        "features": len(data.features),
        "classes": data.classes,
        "class_column": data.label,
        "groups": None if data.groups is None or not data.problem.has_subjects else len(np.unique(data.groups)),
        "ignored": columns_set_aside(data),
        "system": dict(zip(SLOTS, recognizer.system.texts(), strict=True)),
        "members": [dict(zip(list(SLOTS)[:3], member, strict=True)) for member in recognizer.system.members()],
        "robust": recognizer.robust,
        "selected": recognizer.features,
        "sensors": recognizer.sensors if data.sensors else None,
        **raw_summary(data, recognizer),
        "terms": recognizer.terms,
        "discriminant": recognizer.picked.discriminant,
        "effects": [attrs.asdict(effect) for effect in effects_to_show(as_shown(recognizer, result))],
        "price": recognizer.picked.price if priced else None,
        "flash": data.problem.target.flash and recognizer.flash,
        **result_summary(result, recognizer.features),
        **_metrics(result, metrics),
        "mean_price": result.price if priced else None,
        "stages": [_stage(stage, priced) for stage in recognizer.stages] or None,
        "all_features": finding.unselected and _figures(finding.unselected),
        "sizes": [_menu_row(row) | _metrics(row.result, metrics) for row in finding.sizes],
        "sizes_tested_by": finding.menu_result.method if finding.sizes else None,
        "stand_ins": finding.stand_ins,
        "unstable": bool(finding.unstable),
        "required": [data.features[feature] for feature in data.required],
        "required_only": finding.required_only and _figures(finding.required_only),
        "gain_over_required": finding.gain_over_required and attrs.asdict(finding.gain_over_required),
        "auc_gain_over_required": _fields(finding.auc_gain_over_required),
        "log_loss_gain_over_required": _fields(finding.log_loss_gain_over_required),
        "any_rule": finding.any_rule and _figures(finding.any_rule),
        "cost_of_readable": finding.cost_of_readable and attrs.asdict(finding.cost_of_readable),
        "calibrated": recognizer.calibration is not None,
        "methods": methods_paragraph(finding),
        "notes": notes,
        "optimistic_path": [
            {name: value for name, value in vars(candidate).items() if name not in ("features", "held_out", "origin")}
            | {"size": len(candidate.features), "picked": candidate is recognizer.picked}
            for candidate in recognizer.path
        ],
    }


def score_summary(scored: Score, metrics: Sequence[Metric] = ()) -> dict[str, Any]:
    recognizer = scored.recognizer
    saved = recognizer.provenance and recognizer.provenance.measured
    return {
        "rows": len(scored.rows),
        "classes": scored.classes,
        "selected": recognizer.features,
        "discriminant": recognizer.picked.discriminant,
        **result_summary(scored, recognizer.features),
        **_metrics(scored, metrics),
        "mean_price": scored.price or None,
        "saved": saved and vars(saved),
        "shifted": scored.shifted and [attrs.asdict(shift) for shift in scored.shifted],
        "statuses": scored.statuses,
    }


def _metrics(result: Result, metrics: Sequence[Metric]) -> dict[str, Any]:
    return {"metrics": {metric.name: metric.of(result) for metric in metrics}} if metrics else {}


def _fields(record: Any) -> dict[str, Any] | None:
    return None if record is None else attrs.asdict(record)


def result_summary(result: Result, selected: Sequence[str] = ()) -> dict[str, Any]:
    test = result.permutations
    curve = result.learning_curve
    return {
        **_figures(result),
        "baseline": result.baseline,
        "baseline_loss": result.baseline_loss,
        "beats_baseline": result.beats_baseline,
        "worse_than_baseline": result.worse_than_baseline,
        "optimistic": result.optimistic,
        "tested_by": result.method,
        "recall": result.recall,
        "recall_intervals": result.recall_intervals,
        "precision": result.precision,
        "precision_intervals": result.precision_intervals,
        "auc": result.auc,
        "auc_interval": result.auc_interval,
        "log_loss": result.log_loss,
        "baseline_log_loss": None if result.log_loss is None else result.baseline_log_loss,
        "brier": result.brier,
        "brier_interval": result.brier_interval,
        "risk_class": result.risk_class,
        "calibration_slope": _fields(result.calibration_slope),
        "calibration_intercept": _fields(result.calibration_intercept),
        "observed_over_expected": _fields(result.observed_over_expected),
        "calibration_curve": _fields(result.risks and result.risks.curve),
        "net_benefit": _fields(result.net_benefit),
        "by": _fields(result.subgroups),
        "cases_by_class": _fields(cases_by_class(result, selected)),
        "rare_outcome": _rare_outcome(result),
        **_detection(result),
        "decided": result.decided,
        "decided_interval": None if result.decided is None else result.decided_interval,
        "held_out_decided": result.held_out_decided,
        "error_when_decided": result.error_when_decided,
        "error_when_decided_interval": result.error_when_decided_interval if result.held_out_decided else None,
        "permutations": test and attrs.asdict(test) | {"p_value": test.p_value},
        "learning_curve": curve and attrs.asdict(curve) | {"still_falling": curve.still_falling},
        "mean_measured": result.mean_measured,
        "unstaged": result.unstaged and _unstaged(result.unstaged),
        "confusion": result.confusion,
        "fold_sizes": result.sizes,
        "frequencies": {name: share for name, share in result.frequencies.items() if share},
        "stability": result.stability,
        "cautions": list(map(caution_summary, result.cautions)),
        "guesses": list(map(caution_summary, result.guesses)),
    }


def caution_summary(caution: Caution) -> dict[str, Any]:
    second = caution.result and _figures(caution.result) | {"recall": caution.result.recall}
    selected = caution.recognizer and caution.recognizer.features
    about = {"kind": caution.kind, "message": caution.message, "subjects": caution.subjects, "open": caution.is_open}
    return about | {"second_result": second, "selected": selected}


def to_json(value: Any) -> str:
    """Strict JSON, in which a figure that is not a number is null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _detection(result: Result) -> dict[str, Any]:
    figures = {
        "positive": result.classes[result.positive or 0],
        "sensitivity": result.sensitivity,
        "sensitivity_interval": result.sensitivity_interval,
        "specificity": result.specificity,
        "specificity_interval": result.specificity_interval,
        "predictive_values": result.predictive_values and attrs.asdict(result.predictive_values),
    }
    return dict.fromkeys(figures) if result.positive is None else figures


def _rare_outcome(result: Result) -> dict[str, Any] | None:
    if (rare := rare_outcome(result)) is None:
        return None
    rates = [{"false_alarms": rate, "found": found} for rate, found in rare.found.items()]
    return {"class": rare.label, "share": rare.share, "rates": rates}


def _stage(stage: Stage, priced: bool) -> dict[str, Any]:
    about = {"measure": stage.measure, "size": stage.size, "price": stage.price if priced else None}
    return about | {"share": stage.share, "threshold": stage.early and stage.early.threshold}


def _unstaged(result: Result) -> dict[str, Any]:
    return _figures(result) | {"mean_measured": result.mean_measured, "mean_price": result.price or None}


def _menu_row(row: MenuRow) -> dict[str, Any]:
    about: dict[str, Any] = {"size": row.size, "features": row.features, "discriminant": row.discriminant}
    about |= {"price": row.price, "budget": row.budget, "recommended": row.recommended}
    return about | _figures(row.result) | {"auc": row.auc, "brier": row.brier}


def _figures(result: Result) -> dict[str, Any]:
    return {
        "error": result.error,
        "interval": result.interval,
        "loss": result.loss,
        "loss_interval": result.loss_interval,
        "group_errors": result.group_errors if 0 < len(result.group_errors) <= MOST_GROUPS_SHOWN else None,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | None) else str(value)
