"""The Karhunen-Loève expansion."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array
from fourfold.numerics import Axes
from fourfold_projection.projector import Projector


@attrs.frozen
class KarhunenLoeve(Projector):
    """Principal components: the leading eigenvectors of the covariance of all the rows.

    They keep the most variance and take no notice of the classes. A projection still needs every measurement. The
    columns are standardised, and a text feature weighs as much as one number; `scale=False` leaves them as they are,
    which suits images. `size` and `max_size` count components. The leading ones are kept, unless a `search` picks among
    them by the feature criterion.
    """

    name: ClassVar[str] = "karhunen_loeve"

    def directions(self, axes: Axes, count: int) -> Array:
        return np.eye(len(axes), count)
