"""How many independent cases a share is worth, when rows are weighted, copied, or grouped by subject."""

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.evaluation.cases import Cases
from fourfold.evaluation.statistics import Z


def effective_cases(cases: Cases, mass: Array, counted: Array, hits: Array, likeness: float) -> float:
    """The number of independent cases on which the share Σ mass·hits / Σ mass·counted would be as certain.

    `counted` and `hits` are each case's part in the two sums, from 0 to 1, as a mean over the times it was tested.
    `likeness` is the correlation between the measurements of two rows of one subject.

    Rows count by Kish's formula. The copies of a row count as one, and a row that holds independent cases counts as
    all of them. With G subjects that number n gives way to Korn and Graubard's min(n, p(1 − p)/v)·(z/t)², where v is
    the variance of the share p between the subjects and t has G − 1 degrees of freedom. It is never less than what the
    subjects are worth as one case each.

    The `likeness` limits the number too where v cannot be trusted. If most subjects are all hits or have none, v rests
    on too few of them. If each subject has one class, the rule itself varies with the subjects, which v does not show.
    """
    if not (among := mass * counted > 0).any():
        return 0.0
    mass = mass[among]
    totals = mass * counted[among]
    units = np.arange(len(mass)) if cases.copies is None else cases.copies[among]
    rows = _kish(units, mass if cases.counts is None else mass / cases.counts[among], totals)
    if cases.groups is None or not cases.group_names:
        return rows
    groups = np.unique(cases.groups[among], return_inverse=True)[1]
    subjects = min(_kish(groups, mass, totals), rows)
    seen = _korn_graubard(rows, groups, totals, mass * hits[among])
    mixed = (np.bincount(groups, hits[among]) > 0) & (np.bincount(groups, (counted - hits)[among]) > 0)
    if mixed.mean() > 0.5 and not cases.one_class_each:
        return max(seen, subjects)
    # Two normal scores of correlation r both pass a far threshold with a correlation of about r².
    # A rule that is learned a subject at a time varies as r itself says.
    correlation = likeness if cases.one_class_each else likeness**2
    expected = 1 / ((1 - correlation) / rows + correlation / subjects)
    return max(min(seen, expected), subjects)


def distinct_cases(cases: Cases, rows: Indices, mass: Array) -> float:
    """What some `rows` of the cases, of this `mass`, are worth if the copies of a row count as one."""
    each = mass if cases.counts is None else mass / cases.counts[rows]
    return _kish(rows if cases.copies is None else cases.copies[rows], each, mass)


def _kish(units: Indices, mass: Array, totals: Array) -> float:
    """(Σw)²/Σw² over the units. One that is counted in only some repeats is worth that part of a case."""
    return float(totals.sum() ** 2 / (np.bincount(units, totals) @ np.bincount(units, mass)))


def _korn_graubard(rows: float, groups: Indices, totals: Array, hits: Array) -> float:
    """`groups` are numbered from 0. `totals` and `hits` are each case's weighted part in the share."""
    from scipy.special import stdtrit

    if (count := int(groups.max()) + 1) < 2:
        return 0.0
    share = float(hits.sum() / totals.sum())
    residuals = np.bincount(groups, hits - share * totals) / totals.sum()
    variance = count / (count - 1) * float(residuals @ residuals)
    if variance > 0 and 1e-12 < share < 1 - 1e-12:
        rows = min(rows, share * (1 - share) / variance)
    return rows * (Z / float(stdtrit(count - 1, 0.975))) ** 2
