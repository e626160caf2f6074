"""The user's Dataset: a table, the roles of its columns, and the facts of its problem."""

import copy
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from numbers import Integral
from typing import Unpack

import attrs
import numpy as np

from fourfold.arrays import Indices, Labels
from fourfold.data.channels import Channels
from fourfold.data.counts import pieces_of
from fourfold.data.encoding import Encoding
from fourfold.data.facts import Facts
from fourfold.data.gross import Limits
from fourfold.data.labels import check_classes
from fourfold.data.missing import MissingCodes
from fourfold.data.prices import Price, bundles_of, total_price
from fourfold.data.problem import Problem, build_problem
from fourfold.data.row_facts import RowFacts
from fourfold.data.space import Space, cell_reader
from fourfold.data.survey import Survey
from fourfold.data.table import Table
from fourfold.data.target import read_target
from fourfold.data.view import DataView, Source
from fourfold.data.words import Words, checked_words, joined_words
from fourfold.errors import FourfoldError

_STATE = ("problem", "row_facts", "seed", "_origin")


@attrs.frozen
class Origin:
    """What reading a file found: the name of its class column, and notes on what was skipped or assumed."""

    label: str | None = None
    notes: tuple[str, ...] = ()
    relevant: tuple[tuple[str, ...], ...] = ()


class Dataset(DataView):
    """A labelled table, and what is known about its problem. It never changes.

    It is also a `DataView` of all its rows, so you can try a part on it directly. A system gives its parts only views.

    Args:
        X: An array, a list of rows, or a pandas or polars frame. It may hold text and missing values.
        y: The class of each row.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Attributes:
        problem: The table and the facts, as they were checked.

    Example:
        >>> import fourfold as ff
        >>> ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], ["a", "b", "a", "b"])
        <Dataset: 4 rows, 2 features, 2 classes>
    """

    _shortcut = None

    def __init__(self, X: object, y: object, **facts: Unpack[Facts]) -> None:
        self._hold(build_problem(X, y, facts), Origin(), seed=0)

    def _hold(self, problem: Problem, origin: Origin, seed: int, rows: RowFacts | None = None) -> None:
        self.problem = problem
        self.row_facts = rows or RowFacts.of(problem)
        self.seed = seed
        self._origin = origin

    def __getstate__(self) -> dict[str, object]:
        """Workers get the table without what was worked out from it, and cut their own folds."""
        return {name: vars(self)[name] for name in _STATE}

    @cached_property
    def space(self) -> Space:  # type: ignore[override]
        return encoded_space(self.problem, self.rows, learned_encoding(self.problem, self.rows, {}), self.rows)

    @cached_property
    def source(self) -> Source:  # type: ignore[override]
        table = self.problem.table
        rows = self.rows
        candidates = tuple(table.names[position] for position in self.problem.candidates)
        return Source(table.names, candidates, lambda: attrs.evolve(table, source=None).take(rows))

    @cached_property
    def view(self) -> DataView:
        """All the rows, as a part sees them."""
        return DataView(self.space, self.row_facts, self.source, self.seed, lambda: self.moments)

    @cached_property
    def survey(self) -> Survey:
        """The table as a check sees it."""
        problem = self.problem
        subjects = self.groups if problem.has_subjects else None
        return Survey(problem.table, self.rows, self.y, self.classes, problem.positions, subjects=subjects)

    @property
    def label(self) -> str | None:
        """The name of the class column, if the table came from a file."""
        return self._origin.label

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, assumed or guessed."""
        return (*self._origin.notes, *self.problem.notes)

    @property
    def relevant(self) -> tuple[tuple[str, ...], ...]:
        """For a synthetic table, the name of each relevant feature, followed by those of its copies."""
        return self._origin.relevant

    @property
    def labels(self) -> Labels:
        """The class of each row."""
        return self.classes[self.y]

    @property
    def sensors(self) -> dict[str, tuple[str, ...]]:
        """The usable columns of each sensor that was declared."""
        return dict(self.problem.sensors.columns)

    @property
    def ignored(self) -> dict[str, str]:
        """The columns of the table that are not usable features, each with the reason."""
        names = self.problem.table.names
        reasons = {**self.problem.excluded, **{names[position]: why for position, why in self.problem.useless.items()}}
        return {name: reasons[name] for name in names if name in reasons}

    def with_facts(self, **facts: Unpack[Facts]) -> "Dataset":
        """The same table, with facts added or replaced."""
        problem = self.problem
        if "missing" in facts:  # The cells that held the earlier codes are missing already, so those still hold.
            facts["missing"] = (*problem.missing.all, *MissingCodes.of(facts["missing"]).all)
        if "words" in facts:  # Likewise, the earlier words have been read already.
            facts["words"] = joined_words(problem.words, checked_words(facts["words"], problem.missing))
        changed = build_problem(problem.table, problem.labels, problem.given | facts)
        data = dataset_of(changed, self._origin, self.seed)
        return data if self.row_facts.case_counts is None else _case_by_case(data)

    def seeded(self, seed: int | None) -> "Dataset":
        """The same table with this seed for every random choice. None keeps the seed that it has."""
        if seed is None:
            return self
        if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
            raise FourfoldError(f"The seed is {seed!r}, and must be a whole number from 0 to {2**32 - 1}.")
        if seed == self.seed:
            return self
        other = copy.copy(self)
        vars(other).update(
            {name: value for name, value in vars(self).items() if name not in ("view", "fits")}, seed=int(seed)
        )
        return other


def dataset_of(problem: Problem, origin: Origin, seed: int = 0, rows: RowFacts | None = None) -> Dataset:
    """The Dataset of a problem that has been checked already. `rows` take the place of the problem's own."""
    data = object.__new__(Dataset)
    data._hold(problem, origin, seed, rows)
    return data


def partial_dataset(X: object, y: object, **facts: Unpack[Facts]) -> Dataset:
    """The training side of someone else's split, or a batch of new rows. It may have one class, or one row."""
    return dataset_of(build_problem(X, y, facts, whole=False), Origin())


def _case_by_case(data: Dataset) -> Dataset:
    """The Dataset that is split and learned from: the rows of a table of counts are dealt into pieces."""
    problem = data.problem
    facts = data.row_facts
    if facts.weights is None or not facts.repeats_rows or facts.case_counts is not None:
        return data
    table = problem.table
    if data.groups is None or problem.has_subjects:  # Otherwise the rows have copies already, and are no counts.
        aside = [name for name in problem.excluded if name != problem.fact_columns.get("weights")]
        others = [table.values[data.rows, table.names.index(name)] for name in aside]
        others += [fact.astype(float) for fact in (data.groups, data.time) if fact is not None]
        weights = (facts.weights * facts.weight_unit).round()
        if pieces := pieces_of(table, data.rows, data.y, weights, problem.positions, others):
            return dataset_of(problem, data._origin, data.seed, facts.in_pieces(pieces))
    # These checks took each weight for so many cases, and each row has turned out to be one.
    check_classes(data.classes, data.y, lambda row: table.place(data.rows[row]), problem.whole)
    read_target(problem.facts, data.classes, data.y)
    return data


def learned_encoding(problem: Problem, rows: Indices, limits: Mapping[str, Limits]) -> Encoding | None:
    """The medians and the levels of the usable features on some rows. None if they can be taken as they are."""
    table = problem.table
    positions = problem.positions
    is_plain = not table.levels or table.levels.keys().isdisjoint(table.names[position] for position in positions)
    if is_plain and not limits and problem.incomplete.isdisjoint(positions):
        return None
    return Encoding.learn(table, rows, positions, limits)


def encoded_space(problem: Problem, rows: Indices, encoding: Encoding | None, trained: Indices) -> Space:
    """The usable features on some rows of the table, by the encoding that was learned from the rows `trained`."""
    space = _encoded_variables(problem, rows, encoding, trained)
    if sensors := problem.sensors:
        space = space.regrouped([sensors.needed_for([name]) for name in space.features])
        space = attrs.evolve(space, noun="sensor")
    return space if problem.costs is None else _priced(space, problem.costs, problem.channels)


def _priced(space: Space, costs: Mapping[str, Price], channels: Channels) -> Space:
    """A feature costs its own price, if it has one, and those of the columns it gives or the channels it reads."""
    variables = space.by_variable

    def items(features: Sequence[int]) -> list[str]:
        names = [space.features[feature] for feature in features]
        if variables is not space:
            names += [variables.features[each] for each in variables.features_of(space.columns_of(features))]
        names += channels.paid_for(names) if channels.needs else ()
        return [name for name in dict.fromkeys(names) if name in costs]

    bundles = bundles_of(
        costs, [[] if name in channels.needs else items([at]) for at, name in enumerate(space.features)]
    )
    return attrs.evolve(
        space, pricing=lambda features: total_price(costs, items(features)), bundles=bundles, channels=channels.needs
    )


def _encoded_variables(problem: Problem, rows: Indices, encoding: Encoding | None, trained: Indices) -> Space:
    table = problem.table
    positions = problem.positions
    names = tuple(table.names[position] for position in positions)
    required = tuple(positions.index(position) for position in problem.required)
    if encoding is None:
        return attrs.evolve(
            Space.of_numbers(table.values, names, required),
            rows=None if len(rows) == len(table) and (rows[1:] > rows[:-1]).all() else rows,
            columns=None if len(positions) == len(table.names) else np.array(positions, dtype=np.intp),
        )
    return Space(
        features=names,
        kinds=tuple("number" if categories is None else "category" for categories in encoding.categories),
        column_names=tuple(encoding.column_names),
        owners=np.repeat(range(len(names)), encoding.widths),
        required=required,
        cells=cell_reader(encoding.apply(table, rows, positions)),
        unfilled=cache(
            lambda: cell_reader(encoding.keeping_missing(table, trained, positions).apply(table, rows, positions))
        ),
    )


def as_dataset(X: object, y: object, facts: Facts, words: Words | None = None) -> Dataset:
    """What `fit` and `evaluate` were given, as a Dataset with at least one usable feature, and any counts dealt out.

    `words` are those that the system defines. The user's own come first.
    """
    if words and (isinstance(X, Dataset) or not isinstance(X, DataView)):
        known = X.problem.words if isinstance(X, Dataset) else {}
        given = joined_words(known, checked_words(facts.get("words"), MissingCodes()))
        if (joined := joined_words(words, given)) != known:
            facts = facts | {"words": joined}
    if not isinstance(X, DataView):
        data = Dataset(X, y, **facts)
    elif y is not None:
        raise FourfoldError("A Dataset has its labels already, so leave out y.")
    else:
        data = of_view(X, facts)
    if data.y.min() == data.y.max():
        raise FourfoldError(f'Every row has one class, "{data.labels[0]}", and at least 2 classes are needed.')
    if not data.features:
        reasons = ", ".join(f'"{name}" ({why})' for name, why in list(data.ignored.items())[:12])
        set_aside = f" Set aside: {reasons}." if reasons else ""
        raise FourfoldError(f"No column is usable as a feature.{set_aside}")
    return _case_by_case(data)


def of_view(view: DataView, facts: Facts) -> Dataset:
    """A view's columns as a table of their own, with its facts and some more. A part can so run a system of its own."""
    if isinstance(view, Dataset):
        return view.with_facts(**facts) if facts else view
    own: Facts = {
        "groups": False if view.groups is None else view.groups,
        "time": view.time,
        "weights": None if view.weights is None else view.weights * view.row_facts.weight_unit,
        "priors": view.row_facts.priors,
        "loss": view.loss if view.has("loss") else None,
        "require": view.space.columns_of(view.required),
        "keep": range(len(view.column_names)),
    }
    if view.has("costs") and "costs" not in facts:
        raise FourfoldError("The costs of a view's features cannot be carried over to its columns. Give costs=.")
    table = Table(view.column_names, view.X)
    return partial_dataset(table, view.classes[view.y], **(own | facts)).seeded(view.seed)
