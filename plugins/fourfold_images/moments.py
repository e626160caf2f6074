"""The moments of an image's ink, and those of their combinations that ignore its place, size and rotation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold import Array, Pen, record

TINY = 1e-9
"""It keeps an empty image from a division by zero."""
MEANINGS = tuple(f"{each}, at any rotation" for each in ("spread", "elongation", "threefold shape", "lopsidedness"))

_POWERS = [(down, across) for down in range(4) for across in range(4 - down)]


class Term(str):
    """An expression that can be added and multiplied, so that one function both computes a moment and writes it."""

    def __add__(self, other: object) -> "Term":
        return Term(f"({self} + {other})")

    def __sub__(self, other: object) -> "Term":
        return Term(f"({self} - {other})")

    def __mul__(self, other: object) -> "Term":
        return Term(f"({self} * {other})")

    def __truediv__(self, other: object) -> "Term":
        return Term(f"({self} / {other})")

    def __pow__(self, other: object) -> "Term":
        return Term(f"({self}**{other})")

    def __abs__(self) -> "Term":
        return Term(f"abs({self})")


def _weights(size: tuple[int, int]) -> Array:
    """Powers x pixels. Places are measured from the middle of the image."""
    down, across = (np.indices(size).reshape(2, -1).T - (np.array(size) - 1) / 2).T
    return np.array([down**first * across**second for first, second in _POWERS])


def raw_moments(images: Array) -> dict[tuple[int, int], Any]:
    """For each pair of powers, the sum over the pixels of the ink's size times its place to those powers."""
    sums = _weights(images.shape[1:]) @ np.abs(images).reshape(len(images), -1).T
    return dict(zip(_POWERS, sums, strict=True))


def written_moments(pen: Pen, pixels: Sequence[str], size: tuple[int, int]) -> dict[tuple[int, int], Any]:
    ink = pen.loop("ink", lambda _, pixel: f"abs({pixel})", pixels)
    sums = pen.linears(_weights(size), ink, np.zeros(len(_POWERS)))
    return {powers: Term(pen.define("moment", each)) for powers, each in zip(_POWERS, sums, strict=True)}


def middle_and_variances(raw: dict[tuple[int, int], Any]) -> tuple[Any, Any, Any, Any]:
    """The centre of the ink, down and across, and its variance along each."""
    mass = raw[0, 0] + TINY
    y, x = raw[1, 0] / mass, raw[0, 1] / mass
    return y, x, raw[2, 0] / mass - y * y, raw[0, 2] / mass - x * x


def _invariants(raw: dict[tuple[int, int], Any]) -> list[Any]:
    """The roots of Hu's moments, as far as they are squares."""
    mass = raw[0, 0] + TINY
    y, x, yy, xx = middle_and_variances(raw)
    xy = raw[1, 1] / mass - x * y
    yyy = raw[3, 0] / mass - y * yy * 3 - y * y * y
    xxx = raw[0, 3] / mass - x * xx * 3 - x * x * x
    xyy = raw[2, 1] / mass - x * yy - y * xy * 2 - x * y * y
    xxy = raw[1, 2] / mass - y * xx - x * xy * 2 - y * x * x
    return [
        (xx + yy) / (mass + 1),
        ((xx - yy) ** 2 + xy**2 * 4) ** 0.5 / (mass + 1),
        ((xxx - xyy * 3) ** 2 + (xxy * 3 - yyy) ** 2) ** 0.5 / (mass + 1) ** 1.5,
        ((xxx + xyy) ** 2 + (xxy + yyy) ** 2) ** 0.5 / (mass + 1) ** 1.5,
    ]


@record("fourfold_images.MomentBank")
class MomentBank:
    """The invariants at some positions, `kept`, among the MEANINGS."""

    names: tuple[str, ...]
    size: tuple[int, int]
    kept: tuple[int, ...]

    @property
    def needs(self) -> list[tuple[int, ...]]:
        return [(0,)] * len(self.names)

    def compute(self, samples: Array) -> Array:
        invariants = _invariants(raw_moments(samples.reshape(len(samples), *self.size)))
        return np.column_stack([invariants[each] for each in self.kept])

    def only(self, features: Sequence[int]) -> "MomentBank":
        names = tuple(self.names[each] for each in features)
        return MomentBank(names, self.size, tuple(self.kept[each] for each in features))

    def formula(self, pen: Pen, samples: Sequence[Sequence[str]]) -> list[str]:
        invariants = _invariants(written_moments(pen, samples[0], self.size))
        return [str(invariants[each]) for each in self.kept]
