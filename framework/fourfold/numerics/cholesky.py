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

_SOUND = 1e-7
"""A factor is worked out in blocks only where every independent column keeps this share of its variance."""

_PANEL = 128
"""How many columns of a large matrix are eliminated at once."""

_FEWEST_AT_ONCE = 16
"""Fewer columns than this are eliminated as fast one at a time."""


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
    if matrices.shape[1] > 2 * _PANEL and (found := _by_panels(matrices)) is not None:
        return found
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
    if _FEWEST_AT_ONCE <= len(kept) <= 2 * _PANEL and (found := _at_once(matrices)) is not None:
        return kept[found[0]], found[1]
    growing = GrowingFactor(lambda column: matrices[:, column], np.diagonal(matrices, axis1=1, axis2=2))
    growing.move_to(range(len(kept)))
    return kept[growing.kept], growing.lower


def _at_once(matrices: Array) -> tuple[Indices, Array] | None:
    """As `factorise`, by LAPACK alone; or None unless each column is plainly dependent or plainly not.

    A slightly raised diagonal shows which columns look dependent. With 1 added to their diagonal, they leave the other
    columns' factor as it is, and what their pivots have over 1 says whether they are.
    """
    size = matrices.shape[1]
    places = np.arange(size)
    try:
        reference = matrices[0].copy()
        reference[places, places] += DEPENDENT / 100
        dependent = np.diagonal(np.linalg.cholesky(reference)) ** 2 < _SOUND
        raised = matrices.copy()
        raised[:, places, places] += dependent
        lower = np.linalg.cholesky(raised)
    except np.linalg.LinAlgError:
        return None
    residuals = np.diagonal(lower, axis1=1, axis2=2) ** 2 - dependent
    kept = np.flatnonzero(~dependent)
    if (residuals[:, dependent] > DEPENDENT / 100).any() or (residuals[:, kept] < _SOUND).any():
        return None
    if not dependent[: len(kept)].any():
        return kept, lower[:, : len(kept), : len(kept)]
    return kept, lower.take(kept, axis=1).take(kept, axis=2)


def _by_panels(matrices: Array) -> tuple[Indices, Array] | None:
    """As `_at_once`, a panel of columns at a time, so that most of the work is matrix products."""
    size = matrices.shape[1]
    upper = np.zeros(matrices.shape)
    kept: list[int] = []
    for start in range(0, size, _PANEL):
        stop = min(start + _PANEL, size)
        earlier = upper[:, : len(kept), start:]
        panel = matrices[:, start:stop, start:] - earlier[:, :, : stop - start].swapaxes(1, 2) @ earlier
        found = _at_once(panel[:, :, : stop - start])
        if found is None:
            return None
        own, lower = found
        places = slice(len(kept), len(kept) + len(own))
        if places.stop < stop:  # The independent columns close up over the dependent ones.
            upper[:, : len(kept), places] = earlier[:, :, own]
        upper[:, places, places] = lower.swapaxes(1, 2)
        np.matmul(invert_lower(lower), panel.take(own, axis=1)[:, :, stop - start :], out=upper[:, places, stop:])
        kept += (start + own).tolist()
    return np.array(kept, dtype=np.intp), upper[:, : len(kept), : len(kept)].swapaxes(1, 2)


def solve_lower(lower: Array, right: Array, transposed: bool = False) -> Array:
    """L⁻¹B, or with `transposed` L⁻ᵀB, for one lower triangular L. For few columns of B it is cheaper than L⁻¹."""
    half = len(lower) // 2
    if half < 24:
        return np.linalg.solve(lower.T if transposed else lower, right)
    corner = lower[half:, :half]
    if transposed:
        second = solve_lower(lower[half:, half:], right[half:], transposed)
        first = solve_lower(lower[:half, :half], right[:half] - corner.T @ second, transposed)
    else:
        first = solve_lower(lower[:half, :half], right[:half])
        second = solve_lower(lower[half:, half:], right[half:] - corner @ first)
    return np.concatenate([first, second])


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
        rows: From several j to a new array of those rows. With it, many columns are added by one update.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import GrowingFactor
        >>> matrices = np.array([[[4.0, 2.0], [2.0, 2.0]]])
        >>> factor = GrowingFactor(lambda column: matrices[:, column], np.array([[4.0, 2.0]]))
        >>> factor.move_to([0, 1])
        >>> factor.lower.tolist()
        [[[2.0, 0.0], [1.0, 1.0]]]
    """

    def __init__(
        self,
        row: Callable[[int], Array],
        diagonal: Array,
        vectors: Array | None = None,
        rows: Callable[[Indices], Array] | None = None,
    ) -> None:
        self._row = row
        self._several_rows = rows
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
        for start in range(len(self._columns), len(columns), 2 * _PANEL):
            block = columns[start : start + 2 * _PANEL]
            if len(block) < _FEWEST_AT_ONCE or not self._append_at_once(block):
                for column in block:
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
        """As `additions`, with several columns added at once.

        Args:
            blocks: Candidates x the columns of each.
            own: Each matrix on each block: matrices x candidates x columns x columns.
        """
        if blocks.shape[1] < 2 * _FEWEST_AT_ONCE:
            return self._side_by_side(blocks, own)
        found = [self._block_addition(block, own[:, place]) for place, block in enumerate(blocks)]
        log_determinants, forms = zip(*found, strict=True)
        return np.concatenate(log_determinants, axis=1), np.concatenate(forms, axis=2)

    def _block_addition(self, block: Indices, own: Array) -> tuple[Array, Array]:
        """One wide block, from the factor of what the chosen columns leave of it."""
        key = tuple(block.tolist())
        depth, left = self._left_of_blocks.get(key, (0, own))
        since = np.stack([rows[depth : len(self.kept)].take(block, axis=1) for rows in self._rows])
        left = left - since.swapaxes(1, 2) @ since
        self._left_of_blocks[key] = len(self.kept), left
        found = _at_once(left)
        if found is None:
            return self._side_by_side(block[None], own[:, None])
        kept, lower = found
        log_determinants = self._log_determinants + 2 * np.log(np.diagonal(lower, axis1=1, axis2=2)).sum(axis=1)
        forms = self._forms
        if self._vectors.shape[1]:
            solved = self._remainders[:, :, block[kept]] @ invert_lower(lower).swapaxes(1, 2)
            forms = forms + (solved**2).sum(axis=2)
        return log_determinants[:, None], forms[:, :, None]

    def _side_by_side(self, blocks: Indices, own: Array) -> tuple[Array, Array]:
        """All the blocks together, a column of each at a time."""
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
        self._left_of_blocks: dict[tuple[int, ...], tuple[int, Array]] = {}
        remaining = set(self._columns)
        self.kept = [column for column in self.kept if column in remaining]
        depth = len(self.kept)
        rows = self._rows[:, :depth]
        solved = self._solved[:, :, :depth]
        self._residuals = self._diagonal - np.einsum("kpm,kpm->km", rows, rows)
        self._remainders = self._vectors - solved @ rows
        self._log_determinants = 2 * np.log(rows[:, np.arange(depth), self.kept]).sum(axis=1)
        self._forms = (solved**2).sum(axis=2)

    def _make_room(self, more: int) -> None:
        depth = len(self.kept)
        if depth + more <= self._rows.shape[1]:
            return
        count, vectors, width = self._vectors.shape
        room = max(min(2 * (depth + more) + 32, width), depth + more)
        rows = np.empty((count, room, width))
        rows[:, :depth] = self._rows[:, :depth]
        self._rows = rows
        self._solved = np.concatenate([self._solved[:, :, :depth], np.empty((count, vectors, room - depth))], axis=2)

    def _append_at_once(self, columns: list[int]) -> bool:
        """Add several columns by one update, and say whether that could be done."""
        if self._several_rows is None:
            return False
        block = np.array(columns, dtype=np.intp)
        depth = len(self.kept)
        # The new rows of the factor are 0 in the columns that it has already.
        runs = _runs(np.delete(np.arange(self._diagonal.shape[1]), self.kept))
        panel = self._several_rows(block)
        for left, earlier in zip(panel, self._rows[:, :depth], strict=True):
            across = earlier.take(block, axis=1).T
            for run in runs:
                left[:, run] -= across @ earlier[:, run]
        found = None if np.isin(block, self.kept).any() else _at_once(panel.take(block, axis=2))
        if found is None:
            return False
        own, lower = found
        self._make_room(len(own))
        inverse = invert_lower(lower)
        rows = self._rows[:, depth : depth + len(own)]
        rows[:] = 0
        for run in runs:
            np.matmul(inverse, panel[:, own, run], out=rows[:, :, run])
        rows[:, :, block[own]] = lower.swapaxes(1, 2)
        self._residuals -= np.einsum("kpm,kpm->km", rows, rows)
        self._log_determinants += 2 * np.log(np.diagonal(lower, axis1=1, axis2=2)).sum(axis=1)
        solved = self._remainders[:, :, block[own]] @ inverse.swapaxes(1, 2)
        self._solved[:, :, depth : depth + len(own)] = solved
        self._remainders -= solved @ rows
        self._forms += (solved**2).sum(axis=2)
        self._columns += columns
        self.kept += block[own].tolist()
        return True

    def _append(self, column: int) -> None:
        self._columns.append(column)
        residuals = self._residuals[:, column]
        if residuals[0] <= DEPENDENT:
            return
        depth = len(self.kept)
        self._make_room(1)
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


def _runs(columns: Indices) -> list[slice]:
    """Slices that cover some ascending columns, and skip every long stretch without any."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > _FEWEST_AT_ONCE) + 1)
    return [slice(run[0], run[-1] + 1) for run in runs if len(run)]
