"""The compiled loops of the nearest-neighbour vote.

Both fill `votes`, which is candidates x cases x ks x classes. `stored` and `cases` hold each candidate column's values
in the training rows and in the cases. The neighbours found so far are `near` (squared distances, ascending) and `who`.
"""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled

_TIE = 1e-9
_ROUNDING = 1e-13
_BUCKETS = 128


@compiled
def with_a_change(
    squares: Array, sign: float, stored: Array, cases: Array, y: Indices, mass: Array, ks: Indices, votes: Array
) -> None:
    """The votes when each column is added to (sign 1) or taken from (−1) the squared distances, cases x rows.

    An addition only lengthens distances. So rows are visited from near to far, until none that is left can get in.
    A row at infinity is never visited. Here `stored` is rows x candidates, since all visit the same few rows.
    """
    rows = len(y)
    most = ks[-1]
    order = np.empty(rows, np.uintp)
    base = np.empty(rows)
    least = np.zeros(rows)
    near = np.empty(rows)
    who = np.empty(rows, np.uintp)
    starts = np.empty(_BUCKETS + 1, np.uintp)
    for case in range(len(squares)):
        visible = _roughly_sort(squares[case], order, base, starts)
        lowest = np.inf
        for place in range(visible - 1 if sign > 0 else -1, -1, -1):
            lowest = least[place] = min(lowest, base[place])
        for column in range(len(cases)):
            value = cases[column, case]
            count = 0
            reach = np.inf
            for place in range(visible):
                if least[place] > reach:
                    break
                square = base[place] + sign * (stored[order[place], column] - value) ** 2
                if square > reach + _ROUNDING * base[place]:
                    continue
                if square < _ROUNDING * base[place]:  # All that a subtraction left is its own rounding.
                    square = 0.0
                at = count
                while at > 0 and near[at - 1] > square:
                    near[at] = near[at - 1]
                    who[at] = who[at - 1]
                    at -= 1
                near[at] = square
                who[at] = order[place]
                count += 1
                if count >= most:
                    reach = near[most - 1] * (1 + _TIE)
                    while near[count - 1] > reach:
                        count -= 1
            _tally(near, who, count, y, mass, ks, votes, column, case)


@compiled
def alone(orders: Indices, stored: Array, cases: Array, y: Indices, mass: Array, ks: Indices, votes: Array) -> None:
    """The votes on each column by itself. `stored` is sorted by `orders`, so the neighbours lie to either side."""
    rows = len(y)
    most = ks[-1]
    near = np.empty(rows)
    who = np.empty(rows, np.uintp)
    for column in range(len(stored)):
        for case in range(cases.shape[1]):
            value = cases[column, case]
            count = 0
            above = 0
            end = rows
            while above < end:
                middle = (above + end) // 2
                above, end = (middle + 1, end) if stored[column, middle] < value else (above, middle)
            below = above - 1
            while count < rows:
                down = (value - stored[column, below]) ** 2 if below >= 0 else np.inf
                up = (value - stored[column, above]) ** 2 if above < rows else np.inf
                if count >= most and min(down, up) > near[most - 1] * (1 + _TIE):
                    break
                if down < up or above == rows:
                    near[count] = down
                    who[count] = orders[column, below]
                    below = below - 1
                else:
                    near[count] = up
                    who[count] = orders[column, above]
                    above = above + 1
                count += 1
            _tally(near, who, count, y, mass, ks, votes, column, case)


@compiled
def _roughly_sort(squares: Array, order: Indices, base: Array, starts: Indices) -> int:
    """A counting sort of the finite squares, by their exponent and next three bits. Returns how many there are."""
    bits = squares.view(np.int64)
    top = 0
    for row in range(len(squares)):
        top = max(top, bits[row] >> 49 if squares[row] < np.inf else 0)
    first = top - _BUCKETS + 1
    starts[:] = 0
    for row in range(len(squares)):
        if squares[row] < np.inf:
            starts[max((bits[row] >> 49) - first, 0) + 1] += 1
    for bucket in range(_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for row in range(len(squares)):
        if squares[row] < np.inf:
            bucket = max((bits[row] >> 49) - first, 0)
            order[starts[bucket]] = row
            base[starts[bucket]] = squares[row]
            starts[bucket] += 1
    return int(np.intp(starts[_BUCKETS]))


@compiled
def _tally(
    near: Array, who: Indices, count: int, y: Indices, mass: Array, ks: Indices, votes: Array, column: int, case: int
) -> None:
    """Each of the k nearest gives its class its mass. Those that tie for the last places share them."""
    for choice in range(len(ks) if count else 0):
        k = min(ks[choice], count)
        sure = k - 1
        end = k
        while sure > 0 and near[sure - 1] >= near[k - 1] * (1 - _TIE):
            sure -= 1
        while end < count and near[end] <= near[k - 1] * (1 + _TIE):
            end += 1
        share = (k - sure) / (end - sure)
        for place in range(end):
            votes[column, case, choice, y[who[place]]] += mass[who[place]] * (1.0 if place < sure else share)
