"""The held-out outputs by which `kda` tunes itself and calibrates its probabilities."""

from collections.abc import Iterator

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, splits
from fourfold.numerics import stratified_sample
from fourfold_fisher.kernel_ridge import Decomposition, Regression
from fourfold_fisher.kernels import Kernel

_MOST_ROWS = 5000
_LARGEST_GROUP = 1000


@attrs.frozen(eq=False)
class HoldingOut:
    """Either `groups` to leave out one at a time, in batches of one size, or `folds` to refit.

    It refits where the shortcut cannot serve: under `time`, and for groups too large to invert.
    `mass` has an entry for every row. It restores the shares of the classes where only a sample is held out.
    """

    mass: Array
    groups: list[Indices] = attrs.Factory(list)
    folds: list[tuple[Indices, Indices]] = attrs.Factory(list)

    @classmethod
    def of(cls, data: DataView) -> "HoldingOut":
        units = np.arange(len(data)) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
        sizes = np.bincount(units)
        if data.has("time") or len(sizes) < 2 or sizes.max() > _LARGEST_GROUP:
            return cls(data.mass, folds=folds_of(data))
        # Some thousands of rows are enough to tune by, and each is still left out of the fit to all the others.
        # A group is drawn as a row of the rarest class that it has.
        rarity = np.argsort(np.argsort(-np.bincount(data.y)))
        strata = np.zeros(len(sizes), dtype=np.intp)
        np.maximum.at(strata, units, rarity[data.y])
        drawn, weights = stratified_sample(strata, _MOST_ROWS * len(sizes) // len(data), data.seed)
        order = np.argsort(units, kind="stable")
        starts = np.cumsum(sizes) - sizes
        batches = [order[starts[drawn[sizes[drawn] == n], None] + np.arange(n)] for n in np.unique(sizes[drawn])]
        return cls(data.mass * np.bincount(drawn, weights / weights.min(), len(sizes))[units], batches)

    @property
    def rows(self) -> Indices:
        """The rows that are held out, in the order of their outputs."""
        parts = [each.ravel() for each in self.groups] + [test for _, test in self.folds]
        return np.concatenate([np.empty(0, dtype=np.intp), *parts])

    def outputs(self, decomposition: Decomposition, ridges: Array) -> Array:
        """Ridges x held-out rows x classes."""
        parts = [decomposition.left_out(each, ridges) for each in self.groups]
        parts += self._refitted(decomposition.regression, decomposition.kernel, ridges)
        return np.concatenate([np.empty((len(ridges), 0, decomposition.regression.Y.shape[1])), *parts], axis=1)

    def _refitted(self, whole: Regression, kernel: Kernel, ridges: Array) -> Iterator[Array]:
        for train, test in self.folds:
            yield next(whole.on(train).decomposed([kernel])).outputs(whole.X[test], ridges)


def folds_of(data: DataView) -> list[tuple[Indices, Indices]]:
    """Five folds that honour the groups and the time, or none if the rows have one group or one time."""
    try:
        return splits(data, 5)
    except FourfoldError:
        return []
