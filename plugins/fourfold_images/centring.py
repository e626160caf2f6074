"""Moving an image's ink to the middle, and bringing it to a standard size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold import Array, Pen
from fourfold_images.moments import middle_and_variances, raw_moments, written_moments

_DEVIATIONS = 3.2
"""The shorter side of the result spans so many times the root mean square distance of the ink from its centre."""


def _places(raw: dict[tuple[int, int], Any], size: tuple[int, int]) -> list[list[Any]]:
    """For each row and then for each column of the result, where it lies in the image."""
    *middles, down, across = middle_and_variances(raw)
    step = abs(down + across) ** 0.5 * (_DEVIATIONS / min(size))
    halves = [(pixels - 1) / 2 for pixels in size]
    return [
        [middle + half + step * (at - half) for at in range(pixels)]
        for middle, half, pixels in zip(middles, halves, size, strict=True)
    ]


def centred(images: Array) -> Array:
    """Cases x height x width. Pixels are read along straight lines between their neighbours, with no ink outside."""
    size = images.shape[1:]
    rows, columns = (
        np.maximum(1 - np.abs(np.transpose(places)[:, :, None] - np.arange(len(places))), 0)
        for places in _places(raw_moments(images), size)
    )
    return np.asarray(rows @ images @ columns.transpose(0, 2, 1))


def centred_formula(pen: Pen, pixels: Sequence[str], size: tuple[int, int]) -> list[str]:
    lines = np.array(pixels, dtype=object).reshape(size)
    for places in _places(written_moments(pen, pixels, size), size):
        lines = np.array([_line_at(pen, pen.define("place", place), lines) for place in places], dtype=object).T
    return list(lines.ravel())


def _line_at(pen: Pen, place: str, lines: np.ndarray) -> list[str]:
    positions = [str(at) for at in range(len(lines))]
    shares = pen.loop("share", lambda _, at: f"max(1 - abs({place} - {at}), 0)", positions)

    def mixed(_: str, *pixels: str) -> str:
        return " + ".join(f"{share} * {pixel}" for share, pixel in zip(shares, pixels, strict=True))

    return pen.loop("pixel", mixed, *map(list, lines))
