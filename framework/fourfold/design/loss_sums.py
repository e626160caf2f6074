"""Mean losses and their standard errors, gathered fold by fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Array, Indices


class Estimate(NamedTuple):
    loss: float
    standard_error: float


class LossSums(NamedTuple):
    """For each of some candidates, sums over independent units (groups, or else rows) of mass m and mean loss l."""

    loss: Array
    """Σ ml"""
    loss_squares: Array
    """Σ (ml)²"""
    cross: Array
    """Σ m²l"""
    mass: Array
    """Σ m"""
    mass_squares: Array
    """Σ m²"""
    units: Array
    """Σ 1"""

    @classmethod
    def of(cls, losses: Array, mass: Array, groups: Indices | None) -> "LossSums":
        """From the losses of candidates x rows."""
        if groups is not None:
            order = np.argsort(groups, kind="stable")
            starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
            totals = np.add.reduceat((losses * mass)[:, order], starts, axis=1)
            mass = np.add.reduceat(mass[order], starts)
            losses = totals / mass
        squares = mass**2
        loss, cross = (losses @ np.stack([mass, squares], axis=1)).T
        each = np.ones(len(losses))
        return cls(
            loss=loss,
            loss_squares=cross if losses.dtype == bool else losses**2 @ squares,
            cross=cross,
            mass=each * mass.sum(),
            mass_squares=each * squares.sum(),
            units=each * len(mass),
        )

    @classmethod
    def concatenated(cls, batches: Sequence["LossSums"]) -> "LossSums":
        """Those of several batches of candidates on the same rows."""
        if not batches:
            return cls(*np.empty((len(cls._fields), 0)))
        return cls(*map(np.concatenate, zip(*batches, strict=True)))

    @classmethod
    def added(cls, folds: Sequence["LossSums"]) -> "LossSums":
        """Those of the same candidates on all the rows of several folds."""
        return cls(*np.sum(folds, axis=0))

    def take(self, candidates: Sequence[int]) -> "LossSums":
        return LossSums(*np.array(self)[:, np.array(candidates, dtype=np.intp)])

    def estimates(self) -> list[Estimate]:
        with np.errstate(invalid="ignore"):
            mean = self.loss / self.mass
            scatter = np.maximum(self.loss_squares - 2 * mean * self.cross + mean**2 * self.mass_squares, 0)
        error = np.sqrt(scatter * self.units / np.maximum(self.units - 1, 1)) / self.mass
        return list(map(Estimate, mean.tolist(), error.tolist()))
