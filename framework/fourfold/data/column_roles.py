"""Decide the role of each column: a feature, an id, a date, the subject, the time or the weights."""

from collections.abc import Iterable, Mapping

import attrs

from fourfold.data.facts import Facts, column_list
from fourfold.data.roles import DATE, ID, unmeasured
from fourfold.data.survey import Guess
from fourfold.data.table import Table
from fourfold.errors import FourfoldError

FACT_ROLES = {"groups": "the group", "time": "the time", "weights": "the weights"}
"""The role of a column that gives each of these facts."""

_IGNORED = "ignored"


@attrs.frozen
class Roles:
    """`candidates` are the positions of the columns that may be features, and `excluded` says why the others are not.

    `required` are the features that are always kept. `unsettled` are the columns that a check may take for the subject.
    """

    candidates: tuple[int, ...]
    excluded: Mapping[str, str]
    required: tuple[int, ...]
    unsettled: tuple[int, ...]

    def after(self, guesses: Iterable[Guess], table: Table) -> "Roles":
        """Without the columns that some guesses took."""
        excluded = dict(self.excluded)
        for guess in guesses:
            excluded = {**guess.set_aside, **excluded}
            if guess.subject is not None:
                excluded[guess.subject] = FACT_ROLES["groups"]
        candidates = tuple(position for position in self.candidates if table.names[position] not in excluded)
        return attrs.evolve(self, candidates=candidates, excluded=excluded)


def decide_roles(table: Table, facts: Facts) -> Roles:
    required = column_list(table, facts.get("require"), "to require")
    kept = {*required, *column_list(table, facts.get("keep"), "to keep")}
    categorical = set(column_list(table, facts.get("categorical"), "to read as categories"))
    excluded = _excluded(table, _declared_roles(table, facts), kept, categorical)
    candidates = tuple(position for position, name in enumerate(table.names) if name not in excluded)
    wanted = kept | categorical.intersection(candidates)
    # An id that some rows share may be a subject too, and so may a column that the user does not want as a feature.
    unsettled = tuple(
        position
        for position, name in enumerate(table.names)
        if position not in wanted and excluded.get(name) in (None, _IGNORED, ID)
    )
    return Roles(candidates, excluded, tuple(sorted(required)), unsettled)


def _declared_roles(table: Table, facts: Facts) -> dict[str, str]:
    """The columns that the user ignored, or named as a fact."""
    roles = {table.names[position]: _IGNORED for position in column_list(table, facts.get("ignore"), "to ignore")}
    for fact, role in FACT_ROLES.items():
        if isinstance(name := facts.get(fact), str):
            roles[name] = role
    return roles


def _excluded(table: Table, declared: dict[str, str], kept: set[int], categorical: set[int]) -> dict[str, str]:
    """Why each column that is not a feature is not. An id is a feature if the user keeps it or calls it categorical."""
    excluded = dict(declared)
    for position, name in enumerate(table.names):
        reason = declared.get(name) or unmeasured(table, name, position)
        if reason is None or (reason == ID and (position in kept or position in categorical)):
            continue
        if position in kept:
            advice = " Derive a number from it, such as the month." if reason == DATE else ""
            raise FourfoldError(f'"{name}" cannot be a feature, because it is {reason}.{advice}')
        excluded[name] = reason
    return excluded
