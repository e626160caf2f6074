"""Samples of labelled rows that keep the rare classes, and how much less rows tell when they come in groups."""

import numpy as np

from fourfold.arrays import Array, Indices


def stratified_sample(y: Indices, size: int, seed: int, least: int | None = None) -> tuple[Indices, Array]:
    """A random sample in which each class has its share of the rows, and a rare class has more.

    Multiply each row's own weight by the one that is returned, and a sum over the sample estimates the sum over all
    the rows. That holds for a sample of a sample too.

    Args:
        y: Each row's class, as a number from 0 up.
        size: How many rows to draw. With no more rows than that, all are kept. Every class keeps at least one.
        seed: The seed of the draw.
        least: A class keeps so many rows, or all that it has, as far as the size allows. By default it is a quarter of
            an equal share of the sample. With 0, the sample has the shares of the table and needs no weights.

    Returns:
        The positions of the drawn rows, in order, and how many rows of its class each one stands for.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import stratified_sample
        >>> y = np.repeat([0, 1], [9900, 20])
        >>> rows, weights = stratified_sample(y, 1010, seed=0)
        >>> np.bincount(y[rows]), np.bincount(y[rows], weights)
        (array([990,  20]), array([9900.,   20.]))
    """
    if len(y) <= size:
        return np.arange(len(y)), np.ones(len(y))
    counts = np.bincount(y)
    if least is None:
        least = size // (4 * int(np.count_nonzero(counts)))
    quotas = _quotas(counts, size, least)
    generator = np.random.default_rng(seed)
    drawn = [generator.permutation(np.flatnonzero(y == label))[:quota] for label, quota in enumerate(quotas)]
    rows = np.sort(np.concatenate(drawn))
    return rows, counts[y[rows]] / quotas[y[rows]]


def _quotas(counts: Indices, size: int, least: int) -> Indices:
    """The classes whose share would fall short get their floor, and the others divide the rest by their counts."""
    while least > 1 and np.minimum(counts, least).sum() > size:
        least -= 1
    floors = np.minimum(counts, max(least, 1))
    common = counts > 0
    while common.any():
        rest = size - floors[~common].sum()
        short = common & (counts * rest < floors * counts[common].sum())
        if not short.any():
            floors[common] = np.diff(np.cumsum(counts[common]) * rest // counts[common].sum(), prepend=0)
            break
        common &= ~short
    return np.asarray(floors)


def design_effect(kinds: Indices, groups: Indices | None) -> float:
    """How many rows are worth one independent case, for estimating the share of each of their `kinds`.

    It is the variance of those shares between the groups, over what independent rows would give (Rao and Scott, 1981).
    It lies between 1 and the size of a typical row's group.
    """
    if groups is None:
        return 1.0
    members = np.unique(groups, return_inverse=True)[1]
    width = kinds.max() + 1
    table = np.bincount(members * width + kinds, minlength=(members.max() + 1) * width).reshape(-1, width).astype(float)
    sizes = table.sum(axis=1)
    shares = table.sum(axis=0) / len(kinds)
    largest = float(sizes @ sizes / len(kinds))
    independent = len(kinds) * float(shares @ (1 - shares))
    if len(sizes) < 2 or not independent:
        return largest
    between = float(((table - np.outer(sizes, shares)) ** 2).sum()) * len(sizes) / (len(sizes) - 1)
    return min(max(between / independent, 1.0), largest)
