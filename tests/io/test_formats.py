"""What is particular to workbooks, Parquet and ARFF."""

import datetime

import pytest

from fourfold.errors import FourfoldError
from fourfold.io.opening import read_sheet
from tests.io.forms import cells, parquet, workbook

ARFF = "@RELATION r\n@attribute 'leaf width' REAL\n@attribute code {1,2}\n@attribute kind string\n@data\n"


def test_workbook_numbers_keep_every_digit(read):
    rows = [[0.123456789012345, 1e-15], [1e9 + 0.001, 2.5e-300]]
    assert read(workbook(["a", "b"], rows))[1] == rows


def test_numbers_typed_as_text_in_a_workbook_are_numbers(read):
    assert read(workbook(["a", "b"], [[1.25, "2,5"], ["3", "NA"]]))[1] == [[1.25, 2.5], [3, None]]


def test_a_broken_workbook_cell_is_named_by_its_row(read):
    with pytest.raises(FourfoldError, match='line 6 has "oops"'):
        read(workbook(["a", "b"], [[1, 2], [3, 4], ["oops", 5], [6, 7]], top=2))


def test_the_largest_worksheet_is_read_unless_another_is_named(sheet_of):
    content = workbook(["a", "b"], [[1, 2], [3, 4]], other_sheet=[["c"], [1]])
    assert sheet_of(content).names == ("a", "b")
    assert 'Use sheet= to pick another: "other"' in sheet_of(content).notes[0]
    assert sheet_of(content, sheet="other").names == ("c",)
    with pytest.raises(FourfoldError, match=r'no worksheet "dta"\. Did you mean "data"'):
        sheet_of(content, sheet="dta")


@pytest.mark.parametrize("write", [workbook, parquet])
def test_stored_dates_are_seconds_and_truths_are_levels(sheet_of, write):
    rows = [[datetime.datetime(1970, 1, 2), True, 1], [datetime.datetime(1970, 1, 3), False, 2]]
    table = sheet_of(write(["day", "sick", "a"], rows)).table(["day", "sick"])
    assert table.dates == {"day"}
    assert cells(table) == [[86400, "True"], [172800, "False"]]


@pytest.mark.parametrize("write", [workbook, parquet])
def test_a_whole_number_is_spelled_without_a_fraction(sheet_of, write):
    assert sheet_of(write(["a", "class"], [[0.5, 1.0], [0.7, 2.0]])).text("class")[1] == ("1", "2")


@pytest.mark.parametrize("write", [workbook, parquet])
def test_a_file_cut_short_is_called_damaged(read, write):
    with pytest.raises(FourfoldError, match="damaged"):
        read(write(["a", "b"], [[1, 2], [3, 4]])[:-40])


def test_a_parquet_column_of_lists_is_refused_only_when_it_is_read(sheet_of):
    sheet = sheet_of(parquet(["a", "b"], [[1, [1, 2]], [2, [3]]]))
    assert cells(sheet.table(["a", "b"], blank=["b"])) == [[1, None], [2, None]]
    with pytest.raises(FourfoldError, match='ignore="b"'):
        sheet.table(["a", "b"])


def test_a_file_name_is_not_a_pattern(tmp_path):
    (path := tmp_path / "run[1]*.parquet").write_bytes(parquet(["a"], [[1]]))
    assert cells(read_sheet(path).table(["a"])) == [[1]]


def test_arff_takes_declared_types_both_kinds_of_quote_and_comments(read):
    content = ARFF + "1.5,1,'it\\'s 5%, no?' % why\n% between\n?,2,\"a b\"\n2, ?, 'a b'\n"
    assert read(content) == (
        ["leaf width", "code", "kind"],
        [[1.5, "1", "it's 5%, no?"], [None, "2", "a b"], [2, None, "a b"]],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,1,x\n2,2\n3,1,y\n", "Line 7 has 2 cells, but the file declares 3 attributes"),
        (ARFF + "wide,1,x\n", 'line 6 has "wide"'),
        (ARFF + "{0 1, 3 x}\n", "Line 6 has the index 3"),
        (ARFF + "{0 1, 2}\n", "Line 6 is not a sparse row"),
        (ARFF, "no rows"),
        ("@relation r\n1,2\n", "needs @attribute lines"),
    ],
)
def test_broken_arff_gets_a_message(read, content, message):
    with pytest.raises(FourfoldError, match=message):
        read(content)
