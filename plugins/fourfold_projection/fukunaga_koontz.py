"""The Fukunaga-Koontz transform."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array
from fourfold.numerics import DEPENDENT, Axes
from fourfold_projection.projector import Projector

_RIDGE = 1e-6


@attrs.frozen
class FukunagaKoontz(Projector):
    """Where the classes differ in spread: whiten S₁ + S₂, and keep the eigenvectors of S₁ farthest from eigenvalue ½.

    Along each, one class varies much and the other little, so it suits a quadratic discriminant. The means play no
    part, except that a direction which separates the classes with no spread within them comes first. With more than two
    classes each is set against the rest, and a direction that depends on better ones is passed over. A projection still
    needs every measurement. `scale` matters only where a covariance is singular. `size` and `max_size` count
    directions. The leading ones are kept, unless a `search` picks among them by the feature criterion. After Fukunaga
    and Koontz (1970).
    """

    name: ClassVar[str] = "fukunaga_koontz"

    def directions(self, axes: Axes, count: int) -> Array:
        classes = len(axes.means)
        found = [_against_the_rest(axes, label) for label in range(classes if classes > 2 else 1)]
        merits = np.concatenate([each[0] for each in found])
        vectors = np.hstack([each[1] for each in found])
        vectors = vectors[:, np.argsort(-merits, kind="stable")]
        return vectors[:, _independent(vectors * np.sqrt(axes.variances)[:, None], count)]


def _against_the_rest(axes: Axes, label: int) -> tuple[Array, Array]:
    """The merit of each eigenvector, and the eigenvectors."""
    rest = np.arange(len(axes.means)) != label
    counts = axes.moments.counts[rest]
    means = axes.means[rest]
    apart = np.sqrt(counts)[:, None] * (means - counts @ means / max(counts.sum(), 1))
    own = axes.scatter[label] / axes.moments.freedom[label]
    other = (axes.scatter[rest].sum(axis=0) + apart.T @ apart) / max(counts.sum() - 1, 1)
    # A singular class has many eigenvalues at 0 or 1. A small ridge ranks those by the other class's variance.
    unit = axes.variances.mean()
    ridge = _RIDGE * unit if np.linalg.eigvalsh([own, other]).min() < DEPENDENT * unit else 0.0
    values, vectors = np.linalg.eigh(own + other)
    flat = values < DEPENDENT * unit
    whitener = vectors[:, ~flat] / np.sqrt(values[~flat] + 2 * ridge)
    shares, rotation = np.linalg.eigh(whitener.T @ (own + ridge * np.eye(len(axes))) @ whitener)
    merits = np.concatenate([1 + axes.variances @ vectors[:, flat] ** 2, np.abs(shares - 0.5)])
    return merits, np.hstack([vectors[:, flat], whitener @ rotation])


def _independent(vectors: Array, count: int) -> list[int]:
    """The first so many vectors that do not depend on those before them."""
    kept = list[int]()
    basis = np.empty((count, len(vectors)))
    for place, vector in enumerate((vectors / np.linalg.norm(vectors, axis=0)).T):
        left = vector - basis[: len(kept)] @ vector @ basis[: len(kept)]
        if (length := np.linalg.norm(left)) > 1e-4:
            basis[len(kept)] = left / length
            kept.append(place)
        if len(kept) == count:
            break
    return kept
