"""From a value for each pair of classes to one value for the table."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.moments import Moments
from fourfold.numerics.probabilities import chi_square_limit


@attrs.frozen(eq=False)
class Pairs:
    """Every pair of classes i < j, weighted by qᵢqⱼ. The pairs are along the first axis of every array.

    Attributes:
        first: The class i of each pair.
        second: The class j of each pair.
        weights: The weight of each pair. They add up to 1.
        rule: "mean", "worst", or "soft", which is −c·ln(mean of exp(−value/c)).
        softness: The c of the soft rule.
        ceiling: The most that the result can be.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import Pairs
        >>> pairs = Pairs.of(np.array([0.5, 0.25, 0.25]), "worst")
        >>> distances = np.abs(pairs.differences(np.array([0.0, 1.0, 5.0])))
        >>> distances.tolist(), float(pairs.combine(distances))
        ([1.0, 5.0, 4.0], 1.0)
    """

    first: Indices
    second: Indices
    weights: Array
    rule: str
    softness: float
    ceiling: float

    @classmethod
    def of(cls, priors: Array, rule: str = "mean", softness: float = 1.0, ceiling: float = np.inf) -> "Pairs":
        # A fold that is left with one class pairs it with itself, and every subset scores the same.
        """The pairs of some classes.

        Args:
            priors: The prior q of each class.
            rule: "mean", "worst", or "soft", which is −c·ln(mean of exp(−value/c)).
            softness: The c of the soft rule.
            ceiling: The most that the result can be.
        """
        first, second = np.triu_indices(len(priors), min(len(priors) - 1, 1))
        weights = priors[first] * priors[second]
        return cls(first, second, weights / weights.sum(), rule, softness, ceiling)

    def differences(self, by_class: Array) -> Array:
        """For each pair, the first class's value less the second's.

        Args:
            by_class: An array with the classes along its first axis.
        """
        return np.asarray(by_class[self.first] - by_class[self.second])

    def sums(self, by_class: Array) -> Array:
        """For each pair, the first class's value plus the second's.

        Args:
            by_class: An array with the classes along its first axis.
        """
        return np.asarray(by_class[self.first] + by_class[self.second])

    def combine(self, values: Array) -> Array:
        """One value from a vector of them, or one for each subset from pairs x subsets.

        Args:
            values: An array with the pairs along its first axis.
        """
        return np.asarray(np.minimum(self._joined(values), self.ceiling))

    def _joined(self, values: Array) -> Array:
        if self.rule == "mean":
            return np.asarray(self.weights @ values)
        worst = np.asarray(values.min(axis=0))
        if self.rule == "worst" or len(values) == 1:
            return worst
        # Measured from the worst pair, no exponent is positive and one is 0, so the mean is neither 0 nor infinite.
        return np.asarray(worst - self.softness * np.log(self.weights @ np.exp((worst - values) / self.softness)))

    def chance(self, moments: Moments, width: int) -> float:
        """The d'S⁻¹d that so many useless columns give a pair once in 100, (1/nᵢ + 1/nⱼ)·χ², as a mean over pairs.

        Args:
            moments: The class moments: `data.moments`.
            width: The number of useless columns.
        """
        variance = self.weights @ self.sums(moments.total / (moments.rows * moments.counts))
        freedom = max(moments.rows - len(moments.counts), 1)
        return float(variance) * chi_square_limit(width) * freedom / max(freedom - width - 1, 1)


def contrasts(means: Array, shares: Array) -> Array:
    """s − 1 vectors v with Σ vv' = Σ qᵢ(mᵢ − m)(mᵢ − m)': each class against the mean of those before it.

    Args:
        means: The means mᵢ: classes x columns.
        shares: The share qᵢ of each class.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import contrasts
        >>> contrasts(np.array([[0.0], [4.0]]), np.array([0.5, 0.5])).tolist()
        [[2.0]]
    """
    totals = np.cumsum(shares)
    earlier = np.cumsum(shares[:, None] * means, axis=0)[:-1] / totals[:-1, None]
    return np.asarray((means[1:] - earlier) * np.sqrt(shares[1:] * totals[:-1] / totals[1:])[:, None])
