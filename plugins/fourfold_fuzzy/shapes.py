"""The fuzzy sets that a user defines for a column."""

import itertools
from collections.abc import Mapping
from numbers import Real
from typing import TypeAlias, cast

import numpy as np

from fourfold import Array, FourfoldError, record

Shape: TypeAlias = float | tuple[float, ...]
Shapes: TypeAlias = tuple[tuple[str, tuple[tuple[str, Shape], ...]], ...]
"""Each column's name, with each of its words and that word's shape. Unlike a dict, it can be hashed."""

EXAMPLE = "{'height': {'short': 150, 'tall': 190}}"
_MOST_SETS = 100
_LARGEST = 1e149


@record("fourfold_fuzzy.DefinedSets")
class DefinedSets:
    """Trapezoids, in ascending order. That of `words[i]` rises, is level and falls between the four `corners[i]`."""

    words: tuple[str, ...]
    corners: Array

    @classmethod
    def of(cls, shapes: tuple[tuple[str, Shape], ...], masking: float = 0) -> "DefinedSets":
        """`masking` lengthens each slope by that share."""
        ordered = sorted(shapes, key=lambda pair: _centre(pair[1]))
        centres = [_centre(shape) for _, shape in ordered]
        neighbours = [centres[0], *centres, centres[-1]]
        rows = []
        for place, (_, shape) in enumerate(ordered):
            points = shape if isinstance(shape, tuple) else neighbours[place : place + 3]
            rows.append([points[0], points[1], points[-2], points[-1]])
        corners = np.array(rows, dtype=float)
        corners[:, 0] -= masking * (corners[:, 1] - corners[:, 0])
        corners[:, 3] += masking * (corners[:, 3] - corners[:, 2])
        return cls(tuple(word for word, _ in ordered), corners)

    @property
    def centres(self) -> Array:
        """The middle of each set's top."""
        return np.asarray(self.corners[:, 1:3].mean(axis=1))

    @property
    def overlap(self) -> int:
        """The most sets that a value can belong to."""
        edges = np.unique(self.corners)
        probes = np.concatenate([edges, (edges[1:] + edges[:-1]) / 2])
        return int(np.count_nonzero(self.memberships(probes), axis=1).max())

    def memberships(self, values: Array) -> Array:
        """Values x sets. A value beyond the outer tops is read as on them, and one in no set joins the nearest."""
        start, top_start, top_end, end = self.corners.T
        x = np.clip(values, top_start.min(), top_end.max())[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            rising = np.where(x >= top_start, 1, (x - start) / (top_start - start))
            falling = np.where(x <= top_end, 1, (end - x) / (end - top_end))
        degrees: Array = np.minimum(rising, falling).clip(0, 1)
        outside = np.flatnonzero(~degrees.any(axis=1))
        degrees[outside, np.maximum(start - x[outside], x[outside] - end).argmin(axis=1)] = 1
        return degrees


def checked_shapes(given: object) -> Shapes | None:
    """The setting `shapes`, from a dict of dicts or from what this function returned."""
    if given is None:
        return None
    columns = _pairs(given, "shapes")
    return tuple((column, _checked_column(column, sets)) for column, sets in columns) or None


def shapes_text(shapes: Shapes | None) -> str:
    """The setting as a user writes it."""
    if shapes is None:
        return "None"
    columns = {}
    for column, sets in shapes:
        columns[column] = {word: list(shape) if isinstance(shape, tuple) else shape for word, shape in sets}
    return repr(columns)


def _checked_column(column: str, given: object) -> tuple[tuple[str, Shape], ...]:
    sets = tuple((word, _checked_shape(column, word, shape)) for word, shape in _pairs(given, f'"{column}"'))
    if not 2 <= len(sets) <= _MOST_SETS:
        raise FourfoldError(f'In fuzzy, "{column}" must have from 2 to {_MOST_SETS} sets, and has {len(sets)}.')
    for (word, shape), (other, other_shape) in itertools.combinations(sets, 2):
        if _centre(shape) == _centre(other_shape):
            raise FourfoldError(
                f'In fuzzy, "{word}" and "{other}" of "{column}" both peak at {_centre(shape):g}. Move or remove one.'
            )
    return sets


def _checked_shape(column: str, word: str, given: object) -> Shape:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, list | tuple):
        points = [number for number in map(_number, given) if number is not None]
        if len(points) == len(given) and len(points) in (3, 4) and points == sorted(points):
            return tuple(points)
    elif (peak := _number(given)) is not None:
        return peak
    raise FourfoldError(
        f'In fuzzy, "{word}" of "{column}" is {given!r}. It must be a number (its peak), '
        "or 3 or 4 numbers in ascending order (the corners of a triangle or a trapezoid)."
    )


def _number(given: object) -> float | None:
    if isinstance(given, bool) or not isinstance(given, Real) or not -_LARGEST < cast(float, given) < _LARGEST:
        return None
    number = float(given)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _pairs(given: object, what: str) -> list[tuple[str, object]]:
    pairs = tuple(given.items()) if isinstance(given, Mapping) else given
    if isinstance(pairs, tuple) and all(map(_is_named, pairs)):
        return list(pairs)
    raise FourfoldError(f"In fuzzy, {what} is given {given!r}. Write the sets by name, as in shapes={EXAMPLE}.")


def _is_named(pair: object) -> bool:
    return isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str)


def _centre(shape: Shape) -> float:
    return (shape[1] + shape[-2]) / 2 if isinstance(shape, tuple) else shape
