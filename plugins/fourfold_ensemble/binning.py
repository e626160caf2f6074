"""The compiled loop that cuts each input of the trees into bins. An input's last bin holds the missing values."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics.compiling import compiled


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
