"""Canonical variates."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, Projection, ProjectionRule
from fourfold.numerics import Axes, distance_scale, oriented


@attrs.frozen
class Canonical(ProjectionRule):
    """The directions that best separate the class means: the leading eigenvectors of W⁻¹(T − W).

    There are at most s − 1, each with unit variance within the classes, and `lda` decides on them all as it does on the
    measurements. A projection still needs every measurement. `size` and `max_size` count variates. The leading ones are
    kept, unless a `search` picks among them by the feature criterion.
    """

    name: ClassVar[str] = "canonical"

    def count_components(self, data: DataView) -> tuple[int, str]:
        return min(len(_axes(data)), len(data.classes) - 1), "canonical variate"

    def components(self, data: DataView, most: int | None) -> Projection:
        axes = _axes(data)
        whitener, means = axes.whitened_means()
        vectors = np.linalg.svd(means, full_matrices=False)[0][:, : len(data.classes) - 1]
        directions = oriented(axes.directions @ (whitener @ vectors), data.moments)
        return Projection(tuple(range(len(data.column_names))), data.centre, directions[:, :most])


def _axes(data: DataView) -> Axes:
    return Axes.of(data.moments, distance_scale(data.moments, data.space.categories))
