"""Intervals from how far each held-out decision moves a figure: the sandwich estimate of its variance."""

import math

import numpy as np

from fourfold.arrays import Array
from fourfold.evaluation.cases import Cases
from fourfold.evaluation.held_out import Decisions
from fourfold.evaluation.statistics import Figure


def covariance(moves: Array, decisions: Decisions, cases: Cases) -> tuple[Array, float]:
    """That of some figures, and the multiple of a standard error that makes a 95% interval.

    `moves` has a row for each decision and a column for each figure. The repeats of a case move a figure together, and
    so do the cases of a subject. A row that counts several independent cases varies as their sum does.
    """
    from scipy.special import stdtrit

    units, first, positions = np.unique(decisions.units, return_index=True, return_inverse=True)
    sums = np.column_stack([np.bincount(positions, column) for column in moves.T])
    sizes: Array = np.ones(len(units))
    if cases.counts is not None and cases.groups is None:
        sizes = cases.counts[decisions.rows[first]]
    if (count := float(sizes.sum())) < 2:
        return np.eye(moves.shape[1]), math.inf
    return (sums.T / sizes) @ sums * count / (count - 1) / decisions.worth, float(stdtrit(count - 1, 0.975))


def with_interval(value: float, moves: Array, decisions: Decisions, cases: Cases) -> Figure:
    variance, multiple = covariance(moves[:, None], decisions, cases)
    reach = multiple * math.sqrt(variance[0, 0])
    return Figure(value, (value - reach, value + reach))


def positive_with_interval(value: float, moves: Array, decisions: Decisions, cases: Cases) -> Figure:
    """For a figure above 0, whose interval is symmetric on the log scale."""
    low, high = with_interval(math.log(value), moves / value, decisions, cases).interval
    return Figure(value, (math.exp(low), math.exp(high) if high < 700 else math.inf))


def moves_of_mean(values: Array, decisions: Decisions) -> Array:
    shares = decisions.mass / decisions.mass.sum()
    return np.asarray(shares * (values - shares @ values))


def brier_interval(decisions: Decisions, cases: Cases) -> tuple[float, float] | None:
    if (brier := decisions.brier) is None or (squares := decisions.squared_errors) is None:
        return None
    most = 1.0 if decisions.probabilities is not None and decisions.probabilities.shape[1] == 2 else 2.0
    if not brier:  # Flawless probabilities show no spread to judge by.
        return 0.0, most
    low, high = positive_with_interval(brier, moves_of_mean(squares, decisions), decisions, cases).interval
    return low, min(high, most)


def auc_gain(better: Decisions, worse: Decisions, cases: Cases) -> Figure | None:
    """For decisions on the same splits, with DeLong's paired interval."""
    if better.auc is None or worse.auc is None or not np.array_equal(better.ranked.rows, worse.ranked.rows):
        return None
    return with_interval(better.auc - worse.auc, better.auc_moves - worse.auc_moves, better.ranked, cases)


def log_loss_gain(better: Decisions, worse: Decisions, cases: Cases) -> Figure | None:
    """How much lower the log loss is, for decisions on the same splits."""
    if better.log_losses is None or worse.log_losses is None:
        return None
    gains = worse.log_losses - better.log_losses
    return with_interval(float(np.average(gains, weights=better.mass)), moves_of_mean(gains, better), better, cases)
