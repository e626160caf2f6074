"""The metrics, as the exports of a comparison import them."""

from fourfold.evaluation.metrics import ERROR, LOSS, installed_metrics, metric_named, metrics_named
from fourfold.hookspecs import Metric

__all__ = ["ERROR", "LOSS", "METRICS", "Metric", "metric_named", "metrics_named"]

METRICS = installed_metrics()
