"""Branch and bound on Q = Σ v'A⁻¹v, compiled.

Each level of the tree has fixed one more feature, and describes its open ones twice over:

    G, g    what is left of A and v once the fixed features are regressed out. Adding j gains Σ gⱼ²/Gⱼⱼ.
    H, h    G⁻¹ and G⁻¹g. Removing j from the whole set costs Σ hⱼ²/Hⱼⱼ.

Fixing a feature is a rank-one update of G, and dropping it is the same update of H. Only lower triangles are kept.

No compiled function is passed a plain Python constant, since numba would compile it once more for that value.
"""

from typing import NamedTuple

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled

_TIE = 1e-10


class _Stack(NamedTuple):
    """One entry for each level. `fixed` is Q of the fixed features, and `whole` that of those and the open ones."""

    G: Array
    g: Array
    H: Array
    h: Array
    features: Indices
    counts: Indices
    fixed: Array
    whole: Array


class _Best(NamedTuple):
    """For each size, the Q to beat and the set that has it. `chosen` is the set that is being tried."""

    to_beat: Array
    sets: Indices
    chosen: Indices


class Tree:
    """A search that can pause. `to_beat[r]` is the Q to beat with r features, or inf if that size is not wanted."""

    def __init__(self, G: Array, g: Array, H: Array, h: Array, features: Indices, to_beat: Array) -> None:
        sizes = len(to_beat)
        root = (G, g, H, h, features, len(features), 0.0, (g * h).sum())
        self._stack = _Stack(*(np.repeat(np.asarray(each)[None], sizes + 1, axis=0) for each in root))
        self._best = _Best(to_beat, np.full((sizes, sizes), -1), np.zeros(sizes + 2, dtype=np.int64))
        self._level = 0

    @property
    def finished(self) -> bool:
        return self._level < 0

    def advance(self, work: int) -> int:
        """Search on for about this many operations, and return the number of sets that were scored."""
        self._level, scored = _search(self._stack, self._best, self._level, work)
        return scored

    def best_sets(self) -> list[tuple[int, ...]]:
        return [tuple(row[:size]) for size, row in enumerate(self._best.sets.tolist()) if row[0] >= 0]


@compiled
def _search(stack: _Stack, best: _Best, level: int, work: int) -> tuple[int, int]:
    deepest = len(best.to_beat) - 1
    scored = 0
    costs = np.empty(stack.G.shape[1])
    row = np.empty(stack.G.shape[1])
    cross = np.empty(stack.G.shape[1])
    while level >= 0 and work > 0:
        count = stack.counts[level]
        whole = stack.whole[level]
        work = work - count * count - 200
        scored = scored + count
        if level + count <= deepest and whole > best.to_beat[level + count]:
            for j in range(count):
                best.chosen[level + j] = stack.features[level, j]
            _record(best, whole, level + count)
        dearest = _fill_costs(stack.H, stack.h, level, count, costs)
        more = min(deepest - level, count - 1)
        while more > 0 and not _could_win(costs, count, more, whole - best.to_beat[level + more]):
            more -= 1
        if more <= 2:
            scored += _add_one_or_two(stack, best, level, more, costs, row, cross)
            level -= 1
            continue
        _branch(stack, best, level, dearest, more > 3, row)
        if more > 3:
            level += 1
        else:
            scored += _add_one_or_two(stack, best, level + 1, more - 1, costs, row, cross)
    return level, scored


@compiled
def _fill_costs(H: Array, h: Array, level: int, count: int, costs: Array) -> int:
    """Work out what the removal of each open feature costs, and return the place of the dearest."""
    dearest = 0
    for j in range(count):
        costs[j] = _squares(h, level, j) / H[level, j, j]
        dearest = j if costs[j] > costs[dearest] else dearest
    return dearest


@compiled
def _could_win(costs: Array, count: int, more: int, spare: float) -> bool:
    """Whether keeping `more` open features could lose less than `spare`: it must keep all that cost so much."""
    needed = 0
    for j in range(count):
        needed += costs[j] >= spare
    return spare > 0 and needed <= more


@compiled
def _branch(stack: _Stack, best: _Best, level: int, place: int, bounded: bool, pivot: Array) -> None:
    """The next level fixes a feature, and this one goes on without it. The next needs H only if it is `bounded`."""
    count = stack.counts[level] - 1
    below = level + 1
    best.chosen[level] = stack.features[level, place]
    stack.features[level, place] = stack.features[level, count]
    stack.counts[level] = stack.counts[below] = count
    stack.fixed[below] = stack.fixed[level] + _eliminate(stack.G, stack.g, level, place, count, below, np.False_, pivot)
    stack.whole[below] = stack.whole[level]
    stack.whole[level] -= _eliminate(stack.H, stack.h, level, place, count, level, bounded, pivot)
    for j in range(count):
        stack.features[below, j] = stack.features[level, j]
    if stack.fixed[below] > best.to_beat[below]:
        _record(best, stack.fixed[below], below)


@compiled
def _eliminate(
    A: Array, v: Array, level: int, place: int, last: int, target: int, keep: bool | np.bool_, pivot: Array
) -> float:
    """Put the last feature in another's place, and regress that other out into the level `target`.

    With `keep`, the next level first gets a copy of what is not yet regressed. Returns Σ vⱼ²/Aⱼⱼ of that feature.
    """
    weight = 1 / A[level, place, place]
    explained = _squares(v, level, place)
    for j in range(last + 1):
        pivot[j] = A[level, max(j, place), min(j, place)]
    pivot[place] = pivot[last]
    for j in range(last):
        A[level, max(j, place), min(j, place)] = A[level, last, last if j == place else j]
    for k in range(v.shape[1]):
        factor = v[level, k, place] * weight
        v[level, k, place] = v[level, k, last]
        for j in range(last):
            v[level + 1, k, j] = v[level, k, j]
            v[target, k, j] = v[level, k, j] - factor * pivot[j]
    for i in range(last if keep else 0):
        for j in range(np.uint64(i + 1)):  # An unsigned index needs no check for wrapping, so the loop is vectorised.
            A[level + 1, i, j] = A[level, i, j]
    for i in range(last):
        factor = pivot[i] * weight
        for j in range(np.uint64(i + 1)):
            A[target, i, j] = A[level, i, j] - factor * pivot[j]
    return float(explained * weight)


@compiled
def _add_one_or_two(stack: _Stack, best: _Best, level: int, more: int, squares: Array, own: Array, cross: Array) -> int:
    """The last two levels in closed form. A pair gains (Σ gᵢ²Gⱼⱼ + Σ gⱼ²Gᵢᵢ − 2GᵢⱼΣ gᵢgⱼ) / (GᵢᵢGⱼⱼ − Gᵢⱼ²)."""
    G = stack.G
    g = stack.g
    count = stack.counts[level] if more > 0 else 0
    fixed = stack.fixed[level]
    for j in range(count):
        squares[j] = _squares(g, level, j)
        own[j] = G[level, j, j]
        if squares[j] > (best.to_beat[level + 1] - fixed) * own[j]:
            best.chosen[level] = stack.features[level, j]
            _record(best, fixed + squares[j] / own[j], level + 1)
    for i in range(1, count if more > 1 else 0):
        for k in range(g.shape[1]):
            twice = 2 * g[level, k, i]
            for j in range(np.uint64(i)):
                cross[j] = twice * g[level, k, j] + (cross[j] if k else 0.0)
        # Nearly every row holds no winner, which can be seen without dividing.
        needs = best.to_beat[level + 2] - fixed
        mine = own[i]
        beaten = False
        short = squares[i] - needs * mine
        for j in range(np.uint64(i)):
            beaten |= short * own[j] + mine * squares[j] + G[level, i, j] * (needs * G[level, i, j] - cross[j]) > 0
        for j in range(i if beaten else 0):
            shared = G[level, i, j]
            gain = (squares[i] * own[j] + mine * squares[j] - shared * cross[j]) / (mine * own[j] - shared**2)
            if fixed + gain > best.to_beat[level + 2]:
                best.chosen[level] = stack.features[level, i]
                best.chosen[level + 1] = stack.features[level, j]
                _record(best, fixed + gain, level + 2)
    return int(count * (count + 1) // 2 if more > 1 else count)


@compiled
def _squares(vectors: Array, level: int, place: int) -> float:
    total = 0.0
    for k in range(vectors.shape[1]):
        total += vectors[level, k, place] ** 2
    return total


@compiled
def _record(best: _Best, value: float, size: int) -> None:
    """Keep the set being tried if it beats the best of its size, or ties with that and has earlier features."""
    ordered = np.empty(size, np.int64)
    place = 0
    for i in range(size):
        rank = 0
        for j in range(size):
            rank += best.chosen[j] < best.chosen[i]
        ordered[rank] = best.chosen[i]
    while place < size - 1 and ordered[place] == best.sets[size, place]:
        place += 1
    if value > best.to_beat[size] * (1 + 2 * _TIE) or not 0 <= best.sets[size, place] <= ordered[place]:
        best.to_beat[size] = max(best.to_beat[size], value * (1 - _TIE))
        for i in range(size):
            best.sets[size, i] = ordered[i]
