"""The fuzzy sets that cover each feature, and the cells that a row activates."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, record
from fourfold.numerics import Variables
from fourfold_fuzzy.shapes import DefinedSets, Shapes
from fourfold_fuzzy.span import usual_span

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
    peaks. A category has a crisp set for each of its indicators. The sets of some variables are `defined` by the user
    instead. `names` are those of the variables' first columns; an older model has none.
    """

    blocks: tuple[tuple[int, ...], ...]
    counts: Indices
    lows: Array
    steps: Array
    masking: float
    defined: dict[int, DefinedSets] = attrs.field(factory=dict)
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: DataView, sets: int, masking: float, shapes: Shapes = ()) -> "Cover":
        variables = data.space.by_variable
        for name, kind in zip(variables.features, variables.kinds, strict=True):
            if kind == "category" and name in dict(shapes):
                raise FourfoldError(
                    f'fuzzy has sets for "{name}", which was read as categories. '
                    "Fit it in a System, which reads that column's words as numbers."
                )
        blocks = Variables.of(variables.blocks, data.space.indicators).blocks
        names = tuple(data.column_names[block[0]] for block in blocks)
        weights = np.ones(len(data)) if data.weights is None else data.weights
        counts = np.full(len(blocks), sets)
        lows = np.zeros(len(blocks))
        steps = np.full(len(blocks), np.inf)
        given = dict(shapes)
        defined = {}
        for variable, (name, block) in enumerate(zip(names, blocks, strict=True)):
            if len(block) > 1:
                counts[variable] = len(block)
            elif name in given:
                defined[variable] = DefinedSets.of(given[name], masking)
                counts[variable] = len(given[name])
            else:
                lows[variable], high = usual_span(data.X[:, block[0]], data.y, weights)
                if data.moments.scale[block[0]] > 0 and high > lows[variable]:
                    steps[variable] = (high - lows[variable]) / (sets - 1)
        return cls(blocks, counts, lows, steps, masking, defined, names)

    def select(self, variables: Sequence[int]) -> "Cover":
        """The sets of some variables. They read the same columns of the same rows as before."""
        chosen = list(variables)
        blocks = tuple(self.blocks[each] for each in chosen)
        defined = {place: self.defined[each] for place, each in enumerate(chosen) if each in self.defined}
        names = tuple(self.names[each] for each in chosen)
        return Cover(blocks, self.counts[chosen], self.lows[chosen], self.steps[chosen], self.masking, defined, names)

    @property
    def crisp(self) -> list[bool]:
        """Which variables have a set for each column. `of` keeps columns together only if they are a category's."""
        return [len(block) > 1 for block in self.blocks]

    @cached_property
    def overlaps(self) -> list[int]:
        """For each variable, the most sets that a value can belong to."""
        triangles = math.ceil(2 + 2 * self.masking)
        overlaps = np.where(self.crisp, 1, np.minimum(triangles, self.counts))
        for variable, sets in self.defined.items():
            overlaps[variable] = sets.overlap
        return [int(each) for each in overlaps]

    @cached_property
    def overlap(self) -> int:
        """How many sets `memberships` gives for each value."""
        return max(math.ceil(2 + 2 * self.masking), *self.overlaps)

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
        degrees *= (degrees > _FAINT) & (sets >= 0) & (sets < self.counts[:, None])
        for place, defined in self.defined.items():
            own = defined.memberships(X[:, self.blocks[place][0]])
            best = np.argsort(-own, axis=1, kind="stable")[:, : self.overlap]
            degrees[:, place] = 0
            sets[:, place, : best.shape[1]] = best
            degrees[:, place, : best.shape[1]] = np.take_along_axis(own, best, axis=1)
        return sets, degrees

    def strongest(self, X: Array) -> Indices:
        """Rows x features: the set that each value belongs to most."""
        sets, degrees = self.memberships(X)
        return np.take_along_axis(sets, degrees.argmax(axis=2)[:, :, None], axis=2)[:, :, 0]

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

    def words(self, names: Sequence[str], variable: int) -> Sequence[str]:
        """What each set of a variable is called, given the names of the columns."""
        block = self.blocks[variable]
        count = int(self.counts[variable])
        if len(block) > 1:
            return [names[column].split("=", 1)[-1] for column in block]
        if variable in self.defined:
            return self.defined[variable].words
        return _WORDS.get(count) or [f"about {peak}" for peak in self._peaks(variable)]

    def word_values(self) -> dict[str, dict[str, float]]:
        """For each number whose sets have words, where each word's set peaks."""
        values = {}
        for variable, name in enumerate(self.names):
            count = int(self.counts[variable])
            if variable in self.defined:
                words = self.defined[variable].words
                peaks = self.defined[variable].centres
            elif count in _WORDS and math.isfinite(self.steps[variable]):
                words = _WORDS[count]
                peaks = self.lows[variable] + self.steps[variable] * np.arange(count)
            else:
                continue
            values[name] = dict(zip(words, peaks.tolist(), strict=True))
        return values

    def phrase(self, names: Sequence[str], variable: int, sets: Sequence[int]) -> str:
        """That a variable is in one of some sets, such as "length is small". A number's sets must be neighbours."""
        block = self.blocks[variable]
        words = self.words(names, variable)
        if len(block) > 1:
            name = names[block[0]].split("=", 1)[0]
            others = [word for place, word in enumerate(words) if place not in sets]
            if len(others) < len(sets):
                return f"{name} is not {' or '.join(others)}"
            return f"{name} is {' or '.join(words[each] for each in sets)}"
        name = names[block[0]]
        if len(sets) <= 2:
            return f"{name} is {' or '.join(words[each] for each in sets)}"
        if sets[0] == 0:
            return f"{name} is at most {words[sets[-1]]}"
        if sets[-1] == len(words) - 1:
            return f"{name} is at least {words[sets[0]]}"
        return f"{name} is from {words[sets[0]]} to {words[sets[-1]]}"

    def phrases(self, names: Sequence[str]) -> list[str]:
        """What each set says, when those of all features are numbered in one run."""
        counts = enumerate(self.counts.tolist())
        return [self.phrase(names, variable, [each]) for variable, count in counts for each in range(count)]

    def legend(self, names: Sequence[str], variables: Iterable[int]) -> list[str]:
        """For each number among these variables whose sets have words, a sentence on where they peak."""
        lines = []
        for variable in variables:
            block = self.blocks[variable]
            if len(block) == 1 and (variable in self.defined or self.counts[variable] in _WORDS):
                pairs = zip(self.words(names, variable), self._peaks(variable), strict=True)
                lines.append(f"{names[block[0]]} is {', '.join(map(' at '.join, pairs))}.")
        return lines

    def _peaks(self, variable: int) -> list[str]:
        if variable in self.defined:
            tops = self.defined[variable].corners[:, 1:3].tolist()
            return [f"{start:.15g}" if start == end else f"{start:.15g} to {end:.15g}" for start, end in tops]
        return _written(self.lows[variable], self.steps[variable], self.counts[variable])


def _written(low: float, step: float, count: int) -> list[str]:
    """The peaks, to about a hundredth of the step between them."""
    if math.isinf(step):
        return [f"{low:.15g}"] * count
    return [f"{round(low + place * step, 2 - math.floor(math.log10(step))):.15g}" for place in range(count)]
