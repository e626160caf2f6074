"""One case, given as a dict or a pandas Series. An ordinary one is encoded without the machinery for tables."""

import math
from collections.abc import Mapping

import attrs
import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.data.foreign import is_pandas
from fourfold.data.names import respelled
from fourfold.data.reception import Reception
from fourfold.data.recordings import Recordings
from fourfold.errors import FourfoldError, listing

_NUMBERS = float, int, np.floating, np.integer


def as_mapping(X: object) -> Mapping[object, object] | None:
    """The values of one case by their names, or None if X is not one case."""
    if isinstance(X, dict | Mapping):
        return X
    if is_pandas(X) and X.ndim == 1:
        return dict(zip(X.index.tolist(), X.tolist(), strict=True))
    return None


def features_of_one(X: object, reception: Reception) -> Mapping[object, object] | None:
    """The receptor's features by their names, if X is a 3-D array of one raw case."""
    if not isinstance(X, np.ndarray) or X.ndim != 3 or len(X) != 1:
        return None
    return dict(zip(reception.names, reception.compute(Recordings(X, image=reception.shape.image))[0], strict=True))


def cells_of(
    case: Mapping[object, object], features: tuple[str, ...], known: tuple[str, ...], positions: tuple[int, ...] | None
) -> Labels:
    """A table of one row, with the needed features.

    `known` are the names of the training table. If it had none, the features' `positions` serve as keys too.
    """
    by_name = dict(zip(respelled(tuple(map(str, case)), known), case.values(), strict=True))
    keys = list(features)
    if positions is not None and not any(name in by_name for name in features):
        keys = [str(position) for position in positions]
    if absent := [name for name, key in zip(features, keys, strict=True) if key not in by_name]:
        raise FourfoldError(
            f"The model needs {listing(absent)}, which the case does not have. If not measured, give None."
        )
    row = np.empty((1, len(keys)), dtype=object)
    for place, key in enumerate(keys):
        if np.ndim(by_name[key]):  # type: ignore[arg-type]
            raise FourfoldError(f'A dict is one case, but "{key}" has several values. For several cases, give a frame.')
        row[0, place] = by_name[key]
    return row


@attrs.frozen
class Coding:
    """How one feature is encoded: as a number from `low` to `high`, or by the indicators of one of its `levels`."""

    name: str
    low: float
    high: float
    levels: dict[str, list[float]] | None


@attrs.frozen(eq=False)
class OrdinaryCases:
    """Encodes a case in which nothing needs a note or a guess. The `codes` stand for a missing value."""

    slots: tuple[Coding, ...]
    codes: frozenset[float]

    def encoded(self, case: Mapping[object, object]) -> Array | None:
        """One row, or None if the case is not ordinary."""
        row: list[float] = []
        for slot in self.slots:
            value = case.get(slot.name, math.nan)
            if slot.levels is not None:
                if not isinstance(value, str) or value not in slot.levels:
                    return None
                row += slot.levels[value]
            elif (
                isinstance(value, _NUMBERS) and slot.low <= float(value) <= slot.high and float(value) not in self.codes
            ):
                row.append(float(value))
            else:
                return None
        return np.array([row], dtype=float)
