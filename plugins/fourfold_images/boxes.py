"""The ink, or the edges that face one way, in boxes of an image."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold import Array, Indices, Pen, record
from fourfold_images.centring import centred, centred_formula

EDGES = ("left", "up and left", "up", "up and right", "right", "down and right", "down", "down and left")
"""An edge faces the way in which the ink ends."""
INK = len(EDGES)

_AXES = [(round(math.cos(turn * math.pi / 4), 12), round(math.sin(turn * math.pi / 4), 12)) for turn in range(INK)]


@record("fourfold_images.BoxBank")
class BoxBank:
    """A row of `boxes` has a plane, and the top, left, bottom and right of a box. The last two lie just outside it.

    A plane is INK or a position in EDGES. The strength of an edge is its gradient along that direction, less that
    across it, and at least 0. A feature is the root of its plane's mean, with the sign kept.
    """

    names: tuple[str, ...]
    size: tuple[int, int]
    boxes: Indices
    centre: bool

    @property
    def needs(self) -> list[tuple[int, ...]]:
        return [(0,)] * len(self.names)

    def compute(self, samples: Array) -> Array:
        images = samples.reshape(len(samples), *self.size)
        images = centred(images) if self.centre else images
        padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), mode="edge")
        across = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
        down = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
        means = np.empty((len(images), len(self.boxes)))
        for plane in np.unique(self.boxes[:, 0]).tolist():
            values = images
            if plane != INK:
                x, y = _AXES[plane]
                values = np.maximum(x * across + y * down - np.abs(x * down - y * across), 0)
            for place in np.flatnonzero(self.boxes[:, 0] == plane).tolist():
                top, left, bottom, right = self.boxes[place, 1:].tolist()
                means[:, place] = values[:, top:bottom, left:right].sum(axis=(1, 2)) / ((bottom - top) * (right - left))
        return np.asarray(np.sign(means) * np.sqrt(np.abs(means)))

    def only(self, features: Sequence[int]) -> "BoxBank":
        return BoxBank(tuple(self.names[each] for each in features), self.size, self.boxes[list(features)], self.centre)

    def regions(self) -> list[tuple[int, ...]]:
        return [(top, left, bottom - 1, right - 1) for _, top, left, bottom, right in self.boxes.tolist()]

    def formula(self, pen: Pen, samples: Sequence[Sequence[str]]) -> list[str]:
        pixels = centred_formula(pen, samples[0], self.size) if self.centre else samples[0]
        padded = np.pad(np.array(pixels, dtype=object).reshape(self.size), 1, mode="edge")
        return [_written(pen, padded, *box) for box in self.boxes.tolist()]


def _written(pen: Pen, padded: np.ndarray, plane: int, top: int, left: int, bottom: int, right: int) -> str:
    def moved(down: int, across: int) -> list[str]:
        return list(padded[top + 1 + down : bottom + 1 + down, left + 1 + across : right + 1 + across].ravel())

    def with_edge(before: str, *neighbours: str) -> str:
        x, y = _AXES[plane]
        along, across = (pen.linear(weights, neighbours) for weights in ([x, -x, y, -y], [-y, y, x, -x]))
        return f"{before} + max({along} - abs({across}), 0)"

    if plane == INK:
        sums = pen.loop("ink", lambda before, pixel: f"{before} + {pixel}", moved(0, 0))
    else:
        sums = pen.loop("edges", with_edge, moved(0, 1), moved(0, -1), moved(1, 0), moved(-1, 0))
    return f"(1 - 2 * ({sums[-1]} < 0)) * sqrt(abs({sums[-1]}) / {len(sums)})"
