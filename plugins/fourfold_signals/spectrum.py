"""The receptor for spectra."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, CaseShape, FeatureBank, FourfoldError, settings
from fourfold_signals.bank import BankBuilder
from fourfold_signals.kinds import Source, Statistic

_DERIVATIVES = ("level", "slope", "curvature")
_POINTS = 7
_SCALES = (1, 3, 9)


@attrs.frozen
class Spectrum:
    """The level, slope and curvature of a spectrum in bands of three widths, which are named by their wavelengths.

    The slope and the curvature are those of a parabola through seven points (Savitzky and Golay, 1964). The narrowest
    bands lie at up to so many `places`. With `scatter`, each feature is also made after the spectrum has been brought
    to mean 0 and deviation 1, which corrects for scatter (Barnes and others, 1989). Such a feature needs the whole
    spectrum to be measured, so give `scatter=False` to find the few ranges for a simpler instrument.

    It is used by default where the columns of a signal are named by wavelength.
    """

    name: ClassVar[str] = "spectrum"
    title: ClassVar[str] = "bands of the spectrum and of its derivatives"
    scatter: bool = settings.flag(True)
    places: int = settings.whole(300, 1, 100_000)

    def suits(self, shape: CaseShape) -> bool:
        return shape.axis is not None

    def candidates(self, shape: CaseShape) -> list[FeatureBank]:
        if shape.image is not None or shape.varies:
            raise FourfoldError("spectrum takes spectra that are all sampled at the same wavelengths.")
        builder = BankBuilder(shape.length)
        axis = np.arange(shape.length) if shape.axis is None else shape.axis
        sources = {"": Source.PLAIN, ", corrected for scatter": Source.STANDARDISED}
        for channel, name in enumerate(shape.channels):
            for correction, source in list(sources.items())[: 1 + self.scatter]:
                for order, word in enumerate(_DERIVATIVES):
                    for scale in _SCALES:
                        # A level is the mean of its band. A derivative is that of its points, averaged over one step.
                        weights, spacing = (_derivative(order), scale) if order else (np.ones(1), 1)
                        places = builder.view(channel, weights, spacing, source)
                        width = scale if order else scale**2 // 3 + 1
                        for start in range(0, places - width + 1, max(-(-shape.length // self.places), width // 2)):
                            low, high = sorted(axis[[start, start + width - 1 + spacing * (len(weights) - 1)]])
                            band = f"at {low:.6g}" if low == high else f"from {low:.6g} to {high:.6g}"
                            builder.add(f"{name}: {word} {band}{correction}", Statistic.MEAN, start, start + width)
        return [builder.bank()]


def _derivative(order: int) -> Array:
    """The weights that give one coefficient of the least-squares parabola."""
    powers = np.vander(np.arange(_POINTS) - _POINTS // 2, 3, increasing=True)
    return np.asarray(np.linalg.pinv(powers)[order].round(12))
