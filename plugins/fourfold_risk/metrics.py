"""Figures from held-out decisions, by which systems can be rated."""

import math

import numpy as np

import fourfold
from fourfold import Array, Metric


def _margins(decisions: "fourfold.Decisions", result: "fourfold.Result") -> tuple[Array, Array, Array]:
    """For each class, the share of the cases that are rightly decided as it, that are of it, and that are called it."""
    size = len(result.classes)
    shares = decisions.mass / decisions.mass.sum()
    right = np.bincount(decisions.truths, shares * ~decisions.wrong, size).astype(float)
    true = np.bincount(decisions.truths, shares, size).astype(float)
    called = np.bincount(decisions.decided, shares, size).astype(float)
    return right, true, called


def _balanced_accuracy(decisions: "fourfold.Decisions", result: "fourfold.Result") -> float:
    right, true, _ = _margins(decisions, result)
    return float(np.mean(right[true > 0] / true[true > 0]))


def _f1(decisions: "fourfold.Decisions", result: "fourfold.Result") -> float:
    """That of the class to detect if one is named, and otherwise the mean over the classes."""
    right, true, called = _margins(decisions, result)
    seen = true + called > 0
    scores = 2 * right / np.where(seen, true + called, 1)
    return float(scores[seen].mean() if result.positive is None else scores[result.positive])


def _matthews(decisions: "fourfold.Decisions", result: "fourfold.Result") -> float:
    """Gorodkin's form for any number of classes. It is 0 if the truth or the decision never varies."""
    right, true, called = _margins(decisions, result)
    if np.count_nonzero(true) < 2 or np.count_nonzero(called) < 2:
        return 0.0
    return float((right.sum() - true @ called) / math.sqrt((1 - true @ true) * (1 - called @ called)))


METRICS = {
    "balanced_accuracy": Metric(_balanced_accuracy, higher_is_better=True, by_class=True),
    "f1": Metric(_f1, "F1", higher_is_better=True, by_class=True, rewards_guessing=True),
    "auc": Metric(
        lambda decisions, _: decisions.auc,
        "AUC",
        higher_is_better=True,
        by_class=True,
        reads_scores=True,
        ranks_cases=True,
    ),
    "log_loss": Metric(lambda decisions, _: decisions.log_loss, reads_scores=True, limits=(0.0, math.inf)),
    "brier": Metric(lambda decisions, _: decisions.brier, "Brier score", reads_scores=True, limits=(0.0, 2.0)),
    "mcc": Metric(_matthews, "MCC", higher_is_better=True, by_class=True, limits=(-1.0, 1.0), aliases=("matthews",)),
}
