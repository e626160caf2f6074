"""The cases on which a system is tested: where they come from, how alike they are, and how they were split."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data.counts import pieces_of
from fourfold.data.dataset import Dataset, of_view, partial_dataset
from fourfold.data.facts import read_groups, read_time, read_weights
from fourfold.data.frames import as_table, frame_names, own_names, spelled, training_names
from fourfold.data.grouping import name_groups, own_groups_for_missing
from fourfold.data.labels import as_column, class_position, encode_labels
from fourfold.data.receiving import learned_on
from fourfold.data.recordings import Recordings
from fourfold.data.roles import ID
from fourfold.data.table import ROW_NAMES, Table
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, FourfoldWarning, counted, listing
from fourfold.model.schema import InputSchema
from fourfold.options import option

_MOST_FEATURES = 30


@attrs.frozen(eq=False, slots=False)
class Cases:
    """Each case's position in its `table`, class, weight and group.

    The groups are subjects if they have `group_names`. Cases that are copies of one another share a number in `copies`.
    `ids` are the columns of the table that name its rows. A row with a count is dealt into several pieces, and `counts`
    has the number of independent cases in each.
    """

    table: Table
    rows: Indices
    y: Indices
    weights: Array
    groups: Indices | None
    group_names: Mapping[int, str]
    copies: Indices | None
    ids: tuple[str, ...] = ()
    counts: Array | None = None
    seed: int = 0

    @classmethod
    def of(cls, data: Dataset) -> "Cases":
        weights = np.ones(len(data)) if data.weights is None else data.weights
        problem = data.problem
        ids = [name for name, why in problem.excluded.items() if why == ID and name != ROW_NAMES]
        ids += [name for fact, name in problem.fact_columns.items() if fact == "groups"]
        cases = cls(problem.table, data.rows, data.y, weights, data.groups, problem.group_names, copies_in(data))
        return attrs.evolve(cases, ids=tuple(ids), counts=data.row_facts.case_counts, seed=data.seed)

    def in_pieces(self, table: Table, features: Sequence[int], time: Array | None) -> "Cases":
        """The same cases, with any counts dealt out. The `features` of a `table` and the `time` tell its rows apart."""
        subjects = self.groups if self.group_names else None
        others = [] if time is None else [time[self.rows]]
        others += [] if subjects is None else [subjects.astype(float)]
        if (pieces := pieces_of(table, self.rows, self.y, self.weights, features, others)) is None:
            return self
        return attrs.evolve(
            self,
            rows=self.rows[pieces.rows],
            y=self.y[pieces.rows],
            weights=pieces.weights,
            groups=None if subjects is None else subjects[pieces.rows],
            copies=None,
            counts=pieces.counts,
        )

    @cached_property
    def learned_table(self) -> Table:
        """The `table`, with the features that its receptor learns filled in as they are for the final rule."""
        if self.table.reception is None or not self.table.reception.learning:
            return self.table
        return learned_on(self.table, self.rows, self.y, self.seed)

    @cached_property
    def one_class_each(self) -> bool:
        """Whether no group holds rows of several classes."""
        if self.groups is None:
            return True
        return len(np.unique(self.groups * (self.y.max() + 1) + self.y)) == len(np.unique(self.groups))

    def likeness(self, usage: Mapping[str, float]) -> float:
        """The correlation between two rows of one subject, as a mean over the features by how often each is used.

        `usage` has the commonest first.
        """
        used = [name for name, share in usage.items() if share and name in self.table.names][:_MOST_FEATURES]
        if self.groups is None or not self.group_names or not used:
            return 0.0
        columns = (self.learned_table.values[self.rows, self.table.names.index(name)] for name in used)
        correlations = [intraclass_correlation(values, self.y, self.groups) for values in columns]
        return float(np.average(correlations, weights=[usage[name] for name in used]))


def separate_cases(data: Dataset, test: Any) -> tuple[Any, Cases]:
    """A test table and its cases. The columns that gave the training table's facts give these too."""
    own = of_view(test, {}).problem if isinstance(test, DataView) else None
    if own is None and not (isinstance(test, tuple | list) and len(test) == 2):
        raise FourfoldError("test must be a Dataset, or a pair (X, y).")
    X, labels = test if own is None else (own.table, own.labels)
    if (count := X.shape[0] if hasattr(X, "shape") and not isinstance(X, Recordings) else len(X)) != len(labels):
        raise FourfoldError(f"The test table has {count:,} rows but {len(labels):,} labels.")
    y = classes_of(data.classes, as_column(labels, count, "The test's y"))
    for fact in ("priors", "loss") if own else ():
        if getattr(own, fact) is not None and not np.array_equal(getattr(own, fact), getattr(data.problem, fact)):
            raise FourfoldError(f"The test Dataset has its own {fact}. Give the {fact} with the training table.")

    def source(fact: str) -> tuple[Table, Any] | None:
        """A table, and the column or values that give a fact for the test rows."""
        if own is not None and (own.has_subjects if fact == "groups" else getattr(own, fact) is not None):
            return own.table, own.fact_columns.get(fact, own.facts.get(fact))
        name = data.problem.fact_columns.get(fact)
        if name is not None and (column := _column_for(name, data.problem.table, X)) is not None:
            return as_table(X, only=[column]), column
        if (data.problem.has_subjects if fact == "groups" else data.has(fact)) and (name or fact != "weights"):
            wanted = f'the column "{name}"' if name else f"{fact} of its own, as a Dataset"
            undo = f" Or use {option('groups', False)}." if fact == "groups" else ""
            raise FourfoldError(f"The {fact} cannot be honoured. Give the test table {wanted}.{undo}")
        return None

    weights = None if (found := source("weights")) is None else read_weights(*found)
    subjects = source("groups")
    groups = None if subjects is None else _groups(data, *subjects)
    time = None if (found := source("time")) is None else read_time(*found)
    if time is not None and data.time is not None and not time.min() > data.time.max():
        raise FourfoldError("The time cannot be honoured: every test row must be later than the training rows.")
    weights = np.ones(len(y)) if weights is None else weights
    rows = labelled_rows(y, weights)
    table = _measurements(data, X)
    independent = data.problem.facts.get("groups") is False or (own is not None and own.facts.get("groups") is False)
    copies = None if independent else copies_among(table, rows, table.names, y[rows])
    if subjects is None or groups is None:
        cases = Cases(table, rows, y[rows], weights[rows], copies, {}, copies)
    else:
        names = name_groups(*subjects, rows, groups[rows])
        cases = Cases(table, rows, y[rows], weights[rows], groups[rows], names, copies)
    return X, cases.in_pieces(table, range(len(table.names)), time)


def labelled_rows(y: Indices, weights: Array) -> Indices:
    """The test rows that have a label and some weight."""
    if not len(rows := np.flatnonzero((y >= 0) & (weights > 0))):
        raise FourfoldError("The test table has no rows with a label.")
    if unlabelled := int(np.count_nonzero(y < 0)):
        warnings.warn(f"Left out {counted(unlabelled, 'test row')} with no label.", FourfoldWarning, stacklevel=5)
    return rows


def _column_for(name: str, training: Table, X: Any) -> str | None:
    """What a test table calls a column of the training table, if it has that column."""
    names = training_names(X, training.names, training.named, training.numbered, [name]) or ()
    return own_names(X)[names.index(name)] if name in names else None


def table_of(data: Dataset, X: Any) -> Table:
    """The usable features of a test table, under their names in the training table."""
    return _schema(data).table_of(X)


def training_rows_among(data: Dataset, X: Any, cases: Cases) -> Mask | None:
    """Which cases are training rows, if far more are than the training rows' own coincidences would explain."""
    schema = _schema(data)
    try:
        table = schema.table_of(X)
    except FourfoldError:  # It holds only the measurements that were chosen, which are too few to judge by.
        return None
    test = schema.encoding.apply(table, cases.rows, range(len(table.names)))
    view = data if data.problem.table.reception is None else TrainingSet(data).view
    seen = _matched(view, test, 1)
    chance = float(_matched(view, view.X[:: max(1, len(data) // 20_000)], 2).mean())
    margin = 0.02 + 3 * np.sqrt(chance * (1 - chance) / min(len(seen), len(data)))
    return seen if seen.mean() > chance + margin else None


def _matched(data: DataView, X: Array, times: int) -> Mask:
    """Which rows equal so many of the training rows, to the digits that any file keeps.

    Equal rows are neighbours along any direction, so only a few are compared with each.
    """
    direction = np.random.default_rng(0).normal(size=X.shape[1]) / data.spread
    own, others = ((each @ direction) for each in (data.X, X))
    order = np.argsort(own)
    places = np.searchsorted(own[order], others)
    counts = np.zeros(len(X), dtype=int)
    for near in (places + shift for shift in range(-4, 4)):
        close = (np.abs(data.X[order[near % len(order)]] - X) <= 1e-4 * data.spread).all(axis=1)
        counts += close & (near >= 0) & (near < len(order))
    return counts >= times


def _measurements(data: Dataset, X: Any) -> Table:
    """The usable features of a test table or, if it holds only those that were chosen, these."""
    try:
        return table_of(data, X)
    except FourfoldError:
        given = frame_names(X)
        return as_table(X, only=None if given is None else [name for name in given if name in data.variables])


def _schema(data: Dataset) -> InputSchema:
    return InputSchema.of(TrainingSet(data), data.problem.positions)


def classes_of(classes: Labels, labels: Labels) -> Indices:
    """The position of each label among the classes, or −1 where it is missing."""
    seen, codes = encode_labels(labels)
    return np.array([*(class_position(classes, label, "the test table") for label in seen), -1])[codes]


def _groups(data: Dataset, test: Table, given: Any) -> Indices:
    problem = data.problem
    own = problem.fact_columns.get("groups", problem.facts.get("groups"))
    if problem.has_subjects and (shared := _subjects(problem.table, own) & _subjects(test, given)):
        raise FourfoldError(
            f"The test table shares {listing(sorted(shared), most=3)} with the training table, so the groups cannot "
            f"be honoured. To test on known subjects, use {option('groups', False)}."
        )
    return own_groups_for_missing(read_groups(test, given))


def _subjects(table: Table, given: Any) -> set[str]:
    if not isinstance(given, str):
        return {spelled(value) for value in encode_labels(as_column(given, len(table), "groups"))[0]}
    values = np.unique(table.values[:, table.names.index(given)])
    levels = table.levels.get(given)
    return {levels[int(value)] if levels else spelled(value) for value in values[values == values]}


@attrs.frozen
class Splitting:
    """`count` is the number of splits in one repeat. `grouped` says that whole groups were held out."""

    scheme: Literal["folds", "leave_one_out", "time", "train", "test"]
    count: int = 1
    repeats: int = 1
    grouped: bool = False


_MOST_ROWS = 20_000


def copies_in(data: Dataset) -> Indices | None:
    """A number for each row, which its copies share; None if there are no copies."""
    if data.row_facts.case_counts is not None:  # Its equal rows were found to be independent cases.
        return None
    if not data.problem.has_subjects:
        return data.groups
    # The copies were merged into the subjects, so they are sought again without those.
    table = data.problem.table
    return copies_among(table, data.rows, [table.names[position] for position in data.problem.positions], data.y)


def copies_among(table: Table, rows: Indices, names: Sequence[str], y: Indices) -> Indices | None:
    """The same for some rows and columns of any table. `y` holds the classes of those rows."""
    if not names:
        return None
    positions = {name: position for position, name in enumerate(table.names)}
    values = table.values[rows[:, None], np.array([positions[name] for name in names])]
    levels = {name: table.levels[name] for name in names if name in table.levels}
    return partial_dataset(Table(tuple(names), values, levels), y, keep=list(names)).groups


def intraclass_correlation(values: Array, y: Indices, groups: Indices) -> float:
    """The correlation between two rows of one group and class, from 0 to 1, by analysis of variance on ranks."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    values = values[rows]
    y = y[rows]
    ranks = np.zeros(len(rows))
    for label in (labels := np.unique(y).tolist()):
        own = values[y == label]
        ordered = np.sort(own)
        ranks[y == label] = (np.searchsorted(ordered, own) + np.searchsorted(ordered, own, "right")) / len(own) - 1
    cells = np.unique(groups[rows] * (y.max(initial=0) + 1) + y, return_inverse=True)[1]
    sizes = np.bincount(cells)
    if not len(labels) < len(sizes) < len(rows) or not ranks.any():
        return 0.0
    means = np.bincount(cells, ranks) / sizes
    between = sizes @ means**2 / (len(sizes) - len(labels))
    within = np.square(ranks - means[cells]).sum() / (len(rows) - len(sizes))
    typical_size = (len(rows) - (sizes[cells] / np.bincount(y)[y]).sum()) / (len(sizes) - len(labels))
    return max(float((between - within) / (between + (typical_size - 1) * within)), 0.0) if between else 0.0
