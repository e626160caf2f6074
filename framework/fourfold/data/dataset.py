"""The Dataset: labelled rows with the facts of their problem."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, Unpack, cast

import numpy as np

from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data.encoding import Encoding
from fourfold.data.facts import Facts
from fourfold.data.gross import FarValues, Limits, far_values
from fourfold.data.group_names import name_groups
from fourfold.data.labels import as_column, class_position
from fourfold.data.missing import MissingCodes
from fourfold.data.prices import total_price
from fourfold.data.problem import Problem, pose
from fourfold.data.screening import useless_columns
from fourfold.data.space import Space
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, counted
from fourfold.numerics.moments import Moments


class Dataset:
    """Labelled rows, and the facts of the problem (see `Facts`).

    X is an array, a list of rows, or a pandas or polars frame. A part sees it encoded: `X` is float64 with no gaps,
    and `y` holds positions in `classes`. A *feature* is one measurement, and owns one *column* of X or, if it is
    text, several. A Dataset never changes; its methods give new ones that share its work.
    """

    problem: Problem
    rows: Indices
    """The position of each row in the table as it was given."""
    y: Indices
    classes: Labels
    seed: int = 0
    label: str | None = None
    """The name of the class column, if the table came from a file."""
    limits: Mapping[str, Limits] | None = None
    """The limits of the features whose gross values are not taken as they are."""
    _priors: Array | None
    _loss: Array | str | None
    _cut: str = ""
    """What has been cut from the table as it was given: "rows", or "columns" and perhaps rows too."""
    _derive_moments: Callable[[], Moments | None] | None = None

    def __init__(self, X: Any, y: Any, **facts: Unpack[Facts]) -> None:
        self._hold(pose(X, y, facts))

    @classmethod
    def cut_from_a_table(cls, X: Any, y: Any, **facts: Unpack[Facts]) -> "Dataset":
        """The training side of someone else's split, or a batch of new rows. It may have one class, or one row."""
        data = object.__new__(cls)
        data._hold(pose(X, y, facts, whole=False))
        return data

    def _hold(self, problem: Problem) -> None:
        self.problem = problem
        self.rows, self.y, self.classes = problem.rows, problem.y[problem.rows], problem.classes
        self._priors, self._loss = problem.priors, problem.loss
        self.notes = problem.notes

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        sizes = counted(len(self), "row"), counted(len(self.features), "feature"), f"{len(self.classes)} classes"
        return f"<Dataset: {', '.join(sizes)}>"

    def __getstate__(self) -> dict[str, Any]:
        """Workers get a whole Dataset without what was worked out from it, and cut their own folds."""
        return {name: vars(self)[name] for name in _IDENTITY if name in vars(self)}

    # The columns

    @cached_property
    def X(self) -> Array:
        return self.space.matrix()

    @property
    def labels(self) -> Labels:
        return self.classes[self.y]

    def positions_in(self, classes: Labels) -> Indices:
        """Each row's position among other classes, such as those that a rule has learned."""
        used = np.unique(self.y).tolist()
        found = np.array([class_position(classes, self.classes[each], "the new rows") for each in used], dtype=np.intp)
        return found[np.searchsorted(used, self.y)]

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the usable features."""
        return self.space.features

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.space.column_names

    @property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        """The columns of each feature."""
        return self.space.blocks

    @property
    def required(self) -> tuple[int, ...]:
        """The features that must be kept."""
        return self.space.required

    def columns_of(self, features: Iterable[int]) -> tuple[int, ...]:
        if len(self.features) == len(self.column_names):
            return tuple(features)
        return tuple(column for feature in features for column in self.blocks[feature])

    def features_of(self, columns: Sequence[int]) -> tuple[int, ...]:
        """The features that own these columns, ascending."""
        return tuple(sorted(set(self.space.owners.take(np.asarray(columns, dtype=np.intp)).tolist())))

    @property
    def ignored(self) -> dict[str, str]:
        """The columns of the table that are not usable features, each with the reason."""
        table = self.problem.table
        reasons = {**self.problem.excluded, **{table.names[position]: why for position, why in self._useless.items()}}
        return {name: reasons[name] for name in table.names if name in reasons}

    @cached_property
    def positions(self) -> tuple[int, ...]:
        """Where each usable feature is in the table."""
        return tuple(position for position in self.problem.candidates if position not in self._useless)

    @cached_property
    def _useless(self) -> dict[int, str]:
        problem, names = self.problem, self.problem.table.names
        order = sorted(problem.candidates, key=lambda position: position not in problem.required)
        if (costs := problem.costs) is not None:  # Of two copies, the cheaper stays.
            order.sort(key=lambda position: (position not in problem.required, costs[names[position]].cost))
        reasons = useless_columns(problem.table, self.rows, order)
        return {position: why for position, why in reasons.items() if position not in problem.required}

    @cached_property
    def far_values(self) -> list[FarValues]:
        """The values that lie far from the rest of their columns, judged on these rows alone."""
        return far_values(self.problem.table, self.rows, self.y, self.positions)

    @cached_property
    def space(self) -> Space:
        problem, table, positions = self.problem, self.problem.table, self.positions
        names = tuple(table.names[position] for position in positions)
        required = tuple(positions.index(position) for position in problem.required)
        costs = problem.costs
        price = None if costs is None else lambda features: total_price(costs, (names[each] for each in features))
        if not self.limits and problem.gapped.isdisjoint(positions) and table.levels.keys().isdisjoint(names):
            rows = None if len(self) == len(table) else self.rows
            columns = None if len(positions) == len(table.names) else np.array(positions, dtype=np.intp)
            return Space(table.values, rows, columns, names, names, np.arange(len(names)), required, price)
        encoding = Encoding.learn(table, self.rows, positions, self.limits)
        values, owners = encoding.apply(table, self.rows, positions)[0], np.repeat(range(len(names)), encoding.widths)
        return Space(values, None, None, tuple(encoding.column_names), names, owners, required, price)

    # The facts

    @cached_property
    def groups(self) -> Indices | None:
        return None if self.problem.groups is None else self.problem.groups[self.rows]

    @cached_property
    def group_names(self) -> dict[int, str]:
        """The name of each number in `groups`. It is empty unless the groups are subjects."""
        problem = self.problem
        if self.groups is None or not problem.has_subjects:
            return {}
        given = problem.fact_columns.get("groups", problem.facts.get("groups"))
        return name_groups(problem.table, given, self.rows, self.groups)

    @cached_property
    def time(self) -> Array | None:
        return None if self.problem.time is None else self.problem.time[self.rows]

    @cached_property
    def weights(self) -> Array | None:
        """How many cases each row counts as, or None. The lightest row of the table counts as one."""
        return None if self.problem.weights is None else self.problem.weights[self.rows]

    @property
    def weight_unit(self) -> float:
        """The weight, as it was given, of a row that counts as one."""
        return self.problem.weight_unit

    @cached_property
    def counts(self) -> Array:
        """The weight of each class."""
        return np.bincount(self.y, self.weights, minlength=len(self.classes)).astype(float)

    @property
    def cases(self) -> float:
        """How many independent cases the rows are worth in a test of significance."""
        if self.weights is None or self.problem.repeats_rows:
            return float(self.counts.sum())
        return float(self.weights.sum() ** 2 / (self.weights**2).sum())

    @property
    def priors(self) -> Array:
        """The priors as given, or else each class's share."""
        return self.counts / self.counts.sum() if self._priors is None else self._priors

    @cached_property
    def mass(self) -> Array:
        """Each row's weight with the priors folded in: their mean is 1, and each class's share is its prior."""
        mass = np.ones(len(self)) if self.weights is None else self.weights
        if self._priors is not None:
            mass = mass * self._priors[self.y] / self.counts[self.y]
        return np.asarray(mass / mass.mean())

    @cached_property
    def loss(self) -> Array:
        """loss[true, decided]; 0/1 unless one was given."""
        if isinstance(self._loss, np.ndarray):
            return self._loss
        wrong = 1 - np.eye(len(self.classes))
        return wrong if self._loss is None else wrong / self.priors[:, None]

    def has(self, *facts: str) -> bool:
        """Whether any of these was given: "groups", "time", "weights", "priors", "loss" or "costs"."""
        return any(getattr(self.problem, fact) is not None for fact in facts)

    def price(self, features: Sequence[int]) -> float:
        """What measuring these features costs; 0 without costs."""
        return self.space.price(features) if self.space.price else 0.0

    def price_of(self, columns: Sequence[int]) -> float:
        """The price of the features that own these columns."""
        return self.space.price(self.features_of(columns)) if self.space.price else 0.0

    def hidden_from(self, rows: Indices) -> Mask:
        """For a part's own leave-one-out: which rows (columns) each of these rows must not learn from.

        They are the row itself, the rest of its group, and with `time` every row that is not earlier.
        """
        groups = np.arange(len(self)) if self.groups is None else self.groups
        hidden: Mask = groups[rows, None] == groups
        if self.problem.originals is not None:
            originals = self.problem.originals[self.rows]
            hidden |= originals[rows, None] == originals
        return hidden if self.time is None else hidden | (self.time[rows, None] <= self.time)

    # The moments

    @cached_property
    def moments(self) -> Moments:
        derived = self._derive_moments() if self._derive_moments else None
        return derived or Moments.of(self.space.read, self.y, len(self.classes), self.weights)

    @property
    def centre(self) -> Array:
        return self.moments.centre

    @property
    def spread(self) -> Array:
        """Each column's standard deviation (divisor n), or 1 where it has none."""
        return self.moments.spread

    def standardised(self) -> Array:
        """X with mean 0 and spread 1 in every column."""
        return (self.X - self.centre) * self.moments.scale

    # Other Datasets

    def with_facts(self, **facts: Unpack[Facts]) -> "Dataset":
        """These rows as a table of their own, with facts added or replaced."""
        if "missing" in facts:  # The cells that held the earlier codes are missing already, so those still hold.
            facts["missing"] = (*self.problem.missing.all, *MissingCodes.of(facts["missing"]).all)
        if self._cut:
            table, given = self._own_table()
            return Dataset.cut_from_a_table(table, self.labels, **(given | facts)).seeded(self.seed)
        other = Dataset(self.problem.table, self.problem.labels, **(self.problem.facts | facts))
        other.notes = tuple(note for note in self.notes if note not in self.problem.notes) + other.notes
        other.label = self.label
        return other.seeded(self.seed)

    def on_its_own(self) -> "Dataset":
        """This Dataset, with no tie to any rows or columns that were cut from it."""
        return self.with_facts() if self._cut else self

    def without_gross_values(self) -> "Dataset":
        """These rows as a robust system reads them."""
        names = self.problem.table.names
        limits = {names[column.position]: column.limits for column in self.far_values if column.limits}
        if not limits:
            return self
        other = self._like(limits=limits, _useless=self._useless, far_values=self.far_values)
        other._cut = self._cut
        return other

    @property
    def is_whole(self) -> bool:
        """Whether this is the table as it was given, and not a fold or another feature space."""
        return not self._cut

    def seeded(self, seed: int) -> "Dataset":
        if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
            raise FourfoldError(f"The seed is {seed!r}, and must be a whole number from 0 to {2**32 - 1}.")
        return self if seed == self.seed else self._like(**(vars(self) | {"seed": int(seed)}))

    def take(self, rows: Indices) -> "Dataset":
        """Some rows, with this encoding, these classes and this loss matrix."""
        loss = None if self._loss is None else self.loss
        return self._like(rows=self.rows[rows], y=self.y[rows], space=self.space.take(rows), _loss=loss)

    def training(self, rows: Indices, afresh: bool = False) -> "Dataset":
        """Some rows to learn from, without the classes that they lack.

        `afresh` learns the fills and the levels from these rows alone.
        """
        other = self._like(rows=self.rows[rows], y=self.y[rows], _useless=self._useless) if afresh else self.take(rows)
        if not (present := np.bincount(other.y, minlength=len(self.classes)) > 0).all():
            other.y, other.classes = (np.cumsum(present) - 1)[other.y], self.classes[present]
            if self._priors is not None:
                other._priors = self._priors[present] / self._priors[present].sum()
            if isinstance(other._loss, np.ndarray):
                other._loss = other._loss[np.ix_(present, present)]
        elif not afresh and 2 * len(rows) > len(self):
            other._derive_moments = lambda: self._moments_of(rows)
        return other

    def select(self, columns: Sequence[int]) -> "Dataset":
        """Some columns, in the order given."""
        chosen = np.asarray(columns, dtype=np.intp)
        return self._like(space=self.space.select(chosen), _derive_moments=lambda: self.moments.select(chosen))

    def with_columns(
        self,
        X: Array,
        names: Sequence[str] | None = None,
        required: Sequence[int] = (),
        price: Callable[[Sequence[int]], float] | None = None,
    ) -> "Dataset":
        """The same rows in another feature space, where every column is a feature."""
        names = tuple(names or (f"z{number}" for number in range(1, X.shape[1] + 1)))
        values = np.ascontiguousarray(X, dtype=float)
        owners = np.arange(len(names))
        return self._like(space=Space(values, None, None, names, names, owners, tuple(required), price, "term"))

    def shuffled(self, generator: "np.random.Generator") -> "Dataset":
        """The same columns dealt to the rows at random, so that they say nothing of the class."""
        return self._like(space=self.space.take(generator.permutation(len(self))))

    def _own_table(self) -> tuple[Table, Facts]:
        problem = self.problem
        facts: Facts = {"priors": self._priors, "loss": self._loss}
        if self._cut == "columns":
            facts |= {"groups": self.groups, "time": self.time, "weights": self.weights}
            if self.groups is not None and self.group_names:
                facts["groups"] = [self.group_names[group] for group in self.groups.tolist()]
            facts |= {"require": self.columns_of(self.required)}
            return Table(self.column_names, self.X, named=False), facts
        given: dict[str, Any] = {**problem.facts, **facts, **problem.fact_columns}
        for fact in {"groups", "time", "weights"} - problem.fact_columns.keys():
            if given.get(fact) is not None and given[fact] is not False:
                given[fact] = as_column(given[fact], len(problem.table), fact)[self.rows]
        given.setdefault("keep", self.positions)  # A column does not become an id or a subject by losing rows.
        return problem.table.take(self.rows), cast(Facts, given)

    def _moments_of(self, rows: Indices) -> Moments | None:
        left_out = np.ones(len(self), dtype=bool)
        left_out[rows] = False
        others = np.flatnonzero(left_out)
        if len(others) + len(rows) != len(self):  # Some rows are repeated.
            return None
        if not len(others):
            return self.moments
        weights = None if self.weights is None else self.weights[others]
        return self.moments.without(lambda some: self.space.read(others[some]), self.y[others], weights)

    def _like(self, **changes: Any) -> "Dataset":
        other = object.__new__(Dataset)
        vars(other).update(self.__getstate__(), **changes)
        if "seed" not in changes and other._cut != "columns":
            other._cut = "rows" if "rows" in changes else "columns"
        return other


_IDENTITY = ("problem", "rows", "y", "classes", "seed", "label", "notes", "limits", "_priors", "_loss", "_cut")


def as_dataset(X: Any, y: Any, facts: Facts) -> Dataset:
    """What `fit` and `evaluate` were given, as a Dataset with at least one usable feature."""
    if isinstance(X, Dataset) and y is not None:
        raise FourfoldError("A Dataset has its labels already, so leave out y.")
    data = (X.with_facts(**facts) if facts else X.on_its_own()) if isinstance(X, Dataset) else Dataset(X, y, **facts)
    if data.y.min() == data.y.max():
        raise FourfoldError(f'Every row has one class, "{data.labels[0]}", and at least 2 classes are needed.')
    if not data.features:
        reasons = ", ".join(f'"{name}" ({why})' for name, why in list(data.ignored.items())[:12])
        raise FourfoldError(f"No column is usable as a feature. {reasons and f'Set aside: {reasons}.'}".strip())
    return data
