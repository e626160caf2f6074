"""Conditions on single columns, at thresholds that a person can remember."""

from collections.abc import Sequence

import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, Pen, record

_SHARES = np.array([0.02, 0.06, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98])
"""Each threshold is the roundest number between two neighbours among these quantiles."""


@record("fourfold_points.Conditions")
class Conditions:
    """Output i is 1 if the column at `places[i]` among `columns` is at least `thresholds[i]`, and otherwise 0.

    `wordings[i]` names it, with {0} for the name of that column.
    """

    columns: tuple[int, ...]
    places: Indices
    thresholds: Array
    wordings: tuple[str, ...]

    @classmethod
    def on(cls, data: DataView, columns: Indices, thresholds: Array) -> "Conditions":
        order = np.lexsort((thresholds, columns))
        columns, thresholds = columns[order], thresholds[order]
        read, places = np.unique(columns, return_inverse=True)
        wordings = tuple(_wording(data, *each) for each in zip(columns.tolist(), thresholds.tolist(), strict=True))
        return cls(tuple(read.tolist()), places, thresholds, wordings)

    @property
    def width(self) -> int:
        return len(self.places)

    def transform(self, X: Array) -> Array:
        return np.asarray(X[:, self.places] >= self.thresholds, dtype=float)

    def names(self, inputs: Sequence[str]) -> list[str]:
        return [wording.format(inputs[place]) for wording, place in zip(self.wordings, self.places, strict=True)]

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        pairs = zip(self.places.tolist(), self.thresholds.tolist(), strict=True)
        return [pen.define(f"met {inputs[place]}", f"where({inputs[place]} >= {at!r}, 1, 0)") for place, at in pairs]


def _wording(data: DataView, column: int, threshold: float) -> str:
    values = data.X[:, column]
    if not ((values == 0) | (values == 1)).all():
        return f"{{0}} {threshold:,.12g} or over"
    return "{0}" if data.space.indicators[column] or data.space.noun == "term" else "{0} is 1"


def round_thresholds(X: Array) -> tuple[Indices, Array]:
    """The column and the threshold of each candidate condition. Each is met by some rows, and not by all."""
    ordered = np.sort(X, axis=0).T
    quantiles = ordered[:, (_SHARES * (len(X) - 1)).round().astype(np.intp)]
    lows = quantiles[:, :-1].copy()
    highs = quantiles[:, 1:].copy()
    for values, low, high in zip(ordered, lows, highs, strict=True):
        if low[0] == low[1]:  # The few rows below a value that many share get a condition too.
            low[0] = values[max(int(np.searchsorted(values, low[0])) - 1, 0)]
        # Where a quantile is repeated, the stretch goes on to the next value.
        np.maximum(high, values[np.minimum(np.searchsorted(values, low, side="right"), len(X) - 1)], out=high)
    columns, stretches = np.nonzero(highs > lows)
    thresholds = _roundest(lows[columns, stretches], highs[columns, stretches])
    distinct = np.unique(np.column_stack([columns, thresholds]), axis=0)
    return distinct[:, 0].astype(np.intp), distinct[:, 1]


def _roundest(lows: Array, highs: Array) -> Array:
    """For each stretch, a number with few digits that is above its low end and at most its high end."""
    exponents = np.floor(np.log10(highs - lows))
    roundest = highs
    for multiple in (1, 5, 10):
        # Dividing by a whole power of ten gives the float that the decimal is read as.
        up, down = 10 ** np.maximum(exponents, 0), 10 ** np.maximum(-exponents, 0)
        candidates = np.floor(highs * down / (up * multiple) + 1e-9) * multiple * up / down
        roundest = np.where((candidates > lows) & (candidates <= highs), candidates, roundest)
    return roundest + 0.0


def check_two_classes(name: str, data: DataView) -> None:
    if len(data.classes) > 2:
        raise FourfoldError(
            f"{name} is for two classes, and this table has {len(data.classes)}. Join some of them, or use additive."
        )
