"""The plots of the reports. Each draws on the matplotlib axes that it is given, or on new ones, and returns them."""

from fourfold.report.plots.comparison import errors, errors_by_size, mean_ranks, pareto_front
from fourfold.report.plots.features import feature_by_class
from fourfold.report.plots.finding import confusion, error_against_price, error_against_size, frequencies, menu
from fourfold.report.plots.probabilities import calibration, decision_curve, error_against_decided, roc
from fourfold.report.plots.ranks import critical_difference
from fourfold.report.plots.raw import typical_cases
from fourfold.report.plots.rule import best_plane, effect

__all__ = [
    "best_plane",
    "calibration",
    "confusion",
    "critical_difference",
    "decision_curve",
    "effect",
    "error_against_decided",
    "error_against_price",
    "error_against_size",
    "errors",
    "errors_by_size",
    "feature_by_class",
    "frequencies",
    "mean_ranks",
    "menu",
    "pareto_front",
    "roc",
    "typical_cases",
]
