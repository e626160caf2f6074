"""Which systems a critical-difference diagram joins with a bar."""

import math
from collections.abc import Callable, Sequence

from fourfold.evaluation.significance import LEVEL


def nemenyi_difference(systems: int, tables: int) -> float:
    """The least difference of mean ranks that Nemenyi's test finds: q·√(k(k + 1)/6N), for k systems on N tables."""
    from scipy.stats import studentized_range

    q = float(studentized_range.ppf(1 - LEVEL, systems, math.inf)) / math.sqrt(2)
    return q * math.sqrt(systems * (systems + 1) / (6 * tables))


def cliques(order: Sequence[str], differ: Callable[[str, str], bool]) -> list[Sequence[str]]:
    """The longest runs of neighbours in the order of which no two differ."""
    runs = []
    end = 0
    for start in range(len(order)):
        reached = end
        end = max(end, start + 1)
        while end < len(order) and not any(differ(name, order[end]) for name in order[start:end]):
            end += 1
        if end > reached and end - start > 1:
            runs.append(order[start:end])
    return runs
