"""Canonical variates."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, FeatureCriterion, Projection, Sized, Step
from fourfold.numerics import Axes, distance_scale, oriented


@attrs.frozen
class Canonical(Sized):
    """The directions that best separate the class means: the leading eigenvectors of W⁻¹(T − W).

    There are at most s − 1, each with unit variance within the classes, and `lda` decides on them all as it does on the
    measurements. A projection still needs every measurement, and the feature criterion is not used. `size` and
    `max_size` count variates.
    """

    name: ClassVar[str] = "canonical"
    uses_criterion: ClassVar[bool] = False

    def check(self, data: DataView) -> None:
        if self.size is not None:
            self.check_size(0, min(len(_axes(data)), len(data.classes) - 1), "canonical variate")

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        """A fold may have fewer classes or dimensions than the table. It then gives the variates that it has."""
        columns = tuple(range(len(data.column_names)))
        axes = _axes(data)
        whitener, means = axes.whitened_means()
        vectors = np.linalg.svd(means, full_matrices=False)[0][:, : len(data.classes) - 1]
        directions = oriented(axes.directions @ (whitener @ vectors), data.moments)
        sizes = self.sizes(min(vectors.shape[1], 1), vectors.shape[1])
        return [Step(self.size or size, Projection(columns, data.centre, directions[:, :size])) for size in sizes]


def _axes(data: DataView) -> Axes:
    return Axes.of(data.moments, distance_scale(data.moments, data.space.categories))
