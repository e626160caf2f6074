"""Rows that are copies of one another, as against rows that are equal by chance because their values are coarse.

A set of equal rows is unlikely if a Poisson count with the mean that chance gives would seldom be so large. That mean
is the larger of two estimates. One multiplies the shares of a row's values within its class, each raised by how well
an earlier feature predicts it. The other allows for any dependence: where rows are equal by chance, rows that differ in
just one feature are common too.

A table has copies if a good share of the sets of some class are unlikely. A few large sets are not enough, since
correlated features make some rows commonplace.
"""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.neighbourhoods import FINE_ROWS, is_fine

_FALSE_DISCOVERIES = 0.02
"""The share of the unlikely sets that may be due to chance (Benjamini and Hochberg)."""
_DEPENDENCE = 2
"""The estimate of chance is rough, so it is multiplied by this."""
_LEAST_UNLIKELY = 1 / 3
"""A class has copies if at least this share of its sets of equal rows are unlikely."""
_MOST_MIXED = 0.1
"""If more than this share of the unlikely sets mix their classes, chance was misjudged, as with derived columns."""
_MOST_FILLED = 0.5
_FEWEST_POSSIBLE = 25
_FIRST_COLUMNS = 3
_MOST_COLUMNS = 128
_MOST_ROWS = 20_000


def copies(survey: ff.Survey) -> ff.Guess | None:
    columns = np.array(survey.features, dtype=np.intp)
    if (originals := _originals(survey, columns)) is None:
        return None
    count = np.count_nonzero(originals != np.arange(len(originals)))
    how_many = "1 row is a copy" if count == 1 else f"{count:,} rows are copies"
    return ff.Guess(
        "copies",
        "some rows were taken for copies",
        f"{how_many} of others, so each stays with its original in every test.",
        originals=originals,
    )


def _originals(survey: ff.Survey, columns: ff.Indices) -> ff.Indices | None:
    """For each row, the position of the first row that it is a copy of, or its own. None if none is a copy.

    Copies may differ in one column, such as a record number, if that is the same column throughout.
    """
    if len(columns) < 2:
        return None
    # Rows that agree in all columns but one agree in every other column, from the first or from the second.
    suspects = np.flatnonzero(_repeated(survey, columns[::2]) | _repeated(survey, columns[1::2]))
    if not len(suspects):
        return None
    patterns = _Patterns(survey, columns, suspects)
    originals = patterns.originals()
    if (numbering := patterns.numbering_column()) is not None:
        others = _Patterns(survey, columns[columns != numbering], suspects).originals()
        if np.count_nonzero(others != suspects) > len(survey.rows) / 20:
            originals = others
    if (originals == suspects).all():
        return None
    first = np.arange(len(survey.rows))
    first[suspects] = originals
    return first


class _Patterns:
    """The distinct rows among some suspects, and how often each occurs."""

    def __init__(self, survey: ff.Survey, columns: ff.Indices, suspects: ff.Indices) -> None:
        self._table = survey.table
        self._rows = survey.rows
        self._sample = survey.rows[:: -(-len(survey.rows) // _MOST_ROWS)]
        self._y = survey.y
        self._suspects = suspects
        halves = [_row_keys(survey, suspects, half) for half in (columns[::2], columns[1::2])]
        keys, first, self._pattern, self._counts = np.unique(
            halves[0] + halves[1], return_index=True, return_inverse=True, return_counts=True
        )
        self._first = suspects[first]
        self._columns = columns[:: -(-len(columns) // _MOST_COLUMNS)]
        self._class, self._in_class = _commonest(self._pattern, self._y[suspects])
        # For each pattern and column, the rows of its class that differ from it in that column alone.
        self._near_misses = np.zeros((len(keys), len(self._columns)), dtype=np.int32)
        if not any(_recurring(half[first]).any() for half in halves):  # A near miss shares one half with its row.
            return
        firsts = self._rows[self._first]
        for place, column in enumerate(self._columns.tolist()):
            rest = keys - _cell_keys(self._table.values[firsts, column], column) + self._class.astype(np.uint64)
            alike = np.unique(rest, return_inverse=True)[1]
            self._near_misses[:, place] = np.bincount(alike, self._in_class)[alike] - self._in_class

    def numbering_column(self) -> int | None:
        """The column in which alone many rows differ from another, and more than in all the other columns together."""
        differing = np.count_nonzero(self._near_misses, axis=0)
        if len(differing) > 3 and differing.max() > max(len(self._rows) / 10, differing.sum() / 2):
            return int(self._columns[differing.argmax()])
        return None

    def originals(self) -> ff.Indices:
        """For each suspect, the first row that it is a copy of, or itself."""
        # Copies keep their class. A row that recurs in several classes is commonplace, as one of all zeros may be.
        strays = self._counts - self._in_class
        repeated = (self._counts > 1) & ((strays < 3) | (strays < self._in_class / 2))
        if repeated.any():
            repeated[repeated] = ~self._are_idle(self._first[repeated])
        if not repeated.any():
            return self._suspects
        # Each further column only makes a repeat less likely, and fine measurements settle it within a few.
        unlikely = self._unlikely(np.flatnonzero(repeated), self._columns[:_FIRST_COLUMNS])
        if not unlikely.all() and len(self._columns) > _FIRST_COLUMNS:
            unlikely = self._unlikely(np.flatnonzero(repeated), self._columns)
        evenly_mixed = unlikely & (2 * strays >= self._in_class)[repeated]
        if np.count_nonzero(evenly_mixed) > max(2, _MOST_MIXED * np.count_nonzero(unlikely)):
            return self._suspects
        classes = self._class[repeated]
        if not (np.bincount(classes, unlikely) >= _LEAST_UNLIKELY * np.maximum(np.bincount(classes), 1)).any():
            return self._suspects
        # In a table with copies, the doubtful repeats may be copies too.
        return np.where(repeated[self._pattern], self._first[self._pattern], self._suspects)

    def _are_idle(self, some: ff.Indices) -> ff.Mask:
        """Which of some rows measure nothing, as a dead or saturated unit does. Such rows recur by themselves.

        In all the finely measured columns they read the same, or else 0 or an end of the column's range.
        """
        few = self._table.cells(self._sample[:: -(-len(self._sample) // FINE_ROWS)], self._columns)
        if np.count_nonzero(fine := is_fine(few)) < 2:
            return np.zeros(len(some), dtype=bool)
        cells = self._table.cells(self._rows[some], self._columns[fine])
        # What is inside the range of a few rows is inside that of them all.
        if (idle := _measure_nothing(cells, few[:, fine])).any():
            return _measure_nothing(cells, self._table.cells(self._sample, self._columns[fine]))
        return idle

    def _unlikely(self, repeated: ff.Indices, columns: ff.Indices) -> ff.Mask:
        """Which of these patterns are repeated more than chance explains, by their values in some columns."""
        distinct = np.ones(len(self._rows), dtype=bool)
        distinct[self._suspects] = False
        distinct[self._first] = True
        classes = self._class[repeated]
        shares = self._shares(self._first[repeated], classes, np.flatnonzero(distinct), columns)
        # A commonplace row counts only once among the distinct ones, so its values are looked for in all the rows too.
        in_all_rows = self._shares(self._first[repeated], classes, np.arange(len(self._rows)), columns)
        given_earlier = np.minimum(
            np.maximum(shares, in_all_rows) * _narrowing(self._table.cells(self._sample, columns)), 1
        )
        from_shares = np.bincount(self._y)[classes] * given_earlier.prod(axis=1)
        odds_of_differing = np.maximum((1 / shares - 1).sum(axis=1), 1e-9)
        from_near_misses = self._near_misses[repeated].sum(axis=1) / odds_of_differing
        # Most rows have no near miss even where near misses are common, so the rate of the whole table is a floor.
        overall = self._near_misses.sum() / np.count_nonzero(distinct) / np.median(odds_of_differing)
        floor = max(overall, np.quantile(from_near_misses, 0.75))
        mean = _DEPENDENCE * np.maximum(np.maximum(from_shares, from_near_misses), floor)
        log_chance = _log_poisson_tail(np.maximum(self._in_class[repeated] - 1, 1), mean)
        unlikely = np.zeros(len(repeated), dtype=bool)
        class_sizes = np.bincount(self._y[distinct], minlength=classes.max() + 1)
        chances = shares.prod(axis=1)
        for label in np.unique(classes).tolist():
            own = classes == label
            tried = max(class_sizes[label], np.count_nonzero(own))
            # Where so few rows are possible that most of them occur, the distinct ones do not show how common each is.
            filled = max(tried, _FEWEST_POSSIBLE) * chances[own]
            if filled.max() > _MOST_FILLED and np.median(filled) > _MOST_FILLED:
                continue
            ordered = np.sort(log_chance[own])
            passing = ordered < np.log(_FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / tried)
            unlikely[own] = log_chance[own] <= ordered[passing].max(initial=-np.inf)
        return unlikely

    def _shares(self, some: ff.Indices, classes: ff.Indices, distinct: ff.Indices, columns: ff.Indices) -> ff.Array:
        """For each cell of some rows, the share of the distinct rows with its value, in its class or else in all."""
        sample = distinct[:: -(-len(distinct) // _MOST_ROWS)]
        class_sizes = np.bincount(self._y[sample], minlength=self._y.max() + 1)[classes]
        cells = self._table.cells(self._rows[some], columns)
        labels = self._y[sample].astype(np.uint64)
        rows = self._rows[sample]
        shares = np.empty(cells.shape)
        for place, column in enumerate(columns.tolist()):
            own = _cell_keys(cells[:, place], column)
            order = own.argsort()  # A search is several times as quick for keys that come in order.
            own = own[order]
            others = _cell_keys(self._table.values[rows, column], column)
            ordered = np.sort(others)
            # The cell's own row counts only as far as values recur in this column at all.
            recurrence = max(np.count_nonzero(_beside_an_equal(ordered)) / len(sample), 0.05)
            in_all = (np.maximum(_occurrences(own, ordered) - 1, 0) + recurrence) / len(sample)
            in_class = _occurrences(own + classes[order].astype(np.uint64), np.sort(others + labels))
            shares[order, place] = np.maximum(in_all, (in_class - 1) / np.maximum(class_sizes[order] - 1, 1))
        # Values go missing together, so they prove nothing.
        return np.where(np.isnan(cells), 1, shares)


def _measure_nothing(cells: ff.Array, sample: ff.Array) -> ff.Mask:
    inside = (cells > np.fmin.reduce(sample)) & (cells < np.fmax.reduce(sample)) & (cells != 0)
    return np.asarray(~inside.any(axis=1) | (cells == cells[:, :1]).all(axis=1))


def _narrowing(cells: ff.Array) -> ff.Array:
    """For each column, how many times smaller its spread is, given the earlier one that predicts it best."""
    ranks = np.empty(cells.shape[::-1])
    for rank, column in zip(ranks, cells.T, strict=True):
        order = column.argsort()
        ordered = column[order]
        rank[order] = np.searchsorted(ordered, ordered)
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-12)
    explained = np.tril(ranks @ ranks.T, -1) ** 2
    return np.asarray(1 / np.sqrt(np.maximum(1 - explained.max(axis=1), 1e-4)))


def _commonest(patterns: ff.Indices, y: ff.Indices) -> tuple[ff.Indices, ff.Indices]:
    """For each pattern, the commonest class of its rows, and how many of them have it."""
    classes = int(y.max()) + 1
    pairs, counts = np.unique(patterns * classes + y, return_counts=True)
    order = np.lexsort((-counts, pairs // classes))
    best = order[np.flatnonzero(np.diff(pairs[order] // classes, prepend=-1))]
    return pairs[best] % classes, counts[best]


def _log_poisson_tail(count: ff.Indices, mean: ff.Array) -> ff.Array:
    """The logarithm of the chance that a Poisson variable reaches a count."""
    from scipy.special import pdtrc

    return np.asarray(np.log(pdtrc(count - 1, mean) + 1e-300))


def _repeated(survey: ff.Survey, columns: ff.Indices) -> ff.Mask:
    """The rows that equal another in these columns. Most tables are cleared by the first few."""
    places = np.arange(len(survey.rows))
    keys: ff.Indices = np.zeros(len(places), dtype=np.uint64)
    start = 0
    while len(places) and start < len(columns):
        stop = 4 * start + 1
        keys += _row_keys(survey, places, columns[start:stop])
        recurring = _recurring(keys)
        places = places[recurring]
        keys = keys[recurring]
        start = stop
    repeated = np.zeros(len(survey.rows), dtype=bool)
    repeated[places] = True
    return repeated


def _recurring(keys: ff.Indices) -> ff.Mask:
    """Which keys occur more than once."""
    recurring = _beside_an_equal(np.sort(keys))
    if recurring.any():
        recurring[keys.argsort()] = recurring.copy()
    return recurring


def _beside_an_equal(ordered: ff.Indices) -> ff.Mask:
    equal = np.zeros(len(ordered) + 1, dtype=bool)
    equal[1:-1] = ordered[1:] == ordered[:-1]
    return equal[1:] | equal[:-1]


def _row_keys(survey: ff.Survey, places: ff.Indices, columns: ff.Indices) -> ff.Indices:
    """A hash of each row: the sum of its cells' hashes, so that one column can be taken out again."""
    rows = survey.rows[places]
    keys = np.empty(len(rows), dtype=np.uint64)
    step = max(1, (1 << 15) // max(len(columns), 1))
    for start in range(0, len(rows), step):
        cells = survey.table.cells(rows[start : start + step], columns)
        keys[start : start + step] = np.einsum("ij->i", _cell_keys(cells, columns))
    return keys


def _cell_keys(cells: ff.Array, columns: ff.Indices | int) -> ff.Indices:
    """A hash of each cell's value and column. Missing values are equal, and so are 0 and −0."""
    bits = np.fmin(cells + 0.0, np.inf).view(np.uint64)
    bits += np.asarray(columns, dtype=np.uint64) << np.uint64(8)
    for _ in range(3):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(bits)


def _occurrences(keys: ff.Indices, ordered: ff.Indices) -> ff.Indices:
    return np.searchsorted(ordered, keys, "right") - np.searchsorted(ordered, keys, "left")
