"""What the projections share: directions that are found among the principal axes."""

import attrs
import numpy as np

from fourfold import Array, DataView, Projection, ProjectionRule, settings
from fourfold.numerics import Axes, distance_scale, oriented


@attrs.frozen
class Projector(ProjectionRule):
    """A subclass writes `directions`."""

    scale: bool = settings.flag(True, kw_only=True)

    def directions(self, axes: Axes, count: int) -> Array:
        """Axes x count, the best first."""
        raise NotImplementedError

    def count_components(self, data: DataView) -> tuple[int, str]:
        return len(self._axes(data)), "component"

    def components(self, data: DataView, most: int | None) -> Projection:
        axes = self._axes(data)
        directions = axes.directions
        if len(axes):
            count = min(len(axes), most or len(axes))
            directions = oriented(directions @ self.directions(axes, count), data.moments)
        return Projection(tuple(range(len(data.column_names))), data.centre, directions)

    def _axes(self, data: DataView) -> Axes:
        moments = data.moments
        scale = distance_scale(moments, data.space.categories) if self.scale else np.sign(moments.scale)
        return Axes.of(moments, scale)
