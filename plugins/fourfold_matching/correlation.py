"""Template matching."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, LinearRule, record, settings
from fourfold.numerics import DEPENDENT, distance_scale, row_blocks
from fourfold_matching.minimum_distance import MinimumDistance


def _is_shape(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and all(type(side) is int and side > 0 for side in value)


@attrs.frozen
class Correlation:
    """The class whose template is most alike: rᵢ = (x − x̄)'(mᵢ − m̄ᵢ) / (‖x − x̄‖·‖mᵢ − m̄ᵢ‖).

    A template is a class's mean, and the bars are means over the columns. So it sees the profile of a row, and not
    its level or its contrast, which suits images and spectra. One or two columns have no profile, and there the
    nearest template decides.

    `shape` is (height, width) if the columns are the pixels of an image, row by row, or (1, length) for a signal.
    Pixels keep their units, and only those that are kept are compared. Use it with the extraction `all`, and
    `require` any that are blank in training but may not be later.
    `shift` is how many pixels a template may slide each way. Left out, it is an eighth of the shorter side, or 1.
    `scale=False` keeps the columns' own units. Otherwise each feature has a variance of 1, and is measured from the
    mean of the templates.
    """

    name: ClassVar[str] = "correlation"
    honours: ClassVar[set[str]] = {"weights"}
    shape: tuple[int, int] | None = settings.setting(None, "a height and a width, such as (8, 8)", _is_shape)
    shift: int | None = settings.whole(None, 0)
    scale: bool = settings.flag(True)

    def __attrs_post_init__(self) -> None:
        if self.shift and self.shape is None:
            raise FourfoldError("In correlation, shift needs the shape of the image, such as shape=(8, 8).")

    def fit(self, data: DataView) -> "LinearRule | SlidingRule":
        width = len(data.column_names)
        scaled = self.scale and self.shape is None
        pixels = None if self.shape is None else _pixels(data, self.shape)
        if width < 3:
            return MinimumDistance(scaled).fit(data)
        if self.shape is not None and pixels is not None and self.shift != 0:
            return SlidingRule.of(data.moments.means, pixels, self.shape, self.shift or max(min(self.shape) // 8, 1))
        # About the mean of the rows, a class that has most of them would have no profile left.
        centre = data.moments.means.mean(axis=0) if scaled else np.zeros(width)
        scale = distance_scale(data.moments, data.space.categories) if scaled else 1.0
        templates = (data.moments.means - centre) * scale
        profiles = templates - templates.mean(axis=1, keepdims=True)
        lengths = _lengths((profiles**2).sum(axis=1), (templates**2).sum(axis=1).max())
        # A profile sums to 0, so x̄ drops out, and ‖x − x̄‖ is the same for every class. What is left is linear.
        return LinearRule(centre, profiles / lengths[:, None] * scale, np.zeros(len(profiles)))


@record("fourfold_matching.SlidingRule")
class SlidingRule:
    """`templates` is classes x height x width, with a background of 0. `pixels` is each column's place in an image.

    `lengths`, classes x moves, is ‖m − m̄‖ over those pixels after each move of up to `shift` each way.
    """

    templates: Array
    pixels: Indices
    shift: int
    lengths: Array

    @classmethod
    def of(cls, means: Array, pixels: Indices, shape: tuple[int, int], shift: int) -> "SlidingRule":
        templates = _images(means - means.min(), pixels, shape)
        ones = _images(np.ones((1, len(pixels))), pixels, shape)
        sums, squares = (_products(ones, each, shift)[0] for each in (templates, templates**2))
        return cls(templates, pixels, shift, _lengths(squares - sums**2 / len(pixels), squares.max()))

    def scores(self, X: Array) -> Array:
        """Each class's highest correlation over the moves."""
        scores = np.empty((len(X), len(self.templates)))
        for rows in row_blocks(len(X), self.templates.size):
            profiles = X[rows] - X[rows].mean(axis=1, keepdims=True)
            profiles /= _lengths((profiles**2).sum(axis=1), DEPENDENT * (X[rows] ** 2).sum(axis=1))[:, None]
            images = _images(profiles, self.pixels, self.templates.shape[1:])
            scores[rows] = (_products(images, self.templates, self.shift) / self.lengths).max(axis=2)
        return scores


def _lengths(squares: Array, reference: Array | float) -> Array:
    """The roots, with infinity for a profile that is flat but for rounding, so that it correlates with nothing."""
    return np.sqrt(np.where(squares > DEPENDENT * reference, squares, np.inf))


def _images(X: Array, pixels: Indices, shape: tuple[int, ...]) -> Array:
    images = np.zeros((len(X), shape[0] * shape[1]))
    images[:, pixels] = X
    return images.reshape(len(X), *shape)


def _products(images: Array, templates: Array, shift: int) -> Array:
    """Each image times each moved template: images x templates x moves. The padding keeps a move from wrapping."""
    reaches = [min(shift, side - 1) for side in images.shape[1:]]
    padded = [side + reach for side, reach in zip(images.shape[1:], reaches, strict=True)]
    spectra = np.fft.rfft2(images, padded)[:, None] * np.fft.rfft2(templates, padded).conj()
    down, across = (np.arange(-reach, reach + 1) for reach in reaches)
    return np.fft.irfft2(spectra, padded)[:, :, down[:, None], across].reshape(len(images), len(templates), -1)


def _pixels(data: DataView, shape: tuple[int, int]) -> Indices:
    """Where each column is in the image. The table's constant and copied columns are gone, but keep their places."""
    places = {name: place for place, name in enumerate(data.source.candidates)}
    if len(places) != shape[0] * shape[1]:
        raise FourfoldError(
            f"In correlation, the shape {shape} has {shape[0] * shape[1]:,} pixels, but the table has "
            f"{len(places):,} features. Correct the shape, or ignore the columns that are not pixels."
        )
    if other := next((name for name in data.column_names if name not in places), None):
        raise FourfoldError(
            f'In correlation, a shape needs the pixels themselves, and "{other}" is not one. '
            "Use the extraction all on a table of numbers, or leave out the shape."
        )
    return np.array([places[name] for name in data.column_names])
