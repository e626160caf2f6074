"""Where a recognizer came from, and how well it was found to do."""

import functools
import hashlib
from collections.abc import Iterable

import numpy as np

from fourfold.arrays import Array
from fourfold.data.dataset import Dataset
from fourfold.records import record

_CACHED_CELLS = 1 << 15


@record("fourfold.MeasuredError")
class MeasuredError:
    """The `error` and its 95% `interval`, and in words how it was tested. It is `optimistic` if on training rows.

    `recall` has a row for each class: the share that was found, and the two ends of its interval. Older models lack it.
    """

    error: float
    interval: tuple[float, float]
    tested_by: str
    optimistic: bool
    auc: float | None
    recall: Array | None = None


@record("fourfold.Provenance")
class Provenance:
    """The `version` of Fourfold and the `seed`, and the number of `rows` and the SHA-256 `table_hash` of its table.

    `cases_hash` is that of the chosen features alone, in any order of the rows. `fact_columns` names the columns that
    gave the groups and the weights. `positive` is the position of the class to detect. Only `study` has `measured` it.
    """

    version: str
    seed: int
    rows: int
    table_hash: str
    cases_hash: str
    fact_columns: dict[str, str]
    positive: int | None
    measured: MeasuredError | None = None

    @classmethod
    def of(cls, data: Dataset, encoded: Iterable[Array]) -> "Provenance":
        """`encoded` gives the chosen features, for one block of rows after another."""
        problem = data.problem
        return cls(
            version=installed_version(),
            seed=data.seed,
            rows=len(problem.rows),
            table_hash=table_hash(data),
            cases_hash=cases_hash(encoded),
            fact_columns=problem.fact_columns,
            positive=problem.target.positive,
        )


@functools.cache
def installed_version() -> str:
    from importlib.metadata import version

    return version("fourfold")


def table_hash(data: Dataset) -> str:
    """Of the names, cells and classes as they were read, so it does not depend on the file's format."""
    problem = data.problem
    table = problem.table
    words = table.names, sorted(table.levels.items()), [str(label) for label in problem.classes]
    digest = hashlib.sha256(repr(words).encode(errors="backslashreplace"))
    step = max(1, _CACHED_CELLS // len(table.names))
    for start in range(0, len(table), step):
        digest.update(_canonical(table.values[start : start + step]).data)
    digest.update(_canonical(problem.y.astype(float)).data)
    return digest.hexdigest()


def cases_hash(blocks: Iterable[Array]) -> str:
    """Each column's cells are scrambled and added up, so neither the order of the rows nor their blocks matter."""
    sums = []
    for block in blocks:
        bits = _canonical(block).view("<u8")
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
        sums.append(np.einsum("ij->j", bits))
    return hashlib.sha256(np.sum(sums, axis=0).astype("<u8").tobytes()).hexdigest()


def _canonical(values: Array) -> Array:
    """A new array. NaN and zero each have several bit patterns, and machines differ in the order of their bytes."""
    cells: Array = np.add(values, 0.0, order="C")
    if (missing := np.isnan(cells)).any():
        cells[missing] = np.inf
    return cells.astype("<f8", copy=False)
