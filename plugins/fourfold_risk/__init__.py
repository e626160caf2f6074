"""Criteria that judge a discriminant by what its decisions lose, and metrics of those decisions."""

from fourfold import Metric, hookimpl
from fourfold_risk.auc import Auc
from fourfold_risk.brier import Brier
from fourfold_risk.error import Error
from fourfold_risk.expenses import Expenses
from fourfold_risk.log_loss import LogLoss
from fourfold_risk.metrics import METRICS
from fourfold_risk.thrifty import Thrifty

__all__ = ["Auc", "Brier", "Error", "Expenses", "LogLoss", "Thrifty"]


@hookimpl
def fourfold_discriminant_criteria() -> list[type]:
    return [Error, LogLoss, Brier, Thrifty, Auc, Expenses]


@hookimpl
def fourfold_metrics() -> dict[str, Metric]:
    return METRICS
