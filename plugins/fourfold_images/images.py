"""The receptor for images."""

import itertools
from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np

from fourfold import CaseShape, FeatureBank, FourfoldError, settings
from fourfold_images.boxes import EDGES, INK, BoxBank
from fourfold_images.moments import MEANINGS, MomentBank

_CUTS = (1, 2, 3, 4, 5)
_CUTS_OF_INK = 8


@attrs.frozen
class Images:
    """The ink and the edges in boxes of several sizes, the profiles, and moments that ignore rotation.

    The boxes have the whole width and height, a half, a third, a quarter and a fifth, and overlap by half. Each gives
    the root of its mean ink, and of the mean strength of its edges that face in each of eight directions. Boxes of an
    eighth, and bands across the whole image, give the ink alone. The moments are Hu's (1962) first four.

    With `centre`, the boxes are laid on the image after its ink has been moved to the middle and brought to a standard
    size. Use it where the position and the size of a figure say nothing of its class.
    """

    name: ClassVar[str] = "images"
    title: ClassVar[str] = "ink and edges in boxes, profiles and moments"
    centre: bool = settings.flag(False)

    def suits(self, shape: CaseShape) -> bool:
        return shape.image is not None

    def candidates(self, shape: CaseShape) -> list[FeatureBank]:
        if shape.image is None:
            raise FourfoldError("images takes only images. Give their height and width, or use the receptor signals.")
        height, width = shape.image
        grids = [(plane, cuts, cuts) for plane in range(INK + 1) for cuts in _CUTS]
        grids += [(INK, _CUTS_OF_INK, _CUTS_OF_INK), (INK, _CUTS_OF_INK, 1), (INK, 1, _CUTS_OF_INK)]
        boxes = {}
        for plane, down, across in grids:
            for (top, bottom), (left, right) in itertools.product(_stretches(height, down), _stretches(width, across)):
                what = "ink" if plane == INK else f"edges facing {EDGES[plane]}"
                rows = f", rows {top} to {bottom - 1}" * (bottom - top < height)
                columns = f", columns {left} to {right - 1}" * (right - left < width)
                boxes[f"{shape.channels[0]}: {what}{rows}{columns}"] = plane, top, left, bottom, right
        return [
            BoxBank(tuple(boxes), shape.image, np.array(list(boxes.values()), dtype=np.intp), self.centre),
            MomentBank(tuple(f"{shape.channels[0]}: {each}" for each in MEANINGS), shape.image, (0, 1, 2, 3)),
        ]


def _stretches(pixels: int, cuts: int) -> Iterator[tuple[int, int]]:
    edges = np.linspace(0, pixels, 2 * cuts + 1).round().astype(int).tolist()
    return ((start, stop) for start, stop in zip(edges, edges[2:], strict=False) if start < stop)
