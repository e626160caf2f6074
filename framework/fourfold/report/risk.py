"""The figures of a risk study in words: calibration, net benefit, subgroups and the table of cases."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fourfold.evaluation.description import Described, cases_by_class
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Figure
from fourfold.formatting import percent
from fourfold.report.document import Block, Heading, TextTable

_MOST_LEVELS = 8
_MOST_CLASSES = 8
_TWO = "{:z.2f}".format
_THREE = "{:z.3f}".format


def _ends(interval: tuple[float, float], written: Callable[[float], str]) -> str:
    return " to ".join(map(written, interval)) if all(map(math.isfinite, interval)) else "unbounded"


def _cell(figure: Figure | None, written: Callable[[float], str] = _TWO) -> str:
    return "-" if figure is None else f"{written(figure.value)} ({_ends(figure.interval, written)})"


def calibration_line(result: Result) -> list[str]:
    """For the terminal."""
    if result.risks is None:
        return []
    slope = "" if result.calibration_slope is None else f"slope {_cell(result.calibration_slope)}, "
    return [f'Calibration for "{result.risk_class}": {slope}observed/expected {_cell(result.observed_over_expected)}.']


def calibration(result: Result) -> list[Block]:
    if result.brier is None or result.brier_interval is None:
        return []
    brier = Figure(result.brier, result.brier_interval)
    rows = [["Brier score", _THREE(brier.value), _ends(brier.interval, _THREE), "0"]]
    for name, figure, ideal in [
        ("calibration slope", result.calibration_slope, "1"),
        ("calibration intercept", result.calibration_intercept, "0"),
        ("observed over expected", result.observed_over_expected, "1"),
    ]:
        if figure is not None:
            rows.append([name, _TWO(figure.value), _ends(figure.interval, _TWO), ideal])
    title = "" if result.risks is None else f'the risk of "{result.risk_class}"'
    return [TextTable([title, "value", "95% interval", "ideal"], rows), *_verdict(result)]


def _verdict(result: Result) -> list[str]:
    if (risks := result.risks) is None:
        return []
    sentences = [f"The mean risk given is {percent(risks.expected)}, and the share observed {percent(risks.observed)}."]
    if (ratio := risks.observed_over_expected) is not None and not ratio.interval[0] <= 1 <= ratio.interval[1]:
        sentences.append(f"So the risks are too {'low' if ratio.value > 1 else 'high'} on the whole.")
    if (slope := risks.slope) is None:
        sentences.append("There is no slope: the risks do not vary, or the classes do not overlap in them.")
    elif slope.interval[1] < 1:
        sentences.append("The slope is below 1, so the risks are too extreme.")
    elif slope.interval[0] > 1:
        sentences.append("The slope is above 1, so the risks are too moderate.")
    return [" ".join(sentences)]


def net_benefit(result: Result) -> list[Block]:
    """At a few round thresholds within the range of the risks."""
    if (risks := result.risks) is None:
        return []
    curve = risks.net_benefit
    low, high = risks.quantiles([0.01, 0.99])
    is_round = np.isin(curve.thresholds, [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
    shown = np.flatnonzero(is_round & (curve.thresholds >= max(low, risks.observed / 10)) & (curve.thresholds <= high))
    rows = [
        [f"{100 * curve.thresholds[at]:g}%", _TWO(100 * curve.rule[at]), _TWO(100 * curve.treat_all[at]), "0"]
        for at in shown
    ]
    header = ["threshold", "net benefit in 100 cases: this rule", "treating all", "treating none"]
    return [TextTable(header, rows)] if rows else []


def gains_over_required(finding: Finding) -> list[str]:
    gains = [
        f"{words} by {_THREE(gain.value)} ({_ends(gain.interval, _THREE)})"
        for words, gain in [
            ("raise the AUC", finding.auc_gain_over_required),
            ("lower the log loss", finding.log_loss_gain_over_required),
        ]
        if gain is not None
    ]
    return [f"They {' and '.join(gains)}."] if gains else []


def subgroups(result: Result, whole: bool = False) -> list[Block]:
    """The main figures or, for a page, the `whole` of them."""
    if (found := result.subgroups) is None:
        return []
    rows = found.rows
    names = {found.column: ["(missing)" if row.value is None else row.value for row in rows]}
    counts = {"cases": [f"{row.cases:,}" for row in rows]}
    if result.risk_class is not None:
        counts[f'"{result.risk_class}"'] = [f"{row.events:,}" for row in rows]
    error = {"error": [_cell(row.error, percent) for row in rows]}
    auc = {"AUC": [_cell(row.auc) for row in rows]}
    ratio = {"observed/expected": [_cell(row.observed_over_expected) for row in rows]}
    tables = [counts | error | auc | ratio]
    if whole:
        rates = {
            "sensitivity": [_cell(row.sensitivity, percent) for row in rows],
            "specificity": [_cell(row.specificity, percent) for row in rows],
        }
        fit = {
            "Brier score": [_cell(row.brier, _THREE) for row in rows],
            "calibration slope": [_cell(row.calibration_slope) for row in rows],
            "calibration intercept": [_cell(row.calibration_intercept) for row in rows],
        }
        tables += [fit, rates]
    blocks: list[Block] = [] if whole else [Heading(f"By {found.column}, with 95% intervals")]
    for table in tables:
        if columns := [(title, cells) for title, cells in table.items() if set(cells) != {"-"}]:
            titles, cells = zip(*names.items(), *columns, strict=True)
            blocks.append(TextTable(titles, list(zip(*cells, strict=True))))
    if found.one_group:
        blocks.append("Each subgroup is one group, so its intervals take its own rows as independent.")
    return blocks


def table_of_cases(result: Result, first: Sequence[str] = ()) -> list[Block]:
    if len(result.classes) > _MOST_CLASSES:
        return []
    table = cases_by_class(result, first)
    rows = [["cases", *(f"{count:,}" for count in table.cases)]]
    for described in table.features:
        rows += _described(described, table.cases)
    sentence = (
        "A number has its median and quartiles. A level has its count, and its share of the known values. "
        "No weights or priors are applied."
    )
    if not any(any(each.missing) for each in table.features):
        sentence += " None of these values is missing."
    if table.left_out:
        sentence += f" Another {table.left_out:,} are not shown."
    return [TextTable(["", *map(str, result.classes)], rows), sentence]


def _described(described: Described, cases: Sequence[int]) -> list[list[str]]:
    def shares(counts: Sequence[int], totals: Sequence[int]) -> list[str]:
        return [f"{n:,} ({percent(n / total)})" if total else "-" for n, total in zip(counts, totals, strict=True)]

    def spread(quartiles: Sequence[float]) -> str:
        low, median, high = (f"{each:,.0f}" if abs(each) >= 1000 else f"{each:.3g}" for each in quartiles)
        return f"{median} ({low} to {high})"

    name = described.feature
    rows = []
    if described.quartiles is not None:
        rows.append([name, *(spread(each) if each else "-" for each in described.quartiles)])
    known = [total - missing for total, missing in zip(cases, described.missing, strict=True)]
    levels = list((described.levels or {}).items())
    if len(levels) > _MOST_LEVELS:
        levels.sort(key=lambda level: -sum(level[1]))
        rest = levels[_MOST_LEVELS - 1 :]
        levels[_MOST_LEVELS - 1 :] = [(f"{len(rest):,} others", np.sum([each for _, each in rest], axis=0).tolist())]
    rows += [[f"{name}: {level}", *shares(counts, known)] for level, counts in levels]
    if any(described.missing):
        rows.append([f"{name}: (missing)", *shares(described.missing, cases)])
    return rows
