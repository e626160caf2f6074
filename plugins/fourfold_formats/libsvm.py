"""Read LIBSVM's sparse text: on each line a label, then index:value for the features that are not 0."""

import io
import re

import numpy as np
import polars as pl

from fourfold import FourfoldError
from fourfold.io import Column, Columns, TableFile

_LABEL = r"[ \t]*[-+]?\d[\d.,eE+-]*"
_END = r"[ \t]*(?:#.*)?"
_OPENING = re.compile(rf"(?:(?:{_LABEL})?{_END}\n)*+{_LABEL}(?:[ \t]+(?:\d+|qid):[-+.\w]+)++{_END}(?:\n|$)")

_CLASS = Column("class", "number", role="class")
_QUERY = Column("qid", "number", role="aside")
_MOST_CELLS = 1_000_000_000
_MOST_FEATURES = 2_000_000


def recognizes(file: TableFile) -> bool:
    return file.layout.separator is None and _OPENING.match(file.head) is not None


def read(file: TableFile) -> Columns:
    """The feature of index i is named xi. An expected one that no line mentions is 0 throughout."""
    from sklearn.datasets import load_svmlight_file

    text = file.text()
    rows = {line: row for line, row in enumerate(text.split("\n"), start=1) if row.partition("#")[0].strip()}
    try:
        # Left to guess where the indices start, the library could number two files differently.
        matrix, labels, queries = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True, query_id=True)
    except (ValueError, OverflowError):
        raise _broken_line(rows) from None

    wanted = [int(name[1:]) for name in file.expected if re.fullmatch(r"x(0|[1-9]\d*)", name)]
    if file.new_cases and wanted and not set(wanted).issuperset(range(1, max(wanted))):
        raise FourfoldError(
            "It is in LIBSVM's format, which numbers only the features, but the training table's x1, x2 and so on "
            "count its class column too. Lay the new cases out as that table was."
        )
    first = 0 if 0 in wanted or (matrix.indices == 0).any() else 1
    width = max([matrix.shape[1], *(index + 1 for index in wanted)])
    if width > _MOST_FEATURES or width * len(rows) > _MOST_CELLS:
        raise FourfoldError(
            f"It has {len(rows):,} rows of {width - first:,} features, which is too many to hold with their zeros. "
            "Keep fewer rows or features."
        )
    matrix.resize(len(rows), width)
    by_column = matrix.tocsc()[:, first:]
    count = width - first
    others = {_QUERY: queries, _CLASS: labels} if len(queries) == len(rows) else {_CLASS: labels}
    declared = [*(Column(f"x{index}", "number") for index in range(first, width)), *others]

    def load(positions: list[int]) -> list[pl.Series]:
        features = iter(by_column[:, [position for position in positions if position < count]].T.toarray())
        return [pl.Series(next(features) if position < count else others[declared[position]]) for position in positions]

    return Columns(declared, load, np.array(list(rows)))


def _broken_line(rows: dict[int, str]) -> FourfoldError:
    """The library does not say where it stopped, so the lines are halved until one is left."""
    from sklearn.datasets import load_svmlight_file

    lines = list(rows)
    while len(lines) > 1:
        half = lines[: len(lines) // 2]
        try:
            load_svmlight_file(io.BytesIO("\n".join(rows[line] for line in half).encode()), zero_based=True)
        except (ValueError, OverflowError):
            lines = half
        else:
            lines = lines[len(half) :]
    return FourfoldError(
        f"Line {lines[0]} is not in LIBSVM's format: one number for the class, then index:value pairs with rising "
        "indices. Correct or remove the line."
    )
