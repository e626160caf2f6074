"""The fuzzy sets that cover each feature, and the cells that a row activates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold import Array, DataView, Indices, record
from fourfold.numerics import Variables

_FAINT = 1e-6
"""A smaller membership is only the rounding of a value that lies on the next peak."""
_WORDS = {
    2: ("small", "large"),
    3: ("small", "medium", "large"),
    4: ("very small", "small", "large", "very large"),
    5: ("very small", "small", "medium", "large", "very large"),
}


class Firing(NamedTuple):
    """Case i activates `cells[starts[i]:starts[i + 1]]`, to those `degrees`. The highest of each case is 1."""

    starts: Indices
    cells: Indices
    degrees: Array

    @classmethod
    def of(cls, cases: Indices, cells: Indices, degrees: Array) -> "Firing":
        """From the case of each entry. They ascend, and every case has one."""
        counts = np.bincount(cases)
        starts = np.concatenate([[0], np.cumsum(counts)])
        return cls(starts, cells, degrees / np.maximum.reduceat(degrees, starts[:-1])[cases])

    @property
    def cases(self) -> Indices:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


@record("fourfold_fuzzy.Cover")
class Cover:
    """Variable v has `counts[v]` fuzzy sets, on the columns `blocks[v]`.

    A numeric column has triangles that peak at lows[v] + i·steps[v], and the first and last stay at 1 beyond their
    peaks. A category has a crisp set for each of its indicators.
    """

    blocks: tuple[tuple[int, ...], ...]
    counts: Indices
    lows: Array
    steps: Array
    masking: float

    @classmethod
    def of(cls, data: DataView, sets: int, masking: float) -> "Cover":
        blocks = Variables.of(data.space.by_variable.blocks, data.space.indicators).blocks
        firsts = [block[0] for block in blocks]
        widths = np.array([len(block) for block in blocks])
        lows = data.X.min(axis=0)[firsts]
        spans = np.ptp(data.X, axis=0)[firsts]
        steps = np.where(data.moments.scale[firsts] > 0, spans / (sets - 1), np.inf)
        return cls(blocks, np.where(widths > 1, widths, sets), lows, steps, masking)

    @property
    def crisp(self) -> list[bool]:
        """Which variables have a set for each column. `of` keeps columns together only if they are a category's."""
        return [len(block) > 1 for block in self.blocks]

    @property
    def overlap(self) -> int:
        """The most sets of one feature that a value can belong to."""
        return math.ceil(2 + 2 * self.masking)

    @property
    def offsets(self) -> Indices:
        """Where each feature's sets begin, when those of all features are numbered in one run."""
        return np.cumsum(self.counts) - self.counts

    def memberships(self, X: Array) -> tuple[Indices, Array]:
        """The sets near each value and its membership in them, both rows x features x overlap."""
        places = np.clip((X[:, [block[0] for block in self.blocks]] - self.lows) / self.steps, 0, self.counts - 1)
        reaches = np.full(len(self.blocks), 1.0 + self.masking)
        for variable in np.flatnonzero(self.crisp):
            places[:, variable] = X[:, self.blocks[variable]].argmax(axis=1)
            reaches[variable] = 1
        sets = np.floor(places - reaches).astype(np.intp)[:, :, None] + np.arange(1, self.overlap + 1)
        degrees = 1 - np.abs(places[:, :, None] - sets) / reaches[:, None]
        return sets, degrees * ((degrees > _FAINT) & (sets >= 0) & (sets < self.counts[:, None]))

    def singly(self, X: Array) -> Firing:
        """Each feature of each row as a case of its own, whose cells are that feature's sets."""
        sets, degrees = self.memberships(X)
        firing = np.flatnonzero(degrees)
        return Firing.of(firing // self.overlap, (sets + self.offsets[:, None]).take(firing), degrees.take(firing))

    def jointly(self, X: Array, product: bool) -> Firing:
        """Each row as a case, whose cells are numbered over the whole grid."""
        sets, memberships = self.memberships(X)
        conjunction = np.multiply if product else np.minimum
        rows = np.arange(len(X))
        cells = np.zeros(len(X), dtype=np.int64)
        degrees = np.ones(len(X))
        for feature, count in enumerate(self.counts.tolist()):
            own = memberships[:, feature].take(rows, axis=0)
            firing = np.flatnonzero(own)
            old = firing // self.overlap
            cells = cells[old] * count + sets[:, feature].take(rows, axis=0).take(firing)
            rows = rows[old]
            degrees = conjunction(degrees[old], own.take(firing))
        return Firing.of(rows, cells, degrees)

    def sets_of(self, cells: Indices) -> Indices:
        """Cells of the grid x features: the set of each, numbered in one run."""
        return np.asarray(np.column_stack(np.unravel_index(cells, self.counts.tolist())) + self.offsets)

    def phrases(self, names: Sequence[str]) -> tuple[list[str], list[str]]:
        """What each set says, such as "length is small"; and for each number, a sentence on where its sets peak."""
        phrases = []
        legend = []
        variables = zip(self.blocks, self.crisp, self.counts.tolist(), self.lows, self.steps, strict=True)
        for block, crisp, count, low, step in variables:
            if crisp:
                phrases += [names[column].replace("=", " is ", 1) for column in block]
                continue
            name = names[block[0]]
            peaks = _written(low, step, count)
            words = _WORDS.get(count) or [f"about {peak}" for peak in peaks]
            phrases += [f"{name} is {word}" for word in words]
            if count in _WORDS:
                legend.append(f"{name} is {', '.join(map(' at '.join, zip(words, peaks, strict=True)))}.")
        return phrases, legend


def _written(low: float, step: float, count: int) -> list[str]:
    """The peaks, to about a hundredth of the step between them."""
    if math.isinf(step):
        return [f"{low:.15g}"] * count
    return [f"{round(low + place * step, 2 - math.floor(math.log10(step))):.15g}" for place in range(count)]
