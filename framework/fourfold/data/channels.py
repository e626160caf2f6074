"""The facts that name the channels of raw cases, and the choice of channels that some of them call for."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any, cast

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.facts import Facts, column_list
from fourfold.data.foreign import entries_of
from fourfold.data.names import matching
from fourfold.data.prices import Price, checked_price
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing, suggestion
from fourfold.options import option

_FEATURES_TO_JUDGE_BY = 8
_RIDGE = 1e-6


@attrs.frozen
class Channels:
    """`needs` has the channels of each feature that a receptor made, and `sensors` the sensor of any that has one.

    Of each set in `required`, some channel must be used. At `most` so many may be, and a sensor counts as one.
    """

    needs: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    sensors: Mapping[str, str] = attrs.field(factory=dict)
    costs: Mapping[str, Price] = attrs.field(factory=dict)
    required: tuple[tuple[str, ...], ...] = ()
    most: int | None = None

    @property
    def required_names(self) -> list[str]:
        """The name of each channel or sensor that is required."""
        return [own[0] if len(own) == 1 else self.sensors[own[0]] for own in self.required]

    def paid_for(self, features: Sequence[str]) -> tuple[str, ...]:
        """The channels and sensors whose prices some features bring."""
        own = sorted({channel for each in set(map(self.needs.get, features)) for channel in each or ()})
        return (*own, *(self.sensors[channel] for channel in own if channel in self.sensors))

    def check_costs(self, features: Sequence[str]) -> None:
        used = dict.fromkeys(channel for feature in features for channel in self.needs.get(feature, ()))
        if lacking := [each for each in used if each not in self.costs and self.sensors.get(each) not in self.costs]:
            raise FourfoldError(f"No cost is given for {listing(lacking)}. Give one, 0 if it is free, or ignore it.")

    def choose(
        self, names: Sequence[str], X: Array, y: Indices, mass: Array, kept: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Of the features in X, those to require and those to leave out. Any that are `kept` are required already.

        A required channel gives its best feature. Channels are then added one at a time, each judged by Wilks' lambda
        of the best few features that it allows together with those before it.
        """
        total, within = _deviations(X, y, mass)
        needs = [set(self.needs[name]) for name in names]
        ratios = _ratios(total, within)
        required = []
        for name, channels in zip(self.required_names, self.required, strict=True):
            if not (own := [at for at, each in enumerate(needs) if each and each.issubset(channels)]):
                raise FourfoldError(f'"{name}" is required, and gives no usable feature.')
            required.append(names[own[int(ratios[own].argmax())]])
        if self.most is None:
            return required, []

        units = [{self.sensors.get(channel, channel) for channel in each} for each in needs]
        chosen = {unit for name, own in zip(names, units, strict=True) if name in (*kept, *required) for unit in own}
        if len(chosen) > self.most:
            raise FourfoldError(
                f"{option('most_channels')} is {self.most}, and {listing(sorted(chosen))} are required."
            )

        def merit(unit: str) -> float:
            trial = chosen | {unit}
            allowed = [at for at, own in enumerate(units) if own <= trial]
            return _separation(total[:, allowed], within[:, allowed])

        offered = set().union(*units)
        if len(offered) <= self.most:
            return required, []
        while len(chosen) < self.most:
            chosen.add(max(sorted(offered - chosen), key=merit))
        return required, [name for name, own in zip(names, units, strict=True) if not own <= chosen]


def read_channels(facts: Facts, table: Table) -> tuple[Channels, Facts]:
    """What the facts say of channels, and the facts that are left, which name only columns."""
    most = facts.get("most_channels")
    if most is not None and (isinstance(most, bool) or not isinstance(most, Integral) or most < 1):
        raise FourfoldError(f"{option('most_channels')} is {most!r}, and must be a whole number of at least 1.")
    if (reception := table.reception) is None:
        if most is not None:
            raise FourfoldError(f"{option('most_channels')} needs raw cases, and this is a table.")
        return Channels(), facts
    channels = reception.shape.channels
    columns = [name for name in table.names if name not in reception.needs]
    groups: dict[str, tuple[str, ...]] = {}

    def split(given: Any) -> tuple[list[tuple[str, ...]], list[Any]]:
        """The channels of each channel or sensor that is named, and the other entries."""
        entries = list(given) if np.iterable(given) and not isinstance(given, str) else [given] * (given is not None)
        named: list[tuple[str, ...]] = []
        others = []
        for entry in entries:
            if isinstance(entry, str) and entry in groups:
                named.append(groups[entry])
            elif isinstance(entry, str) and (found := [entry] if entry in channels else matching(entry, channels)):
                named += [(channel,) for channel in found]
                others += matching(entry, columns)
            else:
                others.append(entry)
        return named, others

    left: dict[str, Any] = dict(facts)
    sensors: dict[str, str] = {}
    if isinstance(declared := facts.get("sensors"), Mapping):
        for name, (named, others) in {name: split(own) for name, own in declared.items()}.items():
            if not named:
                continue
            groups[name] = tuple(channel for each in named for channel in each)
            if others or not sensors.keys().isdisjoint(groups[name]):
                raise FourfoldError(f'The sensor "{name}" must hold only channels, and none of another sensor.')
            if name in columns or (name in channels and name not in groups[name]):
                raise FourfoldError(f'The sensor "{name}" has the name of something that it does not hold. Rename it.')
            sensors |= dict.fromkeys(groups[name], name)
        left["sensors"] = {name: own for name, own in declared.items() if name not in groups}

    required, left["require"] = split(facts.get("require"))
    ignored, others = split(facts.get("ignore"))
    gone = {channel for each in ignored for channel in each}
    left["ignore"] = others + [at for at, name in enumerate(table.names) if gone & set(reception.needs.get(name, ()))]
    if both := [each for each in required if gone.issuperset(each)]:
        raise FourfoldError(f"{listing(both[0])} is both required and ignored.")

    costs = {}
    if facts.get("costs") is not None:
        if (entries := entries_of(facts["costs"])) is None:
            raise FourfoldError(f"Give the costs of raw cases by name, for {listing(channels)}.")
        left["costs"] = {}
        for key, price in entries:
            named, others = split([key])
            for name in [key] if key in groups else [each[0] for each in named]:
                costs[str(name)] = checked_price(str(name), price)
            left["costs"] |= dict.fromkeys(others, price)
            if not named and key not in (left.get("sensors") or ()):
                if isinstance(key, str) and not matching(key, table.names):
                    known = [*groups, *channels, *columns]
                    raise FourfoldError(f'There is no channel "{key}" to put a cost on. {suggestion(key, known)}')
                if max(column_list(table, key, "to put a cost on")) >= len(columns):
                    raise FourfoldError(f'"{key}" is computed from a channel. Put the cost on the channel.')
    return Channels(reception.needs, sensors, costs, tuple(dict.fromkeys(required)), most), cast(Facts, left)


def _deviations(X: Array, y: Indices, mass: Array) -> tuple[Array, Array]:
    """The weighted deviations from the mean and from the class's mean, scaled so that the first have length 1."""
    total = X - np.average(X, axis=0, weights=mass)
    within = total.copy()
    for label in np.unique(y):
        within[y == label] -= np.average(total[y == label], axis=0, weights=mass[y == label])
    lengths = np.sqrt(mass @ total**2)
    scale = np.sqrt(mass)[:, None] / np.where(np.ptp(X, axis=0) > 0, lengths, np.inf)
    return total * scale, within * scale


def _ratios(total: Array, within: Array) -> Array:
    return np.asarray((np.square(total).sum(axis=0) + _RIDGE) / (np.square(within).sum(axis=0) + _RIDGE))


def _separation(total: Array, within: Array) -> float:
    """Minus the logarithm of Wilks' lambda after a few steps of a forward search. It overwrites its arguments."""
    separation = 0.0
    for _ in range(min(_FEATURES_TO_JUDGE_BY, 1 + len(total) // 20, total.shape[1])):
        ratios = _ratios(total, within)
        best = int(ratios.argmax())
        separation += float(np.log(ratios[best]))
        for deviations in (total, within):
            column = deviations[:, best].copy()
            deviations -= np.outer(column, column @ deviations / (column @ column + _RIDGE**2))
    return separation
