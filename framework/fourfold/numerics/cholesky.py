"""Cholesky factors that stay finite on singular data.

Everything here works on a stack of symmetric matrices in standardised units. The first is the *reference*,
usually the total covariance: a column that depends on earlier ones there is ignored in all of them.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fourfold.arrays import Array, Indices

DEPENDENT = 1e-10
"""A column depends on others when they leave less than this share of its variance."""

FLOOR = 1e-10
"""Every covariance is given this share of the total covariance. A direction with no spread within a class is
then very good rather than infinitely good, and the same on any subset of the columns."""

CEILING = 1e8
"""A squared distance beyond this measures only the floor and its rounding. Criteria stop here, so that all sets that
separate the classes perfectly tie, and none scores below a subset of its own."""


def factorise(matrices: Array) -> tuple[Indices, Array]:
    """The independent columns, and the lower Cholesky factor of each matrix on them.

    Args:
        matrices: Matrices x columns x columns. The first is the reference, which says which columns are dependent.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import factorise
        >>> kept, lower = factorise(np.array([[[4.0, 2.0], [2.0, 1.0]]]))  # The second column is half the first.
        >>> kept.tolist(), lower.tolist()
        ([0], [[[2.0]]])
    """
    kept = np.arange(matrices.shape[1])
    varied = np.diagonal(matrices[0]) > DEPENDENT
    if not varied.all():
        kept = kept[varied]
        matrices = matrices[:, kept][:, :, kept]
    try:
        lower = np.linalg.cholesky(matrices)
        pivots = np.diagonal(lower, axis1=1, axis2=2) ** 2
        if (pivots[0] > DEPENDENT).all() and (pivots >= FLOOR / 2 * pivots[0]).all():
            return kept, lower
    except np.linalg.LinAlgError:
        pass
    growing = GrowingFactor(lambda column: matrices[:, column], np.diagonal(matrices, axis1=1, axis2=2))
    growing.move_to(range(len(kept)))
    return kept[growing.kept], growing.lower


def invert_lower(lower: Array) -> Array:
    """The inverse of each lower triangular matrix of a stack, by halves so that the work is matrix products.

    Args:
        lower: One lower triangular matrix, or a stack of them.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import invert_lower
        >>> invert_lower(np.array([[2.0, 0.0], [1.0, 1.0]])).tolist()
        [[0.5, 0.0], [-0.5, 1.0]]
    """
    half = lower.shape[-1] // 2
    if half < 24:
        # The transpose needs no row exchanges, so this is plain back substitution.
        return np.linalg.inv(lower.swapaxes(-1, -2)).swapaxes(-1, -2)
    inverse = np.zeros_like(lower)
    first = inverse[..., :half, :half] = invert_lower(lower[..., :half, :half])
    second = inverse[..., half:, half:] = invert_lower(lower[..., half:, half:])
    inverse[..., half:, :half] = -second @ lower[..., half:, :half] @ first
    return inverse


class GrowingFactor:
    """Cholesky factors that grow a column at a time, and know what every other column would add.

    A step costs O(chosen x columns). `kept` lists the chosen columns that are independent.

    Args:
        row: From j to row j of each matrix A: matrices x columns.
        diagonal: The diagonal of each matrix: matrices x columns.
        vectors: The v whose quadratic forms v'A⁻¹v are wanted too: matrices x vectors x columns.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import GrowingFactor
        >>> matrices = np.array([[[4.0, 2.0], [2.0, 2.0]]])
        >>> factor = GrowingFactor(lambda column: matrices[:, column], np.array([[4.0, 2.0]]))
        >>> factor.move_to([0, 1])
        >>> factor.lower.tolist()
        [[[2.0, 0.0], [1.0, 1.0]]]
    """

    def __init__(self, row: Callable[[int], Array], diagonal: Array, vectors: Array | None = None) -> None:
        self._row = row
        self._diagonal = diagonal
        count, width = diagonal.shape
        self._vectors = np.empty((count, 0, width)) if vectors is None else vectors
        self._rows = np.empty((count, 0, width))
        self._solved = np.empty((count, self._vectors.shape[1], 0))
        self._columns: list[int] = []
        self.kept: list[int] = []
        self._rewind(0)

    def move_to(self, columns: Sequence[int]) -> None:
        """Become the factor of these columns, keeping the work done for those at their start.

        Args:
            columns: The positions of the columns.
        """
        columns = list(columns)
        if columns[: len(self._columns)] != self._columns:
            pairs = enumerate(zip(self._columns, columns, strict=False))
            self._rewind(next((place for place, (old, new) in pairs if old != new), len(columns)))
        for column in columns[len(self._columns) :]:
            self._append(column)

    @property
    def lower(self) -> Array:
        """The factor of each matrix on the `kept` columns."""
        return np.tril(self._rows[:, : len(self.kept)][:, :, self.kept].swapaxes(1, 2))

    def additions(self, candidates: Indices) -> tuple[Array, Array]:
        """With each candidate added in turn: ln det A (matrices x candidates), and v'A⁻¹v (... x vectors x ...).

        Args:
            candidates: The columns to add, one at a time.
        """
        residuals = self._residuals[:, candidates]
        independent = residuals[0] > DEPENDENT
        pivots = np.where(independent, np.maximum(residuals, FLOOR / 2 * residuals[0]), 1.0)
        gains = self._remainders[:, :, candidates] ** 2 * (independent / pivots)[:, None, :]
        return self._log_determinants[:, None] + np.log(pivots), self._forms[:, :, None] + gains

    def block_additions(self, blocks: Indices, own: Array) -> tuple[Array, Array]:
        """As `additions`, with several columns added at once. All the blocks are eliminated side by side.

        Args:
            blocks: Candidates x the columns of each.
            own: Each matrix on each block: matrices x candidates x columns x columns.
        """
        earlier = self._rows[:, : len(self.kept)][:, :, blocks].transpose(0, 2, 1, 3)
        left = own - earlier.swapaxes(2, 3) @ earlier
        remainders = self._remainders[:, :, blocks]
        log_determinants = np.repeat(self._log_determinants[:, None], len(blocks), axis=1)
        forms = np.repeat(self._forms[:, :, None], len(blocks), axis=2)
        for _ in range(blocks.shape[1]):
            residuals = left[:, :, 0, 0]
            independent = residuals[0] > DEPENDENT
            pivots = np.where(independent, np.maximum(residuals, FLOOR / 2 * residuals[0]), 1.0)
            factors = independent / np.sqrt(pivots)
            limit = np.sqrt(np.maximum(np.diagonal(left, axis1=2, axis2=3)[:, :, 1:], 0))
            row = np.minimum(np.maximum(left[:, :, 0, 1:] * factors[:, :, None], -limit), limit)
            solved = remainders[..., 0] * factors[:, None]
            log_determinants += np.log(pivots)
            forms += solved**2
            left = left[:, :, 1:, 1:] - row[..., None] * row[..., None, :]
            remainders = remainders[..., 1:] - solved[..., None] * row[:, None]
        return log_determinants, forms

    def _rewind(self, length: int) -> None:
        del self._columns[length:]
        remaining = set(self._columns)
        self.kept = [column for column in self.kept if column in remaining]
        depth = len(self.kept)
        rows = self._rows[:, :depth]
        solved = self._solved[:, :, :depth]
        self._residuals = self._diagonal - np.einsum("kpm,kpm->km", rows, rows)
        self._remainders = self._vectors - solved @ rows
        self._log_determinants = 2 * np.log(rows[:, np.arange(depth), self.kept]).sum(axis=1)
        self._forms = (solved**2).sum(axis=2)

    def _append(self, column: int) -> None:
        self._columns.append(column)
        residuals = self._residuals[:, column]
        if residuals[0] <= DEPENDENT:
            return
        depth = len(self.kept)
        if depth == self._rows.shape[1]:
            count, vectors, width = self._vectors.shape
            self._rows = np.concatenate([self._rows, np.empty((count, depth + 32, width))], axis=1)
            self._solved = np.concatenate([self._solved, np.empty((count, vectors, depth + 32))], axis=2)
        pivots = np.sqrt(np.maximum(residuals, FLOOR / 2 * residuals[0]))
        earlier = self._rows[:, :depth]
        row = (self._row(column) - (earlier[:, None, :, column] @ earlier)[:, 0]) / pivots[:, None]
        # No entry can exceed what is left of its column's variance; past a tiny pivot, rounding could.
        limit = np.sqrt(np.maximum(self._residuals, 0))
        row = np.minimum(np.maximum(row, -limit), limit)
        row[:, column] = pivots
        self._rows[:, depth] = row
        self._residuals -= row**2
        self._log_determinants += 2 * np.log(pivots)
        if self._vectors.shape[1]:
            solved = self._solved[:, :, depth] = self._remainders[:, :, column] / pivots[:, None]
            self._remainders -= solved[:, :, None] * row[:, None, :]
            self._forms += solved**2
        self.kept.append(column)
