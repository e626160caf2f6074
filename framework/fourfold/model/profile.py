"""A summary of the chosen features in training, against which new cases are checked. It holds no row."""

from typing import TypeAlias

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.encoding import Encoding
from fourfold.data.splits import Split
from fourfold.model.envelope import Envelope
from fourfold.model.reading import Reading
from fourfold.numerics.sampling import design_effect
from fourfold.records import record

_QUANTILES = 0.1, 0.3, 0.5, 0.7, 0.9
_COMMON = 0.05

_Tallies: TypeAlias = tuple[tuple[Indices, ...], Array]


@record("fourfold.Profile")
class Profile:
    """`numeric` are the positions of the features that are numbers, and `envelope` is of those.

    `codes` has, for each of them, the gross values that training repeated. `edges` cut each into bins. `counts` has,
    for every feature, the training rows in each bin or category; for a number, the last are those that lack it.
    `design_effects` says for each how many of those rows were worth one independent case.
    `blank_is_a_case` says that rows with nothing measured were common in training, and that the rule learned from them.
    """

    numeric: Indices
    envelope: Envelope | None
    codes: tuple[tuple[float, ...], ...]
    edges: Array
    counts: tuple[Indices, ...]
    design_effects: Array
    blank_is_a_case: bool

    @classmethod
    def of(
        cls, reading: Reading, encoding: Encoding, y: Indices, splits: list[Split], groups: Indices | None
    ) -> "Profile":
        numeric = np.flatnonzero([text is None for text in encoding.categories])
        codes = []
        for feature in numeric.tolist():
            values, times = np.unique(reading.cells[reading.gross[:, feature], feature], return_counts=True)
            codes.append(tuple(values[times > 1].tolist()))
        numbers = np.where(reading.gross, np.nan, reading.cells)[:, numeric]
        envelope = Envelope.fit(numbers, y, splits) if len(numeric) else None
        ordered = np.sort(numbers, axis=0)  # Missing values sort last.
        places = (np.array(_QUANTILES)[:, None] * ((ordered == ordered).sum(axis=0) - 1)).astype(np.intp)
        # Each edge lies between two values, and so is no row's own.
        lower = np.take_along_axis(ordered, places, axis=0)
        edges = np.fmax(
            lower, (lower + np.take_along_axis(ordered, np.minimum(places + 1, len(ordered) - 1), axis=0)) / 2
        ).T
        blank = np.isnan(reading.cells).all(axis=1)
        learned = blank.mean() >= _COMMON and not reading.guessed[blank].any()
        return cls(
            numeric, envelope, tuple(codes), edges, *_tallies(reading, encoding, numeric, edges, groups), bool(learned)
        )

    def unusual(self, reading: Reading) -> Mask:
        """Rows x features: the cells that put a case far outside the training rows."""
        blamed = np.zeros(reading.cells.shape, dtype=bool)
        if self.envelope is not None:
            numbers = reading.cells[:, self.numeric]
            for place, codes in enumerate(self.codes):
                if codes:
                    numbers[np.isin(numbers[:, place], codes), place] = np.nan
            blamed[:, self.numeric] = self.envelope.unusual(numbers)
        return blamed

    def tallies_of(self, reading: Reading, encoding: Encoding, groups: Indices | None) -> _Tallies:
        """`counts` and `design_effects`, for other cases."""
        return _tallies(reading, encoding, self.numeric, self.edges, groups)

    def median(self, feature: int) -> float:
        """Of a feature that is a number."""
        assert self.envelope is not None
        return float(self.envelope.median[self.numeric.tolist().index(feature)])


def _tallies(reading: Reading, encoding: Encoding, numeric: Indices, edges: Array, groups: Indices | None) -> _Tallies:
    starts = encoding.starts
    cuts = dict(zip(numeric.tolist(), edges, strict=True))
    counts = []
    effects = []
    for feature, width in enumerate(encoding.widths):
        if feature in cuts:
            cells = reading.cells[:, feature]
            bins = np.where(np.isnan(cells), len(_QUANTILES) + 1, np.searchsorted(cuts[feature], cells))
        else:
            bins = reading.encoded[:, starts[feature] : starts[feature + 1]].argmax(axis=1)
        counts.append(np.bincount(bins, minlength=len(_QUANTILES) + 2 if feature in cuts else width))
        effects.append(design_effect(bins, groups))
    return tuple(counts), np.array(effects)
