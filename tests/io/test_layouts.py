"""Tables as people lay them out. Where one is refused, the test follows the message's advice."""

import json
import re
import shlex

import numpy as np
import pytest

import fourfold as ff
from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from tests.io.forms import workbook

A = [round(1.25 + 0.37 * row + 20 * (row % 2), 2) for row in range(12)]
B = [round(7.5 + (row * 5 % 7) / 4, 2) for row in range(12)]
KINDS = ["no", "yes"] * 6
NAMES = [f"s{row}" for row in range(12)]
X = np.c_[A, B].tolist()
LDA = ["-t", "all", "-u", "lda", "--repeats", "1"]


@pytest.fixture
def write(tmp_path):
    def write(rows, name="table.csv", separator=","):
        (path := tmp_path / name).write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
        return path

    return write


def ordinary(a=A, under=()):
    return [["a", "b", "class"], *under, *zip(a, B, KINDS, strict=True)]


def in_unit(unit):
    return ordinary([f"{value} {unit}" for value in A])


IN_COLUMNS = [["sample", *NAMES], ["class", *KINDS], ["a", *A], ["b", *B]]
MATRIX = [["gene", *NAMES], ["a", *A], ["b", *B]]
LABELS = [["sample", "class"], *reversed(list(zip(NAMES, KINDS, strict=True)))]


def is_the_table(data):
    return (data.features, data.X.tolist(), data.labels.tolist()) == (("a", "b"), X, KINDS)


def advised(path, keyword, **options):
    """The value that the message about a file offers for an option."""
    with pytest.raises(FourfoldError) as raised:
        ff.read_table(path, **options)
    value = re.search(rf'{keyword}=("[^"]*"|\w+)', str(raised.value))[1]
    return json.loads(value.replace("True", "true"))


def refusal(ran):
    assert ran.code == 2
    return ran.err


# Cells


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1\u00a0234,5", "1'234.5", "1 234.5"])
def test_thousands_marks_beside_a_decimal_mark_have_one_reading(read, cell):
    assert read(f"a;b\n{cell};1\n12;2\n")[1] == [[1234.5, 1], [12, 2]]


def test_thousands_marks_are_not_guessed_where_the_cells_disagree(read):
    with pytest.raises(FourfoldError, match="decimal="):
        read("a;b\n1,234.5;1\n1,234;2,5\n")


@pytest.mark.parametrize("form", ["{} mm", "{}kg", "${}", "{}%", "{} °C", "{} mmol/L", "{} seconds"])
@pytest.mark.parametrize("mark", ".,")
def test_one_unit_all_down_a_column_is_taken_off(write, form, mark):
    rows = [[str(cell).replace(".", mark) for cell in row] for row in ordinary(map(form.format, A))]
    data = ff.read_table(write(rows, separator=";"))
    assert is_the_table(data)
    assert f'"a ({form.format("").strip()})"' in " ".join(data.notes)


@pytest.mark.parametrize("odd", ["3.5 cm", "3.5", "<3.5 cm"])
def test_a_column_in_two_units_is_refused(write, odd):
    rows = in_unit("mm")
    rows[4] = [odd, 1, "no"]
    with pytest.raises(FourfoldError, match=f'numbers in "mm", but line 5 has "{odd}"'):
        ff.read_table(write(rows))


def test_single_quotes_enclose_cells_as_double_ones_do(read):
    content = "a,b\n'1.5','ash, elm'\n'2', 'it''s'\n3,O'Brien\n"
    assert read(content)[1] == [[1.5, "ash, elm"], [2, "it's"], [3, "O'Brien"]]


def test_a_limit_is_read_as_itself_with_a_note(write):
    data = ff.read_table(write(ordinary(["<1.5", ">100", "≤ -2", *A[3:]])))
    assert data.X[:, 0].tolist() == [1.5, 100, -2, *A[3:]]
    assert '"<1.5", in 3 cells of "a"' in " ".join(data.notes)


def test_a_scale_with_an_open_end_keeps_its_levels_apart(write):
    data = ff.read_table(write([["a", "class"], *zip(["1", "2", ">2"] * 8, KINDS * 2, strict=True)]))
    assert data.column_names == ("a=1", "a=2", "a=>2")


def test_words_are_read_among_numbers_with_a_decimal_comma(write):
    rows = [[str(cell).replace(".", ",") for cell in row] for row in ordinary(["low", *A[1:]])]
    assert is_the_table(ff.read_table(write(rows, separator=";"), words={"a": {"low": A[0]}}))


# Lines to skip


@pytest.mark.parametrize(
    "rows",
    [
        ordinary(under=[["mm", "g", ""]]),
        ordinary(under=[["mm", "", ""]]),
        ordinary(under=[["Response"] * 3, ["mm", "g", ""]]),
        [*ordinary(), ["Total", 100, ""]],
        [*ordinary(), ["Source: the survey"], ["All rights reserved"]],
    ],
)
def test_the_lines_that_a_message_offers_to_skip_leave_the_table(write, rows):
    path = write(rows)
    assert is_the_table(ff.read_table(path, skip=advised(path, "skip")))


def test_advice_keeps_the_lines_that_are_skipped_already(write):
    path = write([*ordinary(under=[["mm", "g", ""]]), ["Total", 100, ""]])
    assert is_the_table(ff.read_table(path, skip=advised(path, "skip", skip=2)))


@pytest.mark.parametrize("skip", [0, "x", "3-2", 2.5, True, 99, "1-13"])
def test_lines_that_cannot_be_skipped_are_refused(write, skip):
    with pytest.raises(FourfoldError, match="skip"):
        ff.read_table(write(ordinary()), skip=skip)


@pytest.mark.parametrize("given", [{"skip": 2}, {"transpose": True}])
def test_an_option_that_a_format_cannot_honour_is_refused(write, given):
    arff = write([["@relation r"], ["@attribute a real"], ["@attribute class {x,y}"], ["@data"], [1, "x"], [2, "y"]])
    for source in (arff, "sample:iris"):
        with pytest.raises(FourfoldError, match=f"leave out {next(iter(given))}="):
            ff.read_table(source, **given)


@pytest.mark.parametrize(("keyword", "features"), [("missing", 2), ("categorical", 2), ("ignore", 1)])
def test_each_remedy_for_a_broken_cell_works(write, keyword, features):
    path = write(ordinary(["n.d.", *A[1:]]))
    assert len(ff.read_table(path, **{keyword: advised(path, keyword)}).features) == features


# Cases in columns


@pytest.mark.parametrize(
    "rows",
    [
        IN_COLUMNS,
        IN_COLUMNS[1:],
        [["Expression levels"], *IN_COLUMNS],
        [NAMES, *IN_COLUMNS[1:]],
        [["", *NAMES], *IN_COLUMNS[2:], IN_COLUMNS[1]],
    ],
)
def test_a_table_with_its_cases_in_columns_is_offered_transposing(write, rows):
    path = write(rows)
    assert is_the_table(ff.read_table(path, transpose=advised(path, "transpose")))


def test_numbers_that_name_the_cases_are_no_feature(write):
    rows = [["gene", *(1000 + 7 * row for row in range(12))], *IN_COLUMNS[1:]]
    assert is_the_table(ff.read_table(write(rows), transpose=True))
    assert ff.read_table(write(rows), transpose=True, header=False).features == ("gene", "a", "b")


def test_descriptions_and_units_are_no_cases(write):
    beside = [["description", "unit"], ["", ""], ["length of leaf", "mm"], ["mass of seed", "g"]]
    rows = [[row[0], *words, *row[1:]] for row, words in zip(IN_COLUMNS, beside, strict=True)]
    data = ff.read_table(write(rows), transpose=True)
    assert is_the_table(data)
    with pytest.raises(FourfoldError, match='"a" is in "cm", but was in "mm"'):
        ff.System("all", None, "lda").fit(data).predict(ff.read_table(write(in_unit("cm"))))


def test_a_worksheet_is_transposed_too(tmp_path):
    (path := tmp_path / "book.xlsx").write_bytes(workbook(IN_COLUMNS[0], IN_COLUMNS[1:]))
    assert is_the_table(ff.read_table(path, transpose=True))


def test_a_broken_cell_of_a_transposed_table_is_placed_by_its_column(write):
    with pytest.raises(FourfoldError, match='column 3 has "oops"'):
        ff.read_table(write([*IN_COLUMNS[:3], ["b", 1, "oops", *B[2:]]]), transpose=True)


def test_a_repeated_measurement_can_be_skipped(write):
    path = write([*IN_COLUMNS, ["a", *B]])
    assert is_the_table(ff.read_table(path, transpose=True, skip=advised(path, "skip", transpose=True)))


# Classes in another file


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS[1:],
        [["", "class", "who"], *([row, kind, name] for row, (name, kind) in enumerate(LABELS[1:]))],
    ],
)
def test_classes_are_joined_by_name(write, labels):
    assert is_the_table(ff.read_table(write(MATRIX), transpose=True, labels=write(labels, "labels.csv")))


def test_row_numbers_do_not_join_files_that_have_names(write):
    table = write([["", "sample", "a", "b"], *zip(range(12), NAMES, A, B, strict=True)])
    labels = write([["", *LABELS[0]], *([row, *pair] for row, pair in enumerate(LABELS[1:]))], "labels.csv")
    assert is_the_table(ff.read_table(table, labels=labels))


def test_a_name_with_no_partner_is_reported(write):
    labels = write([*LABELS[:-1], ["s99", "no"]], "labels.csv")
    data = ff.read_table(write(MATRIX), transpose=True, labels=labels)
    assert data.labels.tolist() == KINDS[1:]
    assert re.search(r'lacks 1 case of the table: "s0".*lacks 1 name of .*: "s99"', " ".join(data.notes))


def test_rows_that_share_a_name_stay_together(write):
    table = write([["rat", "a"], *zip(NAMES * 2, A + B, strict=True)])
    data = ff.read_table(table, labels=write(LABELS, "labels.csv"))
    assert (data.features, len(set(data.groups))) == (("a",), 12)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([*LABELS, ["s0", "yes"]], '"s0" two classes'), ([LABELS[0], ["t1", "no"], ["t2", "yes"]], "names none")],
)
def test_labels_that_cannot_be_joined_are_refused(write, labels, message):
    with pytest.raises(FourfoldError, match=message):
        ff.read_table(write(MATRIX), transpose=True, labels=write(labels, "labels.csv"))


def test_a_matrix_with_labels_is_offered_transposing(write):
    assert advised(write(MATRIX), "transpose", labels=write(LABELS, "labels.csv"))


def test_a_broken_file_of_labels_is_not_left_to_options_that_miss_it(write):
    with pytest.raises(FourfoldError, match="apply only to the main table, so edit this file"):
        ff.read_table(write(MATRIX), transpose=True, labels=write([*LABELS, ["end"]], "labels.csv"))


# New cases

TRAINING = {
    "units in cells": (in_unit("mm"), {}),
    "units under the header": (ordinary(under=[["mm", "g", ""]]), {"skip": 2}),
    "cases in columns": (IN_COLUMNS, {"transpose": True}),
}


@pytest.fixture
def model(write, tmp_path):
    def model(rows, options):
        ff.System("all", None, "lda").fit(ff.read_table(write(rows, "train.csv"), **options)).save(tmp_path / "model")
        return tmp_path / "model"

    return model


@pytest.mark.parametrize("layout", TRAINING)
def test_a_saved_model_reads_its_own_layout_and_the_ordinary_one(command, model, write, layout):
    saved = model(*TRAINING[layout])
    for rows in (TRAINING[layout][0], ordinary()):
        lines = command("predict", saved, write(rows), "--labels-only").out.splitlines()
        assert [line.split(",")[-1] for line in lines[1:]] == KINDS


@pytest.mark.parametrize("layout", ["units in cells", "units under the header"])
@pytest.mark.parametrize("rows", [in_unit("cm"), ordinary(under=[["cm", "g", ""]])])
def test_new_cases_in_another_unit_are_refused(command, model, write, layout, rows):
    saved = model(*TRAINING[layout])
    path = write(rows)
    said = refusal(command("predict", saved, path))
    if offer := re.search(r"--skip \d+", said):
        said = refusal(command("predict", saved, path, *shlex.split(offer[0])))
    assert '"a" is in "cm", but was in "mm"' in said


def test_a_unit_that_training_did_not_have_is_refused(command, model, write):
    assert "had no unit in training" in refusal(command("predict", model(ordinary(), {}), write(in_unit("%"))))


def test_a_point_that_parted_thousands_in_training_is_not_taken_for_a_decimal_mark(command, model, write):
    rows = [["a", "class"], *zip(['"2,5"', '"1.200,5"', '"3,5"', '"1.300,5"'] * 3, KINDS, strict=True)]
    given = ["predict", model(rows, {}), write([["a"], ["1.250"]]), "--labels-only"]
    assert "--decimal ," in refusal(command(*given))
    assert command(*given, "--decimal", ",").out.split() == ["predicted", "yes"]


def test_a_test_table_loses_no_case_to_the_lines_that_training_skips(command, write):
    train = write(ordinary(under=[["mm", "g", ""]]), "train.csv")
    for rows in (ordinary(), ordinary(under=[["mm", "g", ""]])):
        command("fit", train, "--skip", 2, "--test", write(rows), "--predictions", train.with_name("p.csv"), *LDA)
        assert len(train.with_name("p.csv").read_text().splitlines()) == 13
    assert 'was in "mm"' in refusal(command("fit", train, "--skip", 2, "--test", write(in_unit("cm")), *LDA))


def test_score_takes_its_classes_from_a_file(command, model, write):
    given = [model(ordinary(), {}), write(MATRIX)]
    assert "--labels" in refusal(command("score", *given))
    assert json.loads(command("score", *given, "--labels", write(LABELS, "labels.csv"), "--json").out)["error"] == 0


def test_a_toml_table_takes_the_layout(command, write):
    write([["a title", *NAMES], *MATRIX])
    write(LABELS, "labels.csv")
    settings = ["[tables.t]", 'path = "table.csv"', "skip = 1", "transpose = true", 'labels = "labels.csv"']
    study = write([[line] for line in settings], "study.toml")
    assert 'Joined "' in command("compare", "--system", study, "--system", "quick", "--repeats", 1).err


def test_the_advice_on_a_lacking_column_works(write):
    model = {"needed": ["a", "b"], "text": [], "all_names": ["a", "b"], "named": True}
    with pytest.raises(FourfoldError, match=r'lacks "b", which the model needs\. Add a column.*may be empty'):
        read_cases(write([["a", "class"], [1, "no"]]), Layout(), **model)
    assert len(read_cases(write([["a", "class", "b"], [1, "no", ""]]), Layout(), **model)[0]) == 1


# The shared files


@pytest.mark.parametrize(
    ("name", "keyword"),
    [
        ("units_row", "skip"),
        ("two_headers", "skip"),
        ("thousands", None),
        ("units_in_cells", None),
        ("single_quotes", None),
        ("below_limit", None),
        ("cases_in_columns", "transpose"),
        ("matrix", "transpose"),
    ],
)
def test_each_sample_file_holds_the_plain_table(made_up, name, keyword):
    folder = made_up / "files"
    path = folder / f"{name}.csv"
    options = {keyword: advised(path, keyword)} if keyword else {}
    data = ff.read_table(path, **options, labels=folder / "matrix_labels.csv" if name == "matrix" else None)
    plain = ff.read_table(folder / "plain.csv")
    expected = plain.X * ([1, 1, 1000, 1] if name == "thousands" else 1)
    if name == "below_limit":
        expected[:, 0] = np.maximum(expected[:, 0], 9.5)
    assert (data.features, data.labels.tolist()) == (plain.features, plain.labels.tolist())
    assert pytest.approx(expected) == data.X


@pytest.mark.parametrize(
    ("cases", "line", "label"),
    [([*"abcdefghijkl"], "Class", None), (NAMES, "status", "status")],
    ids=["named", "series"],
)
def test_the_last_case_of_a_matrix_of_small_counts_is_not_taken_for_the_class(write, cases, line, label):
    counts = np.random.default_rng(0).integers(0, 4, (40, 12))
    path = write([["gene", *cases], *([f"g{row}", *cells] for row, cells in enumerate(counts)), [line, *[0, 1] * 6]])
    data = ff.read_table(path, label, transpose=advised(path, "transpose"))
    assert data.X.tolist() == counts.T.tolist()
    assert ff.read_table(path, cases[-1]).label == cases[-1]


def test_a_last_column_of_codes_with_its_own_name_is_still_the_class(write):
    rows = [["name", "q1", "q2", "outcome"], *([name, row % 3, row % 4, row % 2] for row, name in enumerate(NAMES))]
    assert ff.read_table(write(rows)).label == "outcome"


def test_new_cases_under_other_names_are_not_offered_transposing(command, model, write):
    message = refusal(
        command("predict", model(ordinary(), {}), write([["id", "a2", "b2"], *zip(NAMES, A, B, strict=True)]))
    )
    assert "rename" in message
    assert "--transpose" not in message


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA", "#ERROR!"])
def test_a_newer_spreadsheet_error_in_text_is_a_missing_value(sheet_of, error):
    table = sheet_of(f"a,b\n1.5,red\n{error},{error}\n2.5,red\n").table(["a", "b"])
    assert np.isnan(table.values).tolist() == [[False, False], [True, True], [False, False]]


def test_a_mask_of_columns_to_ignore_works_beside_a_file_of_labels(write):
    table = write([["sample", "a", "b"], *zip(NAMES, A, B, strict=True)])
    data = ff.read_table(table, labels=write(LABELS, "labels.csv"), ignore=[False, False, True])
    assert data.features == ("a",)
