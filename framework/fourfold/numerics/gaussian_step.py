"""The compiled loop that classifies a fold's test rows under every one-column change to a Gaussian rule.

Adding or removing a column changes a class's log density by curvature·(r − μ)² + constant, where r is the part
of that column which the others do not explain, and μ is the class's mean of it.
"""

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.cholesky import DEPENDENT, FLOOR
from fourfold.numerics.compiling import compiled

TILE = 128
"""Rows are taken this many at a time, so that their scores stay in the cache."""

SCORES, EACH, TOTALS = range(3)
"""What may be wanted: every class's log density, the payoff of each row's decision, or the sum of those."""


@compiled
def aligned(rows: int) -> Array:
    """Zeros, rows x TILE, that start on a cache line. A vector that straddles two lines takes twice as long to load."""
    room = np.zeros(rows * TILE + 8)
    start = -np.int64(room.ctypes.data) % 64 // 8
    return room[start : start + rows * TILE].reshape((rows, TILE))


@compiled
def _whiten(rows: Array, columns: Indices) -> tuple[Indices, Array, bool]:
    """The independent places among the columns, L⁻¹ of each matrix on them, and whether any pivot is tiny.

    Elimination works in place: what is left of the matrix is on and above the diagonal, and the inverse grows below.
    """
    count = rows.shape[0]
    size = len(columns)
    work = np.empty((size, size))
    inverse = np.zeros((count, size, size))
    references = np.empty(size)
    kept = np.empty(size, np.int64)
    depth = 0
    tiny = False
    for matrix in range(count):
        for i in range(size):
            for j in range(size):
                work[i, j] = rows[matrix, i, columns[j]] if j >= i else 0.0
        depth = 0
        for place in range(size):
            if matrix == 0:
                references[place] = work[place, place]
            if references[place] <= DEPENDENT:
                continue
            tiny = tiny or work[place, place] < 1e-7
            pivot = max(work[place, place], FLOOR / 2 * references[place])
            work[place, place] = 1.0
            kept[depth] = place
            root = 1 / np.sqrt(pivot)
            for j in range(depth + 1):
                inverse[matrix, depth, j] = work[place, kept[j]] * root
            depth += 1
            for i in range(place + 1, size):
                factor = work[place, i] / pivot
                for j in range(np.uint64(place + 1)):  # An unsigned index lets the loop be vectorised.
                    work[i, j] -= factor * work[place, j]
                for j in range(np.uint64(i), np.uint64(size)):
                    work[i, j] -= factor * work[place, j]
    return kept[:depth], inverse, tiny


@compiled
def _additions(
    rows: Array, diagonal: Array, kept: Indices, inverse: Array, candidates: Indices, exact: Mask
) -> tuple[Array, Array, Array]:
    """For each matrix and candidate: the slopes of r on the whitened columns, the curvature and the constant."""
    count = rows.shape[0]
    size = len(candidates)
    depth = len(kept)
    slopes = np.zeros((count, size, max(depth, 1)))
    curvature = np.zeros((count, size))
    constant = np.zeros((count, size))
    for c, column in enumerate(candidates):
        reference = 0.0
        for matrix in range(count):
            pivot = diagonal[matrix, column]
            for i in range(depth):
                total = 0.0
                for j in range(i + 1):
                    total += inverse[matrix, i, j] * rows[matrix, kept[j], column]
                slopes[matrix, c, i] = -total
                pivot -= total * total
            if matrix == 0:
                reference = pivot
                if reference <= DEPENDENT:
                    exact[c] = diagonal[0, column] <= DEPENDENT
                    break
            pivot = max(pivot, FLOOR / 2 * reference)
            curvature[matrix, c] = -0.5 / pivot
            constant[matrix, c] = -0.5 * np.log(pivot)
    return slopes, curvature, constant


@compiled
def _removals(
    rows: Array, columns: Indices, kept: Indices, inverse: Array, candidates: Indices, exact: Mask
) -> tuple[Array, Array, Array]:
    """The same as `_additions`. Here r is an entry of C⁻¹x, and its variance the diagonal entry of C⁻¹."""
    count = rows.shape[0]
    size = len(candidates)
    depth = len(kept)
    slopes = np.zeros((count, size, max(depth, 1)))
    curvature = np.zeros((count, size))
    constant = np.zeros((count, size))
    for c, column in enumerate(candidates):
        for k in range(depth):
            if columns[kept[k]] != column:
                continue
            for matrix in range(count):
                precision = 0.0
                for i in range(k, depth):
                    slopes[matrix, c, i] = inverse[matrix, i, k]
                    precision += inverse[matrix, i, k] ** 2
                curvature[matrix, c] = 0.5 / precision
                constant[matrix, c] = -0.5 * np.log(precision)
            passed = 0
            for place in range(len(columns)):
                if passed < depth and kept[passed] == place:
                    passed += 1
                    continue
                # An ignored column that depends on the candidate would take its place.
                slope = 0.0
                for i in range(k, depth):
                    for j in range(i + 1):
                        slope += inverse[0, i, k] * inverse[0, i, j] * rows[0, place, columns[kept[j]]]
                exact[c] = exact[c] and abs(slope) < 1e-7
    return slopes, curvature, constant


@compiled
def step(
    rows: Array,
    diagonal: Array,
    means: Array,
    log_priors: Array,
    tiles: Array,
    payoffs: Array,
    columns: Indices,
    candidates: Indices,
    adding: bool,
    wanted: int,
) -> tuple[Array, Mask]:
    """What is `wanted` for each candidate, as classes or 1 x candidates x rows or 1; and which candidates are exact.

    `rows` holds the rows `columns` of the reference and of one covariance, or of one for each class. `tiles` holds the
    standardised test rows, tiles x columns x TILE. `payoffs`, tiles x classes x TILE, is what each decision yields.
    """
    classes = len(log_priors)
    size = len(candidates)
    count = rows.shape[0] - 1
    found = np.zeros((classes if wanted == SCORES else 1, size, 1 if wanted == TOTALS else tiles.shape[0] * TILE))
    exact = np.ones(size, np.bool_)
    kept, inverse, tiny = _whiten(rows, columns)
    if adding:
        slopes, curvature, constant = _additions(rows, diagonal, kept, inverse, candidates, exact)
    elif tiny:  # Taking a huge term away again would leave only its rounding error.
        return found, np.zeros(size, np.bool_)
    else:
        slopes, curvature, constant = _removals(rows, columns, kept, inverse, candidates, exact)

    depth = len(kept)
    padded = slopes.shape[2]
    shared = count == 1
    whiteners = np.zeros((count, padded, padded))
    centres = np.zeros((classes, padded))
    start = log_priors.copy()
    mu = np.zeros((classes, size))
    for label in range(classes):
        matrix = 0 if shared else label
        for i in range(depth):
            for j in range(i + 1):
                whiteners[matrix, i, j] = inverse[matrix + 1, i, j]
                centres[label, i] += inverse[matrix + 1, i, j] * means[label, columns[kept[j]]]
            start[label] += -0.5 * centres[label, i] ** 2 if shared else np.log(inverse[matrix + 1, i, i])
        for c in range(size):
            mu[label, c] = means[label, candidates[c]] if adding else 0.0
            for i in range(depth):
                mu[label, c] += slopes[matrix + 1, c, i] * centres[label, i]

    chosen = aligned(padded)
    whitened = aligned(padded)
    base = aligned(classes)
    r = aligned(size)
    best = aligned(1 if shared else size)
    yields = aligned(size)
    ones = np.ones(TILE)
    for tile in range(tiles.shape[0]):
        for i in range(depth):
            for t in range(TILE):
                chosen[i, t] = tiles[tile, columns[kept[i]], t]
        for label in range(classes):
            if label < count:
                np.dot(whiteners[label], chosen, whitened)
                np.dot(slopes[label + 1], whitened, r)
            _base(base, label, start[label], centres, whitened, depth, shared)
            if not shared:
                _own_covariance(r, tiles, tile, candidates, adding, base, label, mu, curvature, constant)
                if wanted == SCORES:
                    _store(found, label, tile, r)
                else:
                    _keep_best(r, payoffs, tile, label, best, yields)
        if shared:
            _shared_covariance(
                r, tiles, tile, candidates, adding, base, mu, curvature, payoffs, best[0], yields, found, wanted
            )
        if wanted == EACH:
            _store(found, 0, tile, yields)
        elif wanted == TOTALS:
            totals = np.dot(yields, ones)
            for c in range(size):
                found[0, c, 0] += totals[c]
    return found, exact


@compiled
def _base(base: Array, label: int, start: float, centres: Array, whitened: Array, depth: int, shared: bool) -> None:
    """A class's log density on the columns that are chosen already."""
    for t in range(TILE):
        base[label, t] = start
    for i in range(depth):
        centre = centres[label, i]
        if shared:
            for t in range(TILE):
                base[label, t] += centre * whitened[i, t]
        else:
            for t in range(TILE):
                base[label, t] -= 0.5 * (whitened[i, t] - centre) ** 2


@compiled
def _own_covariance(
    r: Array,
    tiles: Array,
    tile: int,
    candidates: Indices,
    adding: bool,
    base: Array,
    label: int,
    mu: Array,
    curvature: Array,
    constant: Array,
) -> None:
    """Turn one class's residuals into its scores."""
    own = 1.0 if adding else 0.0
    for c in range(len(candidates)):
        column = candidates[c]
        mean = mu[label, c]
        quadratic = curvature[label + 1, c]
        level = constant[label + 1, c]
        for t in range(TILE):
            r[c, t] = base[label, t] + level + quadratic * (r[c, t] + own * tiles[tile, column, t] - mean) ** 2


@compiled
def _keep_best(scores: Array, payoffs: Array, tile: int, label: int, best: Array, yields: Array) -> None:
    first = label == 0
    for c in range(len(scores)):
        for t in range(TILE):
            score = scores[c, t]
            payoff = payoffs[tile, label, t]
            before = best[c, t]
            kept = yields[c, t]
            wins = first | (score > before)
            best[c, t] = score if wins else before
            yields[c, t] = payoff if wins else kept


@compiled
def _shared_covariance(
    r: Array,
    tiles: Array,
    tile: int,
    candidates: Indices,
    adding: bool,
    base: Array,
    mu: Array,
    curvature: Array,
    payoffs: Array,
    best: Array,
    yields: Array,
    found: Array,
    wanted: int,
) -> None:
    """The term in r² is the same for every class, so each scores a line in r. They are tried three at a time."""
    last = len(base) - 1
    for c in range(len(candidates)):
        column = candidates[c]
        quadratic = curvature[1, c]
        for t in range(TILE if adding else 0):
            r[c, t] += tiles[tile, column, t]
        for label in range(last + 1 if wanted == SCORES else 0):
            slope = -2 * quadratic * mu[label, c]
            level = quadratic * mu[label, c] ** 2
            for t in range(TILE):
                found[label, c, tile * TILE + t] = base[label, t] + level + slope * r[c, t]
        for i in range(0, 0 if wanted == SCORES else last + 1, 3):
            j = min(i + 1, last)
            k = min(i + 2, last)
            first = i == 0
            slopes = -2 * quadratic * mu[i, c], -2 * quadratic * mu[j, c], -2 * quadratic * mu[k, c]
            levels = quadratic * mu[i, c] ** 2, quadratic * mu[j, c] ** 2, quadratic * mu[k, c] ** 2
            for t in range(TILE):
                x = r[c, t]
                before = best[t]
                kept = yields[c, t]
                top = base[i, t] + levels[0] + slopes[0] * x
                payoff = payoffs[tile, i, t]
                score = base[j, t] + levels[1] + slopes[1] * x
                other = payoffs[tile, j, t]
                top, payoff = score if score > top else top, other if score > top else payoff
                score = base[k, t] + levels[2] + slopes[2] * x
                other = payoffs[tile, k, t]
                top, payoff = score if score > top else top, other if score > top else payoff
                wins = first | (top > before)
                best[t] = top if wins else before
                yields[c, t] = payoff if wins else kept


@compiled
def _store(found: Array, layer: int, tile: int, values: Array) -> None:
    for c in range(len(values)):
        for t in range(TILE):
            found[layer, c, tile * TILE + t] = values[c, t]
