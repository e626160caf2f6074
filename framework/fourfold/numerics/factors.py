"""The factors of a stack of covariances on one subset, from which every one-column change follows."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.cholesky import DEPENDENT, FLOOR, GrowingFactor, factorise, invert_lower
from fourfold.numerics.covariances import Covariances


@attrs.frozen(eq=False)
class Factors:
    """A = LL' for each matrix, on those of the `chosen` columns that are independent, whose places are `kept`.

    Attributes:
        covariances: The matrices A.
        chosen: The columns that were asked for.
        kept: The places in `chosen` of the independent ones.
        lower: L for each matrix.
        inverse: L⁻¹ for each matrix.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Covariances, Factors
        >>> data = ff.read_table("sample:iris").view
        >>> factors = Factors.of(Covariances.pooled(data.moments), [2, 3])
        >>> factors.columns.tolist(), factors.lower.shape
        ([2, 3], (2, 2, 2))
    """

    covariances: Covariances
    chosen: Indices
    kept: Indices
    lower: Array
    inverse: Array

    @classmethod
    def of(
        cls, covariances: Covariances, columns: Sequence[int] | Indices, growing: GrowingFactor | None = None
    ) -> "Factors":
        """Factorise each matrix on some columns.

        Args:
            covariances: The matrices.
            columns: The positions of the columns.
            growing: A factor of the same matrices. On a wide table, it saves the work that it has done before.
        """
        chosen = np.asarray(columns, dtype=np.intp)
        if len(chosen) > covariances.moments.rows:  # Most are dependent, so their matrix is never formed.
            growing = growing or covariances.growing()
            growing.move_to(chosen.tolist())
            kept: Indices = np.flatnonzero(np.isin(chosen, growing.kept))
            lower = growing.lower
        else:
            kept, lower = factorise(covariances.block(chosen))
        return cls(covariances, chosen, kept, lower, invert_lower(lower))

    @property
    def columns(self) -> Indices:
        """The independent columns."""
        return self.chosen[self.kept]

    def border(self, candidates: Indices) -> tuple[Array, Array, Mask]:
        """What each candidate would add to the factors.

        That is its new row of L (matrices x columns x candidates), the variance that the columns leave it (matrices x
        candidates), and whether it is independent of them. If it is not, that variance is 1.

        Args:
            candidates: The columns to add, one at a time.
        """
        rows = self.inverse @ self.covariances.rows(self.columns)[:, :, candidates]
        residuals = self.covariances.diagonal[:, candidates] - np.einsum("kpm,kpm->km", rows, rows)
        independent = residuals[0] > DEPENDENT
        return rows, np.where(independent, np.maximum(residuals, FLOOR / 2 * residuals[0]), 1.0), independent

    def replaceable(self) -> Mask:
        """Which independent columns an ignored one depends on. Without one of them, the ignored one would count."""
        if len(self.kept) == len(self.chosen):
            return np.zeros(len(self.kept), dtype=bool)
        ignored = self.covariances.rows(self.columns)[0][:, np.delete(self.chosen, self.kept)]
        return np.asarray((np.abs(self.inverse[0].T @ (self.inverse[0] @ ignored)) > 1e-7).any(axis=1))
