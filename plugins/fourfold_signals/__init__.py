"""Receptors for signals and spectra."""

from fourfold import hookimpl
from fourfold_signals.signals import Signals
from fourfold_signals.spectrum import Spectrum

__all__ = ["Signals", "Spectrum"]


@hookimpl
def fourfold_receptors() -> list[type]:
    return [Signals, Spectrum]
