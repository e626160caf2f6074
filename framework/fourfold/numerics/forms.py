"""Feature criteria that are functions of determinants and quadratic forms, scored a whole step at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.cholesky import GrowingFactor, factorise, invert_lower
from fourfold.numerics.covariances import Covariances, Factors


@attrs.frozen(eq=False)
class QuadraticForm:
    """Σ v'A⁻¹v over some vectors v, on a subset of the columns.

    Attributes:
        matrices: The reference, which says which columns are dependent, and then A.
        vectors: One v to a row.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import QuadraticForm
        >>> form = QuadraticForm(np.array([np.eye(2), 4 * np.eye(2)]), np.array([[2.0, 6.0]]))
        >>> form.value([0]), form.value([0, 1])
        (1.0, 10.0)
    """

    matrices: Array
    vectors: Array

    def value(self, columns: Sequence[int]) -> float:
        """The sum on some columns.

        Args:
            columns: The positions of the columns.
        """
        chosen = np.asarray(columns, dtype=np.intp)
        kept, lower = factorise(self.matrices[:, chosen][:, :, chosen])
        return float(np.square(invert_lower(lower[-1]) @ self.vectors[:, chosen[kept]].T).sum())


@attrs.frozen(eq=False, slots=False)
class FormScorer:
    """Scores a subset from ln det A and v'A⁻¹v on its columns, for every matrix A and each of its vectors v.

    Attributes:
        covariances: The matrices A.
        combine: From the log-determinants (matrices x subsets) and the forms (matrices x vectors x subsets) to one
            score for each subset.
        vectors: Matrices x vectors x columns, in the units of the matrices. Left out, there are none.
        rising: If the score rises with Σ v'A⁻¹v alone, for the last matrix, those v, one to a row.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold.numerics import Covariances, FormScorer
        >>> data = ff.read_table("sample:iris").view
        >>> wilks = FormScorer(Covariances.within(data.moments), lambda logs, forms: logs[0] - logs[1])
        >>> round(float(np.exp(-wilks.score([0, 1, 2, 3]))), 4)  # Wilks' lambda.
        0.0234
    """

    covariances: Covariances
    combine: Callable[[Array, Array], Array]
    vectors: Array = attrs.field()
    rising: Array | None = None

    @vectors.default
    def _no_vectors(self) -> Array:
        return np.empty((len(self.covariances.mix), 0, len(self.covariances.scale)))

    @property
    def empty(self) -> float:
        """The score of no features at all."""
        return self.score(())

    @cached_property
    def reach(self) -> float:
        """The score of ten columns, or one for every ten rows, each the best addition to those before.

        Where a useless column gains in proportion to the score so far, this is the score for `chance` to assume.
        """
        columns: list[int] = []
        everything = np.arange(len(self.covariances.scale))
        for _ in range(min(10, self.covariances.moments.rows // 10, len(everything))):
            candidates = np.delete(everything, columns)
            columns.append(int(candidates[self.additions(columns, candidates).argmax()]))
        return self.score(columns)

    def quadratic(self) -> QuadraticForm | None:
        """The form with which the score rises, or None if there is none or the table is wide."""
        if self.rising is None or len(self.covariances.scale) >= self.covariances.moments.rows:
            return None
        return QuadraticForm(self.covariances.whole[[0, -1]], self.rising)

    def score(self, columns: Sequence[int]) -> float:
        """The score of some columns. Higher is better.

        Args:
            columns: The positions of the columns.
        """
        _, log_determinants, solved = self._solve(columns)
        return float(self.combine(log_determinants[:, None], (solved**2).sum(axis=2)[:, :, None])[0])

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array:
        """The score with each candidate added.

        Args:
            columns: The columns that are chosen so far.
            candidates: The columns to add, one at a time.
        """
        self._factor.move_to(columns)
        return self.combine(*self._factor.additions(candidates))

    def block_additions(self, columns: Sequence[int], blocks: Indices) -> Array | None:
        """The score with each block of columns added. A subclass with a `score` of its own gets None.

        Args:
            columns: The columns that are chosen so far.
            blocks: Candidates x the columns of each, such as the indicators of a category.
        """
        if type(self).score is not FormScorer.score:
            return None
        keys = list(map(tuple, blocks.tolist()))
        for key, block in zip(keys, blocks, strict=True):
            if key not in self._own_blocks:
                self._own_blocks[key] = self.covariances.block(block)
        self._factor.move_to(columns)
        own = np.stack([self._own_blocks[key] for key in keys], axis=1)
        return self.combine(*self._factor.block_additions(blocks, own))

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array:
        """Without column j, ln det A gains ln (A⁻¹)ⱼⱼ and v'A⁻¹v loses (A⁻¹v)ⱼ² / (A⁻¹)ⱼⱼ.

        Args:
            columns: The columns that are chosen so far.
            candidates: Those of them to remove, one at a time.
        """
        factors, log_determinants, solved = self._solve(columns)
        chosen = factors.chosen
        kept = factors.kept
        inverse = factors.inverse
        precision = (inverse**2).sum(axis=1)
        forms = (solved**2).sum(axis=2)[:, :, None]
        scores = np.full(len(chosen), self.combine(log_determinants[:, None], forms)[0])
        remaining = forms - (solved @ inverse) ** 2 / precision[:, None, :]
        scores[kept] = self.combine(log_determinants[:, None] + np.log(precision), remaining)
        # Subtracting loses the digits of a form that one column dominates, and a column that an ignored one
        # depends on is replaced by that one. Both are scored afresh.
        afresh = (remaining < 1e-4 * forms * (precision > 1e4)[:, None, :]).any(axis=(0, 1))
        afresh |= factors.replaceable()
        places = {column: place for place, column in enumerate(columns)}
        wanted = [places[column] for column in candidates.tolist()]
        for place in set(kept[afresh].tolist()).intersection(wanted):
            scores[place] = self.score(np.delete(chosen, place).tolist())
        return scores[wanted]

    @cached_property
    def _factor(self) -> GrowingFactor:
        return self.covariances.growing(self.vectors)

    @cached_property
    def _own_blocks(self) -> dict[tuple[int, ...], Array]:
        return {}

    def _solve(self, columns: Sequence[int]) -> tuple[Factors, Array, Array]:
        """The factors A = LL', and on their independent columns ln det A and (L⁻¹v)'."""
        factors = Factors.of(self.covariances, columns, self._factor)
        log_determinants = 2 * np.log(np.diagonal(factors.lower, axis1=1, axis2=2)).sum(axis=1)
        return factors, log_determinants, self.vectors[:, :, factors.columns] @ factors.inverse.swapaxes(1, 2)
