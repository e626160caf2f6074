"""The error the other way, for each guess that changed the splits or removed a feature, and for a batch."""

from collections.abc import Iterator

from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.subjects import find_batch
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.validation import Validation
from fourfold.selection.system import System

_ABOUT_ROWS = ("subject", "copies", "replicates", "interpolated")


def undone_guesses(system: System, data: Dataset, validation: Validation) -> Iterator[Caution]:
    """One entry for the guesses about rows, which one option undoes, and one for the ids."""
    if validation.test is not None:  # The test table settles the split, and need not have the columns set aside.
        return
    problem = data.problem
    table = problem.table
    about_rows = [guess for guess in problem.guesses if guess.kind in _ABOUT_ROWS]
    if about_rows:
        guess = about_rows[0]
        other, refusal = validation.second_result(system, data, groups=False)
        yield Caution(guess.kind, guess.columns, other, refusal)
    # Text that is different in every row could tell nothing as a feature, so only numbers are tried.
    ids = [
        name for guess in problem.guesses if guess.kind == "id" for name in guess.columns if name not in table.levels
    ]
    if ids:
        keep = [*_positions(data, "keep"), *map(table.names.index, ids)]
        other, refusal = validation.second_result(system, data, keep=keep)
        yield Caution("id", tuple(ids), other, refusal)


def batch_effect(system: System, data: Dataset, validation: Validation) -> Iterator[Caution]:
    """The error on a new level of a column by which the features cluster, such as a site."""
    problem = data.problem
    table = problem.table
    if validation.test is not None or not isinstance(validation.cv, int | str):
        return
    taken = problem.fact_columns
    columns = [position for position, name in enumerate(table.names) if name not in taken.values()]
    batch = find_batch(table, data.rows, data.y, columns, data.problem.positions, data.groups)
    if batch is None:
        return
    name = table.names[batch]
    subjects = [column for guess in problem.guesses if guess.kind == "subject" for column in guess.columns]
    ignored: list[str | int] = [
        *_positions(data, "ignore"),
        *subjects,
        *([taken["groups"]] if "groups" in taken else []),
    ]
    keep = [position for position in _positions(data, "keep") if position != batch]
    require = [position for position in _positions(data, "require") if position != batch]
    other, refusal = validation.second_result(system, data, groups=name, ignore=ignored, keep=keep, require=require)
    yield Caution("batch", (name,), other, refusal)


def _positions(data: Dataset, fact: str) -> list[int]:
    return column_list(data.problem.table, data.problem.facts.get(fact), "")
