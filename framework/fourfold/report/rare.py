"""What a rule can do for a rare outcome, where the error says little, since the baseline seldom errs."""

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.evaluation.result import Result
from fourfold.formatting import percent
from fourfold.options import option
from fourfold.report.document import Block, TextTable

_RARE = 0.2
_FALSE_ALARMS = (0.01, 0.05, 0.1, 0.2)
_IN_HEADLINE = 0.1


@attrs.frozen
class RareOutcome:
    """The class `label` has this `share` of the cases. At each rate of false alarms, a share of it is `found`."""

    label: object
    share: float
    found: dict[float, float]


def _rare_class(result: Result) -> int | None:
    """The position of the rare one of two classes, if either is rare."""
    shares = _shares(result)
    return int(shares.argmin()) if len(shares) == 2 and shares.min() < _RARE else None


def _shares(result: Result) -> Array:
    held_out = result.held_out
    return np.asarray(np.bincount(held_out.truths, held_out.mass, len(result.classes)) / held_out.mass.sum())


def rare_outcome(result: Result) -> RareOutcome | None:
    """The rare one of two classes, if it is clearly ranked above the other, and no loss or target sets a threshold."""
    if result.optimistic or result.loss is not None or result.aimed_at is not None:
        return None
    if (rare := _rare_class(result)) is None or not result.ranks_the_cases:
        return None
    found = np.interp(_FALSE_ALARMS, *result.held_out.roc(rare)).tolist()
    return RareOutcome(result.classes[rare], float(_shares(result)[rare]), dict(zip(_FALSE_ALARMS, found, strict=True)))


def what_it_finds(result: Result, rare: RareOutcome, when: str) -> str:
    """The sentences that open the headline."""
    assert result.auc_interval is not None
    low, high = result.auc_interval
    return (
        f'The rule ranks "{rare.label}" above the other cases with an AUC of {result.auc:.2f} (95% interval {low:.2f} '
        f"to {high:.2f}){when}. It can find about {rare.found[_IN_HEADLINE]:.0%} of the cases of "
        f'"{rare.label}" at {_IN_HEADLINE:.0%} false alarms.'
    )


def at_each_rate(result: Result) -> list[Block]:
    if (rare := rare_outcome(result)) is None:
        return []
    rows = [["false alarms among the other cases"], [f'share of "{rare.label}" found'], ["alarms that are right"]]
    for rate, found in rare.found.items():
        hits = rare.share * found
        for row, share in zip(rows, (rate, found, hits / (hits + (1 - rare.share) * rate)), strict=True):
            row.append(f"{share:.0%}")
    return [
        TextTable(rows[0], rows[1:]),
        f'Only {percent(rare.share)} of the cases are "{rare.label}", so the error says little. To decide at one of '
        f"these rates, give {option('positive')} and {option('specificity')}.",
    ]
