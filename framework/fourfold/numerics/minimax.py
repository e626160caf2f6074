"""Anderson and Bahadur's linear rules between two Gaussian classes: w = (τA + (1 − τ)B)⁻¹d, for 0 < τ < 1.

The separation of a direction is w'd / (√(w'Aw) + √(w'Bw)). Since (a + b)² is the least of a²/(1 − τ) + b²/τ, the
square of the largest separation is the largest τ(1 − τ)·d'(τA + (1 − τ)B)⁻¹d, which is concave in τ.
"""

from collections.abc import Callable

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.numerics.cholesky import FLOOR, invert_lower


@attrs.frozen(eq=False)
class Pencil:
    """τA + (1 − τ)B for a stack of pairs, in a basis V that makes it diagonal for every τ.

    V'AV = diag(shares), V'BV = I − diag(shares) and `differences` is V'd. Every τ is ... x pairs x any number.

    Attributes:
        basis: V, pairs x columns x columns.
        shares: Pairs x columns x 1.
        differences: Pairs x columns x 1.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import Pencil
        >>> pencil = Pencil.of(np.array([[[1.0]]]), np.array([[[3.0]]]), np.array([[8.0]]))
        >>> tau, separation = pencil.minimax()  # Spreads of 1 and 3, and means that are 8 apart.
        >>> round(separation.item(), 3)
        2.0
    """

    basis: Array
    shares: Array
    differences: Array

    @classmethod
    def of(cls, first: Array, second: Array, differences: Array) -> "Pencil":
        """Make each pair of matrices diagonal.

        Args:
            first: The lower Cholesky factors of A: pairs x columns x columns.
            second: Those of B.
            differences: The differences d of the means: pairs x columns.
        """
        # The QR decomposition factorises A + B without forming it, so it cannot fail near singularity.
        orthogonal, upper = np.linalg.qr(np.concatenate([first, second], axis=2).swapaxes(1, 2))
        half = orthogonal[:, : first.shape[1]]
        shares, vectors = np.linalg.eigh(half.swapaxes(1, 2) @ half)
        basis = invert_lower(upper.swapaxes(1, 2)).swapaxes(1, 2) @ vectors
        return cls(basis, np.clip(shares, FLOOR, 1 - FLOOR)[:, :, None], basis.swapaxes(1, 2) @ differences[:, :, None])

    def precisions(self, tau: Array) -> Array:
        """The diagonal of the inverse, in the basis: ... x pairs x columns x any number.

        Args:
            tau: The values of τ: ... x pairs x any number.
        """
        return np.asarray(1 / (1 - self.shares + tau[..., None, :] * (2 * self.shares - 1)))

    def form(self, precisions: Array) -> Array:
        """d'(τA + (1 − τ)B)⁻¹d, from the precisions at τ.

        Args:
            precisions: What `precisions(tau)` gave.
        """
        return np.asarray(((self.differences**2).swapaxes(1, 2) @ precisions)[..., 0, :])

    def directions(self, tau: Array) -> Array:
        """w: pairs x columns x any number.

        Args:
            tau: The values of τ: ... x pairs x any number.
        """
        return self.basis @ (self.differences * self.precisions(tau))

    def minimax(self) -> tuple[Array, Array]:
        """The τ of each pair's largest separation, and that separation: both pairs x 1."""
        return largest_separation(lambda tau: self.form(self.precisions(tau)), (len(self.shares), 1))


def largest_separation(form: Callable[[Array], Array], shape: tuple[int, int]) -> tuple[Array, Array]:
    """The τ at which √(τ(1 − τ)·form(τ)) is largest, and that value, for an array of problems at once.

    It halves a bracket on the log odds of τ, and ends at the top of a parabola.

    Args:
        form: From an array of τ, whose last two axes have this shape, to the form at each.
        shape: The shape of the array of problems.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import largest_separation
        >>> tau, separation = largest_separation(lambda tau: 16 * np.ones_like(tau), (1, 1))
        >>> tau.item(), separation.item()
        (0.5, 2.0)
    """

    def height(odds: Array) -> Array:
        tau = 1 / (1 + np.exp(-odds))
        return np.asarray(tau * (1 - tau) * form(tau))

    centre = np.zeros(shape)
    sides = np.array([-1.0, 1.0])[:, None, None]
    middle = height(centre)
    for step in 8 * 0.5 ** np.arange(11):
        left, right = height(centre + step * sides)
        higher = np.maximum(left, right)
        centre += np.where(right > left, step, -step) * (higher > middle)
        middle = np.maximum(middle, higher)
    left, right = height(centre + step * sides)
    curvature = 2 * middle - left - right
    centre += step * np.clip((right - left) / np.where(curvature > 0, 2 * curvature, np.inf), -1, 1)
    return 1 / (1 + np.exp(-centre)), np.sqrt(np.maximum(height(centre), 0))
