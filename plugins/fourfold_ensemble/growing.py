"""The compiled loops that grow boosted trees from histograms.

Each input is cut into bins once, and its last bin holds the missing values. A node's histogram holds, for each bin, the
sums of the gradients and Hessians of its rows, and their count. Only the smaller child's histogram is made from rows:
the other's is the parent's less that.

Copies, sums and maxima are written as loops. Whole-array operations take numba seconds to compile, and every new user
waits for that.
"""

from typing import NamedTuple

import numpy as np

from fourfold import Array, Indices, Mask
from fourfold.numerics.compiling import compiled

GRADIENT, HESSIAN, COUNT = 0, 1, 2

_LEAST_GAIN = 1e-6
_LEAST_HESSIAN = 1e-3
_LARGEST_STEP = 4.0
_LEVEL_SMOOTHING = 2.0
"""This is added to a level's Hessian when the levels are put in order, so that a rare one lands in the middle."""
_TIE = 1 + 1e-9


class Options(NamedTuple):
    rounds: int
    rate: float
    leaves: int
    leaf_rows: int
    tried: int
    """How many inputs each tree may split on."""
    ridge: float


class _Grown(NamedTuple):
    """The arrays that `boosted` returns, with room for the most nodes that the trees can have."""

    roots: Indices
    features: Indices
    split_bins: Indices
    missing_left: Mask
    children: Indices
    values: Array
    left_levels: Mask
    gains: Array


class _Room(NamedTuple):
    """Working arrays. The last four hold what is known of each leaf of the tree that is growing."""

    scores: Array
    slopes: Array
    rows: Indices
    spare: Indices
    shuffled: Indices
    starts: Indices
    histograms: Array
    totals: Array
    spans: Indices
    leaf_nodes: Indices


@compiled
def binned(cells: Array, order: Indices, levels: Indices, most: int) -> tuple[Indices, Array, Indices]:
    """Each cell's bin, each input's upper bound of each bin, and its number of bins. `order` sorts each input."""
    inputs, rows = cells.shape
    bins = np.empty((inputs, rows), dtype=np.uint8)
    cuts = np.full((inputs, most), np.inf)
    widths = np.empty(inputs, dtype=np.intp)
    most = min(most, max(16, rows // 4))
    for position in range(inputs):
        column = cells[position]
        if levels[position]:
            for row in range(rows):
                bins[position, row] = int(column[row])
            widths[position] = levels[position] + 1
            continue
        known = rows
        while known and np.isnan(column[order[position, known - 1]]):
            known -= 1
        distinct = 1
        for rank in range(1, known):
            distinct += column[order[position, rank]] != column[order[position, rank - 1]]
        current = 0
        begun = 0
        for rank in range(known):
            value = column[order[position, rank]]
            before = column[order[position, max(rank - 1, 0)]]
            is_full = distinct <= most or (rank - begun) * (most - current) >= known - begun
            if value != before and is_full and current < most - 1:
                cuts[position, current] = before + (value - before) / 2
                current += 1
                begun = rank
            bins[position, order[position, rank]] = current
        for rank in range(known, rows):
            bins[position, order[position, rank]] = current + 1
        widths[position] = current + 2
    return bins, cuts, widths


@compiled
def _fill(histogram: Array, bins: Indices, tried: Indices, starts: Indices, rows: Indices, slopes: Array) -> None:
    """Make the histogram of some rows. The bins of input `tried[i]` begin at `starts[i]`."""
    histogram[: starts[-1]] = 0
    for each in rows:
        # Unsigned positions spare numba its test for negative ones. One row's additions do not wait for one another.
        row = np.uint64(each)
        gradient, hessian = slopes[row, GRADIENT], slopes[row, HESSIAN]
        for place in range(len(tried)):
            at = np.uint64(starts[place] + bins[np.uint64(tried[place]), row])
            histogram[at, GRADIENT] += gradient
            histogram[at, HESSIAN] += hessian
            histogram[at, COUNT] += 1


@compiled
def _level_order(own: Array) -> Indices:
    """A category's levels by their Newton steps. The best split in two keeps this order (Fisher, 1958)."""
    steps = np.empty(len(own))
    order = np.empty(len(own), dtype=np.intp)
    for level in range(len(own)):
        steps[level] = np.rint(own[level, GRADIENT] / (own[level, HESSIAN] + _LEVEL_SMOOTHING) * 1e9)
        order[level] = level
    for gap in (23, 10, 4, 1):  # Shell's sort. On a tie, the earlier level comes first.
        for start in range(gap, len(own)):
            step, level, place = steps[start], order[start], start
            while place >= gap and (steps[place - gap], order[place - gap]) > (step, level):
                steps[place], order[place] = steps[place - gap], order[place - gap]
                place -= gap
            steps[place], order[place] = step, level
    return order


@compiled
def _in_level_order(own: Array) -> Array:
    """A copy of a category's histogram, with its levels in the order of `_level_order`."""
    order = _level_order(own)
    ordered = np.empty((len(own), 3))
    for place in range(len(own)):
        for kind in range(3):
            ordered[place, kind] = own[order[place], kind]
    return ordered


@compiled
def _best_split(
    histogram: Array, tried: Indices, starts: Indices, is_category: Mask, totals: Array, options: Options
) -> tuple[float, int, int, bool]:
    """The gain of a node's best split, the place of its input in `tried`, its last bin, and where missing values go."""
    gradient, hessian, count = totals[GRADIENT], totals[HESSIAN], totals[COUNT]
    unsplit = gradient**2 / (hessian + options.ridge)
    best, best_place, best_bin, best_missing_left = unsplit + _LEAST_GAIN, -1, 0, False
    if count < 2 * options.leaf_rows or hessian < 2 * _LEAST_HESSIAN:
        return 0.0, -1, 0, False
    for place in range(len(tried)):
        own = histogram[starts[place] : starts[place + 1]]
        missing = len(own) - 1
        has_missing = own[missing, COUNT] > 0
        if is_category[tried[place]]:
            own = _in_level_order(own)
            has_missing = False
        for missing_left in range(2 if has_missing else 1):
            left_gradient = own[missing, GRADIENT] * missing_left
            left_hessian = own[missing, HESSIAN] * missing_left
            left_count = own[missing, COUNT] * missing_left
            for last in range(missing):
                left_gradient += own[last, GRADIENT]
                left_hessian += own[last, HESSIAN]
                left_count += own[last, COUNT]
                if left_count < options.leaf_rows or left_hessian < _LEAST_HESSIAN:
                    continue
                if count - left_count < options.leaf_rows or hessian - left_hessian < _LEAST_HESSIAN:
                    break
                # The gain is a/b + c/d, which is compared without dividing.
                b = left_hessian + options.ridge
                d = hessian - left_hessian + options.ridge
                above = left_gradient**2 * d + (gradient - left_gradient) ** 2 * b
                # Empty bins are not skipped sooner, since a branch that is so hard to predict costs more than they do.
                if above > best * _TIE * b * d and own[last, COUNT] > 0:
                    best, best_place, best_bin = above / (b * d), place, last
                    # Where the node has no missing value, a new one follows most of the rows.
                    best_missing_left = missing_left == 1 if has_missing else 2 * left_count > count
    return best - unsplit, best_place, best_bin, best_missing_left


@compiled
def _sides(own: Array, is_category: bool, last: int, missing_left: bool) -> Mask:
    """Which bins of an input go left under a split."""
    goes_left = np.zeros(len(own), dtype=np.bool_)
    if is_category:
        for level in _level_order(own)[: last + 1]:
            goes_left[level] = True
    else:
        goes_left[: last + 1] = True
        goes_left[-1] = missing_left
    return goes_left


@compiled
def _partition(rows: Indices, column: Indices, goes_left: Mask, spare: Indices) -> int:
    """Put the rows that go left first, in their order, and return how many they are."""
    left = right = 0
    for row in rows:
        side = goes_left[column[row]]
        rows[left] = row
        spare[right] = row
        left += side
        right += 1 - side
    for place in range(right):
        rows[left + place] = spare[place]
    return left


@compiled
def _chances(scores: Array) -> Array:
    """Outputs x rows. A single output is the log odds of the second class."""
    chances = np.empty(scores.shape)
    if len(scores) == 1:
        for row in range(scores.shape[1]):
            chances[0, row] = 1 / (1 + np.exp(-scores[0, row]))
        return chances
    for row in range(scores.shape[1]):
        top = scores[0, row]
        for output in range(1, len(scores)):
            top = max(top, scores[output, row])
        total = 0.0
        for output in range(len(scores)):
            chances[output, row] = np.exp(scores[output, row] - top)
            total += chances[output, row]
        for output in range(len(scores)):
            chances[output, row] /= total
    return chances


def boosted(
    bins: Indices,
    widths: Indices,
    is_category: Mask,
    y: Indices,
    mass: Array,
    scores: Array,
    options: Options,
    seed: int,
) -> tuple[Indices, Indices, Indices, Mask, Indices, Array, Mask, Array]:
    """The arrays of a TreeEnsemble, with each split's last bin in place of its threshold, and each input's gain.

    `scores` is outputs x rows. The trees go on from it, and add to it.
    """
    inputs, size = bins.shape
    trees = options.rounds * len(scores)
    most_nodes = trees * (2 * options.leaves - 1)
    most_levels = (widths * is_category).max()
    grown = _Grown(
        roots=np.empty(trees, dtype=np.int32),
        features=np.full(most_nodes, -1, dtype=np.int32),
        split_bins=np.zeros(most_nodes, dtype=np.int32),
        missing_left=np.zeros(most_nodes, dtype=np.bool_),
        children=np.zeros(most_nodes, dtype=np.int32),
        values=np.zeros(most_nodes),
        left_levels=np.zeros((most_nodes // 2 if most_levels else 0, most_levels), dtype=np.bool_),
        gains=np.zeros(inputs),
    )
    room = _Room(
        scores=scores,
        slopes=np.empty((size, 2)),
        rows=np.empty(size, dtype=np.int32),
        spare=np.empty(size, dtype=np.int32),
        shuffled=np.arange(inputs),
        starts=np.zeros(options.tried + 1, dtype=np.intp),
        histograms=np.empty((options.leaves, np.sort(widths)[-options.tried :].sum(), 3)),
        totals=np.empty((options.leaves, 3)),
        spans=np.empty((options.leaves, 2), dtype=np.intp),
        leaf_nodes=np.empty(options.leaves, dtype=np.intp),
    )
    nodes, category_splits = _grow(bins, widths, is_category, y, mass, options, seed, grown, room)
    return (
        grown.roots,
        grown.features[:nodes].copy(),
        grown.split_bins[:nodes].copy(),
        grown.missing_left[:nodes].copy(),
        grown.children[:nodes].copy(),
        grown.values[:nodes].copy(),
        grown.left_levels[:category_splits].copy(),
        grown.gains,
    )


@compiled
def _grow(
    bins: Indices,
    widths: Indices,
    is_category: Mask,
    y: Indices,
    mass: Array,
    options: Options,
    seed: int,
    grown: _Grown,
    room: _Room,
) -> tuple[int, int]:
    """Fill `grown` with the trees, and return the numbers of nodes and of splits on a category."""
    roots, features, split_bins, missing_left, children, values, left_levels, gains = grown
    scores, slopes, rows, spare, shuffled, starts, histograms, totals, spans, leaf_nodes = room
    inputs, size = bins.shape
    outputs = len(scores)
    trees = len(roots)
    nodes = category_splits = 0
    splits = [(0.0, -1, 0, False)] * options.leaves
    np.random.seed(seed)
    chances = _chances(scores)
    for tree in range(trees):
        output = tree % outputs
        if tree and not output:
            chances = _chances(scores)
        totals[0] = 0
        for row in range(size):
            chance = chances[output, row]
            slopes[row, GRADIENT] = mass[row] * (chance - (y[row] == (1 if outputs == 1 else output)))
            slopes[row, HESSIAN] = mass[row] * chance * (1 - chance)
            totals[0, GRADIENT] += slopes[row, GRADIENT]
            totals[0, HESSIAN] += slopes[row, HESSIAN]
            rows[row] = row
        totals[0, COUNT] = size
        for place in range(options.tried):
            other = np.random.randint(place, inputs)
            shuffled[place], shuffled[other] = shuffled[other], shuffled[place]
            starts[place + 1] = starts[place] + widths[shuffled[place]]
        tried = shuffled[: options.tried]

        roots[tree] = leaf_nodes[0] = nodes
        nodes += 1
        spans[0, 0], spans[0, 1] = 0, size
        _fill(histograms[0], bins, tried, starts, rows, slopes)
        splits[0] = _best_split(histograms[0], tried, starts, is_category, totals[0], options)
        leaves = 1
        while leaves < options.leaves:
            parent = 0
            for leaf in range(1, leaves):
                if splits[leaf][0] > splits[parent][0] * _TIE:
                    parent = leaf
            gain, place, last, to_left = splits[parent]
            if place < 0:
                break
            feature, node = tried[place], leaf_nodes[parent]
            own = histograms[parent, starts[place] : starts[place + 1]]
            goes_left = _sides(own, is_category[feature], last, to_left)
            features[node], split_bins[node], missing_left[node], children[node] = feature, last, to_left, nodes
            if is_category[feature]:
                for level in range(len(goes_left)):
                    left_levels[category_splits, level] = goes_left[level]
                split_bins[node] = category_splits
                category_splits += 1
            gains[feature] += gain

            # The smaller child becomes a new leaf, and the larger takes over its parent's place and histogram.
            first, stop = spans[parent]
            middle = first + _partition(rows[first:stop], bins[feature], goes_left, spare)
            new = leaves
            left, right = (new, parent) if middle - first <= stop - middle else (parent, new)
            spans[left, 0], spans[left, 1], leaf_nodes[left] = first, middle, nodes
            spans[right, 0], spans[right, 1], leaf_nodes[right] = middle, stop, nodes + 1
            nodes += 2
            leaves += 1
            for kind in range(3):
                totals[new, kind] = 0
                for each in range(len(own)):
                    if goes_left[each] == (left == new):
                        totals[new, kind] += own[each, kind]
                totals[parent, kind] -= totals[new, kind]
            if leaves == options.leaves:
                break
            _fill(histograms[new], bins, tried, starts, rows[spans[new, 0] : spans[new, 1]], slopes)
            larger, smaller = histograms[parent].ravel(), histograms[new].ravel()
            for each in range(3 * starts[-1]):
                larger[each] -= smaller[each]
            for leaf in (parent, new):
                splits[leaf] = _best_split(histograms[leaf], tried, starts, is_category, totals[leaf], options)

        for leaf in range(leaves):
            step = -totals[leaf, GRADIENT] / (totals[leaf, HESSIAN] + options.ridge + 1e-12)
            value = options.rate * min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
            values[leaf_nodes[leaf]] = value
            for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
                scores[output, row] += value
    return nodes, category_splits
