"""The features whose values in new cases are spread differently than they were in training."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.model.reading import Reading
from fourfold.model.recognizer import Recognizer

_LEVEL = 0.01
_LEAST_MOVED = 0.15


@attrs.frozen
class Shift:
    """A `feature`, and the share of its values that have `moved` to another bin or category.

    For a number, `medians` has those of training and of the new cases. `missing` has their shares of missing values.
    """

    feature: str
    moved: float
    medians: tuple[float, float] | None = None
    missing: tuple[float, float] | None = None


def find_shifts(recognizer: Recognizer, reading: Reading, groups: Indices | None) -> tuple[Shift, ...] | None:
    """The largest first. A shift must be large, and beyond chance. None if the model was saved without a profile."""
    profile = recognizer.profile
    if profile is None:
        return None
    encoding = recognizer.schema.encoding
    shifts = []
    counts, design_effects = profile.tallies_of(reading, encoding, groups)
    for feature in range(len(counts)):
        then = profile.counts[feature] / profile.design_effects[feature]
        now = counts[feature] / design_effects[feature]
        moved = float(np.abs(then / then.sum() - now / now.sum()).sum() / 2)
        if moved < _LEAST_MOVED or _p_value(then, now) * len(encoding.features) > _LEVEL:
            continue
        shift = Shift(encoding.features[feature], moved)
        if encoding.categories[feature] is None:
            cells = reading.cells[:, feature]
            median = np.nan if np.isnan(cells).all() else float(np.nanmedian(cells))
            missing = float(then[-1] / then.sum()), float(now[-1] / now.sum())
            shift = attrs.evolve(shift, medians=(profile.median(feature), median), missing=missing)
        shifts.append(shift)
    return tuple(sorted(shifts, key=lambda shift: -shift.moved))


def _p_value(then: Array, now: Array) -> float:
    """The likelihood-ratio test, which unlike Pearson's is not swayed by one case in a nearly empty bin."""
    from scipy.stats import chi2_contingency

    table = np.array([then, now])[:, then + now > 0]
    return float(chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue)
