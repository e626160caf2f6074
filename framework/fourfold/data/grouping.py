"""Which rows are used, which must stay together in every split, and what the user calls each group.

The checks of a table have their say.
"""

from collections import defaultdict

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.data.facts import read_groups, refuse_missing
from fourfold.data.frames import spelled
from fourfold.data.labels import as_column, encode_labels
from fourfold.data.survey import Guess, Survey
from fourfold.data.table import Table
from fourfold.errors import counted
from fourfold.options import option
from fourfold.registry import registry

_NOTABLE = 0.02
"""Repeats that make up less than this share of every class cannot change the answer."""


@attrs.frozen(eq=False)
class Grouping:
    """`rows` are those to use. The other arrays have an entry for every row of the table.

    `groups` join the rows of a subject, and rows that are copies or replicates. Where that would run the subjects
    together, they stay apart, and `originals` gives the row that each is a copy of, so that splits can allow for it.
    `guesses` are those that may change the answer.
    """

    rows: Indices
    groups: Indices | None
    originals: Indices | None = None
    guesses: tuple[Guess, ...] = ()
    notes: tuple[str, ...] = ()
    has_subjects: bool = False


def group_rows(survey: Survey, table: Table, given: object) -> Grouping:
    """Group the rows by the `given` groups, and by what the checks find. False groups nothing.

    `table` still has the codes for missing values, which the survey's has lost. A subject may be numbered 99.
    """
    if given is False:
        return Grouping(survey.rows, None)
    if given is not None:
        subjects = read_groups(table, given)[survey.rows]
        refuse_missing(table, survey.rows[subjects < 0], "group")
        survey = attrs.evolve(survey, subjects=subjects, unsettled=())
    guesses = []
    for offer in registry().by_hook["fourfold_checks"]:
        if offer.value.of_table is not None and (guess := offer.value.of_table(survey)) is not None:
            if _is_notable(guess, survey.y):
                guesses.append(guess)
            survey = _after(guess, survey, table)
    undo = f"If the rows are independent, give {option('groups', False)}."
    notes = tuple(f"{guess.found} {undo}" for guess in guesses if guess.columns or guess.left_out is not None)
    grouping = _grouping(survey)
    return attrs.evolve(grouping, guesses=tuple(guesses), notes=notes + grouping.notes)


def _is_notable(guess: Guess, y: Indices) -> bool:
    if guess.columns or guess.left_out is not None or guess.originals is None:
        return True
    repeats = np.bincount(y, guess.originals != np.arange(len(y)))
    return bool((repeats > _NOTABLE * np.bincount(y)).any())


def _after(guess: Guess, survey: Survey, table: Table) -> Survey:
    """The survey that the next check sees."""
    taken = {table.position(name, "to set aside") for name in guess.columns}
    survey = attrs.evolve(survey, features=tuple(each for each in survey.features if each not in taken))
    if guess.subject is not None and survey.subjects is None:
        subjects = own_groups_for_missing(read_groups(table, guess.subject))
        survey = attrs.evolve(survey, subjects=subjects[survey.rows], unsettled=())
    if guess.originals is not None:
        sets = guess.originals if survey.originals is None else _joined(survey.originals, guess.originals)
        survey = attrs.evolve(survey, originals=_firsts(sets))
    if guess.left_out is None or not survey.whole:
        return survey
    kept = ~guess.left_out
    return attrs.evolve(
        survey,
        rows=survey.rows[kept],
        y=survey.y[kept],
        subjects=None if survey.subjects is None else survey.subjects[kept],
        originals=None if survey.originals is None else _firsts(survey.originals[kept]),
    )


def _grouping(survey: Survey) -> Grouping:
    rows = survey.rows
    subjects = survey.subjects

    def for_every_row(values: Indices) -> Indices:
        spread = np.full(len(survey.table), -1)
        spread[rows] = values
        return spread

    if subjects is None:
        return Grouping(rows, None if survey.originals is None else for_every_row(rows[survey.originals]))
    grouping = Grouping(rows, for_every_row(subjects), has_subjects=True)
    if survey.originals is None or not (straddling := int(np.count_nonzero(subjects != subjects[survey.originals]))):
        return grouping
    how_many = counted(straddling, "row is a copy", "rows are copies")
    notes = (f"{how_many} of rows in other groups. No row is ever tested by a rule that learned from its copy.",)
    joined = _joined(subjects, survey.originals)
    if len(np.unique(joined)) >= 0.9 * len(np.unique(subjects)):
        return attrs.evolve(grouping, groups=for_every_row(joined), notes=notes)
    return attrs.evolve(grouping, originals=for_every_row(rows[survey.originals]), notes=notes)


def own_groups_for_missing(groups: Indices) -> Indices:
    """A row with no subject is a group of its own."""
    missing = groups < 0
    groups[missing] = groups.max() + 1 + np.arange(np.count_nonzero(missing))
    return groups


def _firsts(sets: Indices) -> Indices:
    """For each row, the first row of its set."""
    _, firsts, members = np.unique(sets, return_index=True, return_inverse=True)
    return np.asarray(firsts[members])


def _joined(groups: Indices, originals: Indices) -> Indices:
    """Groups that hold copies of one row become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, groups[originals])), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][groups])


def name_groups(table: Table, given: object, rows: Indices, groups: Indices) -> dict[int, str]:
    """The name of each of the `groups` of these `rows`. `given` is a column's name, or a value for each row.

    Subjects that were joined, because they share a copied row, are named together: "north + west".
    """
    if isinstance(given, str):
        values, codes = encode_labels(table.values[:, table.names.index(given)])
        levels = table.levels.get(given)
    else:
        values, codes = encode_labels(as_column(given, len(table), "groups"))
        levels = None
    subjects = [levels[int(value)] if levels else spelled(value) for value in values]
    pairs, firsts = np.unique(np.column_stack([groups, codes[rows]]), axis=0, return_index=True)
    members = defaultdict(list)
    for (group, code), row in zip(pairs.tolist(), rows[firsts].tolist(), strict=True):
        members[group].append(subjects[code] if code >= 0 else f"(missing at {table.place(row)})")
    return {group: " + ".join(names) for group, names in members.items()}
