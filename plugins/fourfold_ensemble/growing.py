"""The compiled loops that grow boosted trees from histograms.

A node's histogram holds, for each bin, the sums of the gradients and Hessians of its rows, and their count. Only the
smaller child's histogram is made from rows: the other's is the parent's less that.

The three sums share one 64-bit integer, a "tally", so one addition serves for all. For that the gradients and Hessians
are rounded to whole units, after Shi and others (2022). The unit is as fine as the bits allow: about 1e-8 of the sum
of the gradients' sizes on 500 rows, and 2e-7 on 100,000. The sums are exact, whatever the order of the rows.

Copies, sums and maxima are written as loops. Whole-array operations take numba seconds to compile, and every new user
waits for that.
"""

from typing import NamedTuple

import numpy as np

from fourfold import Array, Indices, Mask
from fourfold.numerics.compiling import compiled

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


class _Packing(NamedTuple):
    """From its lowest bit up, a tally has the count, the Hessian and the gradient. The last two begin here."""

    hessian_bit: int
    gradient_bit: int
    unit: float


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


class _Search(NamedTuple):
    """The inputs that a tree may split on, and working arrays for finding a split.

    In a histogram, the bins of input `tried[i]` begin at `starts[i]`. Among the candidate splits, its own begin at
    `firsts[i]`. Each candidate has the tally of its left side in `lefts`, and its worth in `worths`.
    """

    tried: Indices
    starts: Indices
    is_category: Mask
    firsts: Indices
    lefts: Indices
    worths: Array
    order: Indices


class _Room(NamedTuple):
    """Working arrays. The last four hold what is known of each leaf of the tree that is growing."""

    odds: Array
    chances: Array
    misses: Array
    tallies: Indices
    rows: Indices
    spare: Indices
    shuffled: Indices
    histograms: Indices
    totals: Indices
    spans: Indices
    leaf_nodes: Indices


@compiled
def _unpacked(tally: int, packing: _Packing) -> tuple[float, float, int]:
    """The gradient, the Hessian and the count. Each fits in 32 bits, which every processor converts in bulk."""
    low = tally & ((1 << packing.gradient_bit) - 1)
    gradient = np.int32(tally >> packing.gradient_bit) * packing.unit
    hessian = np.int32(low >> packing.hessian_bit) * packing.unit
    return gradient, hessian, low & ((1 << packing.hessian_bit) - 1)


@compiled
def _pack(chances: Array, is_target: Mask, mass: Array, misses: Array, tallies: Indices) -> _Packing:
    """Fill in each row's tally. A Hessian is never larger than its gradient, so one unit serves for both."""
    size = len(mass)
    for row in range(size):
        misses[row] = mass[row] * (chances[row] - is_target[row])
    total = 0.0
    for row in range(size):
        total += abs(misses[row])
    count_bits = int(np.log2(size)) + 1
    bits = min((63 - count_bits) // 2, 30)
    # A power of two, so that the last digits of the total do not move it. The rows' rounding has room too.
    units = 2.0 ** np.floor(np.log2((2.0**bits - size) / max(total, 1e-200)))
    for row in range(size):
        gradient = np.int64(np.int32(np.rint(misses[row] * units)))
        hessian = np.int64(np.int32(np.rint(mass[row] * chances[row] * (1 - chances[row]) * units)))
        tallies[row] = (gradient << (count_bits + bits)) + (hessian << count_bits) + 1
    return _Packing(count_bits, count_bits + bits, 1 / units)


@compiled
def _fill(histogram: Indices, bins: Indices, search: _Search, rows: Indices, tallies: Indices) -> None:
    """Make the histogram of some rows. Taking four inputs at a time spares most of the loads."""
    tried, starts = search.tried, search.starts
    for each in range(starts[-1]):
        histogram[each] = 0
    whole = len(tried) - len(tried) % 4
    for at in range(0, whole, 4):
        a, b, c, d = bins[tried[at]], bins[tried[at + 1]], bins[tried[at + 2]], bins[tried[at + 3]]
        of_a, of_b = histogram[starts[at] :], histogram[starts[at + 1] :]
        of_c, of_d = histogram[starts[at + 2] :], histogram[starts[at + 3] :]
        for each in range(len(rows)):
            row = rows[each]
            tally = tallies[row]
            of_a[a[row]] += tally
            of_b[b[row]] += tally
            of_c[c[row]] += tally
            of_d[d[row]] += tally
    for at in range(whole, len(tried)):
        a, of_a = bins[tried[at]], histogram[starts[at] :]
        for each in range(len(rows)):
            of_a[a[rows[each]]] += tallies[rows[each]]


@compiled
def _order_levels(own: Indices, packing: _Packing, order: Indices) -> int:
    """Put in `order` the levels that have rows, by their Newton steps, and return how many they are.

    The best split in two keeps this order (Fisher, 1958). On a tie, the earlier level comes first. The rest of `order`
    is room to work in.
    """
    keys = order[len(own) :]
    present = 0
    for level in range(len(own)):
        gradient, hessian, _ = _unpacked(own[level], packing)
        step = min(max(gradient / (hessian + _LEVEL_SMOOTHING), -1e6), 1e6)
        keys[present] = (np.int64(np.rint(step * 1e9)) << 8) + level
        present += own[level] != 0
    for each in range(present):  # Counting the lesser keys has no branch to mispredict, and so beats a sort.
        rank = 0
        for other in range(present):
            rank += keys[other] < keys[each]
        order[rank] = keys[each] & 255
    return present


@compiled
def _list_splits(histogram: Indices, search: _Search, packing: _Packing) -> None:
    """Fill in `lefts` and `firsts`. A number with missing values comes twice, and the second time those go left."""
    tried, starts, is_category, firsts, lefts, _, order = search
    count = np.uint64(0)  # Unsigned positions spare numba its test for negative ones.
    one = np.uint64(1)
    for place in range(len(tried)):
        firsts[place] = count
        first, missing = np.uint64(starts[place]), np.uint64(starts[place + 1] - 1)
        if is_category[tried[place]]:
            left = 0
            for each in range(_order_levels(histogram[first : missing + one], packing, order)):
                left += histogram[first + np.uint64(order[each])]
                lefts[count] = left
                count += one
            continue
        for missing_left in range(2 if histogram[missing] else 1):
            left = histogram[missing] * missing_left
            for each in range(first, missing):
                left += histogram[each]
                lefts[count] = left
                count += one
    firsts[len(tried)] = count


@compiled
def _best_split(
    histogram: Indices, total: int, search: _Search, packing: _Packing, options: Options
) -> tuple[float, int, int, int]:
    """The gain of a node's best split, the place of its input, its number among that input's, and its left tally."""
    gradient, hessian, rows = _unpacked(total, packing)
    if rows < 2 * options.leaf_rows or hessian < 2 * _LEAST_HESSIAN:
        return 0.0, -1, 0, 0
    _list_splits(histogram, search, packing)
    lefts, worths, count = search.lefts, search.worths, search.firsts[-1]
    # These loops have no branches, so the processor takes several candidates at once.
    for each in range(count):
        left_gradient, left_hessian, left_rows = _unpacked(lefts[each], packing)
        a, b = left_gradient**2, left_hessian + options.ridge
        c, d = (gradient - left_gradient) ** 2, hessian - left_hessian + options.ridge
        has_rows = min(left_rows, rows - left_rows) >= options.leaf_rows
        has_hessian = min(left_hessian, hessian - left_hessian) >= _LEAST_HESSIAN
        worths[each] = (a * d + c * b) / (b * d) if has_rows & has_hessian else 0.0
    ranks = worths.view(np.int64)  # Floats from 0 up are in the order of their bits.
    top = 0
    for each in range(count):
        top = max(top, ranks[each])
    ranks[count] = top
    enough = worths[count] / _TIE
    best = count
    for each in range(count):
        best = min(best, each if worths[each] >= enough else count)
    gain = worths[best] - gradient**2 / (hessian + options.ridge)
    if gain <= _LEAST_GAIN:
        return 0.0, -1, 0, 0
    place = 0
    while search.firsts[place + 1] <= best:
        place += 1
    return gain, place, best - search.firsts[place], lefts[best]


@compiled
def _mark_left(
    own: Indices, is_category: bool, number: int, by_default: bool, packing: _Packing, order: Indices, goes_left: Mask
) -> int:
    """Mark the bins of an input that go left under its split of this `number`, and return a number's last such bin.

    Where the node has no row of a level, or no missing value, a new one goes left `by_default`.
    """
    missing = len(own) - 1
    last = number % missing
    for each in range(len(own)):
        goes_left[each] = by_default and not own[each] if is_category else each <= last
    if is_category:
        _order_levels(own, packing, order)
        for each in range(number + 1):
            goes_left[order[each]] = True
    else:
        goes_left[missing] = number >= missing if own[missing] else by_default
    return last


@compiled
def _partition(rows: Indices, column: Indices, goes_left: Mask, spare: Indices) -> None:
    """Put the rows that go left first. Each side keeps its order."""
    left = right = np.uint64(0)
    for each in range(len(rows)):
        row = rows[each]
        side = np.uint64(goes_left[column[row]])
        rows[left] = row
        spare[right] = row
        left += side
        right += np.uint64(1) - side
    later = rows[left:]
    for each in range(len(later)):
        later[each] = spare[each]


@compiled
def _normalise(odds: Array, chances: Array, sums: Array) -> None:
    """Scale each row's odds to add up to 1, and copy them to `chances`. Both are classes x rows."""
    for row in range(len(sums)):
        sums[row] = 0
    for each in range(len(odds)):
        for row in range(len(sums)):
            sums[row] += odds[each, row]
    for each in range(len(odds)):
        for row in range(len(sums)):
            chances[each, row] = odds[each, row] = odds[each, row] / sums[row]


def boosted(
    bins: Indices,
    widths: Indices,
    is_category: Mask,
    y: Indices,
    mass: Array,
    chances: Array,
    options: Options,
    seed: int,
) -> tuple[Indices, Indices, Indices, Mask, Indices, Array, Mask, Array]:
    """The arrays of a TreeEnsemble, with each split's last bin in place of its threshold, and each input's gain.

    The trees go on from the `chances`, which are classes x rows.
    """
    inputs, size = bins.shape
    classes = len(chances)
    trees = options.rounds * (1 if classes == 2 else classes)
    most_nodes = trees * (2 * options.leaves - 1)
    most_levels = (widths * is_category).max()
    most_bins = np.sort(widths)[-options.tried :].sum()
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
    shuffled = np.arange(inputs)
    search = _Search(
        tried=shuffled[: options.tried],
        starts=np.zeros(options.tried + 1, dtype=np.intp),
        is_category=is_category,
        firsts=np.zeros(options.tried + 1, dtype=np.intp),
        lefts=np.empty(2 * most_bins, dtype=np.int64),
        worths=np.empty(2 * most_bins + 1),
        order=np.empty(2 * widths.max(), dtype=np.int64),
    )
    room = _Room(
        odds=np.array(chances, order="C"),
        chances=np.empty(chances.shape),
        misses=np.empty(size),
        tallies=np.empty(size, dtype=np.int64),
        rows=np.empty(size, dtype=np.uint32),
        spare=np.empty(size, dtype=np.uint32),
        shuffled=shuffled,
        histograms=np.empty((options.leaves, most_bins), dtype=np.int64),
        totals=np.empty(options.leaves, dtype=np.int64),
        spans=np.empty((options.leaves, 2), dtype=np.intp),
        leaf_nodes=np.empty(options.leaves, dtype=np.intp),
    )
    truth = np.arange(classes)[:, None] == y
    nodes, category_splits = _grow(bins, widths, truth, mass, options, seed, grown, search, room)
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
    truth: Mask,
    mass: Array,
    options: Options,
    seed: int,
    grown: _Grown,
    search: _Search,
    room: _Room,
) -> tuple[int, int]:
    """Fill `grown` with the trees, and return the numbers of nodes and of splits on a category."""
    roots, features, split_bins, missing_left, children, values, left_levels, gains = grown
    odds, chances, misses, tallies, rows, spare, shuffled, histograms, totals, spans, leaf_nodes = room
    tried, starts, is_category = search.tried, search.starts, search.is_category
    inputs, size = bins.shape
    outputs = len(roots) // options.rounds
    nodes = category_splits = 0
    splits = [(0.0, -1, 0, 0)] * options.leaves
    goes_left = np.zeros(len(search.order), dtype=np.bool_)
    np.random.seed(seed)
    for tree in range(len(roots)):
        if tree % outputs == 0:
            _normalise(odds, chances, misses)
        target = 1 if outputs == 1 else tree % outputs
        packing = _pack(chances[target], truth[target], mass, misses, tallies)
        total = 0
        for row in range(size):
            total += tallies[row]
            rows[row] = row
        for place in range(options.tried):
            other = np.random.randint(place, inputs)
            shuffled[place], shuffled[other] = shuffled[other], shuffled[place]
            starts[place + 1] = starts[place] + widths[shuffled[place]]

        roots[tree] = leaf_nodes[0] = nodes
        nodes += 1
        totals[0], spans[0, 0], spans[0, 1] = total, 0, size
        _fill(histograms[0], bins, search, rows, tallies)
        splits[0] = _best_split(histograms[0], totals[0], search, packing, options)
        leaves = 1
        while leaves < options.leaves:
            parent = 0
            for leaf in range(1, leaves):
                if splits[leaf][0] > splits[parent][0] * _TIE:
                    parent = leaf
            gain, place, number, left_total = splits[parent]
            if place < 0:
                break
            feature, node = tried[place], leaf_nodes[parent]
            first, stop = spans[parent]
            middle = first + _unpacked(left_total, packing)[2]
            has_most = middle - first > stop - middle
            own = histograms[parent, starts[place] : starts[place + 1]]
            split_bins[node] = _mark_left(own, is_category[feature], number, has_most, packing, search.order, goes_left)
            features[node], missing_left[node], children[node] = feature, goes_left[len(own) - 1], nodes
            if is_category[feature]:
                for level in range(len(own)):
                    left_levels[category_splits, level] = goes_left[level]
                split_bins[node] = category_splits
                category_splits += 1
            gains[feature] += gain

            # The smaller child becomes a new leaf, and the larger takes over its parent's place and histogram.
            _partition(rows[first:stop], bins[feature], goes_left, spare)
            new = leaves
            left, right = (parent, new) if has_most else (new, parent)
            totals[left], totals[right] = left_total, totals[parent] - left_total
            spans[left, 0], spans[left, 1], leaf_nodes[left] = first, middle, nodes
            spans[right, 0], spans[right, 1], leaf_nodes[right] = middle, stop, nodes + 1
            nodes += 2
            leaves += 1
            if leaves == options.leaves:
                break
            larger, smaller = histograms[parent], histograms[new]
            _fill(smaller, bins, search, rows[spans[new, 0] : spans[new, 1]], tallies)
            for each in range(starts[-1]):
                larger[each] -= smaller[each]
            for leaf in (parent, new):
                splits[leaf] = _best_split(histograms[leaf], totals[leaf], search, packing, options)

        for leaf in range(leaves):
            gradient, hessian, _ = _unpacked(totals[leaf], packing)
            step = -gradient / (hessian + options.ridge + 1e-12)
            values[leaf_nodes[leaf]] = options.rate * min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
            factor = np.exp(values[leaf_nodes[leaf]])
            for each in range(spans[leaf, 0], spans[leaf, 1]):
                odds[target, rows[np.uint64(each)]] *= factor
    return nodes, category_splits
