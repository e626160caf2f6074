"""How much less some rows tell when those of one group are alike."""

import numpy as np

from fourfold.arrays import Indices


def design_effect(kinds: Indices, groups: Indices | None) -> float:
    """How many rows are worth one independent case, for estimating the share of each of their `kinds`.

    It is the variance of those shares between the groups, over what independent rows would give (Rao and Scott, 1981).
    It lies between 1 and the size of a typical row's group.
    """
    if groups is None:
        return 1.0
    members = np.unique(groups, return_inverse=True)[1]
    table = np.zeros((members.max() + 1, kinds.max() + 1))
    np.add.at(table, (members, kinds), 1)
    sizes = table.sum(axis=1)
    shares = table.sum(axis=0) / len(kinds)
    largest = float(sizes @ sizes / len(kinds))
    independent = len(kinds) * float(shares @ (1 - shares))
    if len(sizes) < 2 or not independent:
        return largest
    between = float(((table - np.outer(sizes, shares)) ** 2).sum()) * len(sizes) / (len(sizes) - 1)
    return min(max(between / independent, 1.0), largest)
