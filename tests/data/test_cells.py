"""Large tables are read in blocks, which give what plain indexing does."""

import hashlib

import numpy as np
import pytest

import fourfold as ff
from fourfold.data.gross import _extremes
from fourfold.data.table import cells_of
from fourfold.model.provenance import table_hash

VALUES = np.random.default_rng(0).normal(size=(30_001, 20))
VALUES[::7, 3] = VALUES[:, 4] = np.nan
VALUES[::5, 6] = -0.0
ROWS = {"all": np.arange(30_001), "few": np.arange(9), "some": np.random.default_rng(0).choice(30_001, 17_000)}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("columns", [[], [3], [9, 2, 4, 2], range(20), range(19, -1, -1)])
def test_cells_are_a_new_array_of_those_rows_and_columns(columns, rows, order):
    values = np.asarray(VALUES, order=order)
    columns = np.array(columns, dtype=np.intp)
    cells = cells_of(values, ROWS[rows], columns)
    np.testing.assert_array_equal(cells, values[np.ix_(ROWS[rows], columns)])
    assert not np.shares_memory(cells, values)


@pytest.mark.parametrize("rows", ROWS)
def test_the_extremes_of_the_blocks_hold_those_of_the_rows(rows):
    found = np.array(list(_extremes(VALUES, ROWS[rows])))
    for extreme in (np.fmin, np.fmax):
        np.testing.assert_array_equal(extreme.reduce(found), extreme.reduce(VALUES[ROWS[rows]]))


def test_the_hash_of_a_table_is_that_of_its_names_cells_and_classes():
    y = np.arange(len(VALUES)) % 2
    names = tuple(f"x{number}" for number in range(1, 21))
    cells = np.nan_to_num(VALUES + 0.0, nan=np.inf)
    content = repr((names, [], ["0", "1"])).encode() + cells.astype("<f8").tobytes() + y.astype("<f8").tobytes()
    assert table_hash(ff.Dataset(VALUES, y, groups=False)) == hashlib.sha256(content).hexdigest()
