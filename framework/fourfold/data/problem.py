"""A table with its labels and facts, checked once. Every Dataset made from it shares this."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.channels import Channels, read_channels
from fourfold.data.columns import clean_features, describe_columns, useless_columns
from fourfold.data.facts import (
    Facts,
    check_fact_names,
    read_costs,
    read_loss,
    read_priors,
    read_time,
    refuse_missing,
    with_names_on_one_line,
)
from fourfold.data.foreign import refuse_misaligned
from fourfold.data.grouping import Grouping, group_rows, name_groups
from fourfold.data.labelled_rows import LabelledRows, label_rows
from fourfold.data.missing import MissingCodes
from fourfold.data.prices import Price
from fourfold.data.receiving import as_raw_table, learned_on, with_features
from fourfold.data.roles import FACT_ROLES, Roles, decide_roles
from fourfold.data.sensors import Sensors, read_sensors, with_sensors_spelled_out
from fourfold.data.survey import Guess, Survey
from fourfold.data.table import Table
from fourfold.data.target import Target, read_target
from fourfold.data.words import checked_words
from fourfold.errors import FourfoldError


@attrs.frozen(eq=False, slots=False)
class Problem:
    """The arrays have an entry for every row of the table; `rows` are those with a label and some weight.

    `candidates` are the positions of the columns that may be features, and `excluded` says why the others are not.
    `facts` name only columns. To build the problem again, use those that were `given`, which may name channels.
    `incomplete` are the candidates that have missing values.
    `groups` join the rows of a subject, if the table `has_subjects`, and rows that are copies.
    `originals` are as in `Grouping`, and `guesses` are what the user did not say and could undo.
    `repeats_rows` says that the weights were given as whole numbers, and so stand for repeated rows.
    """

    table: Table
    labels: Labels
    facts: Facts
    given: Facts
    rows: Indices
    y: Indices
    classes: Labels
    candidates: tuple[int, ...]
    incomplete: frozenset[int]
    excluded: Mapping[str, str]
    required: tuple[int, ...]
    groups: Indices | None
    has_subjects: bool
    originals: Indices | None
    guesses: tuple[Guess, ...]
    time: Array | None
    weights: Array | None
    weight_unit: float
    repeats_rows: bool
    priors: Array | None
    loss: Array | str | None
    declared_sensors: Sensors
    channels: Channels
    costs: Mapping[str, Price] | None
    notes: tuple[str, ...]
    missing: MissingCodes
    words: dict[str, dict[str, float]]
    target: Target
    whole: bool

    @cached_property
    def useless(self) -> dict[int, str]:
        """Why each candidate that can tell nothing cannot: it is empty, constant or a copy."""
        names = self.table.names
        costs = self.costs or {}

        def preference(position: int) -> tuple[bool, float]:
            """Of two copies, a required one stays, or else the cheaper."""
            return position not in self.required, costs[names[position]].cost if names[position] in costs else 0

        # A copy in another sensor or channel is another way to get the value, so only those within one are dropped.
        alike: dict[tuple[str, ...], list[int]] = {}
        learning = set(self.table.reception.learning if self.table.reception else ())
        for position in sorted((each for each in self.candidates if names[each] not in learning), key=preference):
            source = self.declared_sensors.of_column(names[position]) + self.channels.needs.get(names[position], ())
            alike.setdefault(source, []).append(position)
        reasons: dict[int, str] = {}
        for positions in alike.values():
            reasons |= useless_columns(self.table, self.rows, positions)
        return {position: why for position, why in reasons.items() if position not in self.required}

    @cached_property
    def positions(self) -> tuple[int, ...]:
        """Where each usable feature is in the table."""
        return tuple(position for position in self.candidates if position not in self.useless)

    @cached_property
    def sensors(self) -> Sensors:
        """The sensors, with just their usable columns."""
        if not self.declared_sensors:
            return self.declared_sensors
        sensors = self.declared_sensors.among(self.table.names[position] for position in self.positions)
        sensors.check()
        return sensors

    @cached_property
    def group_names(self) -> dict[int, str]:
        """The name of each number in `groups`. It is empty unless the groups are subjects."""
        if self.groups is None or not self.has_subjects:
            return {}
        given = self.fact_columns.get("groups", self.facts.get("groups"))
        return name_groups(self.table, given, self.rows, self.groups[self.rows])

    @cached_property
    def measured(self) -> tuple[int, ...]:
        """Those of the `positions` that no receptor made."""
        made = len(self.table.reception.names) if self.table.reception else 0
        return tuple(position for position in self.positions if position < len(self.table.names) - made)

    def as_learned_from(self, rows: Indices, seed: int) -> "Problem":
        """The same, with the features that its receptor learns from some rows of the table, if it learns any."""
        if self.table.reception is None or not self.table.reception.learning:
            return self
        learned = attrs.evolve(self, table=learned_on(self.table, rows, self.y[rows], seed))
        vars(learned)["useless"] = self.useless
        return learned

    def with_channels_chosen(self, rows: Indices, mass: Array) -> "Problem":
        """The same, with the channels that some rows of the table favour, if any are required or they are limited."""
        if self.channels.most is None and not self.channels.required:
            return self
        names = self.table.names
        made = {names[at]: at for at in self.positions if names[at] in self.channels.needs}
        X = self.table.values[np.ix_(rows, np.array(list(made.values()), dtype=np.intp))]
        required, unused = self.channels.choose(list(made), X, self.y[rows], mass, [names[at] for at in self.required])
        chosen = attrs.evolve(self, required=tuple(sorted({*self.required, *(made[name] for name in required)})))
        vars(chosen)["useless"] = self.useless | {made[name]: "of a channel that was not chosen" for name in unused}
        return chosen

    @property
    def fact_columns(self) -> dict[str, str]:
        """The columns of the table that give the groups, the time and the weights."""
        facts = {role: fact for fact, role in FACT_ROLES.items()}
        guessed = {facts[why]: name for name, why in self.excluded.items() if why in facts}
        return guessed | {fact: name for fact in FACT_ROLES if isinstance(name := self.facts.get(fact), str)}


def build_problem(X: object, y: object, facts: Facts, whole: bool = True) -> Problem:
    """Check everything that the user gave. Unless the table is `whole`, it may have a single class, or a single row."""
    check_fact_names(facts)
    facts = with_names_on_one_line(facts)
    if isinstance(X, str | os.PathLike):
        raise FourfoldError(f'"{X}" is the name of a table. Read it first, with read_table.')
    if y is None:
        raise FourfoldError("The labels are missing: give X and y, or a Dataset.")
    refuse_misaligned(X, {"y": y} | {fact: facts.get(fact) for fact in FACT_ROLES})
    missing = MissingCodes.of(facts.get("missing"))
    words = checked_words(facts.get("words"), missing)

    table = with_features(describe_columns(as_raw_table(X, facts), facts.get("categorical"), missing, words), facts)
    given = facts
    channels, facts = read_channels(facts, table)
    sensors = read_sensors(facts.get("sensors"), table)
    facts = with_sensors_spelled_out(facts, sensors, table)
    labelled = label_rows(table, y, facts.get("weights"), whole)
    roles = decide_roles(table, facts)
    clean = clean_features(table, roles.candidates, missing, words)
    rows = labelled.rows
    survey = Survey(
        clean.table, rows, labelled.y[rows], labelled.classes, roles.candidates, roles.unsettled, whole=whole
    )
    grouping = group_rows(survey, table, facts.get("groups"))
    if any(guess.columns for guess in grouping.guesses):
        roles = _roles_after(grouping.guesses, roles, table)
        clean = clean_features(table, roles.candidates, missing, words)

    unmade = [position for position in roles.candidates if table.names[position] not in channels.needs]
    if (costs := read_costs(facts.get("costs"), clean.table, unmade, sensors.columns)) is not None:
        channels.check_costs([table.names[position] for position in roles.candidates])
        costs |= channels.costs

    return Problem(
        table=clean.table,
        incomplete=clean.incomplete,
        missing=missing,
        words=words,
        facts=facts,
        given=given if channels.needs else facts,
        labels=labelled.labels,
        y=labelled.y,
        classes=labelled.classes,
        weights=labelled.weights,
        weight_unit=labelled.weight_unit,
        repeats_rows=labelled.repeats_rows,
        candidates=roles.candidates,
        excluded=roles.excluded,
        required=roles.required,
        rows=grouping.rows,
        groups=grouping.groups,
        has_subjects=grouping.has_subjects,
        originals=grouping.originals,
        guesses=grouping.guesses,
        priors=_priors(facts.get("priors"), labelled, grouping),
        time=_time(facts.get("time"), clean.table, grouping.rows),
        loss=read_loss(facts.get("loss"), labelled.classes),
        declared_sensors=sensors,
        channels=channels,
        costs=costs,
        target=read_target(facts, labelled.classes, labelled.y[labelled.cases(grouping.rows)]),
        whole=whole,
        notes=(*labelled.notes, *clean.notes, *grouping.notes),
    )


def _priors(given: object, labelled: LabelledRows, grouping: Grouping) -> Array | None:
    if given is not None:
        return read_priors(given, labelled.classes)
    if len(grouping.rows) < len(labelled.rows):  # Rows were left out, and the classes keep the shares that they had.
        return read_priors(labelled.class_weights, labelled.classes)
    return None


def _time(given: object, table: Table, rows: Indices) -> Array | None:
    if given is None:
        return None
    time = read_time(table, given)
    refuse_missing(table, rows[~np.isfinite(time[rows])], "time")
    return time


def _roles_after(guesses: Iterable[Guess], roles: Roles, table: Table) -> Roles:
    """The roles without the columns that some guesses took."""
    excluded = dict(roles.excluded)
    for guess in guesses:
        excluded = {**guess.set_aside, **excluded}
        if guess.subject is not None:
            excluded[guess.subject] = FACT_ROLES["groups"]
    candidates = tuple(position for position in roles.candidates if table.names[position] not in excluded)
    return attrs.evolve(roles, candidates=candidates, excluded=excluded)
