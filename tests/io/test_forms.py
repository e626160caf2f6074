"""A table reads back the same in every supported form."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.io.opening import read_sheet
from fourfold.io.reading import read_table
from tests.io.forms import FORMS, cells

NAMES = ["girth (cm)", "höhe, m", "soil", "class"]
ROWS = [
    [1.5, -20.25, "clay", "épicéa"],
    [0.28, None, "sandy loam", "None"],
    [1234.5, 3e-09, 'so-called "peat"', "007"],
    [2.0, 7.0, None, "NA"],
    [-0.125, 1e21, "clay", "épicéa"],
    [3.75, 0.0, "chalk; flint, marl", "None"],
    [6.0, 12.5, "clay", "007"],
    [8.5, 1.234, "d'Artagnan", "NA"],
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells_and_labels(form, tmp_path):
    (path := tmp_path / "table").write_bytes(FORMS[form](NAMES, ROWS))
    data = read_table(path)
    assert data.problem.table.names == tuple(NAMES[:-1])
    assert cells(data.problem.table) == [row[:-1] for row in ROWS]
    assert data.labels.tolist() == [row[-1] for row in ROWS]


# A "w" keeps a word from being a gap, a number or a quantity. Workbooks store 15 digits.
words = st.text("abéЖ木 ,;|'\"%#=-.1", max_size=5).map(lambda middle: f"w{middle}w")
numbers = st.integers(-(10**6), 10**6).map(float) | st.floats(-1e30, 1e30).map(lambda x: float(f"{x:.12g}"))


@st.composite
def tables(draw):
    height = draw(st.integers(3, 8))
    kinds = [*draw(st.lists(st.sampled_from([numbers, words]), max_size=3))]
    columns = [[draw(kind), *(draw(kind | st.none()) for _ in range(height - 1))] for kind in kinds]
    # No row is all gaps, and one number has only one reading.
    columns.append([0.5, *(draw(numbers) for _ in range(height - 1))])
    columns.append([draw(words) for _ in range(height)])
    names = [f"n{number}{draw(words)}" for number in range(len(columns))]
    return names, [list(row) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=12)
@given(table=tables())
def test_any_table_reads_back_the_same(form, table, tmp_path_factory):
    names, rows = table
    (path := tmp_path_factory.getbasetemp() / "any_table").write_bytes(FORMS[form](names, rows))
    sheet = read_sheet(path)
    assert sheet.names == tuple(names)
    assert cells(sheet.table(names)) == rows
