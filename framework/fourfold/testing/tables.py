"""The small made-up tables that the checks use."""

import numpy as np

from fourfold.arrays import Array, Indices


def ordinary(rows: int = 60, columns: int = 5, classes: int = 3, apart: float = 1.0) -> tuple[Array, Indices]:
    """Overlapping classes with correlated columns."""
    generator = np.random.default_rng(0)
    y = np.arange(rows) % classes
    mixing = np.eye(columns) + 0.3 * generator.normal(size=(columns, columns))
    return generator.normal(size=(rows, columns)) @ mixing + apart * generator.normal(size=(classes, columns))[y], y


def awkward() -> dict[str, tuple[Array, Indices]]:
    """Tables on which some covariance is singular."""
    X, y = ordinary(columns=3)
    return {
        "a column that is the sum of two others": (np.column_stack([X, X[:, 0] + X[:, 1], -2 * X[:, 2]]), y),
        "a column that is constant in one class": (np.column_stack([X, np.where(y, X[::-1, 0], 0)]), y),
        "a column with no spread within the classes": (np.column_stack([X, y == 1]), y),
        "more columns than rows": ordinary(8, 9, 2),
    }


def twins(agreeing: bool) -> tuple[Array, Indices, Indices]:
    """Rows, classes and groups: 40 single rows, then 120 pairs of near copies. The first column tells a little.

    The rows of a pair share their class if they are `agreeing`, and otherwise draw it separately.
    """
    generator = np.random.default_rng(0)
    groups = np.concatenate([np.arange(40), np.repeat(np.arange(40, 160), 2)])
    X = generator.normal(size=(160, 3))[groups] + 1e-4 * generator.normal(size=(len(groups), 3))
    luck = generator.normal(size=len(groups))
    return X, (X[:, 0] + 1.5 * (luck[groups] if agreeing else luck) > 0).astype(np.intp), groups
