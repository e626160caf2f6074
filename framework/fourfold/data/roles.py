"""The role of each column: a feature, an id, a date, the subject, the time or the weights."""

import re
from collections.abc import Mapping

import attrs
import numpy as np

from fourfold.data.dates import are_dates
from fourfold.data.facts import Facts, column_list
from fourfold.data.table import ROW_NAMES, Table
from fourfold.errors import FourfoldError

FACT_ROLES = {"groups": "the group", "time": "the time", "weights": "the weights"}
"""The role of a column that gives each of these facts."""

_IGNORED = "ignored"
ID = "an id"
DATE = "a date"

_ID_ENDINGS = {"id", "uuid", "guid", "identifier"}
_ID_NAMES = {
    *("index", "idx", "row", "rownames", "key", "no", "nr", "number", "name", "serial"),
    *("case", "sample", "animal", "mouse", "obs", "observation", "record", "rowid", "slno", "srno", "sno"),
}
_SUBJECTS = {
    *("subject", "subj", "person", "patient", "speaker", "participant", "respondent", "individual", "user"),
    *("customer", "client", "student", "writer", "donor", "specimen", "household"),
}
_NUMBERING = {"no", "nr", "num", "number", "code", "name", "key"}
_LEARNABLE = 5
"""A level with so many rows can tell something."""
_DATE_WORDS = {"date", "datetime", "timestamp"}


@attrs.frozen
class Roles:
    """`candidates` are the positions of the columns that may be features, and `excluded` says why the others are not.

    `required` are the features that are always kept. `unsettled` are the columns that a check may take for the subject.
    """

    candidates: tuple[int, ...]
    excluded: Mapping[str, str]
    required: tuple[int, ...]
    unsettled: tuple[int, ...]


def decide_roles(table: Table, facts: Facts) -> Roles:
    required = column_list(table, facts.get("require"), "to require")
    kept = {*required, *column_list(table, facts.get("keep"), "to keep")}
    if table.reception is not None:  # What a receptor has made is no id and no subject.
        made = range(len(table.names) - len(table.reception.names), len(table.names))
        kept |= set(made).difference(column_list(table, facts.get("ignore"), "to ignore"))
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


def unmeasured(table: Table, name: str, position: int) -> str | None:
    """Why a column is an id or a date, if it is one."""
    levels = table.levels.get(name)
    if name in table.dates or (levels and are_dates(levels)):
        return DATE
    if not table.named:
        return None
    if _DATE_WORDS.intersection(_words(name)[-1:]) and (
        any(map(str.isdigit, "".join(levels[:9]))) if levels else (table.values[:200, position] > 1e4).any()
    ):
        return DATE  # Any spelling, a spreadsheet's day number, 20240131, or seconds since 1970.
    return ID if name == ROW_NAMES or _is_an_id(table, position) else None


def _is_an_id(table: Table, position: int) -> bool:
    """Whether it has distinct values under an id's name or none, or is text of which no level can be learned."""
    name = table.names[position]
    words = _words(name)
    named = names_an_id(name) or "".join(words) in _ID_NAMES | _SUBJECTS or not words or words[0] == "unnamed"
    if not (named or name in table.levels) or not may_count(table, position):
        return False
    values = table.values[:, position]
    counts = np.unique(values[values == values], return_counts=True)[1]
    return bool(counts.sum() >= 5 and len(counts) > 0.9 * counts.sum() and (named or counts.max() < _LEARNABLE))


def counts_the_rows(table: Table, position: int) -> bool:
    """Whether a named column holds a run of ten or more consecutive whole numbers, in any order."""
    if not table.named or table.names[position] in table.levels or not may_count(table, position):
        return False
    values = table.values[:, position]
    values = values[values == values]
    return bool(len(values) >= 10 and np.ptp(values) == len(values) - 1 and (np.diff(np.sort(values)) == 1).all())


def names_a_subject(name: str) -> bool:
    """Whether a name is that of a subject, as `patient` and `speaker_no` are, and `animal` is not."""
    words = _words(name)
    numbered = len(words) == 2 and words[0] in _SUBJECTS and words[1] in _NUMBERING
    return numbered or "".join(words).removesuffix("id") in _SUBJECTS


def names_an_id(name: str) -> bool:
    words = _words(name)
    if len(words) == 2 and words[0] in _SUBJECTS | _ID_NAMES | {"id"} and words[1] in _NUMBERING:
        return True
    return bool(words) and (words[-1] in _ID_ENDINGS or words[-1].removesuffix("id") in _SUBJECTS - {words[-1]})


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def may_count(table: Table, position: int) -> bool:
    """Whether a column's first cells are text or whole numbers. Fractions mark a measurement."""
    head = table.values[:200, position]
    return not (np.floor(head) < head).any()
