"""A table with its labels and facts, checked once. Every Dataset made from it shares this."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data import facts as read
from fourfold.data.facts import Facts
from fourfold.data.frames import as_table, categories
from fourfold.data.group_names import name_groups
from fourfold.data.grouping import Grouping, Guess, with_relatives
from fourfold.data.labels import as_column, case_notes, check_classes, encode_labels
from fourfold.data.missing import MissingCodes
from fourfold.data.prices import Price
from fourfold.data.roles import DATE, ID, unmeasured
from fourfold.data.screening import flags, gapped_columns, spelling_notes, useless_columns
from fourfold.data.subjects import find_subject
from fourfold.data.table import ROW_NAMES, Table
from fourfold.errors import FourfoldError, counted, suggestion

_FACT_ROLES = {"groups": "the group", "time": "the time", "weights": "the weights"}


@attrs.frozen(eq=False, slots=False)
class Problem:
    """The arrays have an entry for every row of the table; `rows` are those with a label and some weight.

    `candidates` are the positions of the columns that may be features, and `excluded` says why the others are not.
    `groups` join the rows of a subject, if the table `has_subjects`, and rows that are copies.
    `originals` are as in `Grouping`, and `guesses` are what the user did not say and could undo.
    `repeats_rows` says that the weights were given as whole numbers, and so stand for repeated rows.
    """

    table: Table
    labels: Labels
    facts: Facts
    rows: Indices
    y: Indices
    classes: Labels
    candidates: tuple[int, ...]
    gapped: frozenset[int]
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
    costs: Mapping[str, Price] | None
    notes: tuple[str, ...]
    missing: MissingCodes

    @cached_property
    def useless(self) -> dict[int, str]:
        """Why each candidate that can tell nothing cannot: it is empty, constant or a copy."""
        order = sorted(self.candidates, key=lambda position: position not in self.required)
        if (costs := self.costs) is not None:  # Of two copies, the cheaper stays.
            order.sort(key=lambda position: (position not in self.required, costs[self.table.names[position]].cost))
        reasons = useless_columns(self.table, self.rows, order)
        return {position: why for position, why in reasons.items() if position not in self.required}

    @cached_property
    def positions(self) -> tuple[int, ...]:
        """Where each usable feature is in the table."""
        return tuple(position for position in self.candidates if position not in self.useless)

    @cached_property
    def group_names(self) -> dict[int, str]:
        """The name of each number in `groups`. It is empty unless the groups are subjects."""
        if self.groups is None or not self.has_subjects:
            return {}
        given = self.fact_columns.get("groups", self.facts.get("groups"))
        return name_groups(self.table, given, self.rows, self.groups[self.rows])

    @property
    def fact_columns(self) -> dict[str, str]:
        """The columns of the table that give the groups, the time and the weights."""
        facts = {role: fact for fact, role in _FACT_ROLES.items()}
        guessed = {facts[why]: name for name, why in self.excluded.items() if why in facts}
        return guessed | {fact: name for fact in _FACT_ROLES if isinstance(name := self.facts.get(fact), str)}


def pose(X: Any, y: Any, facts: Facts, whole: bool = True) -> Problem:
    """Check everything that the user gave. Unless the table is `whole`, there may be a single class, or row."""
    if unknown := [name for name in facts if name not in Facts.__annotations__]:
        raise FourfoldError(f'There is no fact called "{unknown[0]}". {suggestion(unknown[0], Facts.__annotations__)}')
    if y is None:
        raise FourfoldError("The labels are missing: give X and y, or a Dataset.")
    missing = MissingCodes.of(facts.get("missing"))
    table = _with_categories(X, facts.get("categorical"), missing)
    _refuse_misaligned(X, {"y": y, **facts})
    labels = as_column(y, len(table), "y")
    given: dict[str, Any] = {name: value for name, value in facts.items() if value is not None}
    weights = read.read_weights(table, given["weights"]) if "weights" in given else None

    classes, codes = encode_labels(labels)
    notes = case_notes(classes)
    if unlabelled := np.count_nonzero(codes < 0):
        notes.append(f"Left out {counted(int(unlabelled), 'row')} with no label.")
    rows: Indices = np.flatnonzero(codes >= 0 if weights is None else (codes >= 0) & (weights > 0))
    # The lightest row counts as one case, so that the unit of the weights changes nothing.
    unit = 1.0 if weights is None else float(max(weights[rows].min(initial=np.inf), 1e-12 * weights.max()))
    repeats_rows = weights is not None and bool((weights == weights.round()).all())
    if weights is not None:
        weights = weights / unit
        present = np.bincount(codes[rows], minlength=len(classes)) > 0
        classes, codes = classes[present], (np.cumsum(present) - 1)[codes]
    check_classes(classes, codes[rows], lambda row: table.place(rows[row]), whole)

    required = read.column_list(table, given.get("require"), "to require")
    excluded, wanted = _roles(table, given, required)
    grouping = Grouping(rows, None)
    if "groups" not in given:
        grouping, excluded = _guess_subject(table, rows, codes, excluded, wanted)
    elif given["groups"] is not False:
        grouping = Grouping(rows, read.read_groups(table, given["groups"]))
        _refuse_gaps(table, rows[np.asarray(grouping.groups)[rows] < 0], "group")
    has_subjects = grouping.groups is not None
    candidates = tuple(position for position, name in enumerate(table.names) if name not in excluded)
    table = missing.blanked(table, candidates)  # A subject may be numbered 99.
    gapped = gapped_columns(table, candidates)
    table = _as_text(table, flags(table, gapped))
    notes += spelling_notes(table, candidates)
    if given.get("groups") is not False:
        grouping = with_relatives(table, grouping, codes, classes.tolist(), candidates, whole)
    priors = read.read_priors(given["priors"], classes) if "priors" in given else None
    if priors is None and len(grouping.rows) < len(rows):  # The classes keep the shares that the user gave them.
        priors = read.read_priors(np.bincount(codes[rows], None if weights is None else weights[rows]), classes)
    rows = grouping.rows
    ids = tuple(name for name, reason in excluded.items() if reason == ID and name != ROW_NAMES)
    time = None
    if "time" in given:
        time = read.read_time(table, given["time"])
        _refuse_gaps(table, rows[~np.isfinite(time[rows])], "time")
    return Problem(
        table=table,
        labels=labels,
        missing=missing,
        facts=facts,
        rows=rows,
        y=codes,
        classes=classes,
        candidates=candidates,
        gapped=frozenset(gapped),
        excluded=excluded,
        required=tuple(sorted(required)),
        groups=grouping.groups,
        has_subjects=has_subjects,
        originals=grouping.originals,
        guesses=(*grouping.guesses, Guess("id", ids)) if ids else grouping.guesses,
        time=time,
        weights=weights,
        weight_unit=unit,
        repeats_rows=repeats_rows,
        priors=priors,
        loss=read.read_loss(given["loss"], classes) if "loss" in given else None,
        costs=read.read_costs(given["costs"], table, candidates) if "costs" in given else None,
        notes=(*notes, *grouping.notes),
    )


def _with_categories(X: Any, categorical: Any, missing: MissingCodes) -> Table:
    named = [categorical] if isinstance(categorical, str) else [] if np.ndim(categorical) == 0 else categorical
    table = as_table(X, text=[name for name in named if isinstance(name, str)], missing=missing.words)
    return _as_text(table, read.column_list(table, categorical, "to read as categories"))


def _as_text(table: Table, positions: list[int]) -> Table:
    if coded := [position for position in positions if table.names[position] not in table.levels]:
        values, levels = table.values.copy(), dict(table.levels)
        for position in coded:
            values[:, position], levels[table.names[position]] = categories(values[:, position])
        table = attrs.evolve(table, values=values, levels=levels)
    return table


def _roles(table: Table, given: Mapping[str, Any], required: list[int]) -> tuple[dict[str, str], set[int]]:
    """Why each column that is not a feature is not, and the columns that the user wants as features."""
    excluded = {
        table.names[position]: "ignored" for position in read.column_list(table, given.get("ignore"), "to ignore")
    }
    for fact, role in _FACT_ROLES.items():
        if isinstance(given.get(fact), str):
            excluded[given[fact]] = role
    wanted = {*required, *read.column_list(table, given.get("keep"), "to keep")}
    coded = set(read.column_list(table, given.get("categorical"), "to read as categories"))
    for position, name in enumerate(table.names):
        reason = excluded.get(name) or unmeasured(table, name, position)
        if position in wanted and reason not in (None, ID):
            advice = " Derive a number from it, such as the month." if reason == DATE else ""
            raise FourfoldError(f'"{name}" cannot be a feature, because it is {reason}.{advice}')
        if position in coded and reason in (None, ID):
            wanted.add(position)
        if reason and position not in wanted:
            excluded[name] = reason
    return excluded, wanted


def _guess_subject(
    table: Table, rows: Indices, y: Indices, excluded: dict[str, str], wanted: set[int]
) -> tuple[Grouping, dict[str, str]]:
    """The groups of the subject column, if there is one, and the columns that are then not features."""
    features = [position for position, name in enumerate(table.names) if name not in excluded]
    # An id that some rows share may be a subject too, and so may a column that the user does not want as a feature.
    open_to_guess = [
        position
        for position, name in enumerate(table.names)
        if position not in wanted and excluded.get(name) in (None, "ignored", ID)
    ]
    subject = find_subject(table, rows, y[rows], open_to_guess, features)
    if subject is None:
        return Grouping(rows, None), excluded
    name = table.names[subject.column]
    groups = read.read_groups(table, name)
    count = len(np.unique(groups[rows][groups[rows] >= 0]))
    groups[groups < 0] = groups.max() + 1 + np.arange(np.count_nonzero(groups < 0))
    evidence = "the other features cluster by it" if subject.clusters else "of its name"
    note = (
        f'"{name}" looks like a subject, because {evidence}. So the rows of each of its {count:,} values stay together '
        "in every test. --no-group (groups=False) undoes this."
    )
    aliases = {table.names[alias]: f'an id within "{name}"' for alias in subject.aliases}
    guess = Guess("subject", (name, *aliases))
    return Grouping(rows, groups, None, (guess,), (note,)), aliases | excluded | {name: _FACT_ROLES["groups"]}


def _refuse_misaligned(X: Any, given: Mapping[str, Any]) -> None:
    """Rows are paired by position, so pandas objects that index the same rows must have them in the same order."""
    for name in ("y", "groups", "time", "weights") if hasattr(X, "loc") else ():
        index = given[name].index if hasattr(given.get(name), "loc") else X.index
        if (
            len(index) == len(X)
            and not index.equals(X.index)
            and index.isin(X.index).all()
            and X.index.isin(index).all()
        ):
            raise FourfoldError(
                f"{name} has the index of X in another order. Give {name}.loc[X.index], or {name}.to_numpy()."
            )


def _refuse_gaps(table: Table, rows: Indices, fact: str) -> None:
    if len(rows):
        raise FourfoldError(f"The {fact} is missing at {table.place(rows[0])}. Fill it in or remove the row.")
