"""Separated text: its layout, its numbers, and the messages for what cannot be read."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.opening import read_sheet

CLEAN = ["a", "b", "c"], [[1.5, 2, "x"], [3, 4, "y"], [5, 6, "x"]]


@pytest.mark.parametrize(
    "content",
    [
        "a, b , c\n1.5, 2, x \n3, 4,y\n5, 6,  x",
        'a, b, c\n1.5, 2, "x"\n3, 4, "y"\n5, 6, "x"\n',
        "   a    b  c\n 1.5    2  x\n   3 \t  4  y\n   5    6  x\n",
        "a\tb\tc\n1.5\t\t2\tx\n3\t4\ty\n5\t6\tx\n",
        "a,b,c,\n1.5,2,x\n3,4,y\n5,6,x\n",
        "a,b,c\n1.5,2,x,\n3,4,y,\n5,6,x,\n",
        "a,,b,c\n1.5,,2,x\n,,,\n3,,4,y\n\n5,,6,x\n,,,\n",
        "sep=;\na;b;c\n1,5;2;x\n3;4;y\n5;6;x\n",
        "North,,\na,b,c\n1.5,2,x\n,,\nSouth,,\na,b,c\n3,4,y\n5,6,x\n",
        "# made by a script\n# a b c\n1.5 2 x\n3 4 y\n5 6 x\n",
        "# one, two, three\na,b,c\n1.5,2,x\n3,4,y\n5,6,x\n",
        "a,b,c\r\n+1.5e0,2.,x\r\n3,4,y\r\n5,6,x\r\n\x1a",
    ],
)
def test_untidy_text_gives_the_clean_table(read, content):
    assert read(content) == CLEAN


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Trees\na,b\n1,2\n3,4\n", 'Skipped line 1, above the table: "Trees"'),
        ("a,b\n1,2\na,b\n3,4\n", "Skipped line 3, repeating the header"),
        ("a,b\n1,2\n\n,\n3,4\n", "Skipped 2 empty lines among the rows, from line 3"),
        ("# one\n# two\na,b\n1,2\n", "Skipped 2 comment lines"),
        ("a,b\nr1,1,2\nr2,3,4\n", "first column is taken as row names"),
        ("1,2\n3,4\n", "There is no header"),
        ("a,,c\n1,2,3\n", 'leaves empty: "x2"'),
    ],
)
def test_what_is_skipped_or_assumed_is_noted(sheet_of, content, note):
    assert note in " ".join(sheet_of(content).notes)


def test_a_clean_file_has_no_notes(sheet_of):
    assert sheet_of("a,b\n1,2\n3,4\n\n").notes == ()


def test_rows_keep_their_lines_past_comments_blanks_and_breaks_within_quotes(sheet_of):
    assert sheet_of('# note\n\na,b\n1,"two\nlines"\n\n2,x\n').lines.tolist() == [4, 7]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",a\nr1,1\nr2,2\n", ["(row names)", "a"]),
        ("Unnamed: 0,a\n0,1\n1,2\n", ["(row names)", "a"]),
        ('"leaf\nwidth",a\n1,2\n', ["leaf width", "a"]),
        ("e\u0301,a\n1,2\n", ["é", "a"]),
        ("# of rooms,a\n1,2\n", ["# of rooms", "a"]),
        ("a,,x2\n1,2,3\n", ["a", "x2_", "x2"]),
        ("colour,size\nred,big\nred,small\nblue,big\n", ["colour", "size"]),
    ],
)
def test_columns_are_named_by_the_header(read, content, names):
    assert read(content)[0] == names


@pytest.mark.parametrize(
    "content", ["1,2,x\n3,4,y\n5,6,x\n", ",,x\n2,3,x\n4,5,y\n", "?,?,x\n2,3,x\n4,5,y\n", "r,x\nr,y\nb,x\n"]
)
def test_a_file_with_no_header_keeps_its_first_row(sheet_of, content):
    sheet = sheet_of(content)
    assert (sheet.named, len(sheet), sheet.names[0]) == (False, 3, "x1")


@pytest.mark.parametrize(
    "content",
    [
        "400,410,420,kind\n1,5,2,x\n3,1,4,y\n2,2,9,x\n7,1,3,y\n",
        "1,2x,x\n2,3,x\n4,5,y\n",
        "2x,1\n3,1\n4,2\n",
        "red,x\nblue,y\nblue,y\nred,x\n",
    ],
)
def test_a_first_line_that_could_be_names_or_data_is_left_to_the_user(sheet_of, content):
    with pytest.raises(
        FourfoldError, match=r"Line 1 could be column names or a row of data.*header=True or header=False"
    ):
        sheet_of(content)
    assert sheet_of(content, header=True).named
    assert len(sheet_of(content, header=False)) == content.count("\n")


def test_an_expected_name_marks_a_header_of_numbers(sheet_of):
    assert sheet_of("400,410,kind\n1,5,x\n3,1,y\n2,2,x\n", expected=["kind"]).names == ("400", "410", "kind")


@pytest.mark.parametrize("header", ["a,b,c\n", ""])
def test_an_expected_name_that_is_really_a_level_does_not_mark_a_header(sheet_of, header):
    assert len(sheet_of(header + "1,2,ash\n3,4,elm\n5,6,ash\n", expected=["ash"])) == 3


@pytest.mark.parametrize(
    ("name", "cell", "value"), [("leaf width (cm)", "1.5", 1.5), ("a", "1,5", 1.5), ("colour", "dark red", "dark red")]
)
def test_a_single_expected_column_is_not_split(read, name, cell, value):
    assert read(f"{name}\n{cell}\n", expected=[name]) == ([name], [[value]])


@pytest.mark.parametrize("gap", ["", "?", "NA", "n/a", "NaN", "null", "None", "-", ".", "#DIV/0!"])
def test_gaps_among_numbers_are_gaps(read, gap):
    assert read(f"a,b\n1,2\n{gap},3\n")[1] == [[1, 2], [None, 3]]


def test_words_that_are_gaps_only_among_numbers_stay_levels(read):
    assert read("a,b\n1,None\n2,Na\n3,-\n4,K\n5,NA\n")[1] == [[1, "None"], [2, "Na"], [3, "-"], [4, "K"], [5, None]]


def test_ordinals_and_ranges_are_levels(read):
    assert read("a,b,c\n1,1st,10-19\n2,2nd,20-29\n")[1] == [[1, "1st", "10-19"], [2, "2nd", "20-29"]]


def test_a_code_is_one_level_however_it_is_spelled(sheet_of):
    table = sheet_of("a,b\n2,TRUE\n2.0,true\n02,False\n", header=True).table(["a", "b"], text=["a"])
    assert table.levels == {"a": ("02", "2"), "b": ("False", "True")}


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1,234", ",", 1.234),
        ("1,234", ".", 1234),
        ("1.234.567", ",", 1234567),
        ("1\u00a0234", ",", 1234),
    ],
)
def test_a_number_with_two_readings_needs_the_decimal_mark(read, cell, decimal, value):
    content = f"a;b\n{cell};1\n"
    with pytest.raises(FourfoldError, match=r"line 2.*decimal="):
        read(content)
    assert read(content, decimal=decimal)[1] == [[value, 1]]


@pytest.mark.parametrize(
    "form", ["{}.5%", "${}", "{} kg", "{}kg", "<{}", "({}.5)", "{}.5-", "'{}.5", '="{}"', "{}.0D+01"]
)
def test_a_column_of_dressed_up_numbers_does_not_become_text(read, form):
    with pytest.raises(FourfoldError, match='Column "a" should hold numbers, but line 2'):
        read("a,b\n" + "".join(f"{form.format(row)},{row}\n" for row in (1, 2, 3)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n14.6 9,3\n4,5\n", 'Column "a" should hold numbers, but line 3 has "14.6 9"'),
        ("a;b\n1,5;2\n2.5;3\n4,5;5\n", 'line 3 has "2.5"'),
        ("a,b\n1,2\n3,4\nTotal,6\n", 'line 4 has "Total"'),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells, but the header has 3"),
        ("a,b,c\n1,2,3\n4,5,6,7\n6,7,8\n", "Line 3 has 4 cells, but the header has 3"),
        ("1,2,3\n4,5\n6,7,8\n", "Line 2 has 2 cells, but most lines have 3"),
        ('a,b\n1,"x\n2,y\n', "Line 2 has a quote mark"),
        ("a,b,b\n1,2,3\n", 'Columns 2 and 3 are both named "b"'),
        ("", "It is empty"),
        (",\n,\n", "It is empty"),
        ("a,b\n", "no rows"),
        ('[{"a": 1}]', "JSON"),
        ("a,b\n1,\0\n", "Line 2 holds a NUL"),
        ("a,b\n1,é\n".encode("cp1252"), "Line 2 is not utf-8 text.*encoding="),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-6], "damaged or cut short"),
    ],
)
def test_a_broken_file_gets_a_message_with_the_place(read, content, message):
    with pytest.raises(FourfoldError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_once_it_is_named(read, encoding):
    assert read("größe,b\n1,é\n".encode(encoding), encoding=encoding) == (["größe", "b"], [[1, "é"]])


def test_a_separator_that_is_never_guessed_can_be_given(read):
    assert read("a:b\n1:2\n", separator=":") == read("a\tb\n1\t2\n", separator="tab") == (["a", "b"], [[1, 2]])


@pytest.mark.parametrize("option", [{"separator": "ab"}, {"separator": '"'}, {"decimal": ";"}, {"encoding": "elvish"}])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(FourfoldError, match=f"{next(iter(option))}="):
        read("a,b\n1,2\n", **option)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(FourfoldError, match=r"absent\.csv.*no such file"):
        read_sheet(tmp_path / "absent.csv")
    with pytest.raises(FourfoldError, match="It is a folder"):
        read_sheet(tmp_path)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*',,;\t \n\n\n"#?', "1", "2.5", "a", "b", "# ", "@relation", "@data"]), max_size=25),
    st.sampled_from([None, True, False]),
)
def test_any_text_gives_a_table_or_our_own_error(tmp_path_factory, pieces, header):
    (path := tmp_path_factory.getbasetemp() / "any_text").write_text("".join(pieces))
    try:
        sheet = read_sheet(path, Layout(header=header), expected=["a"])
        assert sheet.table(sheet.names).values.shape == (len(sheet), len(sheet.names))
    except FourfoldError:
        pass
