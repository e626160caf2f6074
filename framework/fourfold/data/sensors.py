"""Sensors: several columns that are measured together, and paid for as one."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import attrs

from fourfold.data.facts import Facts, column_list
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing


@attrs.frozen(slots=False)
class Sensors:
    """The `columns` of each sensor that was declared. Any other column is a measurement by itself.

    A column of several sensors is derived from them, and needs them all.
    """

    columns: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)

    def __bool__(self) -> bool:
        return bool(self.columns)

    def of_column(self, column: str) -> tuple[str, ...]:
        """The sensors that hold a column."""
        return self._holders.get(column, ())

    def needed_for(self, columns: Iterable[str]) -> tuple[str, ...]:
        """The measurements that give some columns."""
        return tuple(dict.fromkeys(name for column in columns for name in self.of_column(column) or (column,)))

    def own_columns(self, measurement: str) -> tuple[str, ...]:
        """The columns that need this measurement and no other."""
        return tuple(each for each in self.columns.get(measurement, (measurement,)) if len(self.of_column(each)) < 2)

    def among(self, columns: Iterable[str]) -> "Sensors":
        """The same, for just these columns."""
        wanted = set(columns)
        kept = {name: tuple(each for each in own if each in wanted) for name, own in self.columns.items()}
        return Sensors({name: own for name, own in kept.items() if own})

    def by_column(self, shares: Mapping[str, float]) -> dict[str, float]:
        """From a share for each measurement to one for each column. A derived column has its sensors' lowest."""
        columns = (column for name in shares for column in self.columns.get(name, (name,)))
        return {column: min(shares[name] for name in self.needed_for([column])) for column in columns}

    def check(self) -> None:
        """Refuse a sensor that gives nothing by itself. Usually its pattern is too wide, or another's is."""
        for name, columns in self.columns.items():
            if not self.own_columns(name):
                others = [other for other in self.needed_for(columns) if other != name]
                raise FourfoldError(
                    f'Every usable column of the sensor "{name}" belongs to {listing(others)} too. A column of two '
                    "sensors is taken to need both. Narrow the patterns, or make them one sensor."
                )

    @cached_property
    def _holders(self) -> dict[str, tuple[str, ...]]:
        holders: dict[str, tuple[str, ...]] = {}
        for name, columns in self.columns.items():
            for column in columns:
                holders[column] = (*holders.get(column, ()), name)
        return holders


def read_sensors(given: object, table: Table) -> Sensors:
    if given is None:
        return Sensors()
    if not isinstance(given, Mapping) or not all(isinstance(name, str) and name for name in given):
        raise FourfoldError('Give the sensors as a dict from each name to its columns, such as {"gyro": "gyro_*"}.')
    columns = {}
    for name, wanted in given.items():
        positions = sorted(column_list(table, wanted, f'for the sensor "{name}"'))
        columns[name] = tuple(table.names[position] for position in positions)
        if not positions:
            raise FourfoldError(f'The sensor "{name}" has no columns. Give it some, or leave it out.')
        if name in table.names and name not in columns[name]:
            raise FourfoldError(f'The sensor "{name}" has the name of a column that it does not hold. Rename it.')
    return Sensors(columns)


def with_sensors_spelled_out(facts: Facts, sensors: Sensors, table: Table) -> Facts:
    """The facts, with columns in place of the sensors that are ignored or required."""
    if not sensors:
        return facts

    def columns(given: object, purpose: str, of_sensor: Mapping[str, Iterable[str]]) -> list[int]:
        entries = list(given) if isinstance(given, list | tuple | set) else [given]
        named = [each for each in entries if isinstance(each, str) and each in of_sensor]
        if not named:
            return column_list(table, given, purpose)
        others = [each for each in entries if each not in named]
        return column_list(table, [*others, *(column for name in named for column in of_sensor[name])], purpose)

    ignored = columns(facts.get("ignore"), "to ignore", sensors.columns)
    gone = {table.names[position] for position in ignored}
    own = {name: [each for each in sensors.own_columns(name) if each not in gone] for name in sensors.columns}
    # A sensor with nothing left keeps its columns, so that requiring it is refused by name.
    left = {name: own[name] or sensors.columns[name] for name in own}
    return facts | {"ignore": ignored, "require": columns(facts.get("require"), "to require", left)}
