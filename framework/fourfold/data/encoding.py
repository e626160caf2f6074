"""From a Table's cells to numbers with no missing values."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.frames import as_number, spelled
from fourfold.data.gross import Limits
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.records import record

MOST_LEVELS = 10_000
MISSING_LEVEL = ""
"""The level of a missing value in a text column."""
_ROWS_FOR_A_MEDIAN = 25_000


@record("fourfold.Categories")
class Categories:
    """A text feature: one indicator column for each entry of `levels`. Rare levels share an entry.

    A level that training did not see goes to column `unseen`: the rare levels' if there is one, else the commonest.
    """

    levels: tuple[tuple[str, ...], ...]
    unseen: int

    @classmethod
    def learn(cls, name: str, codes: Array, levels: Sequence[str]) -> "Categories":
        counts = np.bincount(np.nan_to_num(codes, nan=len(levels)).astype(np.intp), minlength=len(levels) + 1)
        if (seen := np.count_nonzero(counts)) > MOST_LEVELS:
            raise FourfoldError(
                f'The text feature "{name}" has {seen:,} levels, and the limit is {MOST_LEVELS:,}. '
                "Ignore it, or make it the group."
            )
        fewest = max(min(5, len(codes) // 20), len(codes) / 200, 1)
        words = [*levels, MISSING_LEVEL]
        common = np.flatnonzero(counts >= fewest)
        rare = tuple(words[code] for code in np.flatnonzero((counts > 0) & (counts < fewest)))
        entries = tuple((words[code],) for code in common) + ((rare,) if rare else ())
        return cls(entries, unseen=len(common) if len(rare) > 1 or not len(common) else int(counts[common].argmax()))

    def column_names(self, feature: str) -> list[str]:
        return [f"{feature}={'(rare)' if len(entry) > 1 else entry[0] or '(missing)'}" for entry in self.levels]

    @property
    def by_number(self) -> dict[float, str]:
        """The level that each number stands for, since another program may have written 01 as 1, or True as 1.

        It is empty if two levels spell one number.
        """
        pairs = [
            (number, level) for entry in self.levels for level in entry if (number := as_number(level)) is not None
        ]
        return dict(pairs) if len(dict(pairs)) == len(pairs) else {}

    def columns(self, codes: Array, levels: Sequence[str] | None) -> Indices:
        """The indicator of each cell, or −1 for a level not seen. Without `levels`, the cells are numbers."""
        missing = np.isnan(codes)
        if levels is None:
            distinct, positions = np.unique(np.where(missing, 0, codes), return_inverse=True)
            codes = positions.astype(float)
            levels = [spelled(number) for number in distinct]
        known = {level: column for column, entry in enumerate(self.levels) for level in entry}
        words = [*levels, MISSING_LEVEL]
        cells = np.where(missing, len(levels), codes).astype(np.intp)
        lookup = np.array([known.get(word, -1) for word in words])
        if unknown := np.unique(cells[lookup[cells] < 0]).tolist():
            numbers: dict[float | None, int] = {number: known[level] for number, level in self.by_number.items()}
            lookup[unknown] = [numbers.get(as_number(words[code]), -1) for code in unknown]
        return np.asarray(lookup[cells])


@record("fourfold.Encoding")
class Encoding:
    """How each of some features becomes columns: missing numbers take the median, and text becomes indicators.

    `limits` holds, by name, those of the features that had gross values in training. A fill of NaN leaves a missing
    number to the rule. The features that are `telling` have a fill that was learned from the classes of their blanks.
    """

    features: tuple[str, ...]
    fills: Array
    categories: tuple[Categories | None, ...]
    limits: dict[str, Limits] = attrs.field(factory=dict)
    telling: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls, table: Table, rows: Indices, positions: Sequence[int], limits: Mapping[str, Limits] | None = None
    ) -> "Encoding":
        names = tuple(table.names[position] for position in positions)
        fills = _fills(table, rows, positions)
        own = {name: limits[name] for name in names if name in limits} if limits else {}
        for feature, name in enumerate(names):
            if name in own:
                fills[feature] = np.nanmedian(own[name].read(table.values[rows, positions[feature]]))
        categories = tuple(
            Categories.learn(name, table.values[rows, position], table.levels[name]) if name in table.levels else None
            for name, position in zip(names, positions, strict=True)
        )
        return cls(names, fills, categories, own)

    def keeping_missing(self, table: Table, rows: Indices, positions: Sequence[int]) -> "Encoding":
        """The same, but a number that is missing in some of these rows is not filled in: it stays NaN."""
        missing = np.zeros(len(positions), dtype=bool)
        for some in np.array_split(rows, 1 + len(rows) * len(positions) // (1 << 18)):
            missing |= np.isnan(table.cells(some, positions)).any(axis=0)
        for feature, limits in self._limited():
            missing[feature] |= bool(limits.codes)
        return attrs.evolve(self, fills=np.where(missing, np.nan, self.fills))  # type: ignore[misc]

    def with_telling_fills(self, fills: Mapping[str, float]) -> "Encoding":
        """The same, with these fills in place of the medians of some features."""
        changed = np.array([fills.get(name, median) for name, median in zip(self.features, self.fills, strict=True)])
        for feature, limits in self._limited():
            changed[feature] = np.clip(changed[feature], limits.low, limits.high)
        telling = tuple(name for name in self.features if name in fills)
        return attrs.evolve(self, fills=changed, telling=telling)  # type: ignore[misc]

    @property
    def learned_blanks(self) -> Mask:
        """The features in which a missing number is evidence."""
        telling = np.array([name in self.telling for name in self.features], dtype=bool)
        return np.asarray(np.isnan(self.fills) | telling)

    @property
    def widths(self) -> list[int]:
        return [1 if categories is None else len(categories.levels) for categories in self.categories]

    @property
    def starts(self) -> Indices:
        """The first column of each feature, and last the number of columns."""
        return np.cumsum([0, *self.widths])

    @property
    def column_names(self) -> list[str]:
        pairs = zip(self.features, self.categories, strict=True)
        return [column for name, text in pairs for column in (text.column_names(name) if text else [name])]

    def apply(self, table: Table, rows: Indices, positions: Sequence[int]) -> Array:
        """The encoded rows."""
        cells = table.cells(rows, positions)
        numeric = np.array([text is None for text in self.categories], dtype=bool)
        if (missing := np.isnan(cells)).any():
            np.copyto(cells, self.fills, where=missing & numeric)
        for feature, limits in self._limited():
            cells[:, feature] = np.nan_to_num(limits.read(cells[:, feature]), nan=self.fills[feature])
        if numeric.all():
            return cells
        starts = self.starts
        X = np.zeros((len(rows), starts[-1]))
        X[:, starts[:-1][numeric]] = cells[:, numeric]
        for feature, text in enumerate(self.categories):
            if text is not None:
                columns = text.columns(cells[:, feature], table.levels.get(table.names[positions[feature]]))
                X[np.arange(len(rows)), starts[feature] + np.where(columns < 0, text.unseen, columns)] = 1
        return X

    def guessed(self, table: Table, cells: Array, positions: Sequence[int]) -> Mask:
        """Rows x features: the numbers that take the median, and the cells of a level that training did not see."""
        guessed: Mask = np.isnan(cells) & ~self.learned_blanks
        for feature, text in enumerate(self.categories):
            if text is not None:
                levels = table.levels.get(table.names[positions[feature]])
                guessed[:, feature] = text.columns(cells[:, feature], levels) < 0
        return guessed

    def blank(self, cells: Array) -> Mask:
        """Rows x features: the missing numbers."""
        return np.asarray(np.isnan(cells) & np.array([text is None for text in self.categories], dtype=bool))

    def gross(self, cells: Array) -> Mask:
        """Rows x features: the codes, and the values that are outside their limits."""
        gross = np.zeros(cells.shape, dtype=bool)
        for feature, limits in self._limited():
            gross[:, feature] = limits.outside(cells[:, feature])
        return gross

    def _limited(self) -> list[tuple[int, Limits]]:
        return [(feature, self.limits[name]) for feature, name in enumerate(self.features) if name in self.limits]


def _fills(table: Table, rows: Indices, positions: Sequence[int]) -> Array:
    """The median of each column. Of very many rows a sample will do, for a column that is mostly known."""
    sample = rows
    if len(rows) > 2 * _ROWS_FOR_A_MEDIAN:
        sample = rows[np.sort(np.random.default_rng(0).choice(len(rows), _ROWS_FOR_A_MEDIAN, replace=False))]
    fills = np.empty(len(positions))
    step = max(1, (1 << 21) // len(sample))
    for start in range(0, len(positions), step):
        cells = table.cells(sample, positions[start : start + step])
        fills[start : start + step] = medians(cells)
        if sample is not rows:
            for place in (start + np.flatnonzero(np.isnan(cells).mean(axis=0) > 0.5)).tolist():
                fills[place] = medians(table.cells(rows, [positions[place]]))[0]
    return fills


def medians(cells: Array) -> Array:
    """The median of each column's known values, or 0 where it has none."""
    ordered = np.sort(np.ascontiguousarray(cells.T), axis=1)  # Missing values sort last.
    known = (ordered == ordered).sum(axis=1)
    columns = np.arange(len(ordered))
    return np.asarray(np.nan_to_num((ordered[columns, (known - 1) // 2] + ordered[columns, known // 2]) / 2))
