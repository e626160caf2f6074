"""Which rows are used, and which of them must stay together in every split."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.data.column_roles import Roles
from fourfold.data.facts import read_groups, refuse_missing
from fourfold.data.labelled_rows import LabelledRows
from fourfold.data.relatives import find_relatives
from fourfold.data.subjects import Subject
from fourfold.data.table import Table
from fourfold.errors import counted, listing
from fourfold.options import option


@attrs.frozen
class Guess:
    """Something that was guessed about a table, and that changes its splits or its features.

    `kind` is "id", "subject", "copies", "replicates" or "interpolated". `columns` are those that it set aside.
    """

    kind: str
    columns: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Grouping:
    """`rows` are those to use. The other arrays have an entry for every row of the table.

    `groups` join the rows of a subject, and rows that are copies or replicates. Where that would run the subjects
    together, they stay apart, and `originals` gives the row that each is a copy of, so that splits can allow for it.
    """

    rows: Indices
    groups: Indices | None
    originals: Indices | None = None
    guesses: tuple[Guess, ...] = ()
    notes: tuple[str, ...] = ()
    has_subjects: bool = False


def group_rows(table: Table, labelled: LabelledRows, roles: Roles, given: object, whole: bool) -> Grouping:
    """Group the rows by the `given` groups or the guessed subject, and then by their copies. False groups nothing."""
    rows = labelled.rows
    if given is False:
        return Grouping(rows, None)
    if given is not None:
        groups = read_groups(table, given)
        refuse_missing(table, rows[groups[rows] < 0], "group")
        grouping = Grouping(rows, groups, has_subjects=True)
    elif roles.subject is not None:
        grouping = _by_subject(table, rows, roles.subject)
    else:
        grouping = Grouping(rows, None)
    return with_relatives(table, grouping, labelled.y, labelled.classes.tolist(), roles.candidates, whole)


def _by_subject(table: Table, rows: Indices, subject: Subject) -> Grouping:
    """The groups of a guessed subject column. A row that names no subject is a group of its own."""
    name = table.names[subject.column]
    groups = read_groups(table, name)
    unnamed = groups < 0
    count = len(np.unique(groups[rows][~unnamed[rows]]))
    groups[unnamed] = groups.max() + 1 + np.arange(np.count_nonzero(unnamed))
    evidence = "the other features cluster by it" if subject.clusters else "of its name"
    note = (
        f'"{name}" looks like a subject, because {evidence}. So the rows of each of its {count:,} values stay together '
        f"in every test. {_how_to_undo()}"
    )
    guess = Guess("subject", (name, *(table.names[alias] for alias in subject.aliases)))
    return Grouping(rows, groups, guesses=(guess,), notes=(note,), has_subjects=True)


def _how_to_undo() -> str:
    return f"If the rows are independent, give {option('groups', False)}."


def with_relatives(
    table: Table, grouping: Grouping, y: Indices, classes: Sequence[object], features: Sequence[int], whole: bool
) -> Grouping:
    """Leave out the rows that were interpolated, and join those that are copies or replicates.

    The training side of someone else's split (not `whole`) keeps its interpolated rows, since no test is among them.
    """
    rows = grouping.rows
    found = find_relatives(table, rows, y[rows], features, near=not grouping.has_subjects)
    if whole and found.interpolated is not None:
        made = rows[found.interpolated]
        note = (
            f"Left out {counted(len(made), 'row')} of {listing(classes[label] for label in np.unique(y[made]))} that "
            "lie on a line between two others, as SMOTE makes them. Testing on such rows gives far too low an error. "
            "Give the table as it was before oversampling. To favour a rare class, "
            f"use {option('priors', 'equal')} or {option('loss', 'balanced')}."
        )
        fewer = attrs.evolve(_noted(grouping, Guess("interpolated"), note), rows=rows[~found.interpolated])
        return with_relatives(table, fewer, y, classes, features, whole=False)
    if found.originals is None:
        return grouping
    originals = np.arange(len(table))
    originals[rows] = rows[found.originals]
    copies = np.flatnonzero(originals != np.arange(len(table)))
    guess = Guess("copies" if found.exact else "replicates")
    noun = "copy" if found.exact else "near copy"
    if grouping.groups is None:
        how_many = counted(len(copies), f"row is a {noun}", f"rows are {noun[:-1]}ies")
        note = f"{how_many} of others, so each stays with its original in every test. {_how_to_undo()}"
        return attrs.evolve(_noted(grouping, guess, note), groups=originals)
    straddling = np.count_nonzero(grouping.groups[copies] != grouping.groups[originals[copies]])
    if not straddling:
        return grouping
    how_many = counted(int(straddling), f"row is a {noun}", f"rows are {noun[:-1]}ies")
    note = f"{how_many} of rows in other groups. No row is ever tested by a rule that learned from its {noun}."
    grouping = attrs.evolve(grouping, notes=(*grouping.notes, note))
    assert grouping.groups is not None
    joined = _joined(grouping.groups, originals)
    if len(np.unique(joined[rows])) >= 0.9 * len(np.unique(grouping.groups[rows])):
        return attrs.evolve(grouping, groups=joined)
    return attrs.evolve(grouping, originals=originals)


def _noted(grouping: Grouping, guess: Guess, note: str) -> Grouping:
    return attrs.evolve(grouping, guesses=(*grouping.guesses, guess), notes=(*grouping.notes, note))


def _joined(groups: Indices, originals: Indices) -> Indices:
    """Groups that hold copies of one row become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    known = (groups >= 0) & (groups[originals] >= 0)
    size = int(groups.max()) + 1
    links = coo_array((np.ones(known.sum()), (groups[known], groups[originals][known])), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][groups])
