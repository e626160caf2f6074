"""The metrics that were asked for, beside the error of a study or a score."""

from collections.abc import Sequence

from fourfold.evaluation.metrics import ERROR, LOSS
from fourfold.evaluation.result import Result
from fourfold.formatting import figure, percent
from fourfold.hookspecs import Metric
from fourfold.report.document import Block, Grid


def written(value: float | None, metric: Metric) -> str:
    if metric == ERROR:
        return percent(value)
    if metric == LOSS or value is None:
        return figure(value)
    return f"{value:z.3f}"


def metric_grid(result: Result, metrics: Sequence[Metric]) -> list[Block]:
    rows = [[metric.title, written(metric.of(result), metric)] for metric in metrics]
    return [Grid(["metric", "value"], rows)] if rows else []
