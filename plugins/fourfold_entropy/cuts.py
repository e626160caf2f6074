"""The compiled loops of Zagoruiko's dichotomy. A *mixed pair* is two rows of different classes in one cell."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled


@compiled
def best_cuts(order: Indices, ranks: Indices, y: Indices, mass: Array, cells: Indices, table: Array) -> Array:
    """For each cell, the most mixed pairs that one cut on a feature parts (row 0), and the last rank below it (row 1).

    `order` sorts the rows by their `ranks` on the feature. `table` is the weight of each class in each cell, with
    the total last. Rows in cell −1 are passed over.
    """
    count = table.shape[0]
    classes = table.shape[1] - 1
    below = np.zeros((count, classes + 1))
    best = np.zeros((2, count))
    running = np.zeros((2, count))
    for row in order:
        cell = cells[row]
        label = y[row]
        weight = mass[row]
        if cell < 0:
            continue
        if ranks[row] > running[1, cell] and running[0, cell] > best[0, cell] * (1 + 1e-12):
            best[0, cell] = running[0, cell]
            best[1, cell] = running[1, cell]
        # Moving below the cut parts a row from its rivals above, and joins it to those below.
        rivals = table[cell, classes] - table[cell, label]
        rivals_below = below[cell, classes] - below[cell, label]
        running[0, cell] += weight * (rivals - 2 * rivals_below)
        running[1, cell] = ranks[row]
        below[cell, label] += weight
        below[cell, classes] += weight
    return best


@compiled
def settle(y: Indices, mass: Array, cells: Indices, count: int, classes: int) -> tuple[Array, float]:
    """Renumber so many cells in place, with −1 for those of one class. Returns their table and their mixed pairs."""
    seen = np.zeros(count, np.intp)
    numbers = np.zeros(count, np.intp)
    mixed = 0
    for row in range(len(y)):
        cell = cells[row]
        if cell >= 0 and seen[cell] == 0:
            seen[cell] = y[row] + 1
        elif cell >= 0 and seen[cell] != y[row] + 1 and numbers[cell] == 0:
            mixed += 1
            numbers[cell] = mixed
    table = np.zeros((mixed, classes + 1))
    pairs = 0.0
    for row in range(len(y)):
        cell = cells[row] = numbers[cells[row]] - 1 if cells[row] >= 0 else -1
        if cell >= 0:
            pairs += mass[row] * (table[cell, classes] - table[cell, y[row]])
            table[cell, y[row]] += mass[row]
            table[cell, classes] += mass[row]
    return table, pairs


@compiled
def gains(
    orders: Indices, ranks: Indices, y: Indices, mass: Array, cells: Indices, table: Array, features: Indices
) -> Array:
    """The mixed pairs that each feature parts, with its best cut in every cell."""
    parted = np.zeros(len(features))
    for place, feature in enumerate(features):
        best = best_cuts(orders[feature], ranks[feature], y, mass, cells, table)
        for cell in range(len(table)):
            parted[place] += best[0, cell]
    return parted


@compiled
def cut(
    order: Indices, ranks: Indices, y: Indices, mass: Array, cells: Indices, table: Array
) -> tuple[Indices, Array, float]:
    """Cut every cell on one feature. Returns the new cells, their table and their mixed pairs."""
    best = best_cuts(order, ranks, y, mass, cells, table)
    halves = np.empty(len(y), np.intp)
    for row in range(len(y)):
        cell = cells[row]
        halves[row] = -1 if cell < 0 else 2 * cell + (best[0, cell] > 0 and ranks[row] > best[1, cell])
    table, pairs = settle(y, mass, halves, 2 * len(table), table.shape[1] - 1)
    return halves, table, pairs


@compiled
def best_columns(
    orders: Indices, ranks: Indices, y: Indices, mass: Array, cells: Indices, table: Array, columns: Indices
) -> tuple[Indices, Indices]:
    """For each cell, the first of these columns to part most mixed pairs, or −1, and the last rank below its cut."""
    most = np.zeros(len(table))
    chosen = np.full(len(table), -1)
    lasts = np.zeros(len(table), np.intp)
    for column in columns:
        best = best_cuts(orders[column], ranks[column], y, mass, cells, table)
        for cell in range(len(table)):
            if best[0, cell] > most[cell] * (1 + 1e-9):
                most[cell] = best[0, cell]
                chosen[cell] = column
                lasts[cell] = best[1, cell]
    return chosen, lasts
