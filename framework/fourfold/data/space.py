"""A feature space: encoded columns, and the features that they belong to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import cells_of

Kind: TypeAlias = Literal["number", "category", "sensor"]
Pricing: TypeAlias = Callable[[Sequence[int]], float]
_Cells: TypeAlias = Callable[[Indices | None, Indices | None], Array]


@attrs.frozen
class Feature:
    """One measurement.

    Attributes:
        name: Its name in the table.
        kind: A "number" has one column. A "category" has an indicator column for each level. A "sensor" has
            several numbers or categories.
        columns: The positions in `X` of the columns that need it alone.

    Example:
        >>> import fourfold as ff
        >>> ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], [0, 1, 0, 1]).space.feature(1)
        Feature(name='x2', kind='category', columns=(1, 2))
    """

    name: str
    kind: Kind
    columns: tuple[int, ...]


@attrs.frozen(eq=False, slots=False, kw_only=True)
class Space:
    """The features of a DataView, and their columns. Spaces share one matrix, and copy nothing until it is read.

    Attributes:
        features: The names of the features.
        kinds: The kind of each feature.
        column_names: The names of the columns.
        owners: The feature of each column. For a derived column, it is the first of those that it needs.
        derived: The features of each column that needs more than one. Such a column is in no feature's block.
        bundles: The sets of features that share part of a price.
        channels: With costs, the channels of each feature that a receptor made, by its name. They set its price.
        required: The features that are always kept.
        noun: What messages call a feature of this space.

    Example:
        >>> import fourfold as ff
        >>> space = ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], [0, 1, 0, 1]).space
        >>> space.kinds, space.columns_of([1])
        (('number', 'category'), (1, 2))
    """

    features: tuple[str, ...]
    kinds: tuple[Kind, ...]
    column_names: tuple[str, ...]
    owners: Indices
    derived: Mapping[int, tuple[int, ...]] = attrs.field(factory=dict)
    bundles: tuple[tuple[int, ...], ...] = ()
    channels: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    required: tuple[int, ...] = ()
    noun: str = "usable feature"
    _ungrouped: "Space | None" = None
    _pricing: Pricing | None = None
    _cells: _Cells
    _unfilled: Callable[[], _Cells] | None = None
    _rows: Indices | None = None
    _columns: Indices | None = None

    @classmethod
    def of_numbers(
        cls, values: Array, names: tuple[str, ...], required: tuple[int, ...] = (), pricing: Pricing | None = None
    ) -> "Space":
        """A space in which every column is a feature."""
        number: Kind = "number"
        return cls(
            features=names,
            kinds=(number,) * len(names),
            column_names=names,
            owners=np.arange(len(names)),
            required=required,
            pricing=pricing,
            cells=cell_reader(values),
        )

    def feature(self, position: int) -> Feature:
        """The name, kind and columns of one feature."""
        return Feature(self.features[position], self.kinds[position], self.blocks[position])

    @property
    def by_variable(self) -> "Space":
        """The same columns with the sensors taken apart, so that each number or category is a feature."""
        return self._ungrouped or self

    @cached_property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        """The columns of each feature."""
        blocks: list[list[int]] = [[] for _ in self.features]
        for column, owner in enumerate(self.owners.tolist()):
            if column not in self.derived:
                blocks[owner].append(column)
        return tuple(map(tuple, blocks))

    @cached_property
    def categories(self) -> tuple[tuple[int, ...], ...]:
        """The indicator columns of each category, those inside sensors too."""
        variables = self.by_variable
        return tuple(variables.blocks[each] for each, kind in enumerate(variables.kinds) if kind == "category")

    @cached_property
    def indicators(self) -> Mask:
        """Which columns are the indicators of a category."""
        variables = self.by_variable
        return np.array([kind == "category" for kind in variables.kinds], dtype=bool)[variables.owners]

    @cached_property
    def dimensions(self) -> Indices:
        """The independent columns of each feature. A category has one fewer, since its indicators add up to 1."""
        counts = np.array([len(block) for block in self.blocks], dtype=np.intp)
        firsts = [block[0] for block in self.categories if block[0] not in self.derived]
        return np.asarray(np.maximum(counts - np.bincount(self.owners[firsts], minlength=len(counts)), 1))

    def columns_of(self, features: Iterable[int]) -> tuple[int, ...]:
        """The columns of some features, in their order. A derived column follows the last feature that it needs."""
        if self._ungrouped is None and len(self.features) == len(self.column_names):
            return tuple(features)
        columns: list[int] = []
        measured = set()
        for feature in features:
            columns += self.blocks[feature]
            measured.add(feature)
            columns += [each for each, needs in self.derived.items() if feature in needs and measured >= set(needs)]
        return tuple(columns)

    def features_of(self, columns: Sequence[int]) -> tuple[int, ...]:
        """The features that some columns need, ascending."""
        features = set(self.owners.take(np.asarray(columns, dtype=np.intp)).tolist())
        if self.derived:
            features.update(feature for column in columns for feature in self.derived.get(column, ()))
        return tuple(sorted(features))

    def price(self, features: Sequence[int]) -> float:
        """What measuring some features costs; 0 without costs."""
        return self._pricing(features) if self._pricing else 0.0

    @cached_property
    def priced_like(self) -> Indices:
        """For each feature, the first that reads the same channels, and so adds the same to any price."""
        firsts: dict[object, int] = {}
        kinds = (self.channels.get(name, at) for at, name in enumerate(self.features))
        return np.array([firsts.setdefault(kind, at) for at, kind in enumerate(kinds)], dtype=np.intp)

    def price_of(self, columns: Sequence[int]) -> float:
        """The price of the features that own some columns."""
        return self._pricing(self.features_of(columns)) if self._pricing else 0.0

    def read(self, rows: Indices) -> Array:
        """A new array of some of its rows."""
        return self._cells(rows if self._rows is None else self._rows[rows], self._columns)

    def matrix(self) -> Array:
        """All its rows, read-only."""
        matrix = self._cells(self._rows, self._columns)
        matrix.flags.writeable = False
        return matrix

    def with_missing(self) -> Array | None:
        """All its rows with NaN where a number was missing, or None if none was."""
        return None if self._unfilled is None else self._unfilled()(self._rows, self._columns)

    def without_blanks(self, X: Array | None = None) -> "Space":
        """The same features, with no sign of which numbers were filled in. `X` replaces its cells."""
        ungrouped = self._ungrouped and self._ungrouped.without_blanks(X)
        space = attrs.evolve(self, ungrouped=ungrouped, unfilled=None)
        return space if X is None else attrs.evolve(space, cells=cell_reader(X), rows=None, columns=None)

    def take(self, rows: Indices) -> "Space":
        """The same features on some of its rows."""
        ungrouped = self._ungrouped and self._ungrouped.take(rows)
        return attrs.evolve(self, ungrouped=ungrouped, rows=rows if self._rows is None else self._rows[rows])

    def select(self, columns: Indices) -> "Space":
        """Some of its columns, with the features that own them."""
        owners = self.owners[columns].tolist()
        kept = list(dict.fromkeys(owners))
        renumbered = {feature: position for position, feature in enumerate(kept)}
        pricing = self._pricing

        def among(features: Iterable[int]) -> tuple[int, ...]:
            return tuple(renumbered[feature] for feature in features if feature in renumbered)

        derived = {}
        if self.derived:  # A column stays derived only beside columns of its own features, or one would have none.
            present = {
                owner for column, owner in zip(columns.tolist(), owners, strict=True) if column not in self.derived
            }
            needs = {place: self.derived.get(column, ()) for place, column in enumerate(columns.tolist())}
            derived = {place: among(each) for place, each in needs.items() if each and present.issuperset(each)}
        return attrs.evolve(
            self,
            features=tuple(self.features[feature] for feature in kept),
            kinds=tuple(self.kinds[feature] for feature in kept),
            column_names=tuple(self.column_names[column] for column in columns.tolist()),
            owners=np.array([renumbered[feature] for feature in owners], dtype=np.intp),
            derived=derived,
            bundles=tuple(bundle for bundle in map(among, self.bundles) if len(bundle) > 1),
            required=among(self.required),
            ungrouped=self._ungrouped and self._ungrouped.select(columns),
            pricing=pricing and (lambda features: pricing([kept[feature] for feature in features])),
            columns=columns if self._columns is None else self._columns[columns],
        )

    def regrouped(self, needs: Sequence[Sequence[str]]) -> "Space":
        """The same columns under new features, which have no prices. `needs` names those that each old one needs."""
        names = tuple(dict.fromkeys(name for each in needs for name in each))
        places = {name: place for place, name in enumerate(names)}

        def replaced(features: Iterable[int]) -> tuple[int, ...]:
            return tuple(sorted({places[name] for feature in features for name in needs[feature]}))

        by_column = [replaced(self.derived.get(column, (owner,))) for column, owner in enumerate(self.owners.tolist())]
        members: list[list[Kind]] = [[] for _ in names]
        for kind, own in zip(self.kinds, needs, strict=True):
            for name in own:
                members[places[name]].append(kind)
        return attrs.evolve(
            self,
            features=names,
            kinds=tuple(kinds[0] if len(kinds) == 1 else "sensor" for kinds in members),
            owners=np.array([each[0] for each in by_column], dtype=np.intp),
            derived={column: each for column, each in enumerate(by_column) if len(each) > 1},
            bundles=(),
            required=replaced(self.required),
            ungrouped=self.by_variable,
            pricing=None,
        )

    def bundled(self) -> "Space":
        """The same columns, with each of the `bundles` as one sensor that is named for its first member."""
        leaders = {feature: bundle[0] for bundle in self.bundles for feature in bundle}
        space = self.regrouped([[self.features[leaders.get(each, each)]] for each in range(len(self.features))])
        return attrs.evolve(space, pricing=lambda features: self.price_of(space.columns_of(features)))


def cell_reader(values: Array) -> _Cells:
    """A reader of some rows and columns of a matrix. None stands for all of them."""

    def read(rows: Indices | None, columns: Indices | None) -> Array:
        if rows is None:
            return values.view() if columns is None else values.take(columns, axis=1)
        if columns is None:
            return values.take(rows, axis=0)
        return cells_of(values, rows, columns)

    return read
