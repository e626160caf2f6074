"""Orthogonal discriminant vectors."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array
from fourfold.numerics import Axes
from fourfold_projection.projector import Projector


@attrs.frozen
class FoleySammon(Projector):
    """Orthogonal Fisher directions: each maximises d'(T − W)d / d'Wd at right angles to those before it.

    Unlike `canonical` it gives any number of them, even for two classes, and the first two are Sammon's plane. Once the
    means are used up, the rest follow the principal axes. A projection still needs every measurement. Angles are
    those of the standardised columns, unless `scale=False`. `size` and `max_size` count directions. The leading ones
    are kept, unless a `search` picks among them by the feature criterion. After Foley and Sammon.
    """

    name: ClassVar[str] = "foley_sammon"

    def directions(self, axes: Axes, count: int) -> Array:
        whitener, means = axes.whitened_means()
        found: Array = np.empty((len(axes), 0))
        barred = found
        spent = 1e-7 * min(float(np.linalg.norm(means)), 1)
        while found.shape[1] < count:
            vectors, lengths, _ = np.linalg.svd(_outside(barred, means), full_matrices=False)
            if lengths[0] <= spent:
                break
            # With d = Av, d is orthogonal to an earlier e just when v is orthogonal to A'e.
            found = _extended(found, whitener @ vectors[:, 0])
            barred = _extended(barred, whitener.T @ found[:, -1])
        return np.asarray(np.linalg.qr(np.hstack([found, np.eye(len(axes), count - found.shape[1])]))[0])


def _outside(basis: Array, vectors: Array) -> Array:
    """What is orthogonal to an orthonormal basis. The second pass removes the rounding of the first."""
    for _ in range(2):
        vectors = vectors - basis @ (basis.T @ vectors)
    return vectors


def _extended(basis: Array, vector: Array) -> Array:
    vector = _outside(basis, vector)
    return np.column_stack([basis, vector / np.linalg.norm(vector)])
