"""What the projections share: nested steps, from directions that are found among the principal axes."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FeatureCriterion, Projection, Sized, Step, settings
from fourfold.numerics import Axes, distance_scale, oriented


@attrs.frozen
class Projector(Sized):
    """A subclass writes `directions`. Each step is the start of the next, so that one fit of u serves them all."""

    uses_criterion: ClassVar[bool] = False
    scale: bool = settings.flag(True, kw_only=True)

    def directions(self, axes: Axes, count: int) -> Array:
        """Axes x count, the best first."""
        raise NotImplementedError

    def check(self, data: DataView) -> None:
        if self.size is not None:
            self.check_size(0, len(self._axes(data)), "component")

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        """A fold may span fewer dimensions than the table. It then gives those that it has."""
        moments = data.moments
        columns = tuple(range(len(data.column_names)))
        axes = self._axes(data)
        sizes = self.sizes(min(len(axes), 1), len(axes))
        directions = axes.directions
        if len(axes):
            directions = oriented(directions @ self.directions(axes, sizes[-1]), moments)
        return [Step(self.size or size, Projection(columns, data.centre, directions[:, :size])) for size in sizes]

    def _axes(self, data: DataView) -> Axes:
        moments = data.moments
        scale = distance_scale(moments, data.space.categories) if self.scale else np.sign(moments.scale)
        return Axes.of(moments, scale)
