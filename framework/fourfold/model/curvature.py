"""Intervals for the odds ratios of a logistic rule of two classes, from the curvature of its likelihood."""

import numpy as np

import fourfold
from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.model.decision import lead, scores_of
from fourfold.plugin.capabilities import RuleExtras, has
from fourfold.plugin.extractors import Subset

_MOST_TERMS = 300
_MOST_CELLS = 5_000_000
_FEWEST_GROUPS = 20
_NORMAL_QUANTILE = 1.959964


def covariance_of(recognizer: "fourfold.Recognizer", encoded: Array, data: DataView) -> Array | None:
    """That of the rule's coefficients, given its training rows. None where it would be costly, or would mislead.

    It is the inverse of the penalised curvature. Under groups, weights or priors it is the sandwich estimate.
    """
    rule = recognizer.rule
    if len(data.classes) != 2 or recognizer.staged or not isinstance(recognizer.extractor, Subset):
        return None
    if not has(rule, RuleExtras.basis):
        return None
    width = rule.basis(recognizer.extract(encoded[:1]))[0].shape[1]
    if width > _MOST_TERMS or width * len(data) > _MOST_CELLS:
        return None
    terms = recognizer.extract(encoded)
    basis, ridge = rule.basis(terms)
    design = np.column_stack([basis, np.ones(len(basis))])
    chances = (1 + np.tanh(lead(recognizer.rule.scores(terms), 1) / 2)) / 2
    mass = data.mass * data.cases / len(data)
    penalty = np.diag(np.append(np.full(width, ridge), 1e-8))
    inverse = np.linalg.inv((design.T * (mass * chances * (1 - chances))) @ design + penalty)
    counts = data.row_facts.case_counts
    if data.groups is None and np.allclose(mass, 1 if counts is None else counts):
        return np.asarray(inverse[:-1, :-1])
    pulls = design * (mass * (data.y - chances))[:, None]
    if data.groups is not None:
        names, members = np.unique(data.groups, return_inverse=True)
        if len(names) < _FEWEST_GROUPS:
            return None
        summed = np.zeros((len(names), width + 1))
        np.add.at(summed, members, pulls)
        pulls = summed * np.sqrt(len(names) / (len(names) - 1))
    elif counts is not None:
        pulls /= np.sqrt(counts)[:, None]
    return np.asarray(inverse @ (pulls.T @ pulls + penalty) @ inverse)[:-1, :-1]


def odds_intervals(recognizer: "fourfold.Recognizer", encoded: Array, label: int) -> list[tuple[float, float] | None]:
    """For each case but the first, the 95% interval of its odds of a class over those of the first.

    The ends are found on the rule's own log odds, and then pass through the calibration, which is taken as known.
    """
    rule = recognizer.rule
    if recognizer.covariance is None or not has(rule, RuleExtras.basis):
        return [None] * len(encoded)
    terms = recognizer.extract(encoded)
    basis = rule.basis(terms)[0]
    steps = basis - basis[0]
    arms = _NORMAL_QUANTILE * np.sqrt(np.maximum((steps @ recognizer.covariance * steps).sum(axis=1), 0))
    scores = np.stack([recognizer.rule.scores(terms)] * 2)
    scores[:, :, label] += [-arms, arms]
    ends = lead(scores_of(recognizer.decision.on_scores(scores, soft=True)), label)
    with np.errstate(over="ignore"):
        low, high = np.exp(ends[:, 1:] - ends[:, :1]).tolist()
    return [None, *zip(low, high, strict=True)]
