"""Gaussian class densities: ln qᵢ − ½ ln det Cᵢ − ½ (x − mᵢ)'Cᵢ⁻¹(x − mᵢ)."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.cholesky import factorise, invert_lower, solve_lower
from fourfold.numerics.covariances import Covariances
from fourfold.numerics.moments import Moments
from fourfold.records import record

MANY_COLUMNS = 256
"""Past so many, a linear rule scores rows by its weights, which is much cheaper than whitening them."""


def class_covariances(moments: Moments, pooling: float, shrinkage: float) -> Covariances:
    """The reference, then Cᵢ = (1 − shrinkage)((1 − pooling)Sᵢ + pooling·S) + shrinkage·diag(S).

    With pooling = 1 the classes share one matrix.
    """
    own = np.diag((1 - pooling) / moments.freedom)[: 1 if pooling == 1 else None]
    covariances = Covariances.of(moments, (1 - shrinkage) * (own + pooling / moments.pooled_freedom))
    if not shrinkage:
        return covariances
    # A shrunk covariance can use dependent columns, so its reference is the identity.
    ridge = np.tile(shrinkage * Covariances.pooled(moments).diagonal[1], (len(own) + 1, 1))
    ridge[0] = moments.scale > 0
    mix = covariances.mix.copy()
    between = covariances.between.copy()
    mix[0] = between[0] = 0
    return attrs.evolve(covariances, mix=mix, between=between, ridge=ridge)


def class_factors(covariances: Covariances) -> tuple[Indices, Array]:
    """The independent columns, and the Cholesky factor of each of `class_covariances` but the reference."""
    width = len(covariances.scale)
    if covariances.ridge is not None and width > MANY_COLUMNS:
        # No column of a shrunk matrix is dependent, unless it is constant within the classes.
        ridge = covariances.ridge[1:]
        alone = attrs.evolve(covariances, mix=covariances.mix[1:], between=covariances.between[1:], ridge=ridge)
        kept, lower = factorise(alone.whole)
        if len(kept) == np.count_nonzero(covariances.ridge[0]):
            return kept, lower
    kept, lower = factorise(covariances.whole)
    return kept, lower[1:]


@record("fourfold.Densities")
class Densities:
    """The densities in whitened form: zᵢ = whiteners[i]·u, where u = ((x − centre)·scale) @ basis.

    Each whitener is triangular: its row j reads no column past `kept[j]`. One factorisation therefore holds the
    rule for every prefix of the columns. `basis` is None unless there are more columns than rows.

    Attributes:
        centre: The mean of the training rows.
        scale: What each centred column is multiplied by.
        basis: Columns x dimensions that the rows span, or None.
        kept: The independent columns of u.
        whiteners: One matrix for each class, or one that they share.
        means: Each class's whitened mean.
        log_priors: The logarithm of each class's prior.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Densities
        >>> data = ff.read_table("sample:iris").view
        >>> densities = Densities.fit(data.moments, data.priors, pooling=1, shrinkage=0)
        >>> int((densities.scores(data.X).argmax(axis=1) != data.y).sum())
        3
    """

    centre: Array
    scale: Array
    basis: Array | None
    kept: Indices
    whiteners: Array
    means: Array
    log_priors: Array

    @classmethod
    def fit(cls, moments: Moments, priors: Array, pooling: float, shrinkage: float) -> "Densities":
        """Fit Cᵢ = (1 − shrinkage)((1 − pooling)Sᵢ + pooling·S) + shrinkage·diag(S), for the pooled covariance S.

        Args:
            moments: The class moments: `data.moments`.
            priors: The prior of each class.
            pooling: From 0, for each class's own covariance, to 1, for the pooled one.
            shrinkage: From 0, for the full covariance, to 1, for a diagonal one.
        """
        centre = moments.centre
        scale = moments.scale
        basis = None
        if moments.scatter is None and len(scale) >= moments.rows:
            scale, basis, moments = in_span_of_rows(moments)
        covariances = class_covariances(moments, pooling, shrinkage)
        if basis is not None and covariances.ridge is not None:
            # diag(S) is the identity in the units of the basis. The directions outside the basis have that same
            # variance in every class, so they cancel.
            covariances.ridge[1:] = shrinkage * moments.scale**2
        kept, lower = class_factors(covariances)
        whiteners = invert_lower(lower) * moments.scale[kept]
        means = (whiteners @ moments.deviations[:, kept, None])[:, :, 0]
        if basis is None:
            scale = np.ones(len(scale))
        return cls(centre, scale, basis, kept, whiteners, means, np.log(priors))

    def scores(self, X: Array) -> Array:
        """The log densities, up to a constant for each row: rows x classes.

        Args:
            X: Rows x columns.
        """
        if self.basis is None and len(self.whiteners) == 1 and len(self.kept) > MANY_COLUMNS:
            weights = np.zeros((len(self.means), len(self.centre)))
            weights[:, self.kept] = self.means @ self.whiteners[0]
            constants = self.log_priors - (self.means**2).sum(axis=1) / 2
            blocks = np.array_split(X, len(X) // 256 + 1)
            return np.concatenate([(block - self.centre) @ weights.T + constants for block in blocks])
        width = len(self.centre) if self.basis is None else self.basis.shape[1]
        step = max(256, (1 << 18) // max(width * len(self.means), 1))
        return np.concatenate([self.prefix_scores(X[at : at + step], [width])[0] for at in range(0, len(X) or 1, step)])

    def prefix_scores(self, X: Array, widths: Sequence[int]) -> Array:
        """The log densities, up to a constant, on each number of leading columns: widths x rows x classes.

        Args:
            X: Rows x columns.
            widths: The numbers of leading columns.
        """
        reduced = X - self.centre if self.basis is None else ((X - self.centre) * self.scale) @ self.basis
        whitened = self.whiteners @ reduced.T[self.kept]
        within = (self.kept < np.asarray(widths)[:, None]).astype(float)
        if len(self.whiteners) == 1:
            scores = (within * self.means[:, None, :]) @ whitened
            constants = -(self.means**2) / 2
        else:
            whitened -= self.means[:, :, None]
            scores = (-within / 2) @ np.square(whitened, out=whitened)
            constants = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2))
        scores += (self.log_priors[:, None] + constants @ within.T)[:, :, None]
        return np.asarray(scores.transpose(1, 2, 0))

    def whitening(self) -> Array:
        """The whiteners as they act on x − centre: matrices x columns x whitened columns."""
        inputs = np.eye(len(self.centre)) if self.basis is None else self.basis * self.scale[:, None]
        return np.asarray(inputs[:, self.kept] @ self.whiteners.swapaxes(1, 2))


_reductions: WeakKeyDictionary[Moments, tuple[Array, Array, Moments]] = WeakKeyDictionary()


def in_span_of_rows(moments: Moments) -> tuple[Array, Array, Moments]:
    """A scale that makes diag(S) the identity, an orthonormal basis of the scaled rows, and the moments in it."""
    if moments not in _reductions:  # The settings that are tried on one fold share the decomposition.
        pooled = Covariances.pooled(moments).diagonal[1]
        scale = moments.scale / np.sqrt(np.where(pooled > 0, pooled, 1))
        rows = np.concatenate([*moments.centred, moments.deviations]) * scale
        basis, lengths, right_vectors = _singular_vectors(rows)
        rank = int((lengths > 1e-11 * lengths[0]).sum())
        *centred, deviations = np.split(
            right_vectors[:rank].T * lengths[:rank], np.cumsum([len(r) for r in moments.centred])
        )
        scatter = np.stack([block.T @ block for block in centred])
        reduced = Moments(moments.rows, np.zeros(rank), moments.counts, deviations, scatter)
        _reductions[moments] = scale, basis[:, :rank], reduced
    return _reductions[moments]


def _singular_vectors(rows: Array) -> tuple[Array, Array, Array]:
    """The SVD of the transpose. The products of the rows give it far sooner, unless they are nearly dependent."""
    squares, vectors = np.linalg.eigh(rows @ rows.T)
    kept = np.flatnonzero(squares > 1e-8 * squares[-1])[::-1]
    left_out = vectors[:, : len(squares) - len(kept)].T @ rows
    if not len(kept) or np.square(left_out).sum() > 1e-22 * squares[-1]:
        return np.linalg.svd(rows.T, full_matrices=False)
    lengths = np.sqrt(squares[kept])
    return rows.T @ (vectors[:, kept] / lengths), lengths, vectors[:, kept].T


def leave_one_out(moments: Moments, X: Array, y: Indices, pooling: float) -> Array | None:
    """Each row's log densities, without priors, under the rule fitted to all other rows; None if near singular.

    Leaving out x of class c changes each covariance to B − α·dd', with d = x − m_c, and B the same for the whole
    class. The Sherman-Morrison formula does the rest.
    """
    counts = moments.counts
    classes = len(moments.counts)
    if moments.scatter is None or counts.min() < 3:
        return None
    deviations = moments.deviations * moments.scale
    standard = (X - moments.centre) * moments.scale
    scores = np.empty((len(y), classes))
    for label, left_out in enumerate(np.eye(classes)):
        mix = np.diag((1 - pooling) / (counts - 1 - left_out)) + pooling / (moments.pooled_freedom - 1)
        kept, lower = factorise(Covariances.of(moments, mix).whole)
        pivots = np.diagonal(lower[1:], axis1=1, axis2=2)
        if len(kept) < np.count_nonzero(moments.scale) or (pivots < 1e-3).any():
            return None
        growth = counts[label] / (counts[label] - 1)
        rows = standard[y == label][:, kept]
        inverse = invert_lower(lower[1:]).swapaxes(1, 2)
        removed = (rows - deviations[label, kept]) @ inverse
        whitened = (rows - deviations[:, None, kept]) @ inverse
        whitened[label] *= growth  # The class's own mean moves away from the row.
        alpha = growth * mix[:, label, None]
        left = 1 - alpha * (removed**2).sum(axis=2)
        if (left < 1e-4).any():
            return None
        distances = (whitened**2).sum(axis=2) + alpha * (whitened * removed).sum(axis=2) ** 2 / left
        scores[y == label] = (-(distances + np.log(left)) / 2 - np.log(pivots).sum(axis=1)[:, None]).T
    return scores


class LinearPrefixes:
    """What `Densities.prefix_scores` gives at a pooling of 1, without inverting the factor or whitening any row.

    With C = LL', the weights on the first k columns are L⁻ᵀu, where u is L⁻¹m with zeros after its first k entries.
    """

    def __init__(self, moments: Moments, priors: Array, shrinkage: float) -> None:
        self._kept, lower = class_factors(class_covariances(moments, 1, shrinkage))
        self._lower = lower[0]
        self._centre = moments.centre
        self._scale = moments.scale[self._kept, None]
        self._means = solve_lower(self._lower, moments.deviations.T[self._kept] * self._scale)
        self._log_priors = np.log(priors)
        self._rules: dict[tuple[int, ...], tuple[Array, Array]] = {}

    def scores(self, X: Array, widths: Sequence[int]) -> Array:
        """The log densities, up to a constant, on each number of leading columns: widths x rows x classes."""
        key = tuple(widths)
        if key not in self._rules:
            self._rules[key] = self._rule(widths)
        weights, constants = self._rules[key]
        scores = (X - self._centre) @ weights + constants
        return scores.reshape(len(X), len(widths), len(self._log_priors)).swapaxes(0, 1)

    def _rule(self, widths: Sequence[int]) -> tuple[Array, Array]:
        """The weights and the constant of each width and class."""
        within = self._kept[:, None] < np.asarray(widths)
        means = within[:, :, None] * self._means[:, None, :]
        constants = (self._log_priors - (means**2).sum(axis=0) / 2).ravel()
        weights = np.zeros((len(self._centre), len(constants)))
        side_by_side = means.reshape(len(self._kept), len(constants))
        weights[self._kept] = solve_lower(self._lower, side_by_side, transposed=True) * self._scale
        return weights, constants
