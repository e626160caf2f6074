"""Points for kernels to sit on that follow the data closely, and yet are not rows of it."""

import numpy as np

from fourfold import Array, Indices

ROWS_IN_A_MEAN = 3
_ROWS_FOR_EACH = 2


def local_means(points: Array, y: Indices, most: int, generator: "np.random.Generator") -> Array:
    """Up to `most` means, each of three different neighbouring points of one class, or of all that a class has.

    A class with a single point is taken together with the nearest point of another.
    """
    from fourfold_fisher.loops import nearest_points

    direction = generator.normal(size=points.shape[1])
    keys = (points @ direction).round(9)
    classes = [np.flatnonzero(y == label) for label in np.unique(y).tolist()]
    classes = [rows[np.sort(np.unique(keys[rows], return_index=True)[1])] for rows in classes]
    share = min(1 / _ROWS_FOR_EACH, most / sum(map(len, classes)))
    means = []
    for rows in classes:
        seeds = generator.permutation(rows)[: int(np.ceil(share * len(rows)))]
        among = rows if len(rows) > 1 else np.unique(keys, return_index=True)[1]
        count = min(ROWS_IN_A_MEAN, len(among))
        others = points[among]
        nearest = np.sort(nearest_points(points[seeds] @ others.T, np.einsum("ij,ij->i", others, others), count))
        distinct = np.unique((nearest * len(among) ** np.arange(count)).sum(axis=1), return_index=True)[1]
        means.append(others[nearest[np.sort(distinct)]].mean(axis=1))
    return np.concatenate(means)
