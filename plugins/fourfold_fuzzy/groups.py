"""Which features share a relation. A grid over many would have too many cells, nearly all of them empty."""

import math

import numpy as np

from fourfold import DataView
from fourfold_fuzzy.cover import Cover

MOST_FIRING = 256
"""The most cells of one grid that a row should activate."""
_WIDEST = 6
_FEWEST_GROUPS = 12
_MOST_STORED = 1 << 24


def feature_groups(cover: Cover, data: DataView) -> list[tuple[int, ...]]:
    """One group of all the variables if they are few. Otherwise random groups, which hold each about equally often."""
    count = len(cover.blocks)
    width = next((width for width in range(min(count, _WIDEST), 1, -1) if _affordable(cover, data, width)), 1)
    if width == count:
        return [tuple(range(count))]
    generator = np.random.default_rng(data.seed)
    by_name = np.argsort(cover.names, kind="stable")  # So that the order of the columns changes nothing.
    wanted = min(_FEWEST_GROUPS, math.comb(count, width))
    groups: set[tuple[int, ...]] = set()
    while len(groups) < wanted:
        # The last group is filled up with the first variables.
        dealt = np.resize(generator.permutation(by_name), (math.ceil(count / width), width))
        groups.update(tuple(sorted(group)) for group in dealt.tolist())
    return sorted(groups)


def _affordable(cover: Cover, data: DataView, width: int) -> bool:
    """Whether groups of this many variables keep within the bounds on time and memory, whichever they hold."""
    count = len(cover.blocks)
    firing = math.prod(sorted(cover.overlaps)[-width:])
    grid = math.prod(sorted(cover.counts.tolist())[-width:])
    groups = 1 if width == count else max(_FEWEST_GROUPS, math.ceil(count / width))
    stored = groups * min(grid, firing * len(data)) * len(data.classes)
    return firing <= MOST_FIRING and grid < 1 << 62 and stored <= _MOST_STORED
