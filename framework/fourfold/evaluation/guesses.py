"""The error the other way, for each guess that changed the splits or removed a feature, and for a batch."""

from collections.abc import Iterator
from typing import Any

from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.subjects import find_batch
from fourfold.errors import FourfoldError, listing
from fourfold.evaluation.protocol import Protocol
from fourfold.evaluation.result import Caution, Result
from fourfold.report.figures import percent, span
from fourfold.selection.system import System

_GROUPINGS = {
    "subject": "a column was taken for the subject",
    "copies": "some rows were taken for copies",
    "replicates": "some rows were taken for replicates",
    "interpolated": "some rows were taken for interpolations, and left out",
}


def undone_guesses(system: System, data: Dataset, protocol: Protocol) -> Iterator[Caution]:
    """One entry for the guesses about rows, which one option undoes, and one for the ids."""
    if protocol.test is not None:  # The test table settles the split, and need not have the columns set aside.
        return
    problem, table = data.problem, data.problem.table
    about_rows = [guess for guess in problem.guesses if guess.kind in _GROUPINGS]
    if about_rows:
        guess = about_rows[0]
        other, words = _other_way(system, data, protocol, groups=False)
        if guess.kind == "subject":
            premise = f'If the rows of one "{guess.columns[0]}" are independent cases'
        else:
            premise = "If the rows are independent cases as they stand"
        yield Caution(guess.kind, _GROUPINGS[guess.kind], f"{premise} (--no-group), {words}", guess.columns, other)
    # Text that is different in every row could tell nothing as a feature, so only numbers are tried.
    ids = [
        name for guess in problem.guesses if guess.kind == "id" for name in guess.columns if name not in table.levels
    ]
    if ids:
        keep = [*_positions(data, "keep"), *map(table.names.index, ids)]
        other, words = _other_way(system, data, protocol, keep=keep)
        premise = f"If {listing(ids)} {'is a measurement' if len(ids) == 1 else 'are measurements'} (--keep)"
        yield Caution("id", "a column was taken for an id", f"{premise}, {words}", tuple(ids), other)


def batch_effect(system: System, data: Dataset, protocol: Protocol) -> Iterator[Caution]:
    """The error on a new level of a column by which the features cluster, such as a site."""
    problem, table = data.problem, data.problem.table
    if protocol.test is not None or not isinstance(protocol.cv, int | str):
        return
    taken = problem.fact_columns
    columns = [position for position, name in enumerate(table.names) if name not in taken.values()]
    batch = find_batch(table, data.rows, data.y, columns, data.problem.positions, data.groups)
    if batch is None:
        return
    name = table.names[batch]
    subjects = [column for guess in problem.guesses if guess.kind == "subject" for column in guess.columns]
    ignored = [*_positions(data, "ignore"), *subjects, *([taken["groups"]] if "groups" in taken else [])]
    wanted = {fact: [each for each in _positions(data, fact) if each != batch] for fact in ("keep", "require")}
    other, words = _other_way(system, data, protocol, groups=name, ignore=ignored, **wanted)
    message = (
        f'Within a class, the features differ from one "{name}" to another. A rule may tell the class by recognising '
        f'the "{name}", which fails on a new one. On a "{name}" that it has not seen, {words} '
        f'If new cases will come from new ones, give --group "{name}".'
    )
    yield Caution("batch", f'the features cluster by "{name}"', message, (name,), other)


def _other_way(system: System, data: Dataset, protocol: Protocol, **changes: Any) -> tuple[Result | None, str]:
    """The result with some facts changed, and the end of a sentence that gives its error or says why there is none."""
    try:
        changed = data.with_facts(**changes)
        system.check(changed)
        result = protocol.run(system, changed)
    except FourfoldError as error:
        return None, f"the error cannot be measured. {error}"
    return result, f"the error is {percent(result.error)} ({span(result.interval)})."


def _positions(data: Dataset, fact: str) -> list[int]:
    return column_list(data.problem.table, data.problem.facts.get(fact), "")
