import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from sklearn import datasets

from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from fourfold.io.reading import read_table
from tests.io.forms import FORMS, cells, parquet, workbook


@pytest.fixture
def file(tmp_path):
    def file(content):
        (path := tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file


def columns(**cells_by_name):
    """CSV text with these columns; `class_` is named class."""
    rows = [[name.rstrip("_") for name in cells_by_name], *zip(*cells_by_name.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


A = [round(0.37 * row % 5, 2) for row in range(60)]
KINDS = ["ash", "elm"] * 30

# Published files

WILD = {
    "wine_italy.csv": ("class", 178, 13, {"1": 59, "2": 71, "3": 48}),
    "vins.csv": ("Label", 21, 30, {"Saumur": 11, "Bourgueuil": 6, "Chinon": 4}),
    "processed.cleveland.data": ("x14", 303, 13, {"0": 164, "1": 55, "2": 36, "3": 35, "4": 13}),
    "breast_cancer_kaggle.csv": ("diagnosis", 569, 30, {"B": 357, "M": 212}),
    "BreastTissue.csv": ("Class", 95, 9, {"adi": 13, "car": 21, "con": 13, "fad": 15, "gla": 16, "mas": 17}),
    "Fish.csv": (
        *("Species", 159, 6),
        {"Bream": 35, "Parkki": 11, "Perch": 56, "Pike": 17, "Roach": 20, "Smelt": 14, "Whitefish": 6},
    ),
    "seeds_dataset.txt": ("x8", 210, 7, {"1": 70, "2": 70, "3": 70}),
    "column3C.arff": ("class", 310, 6, {"Hernia": 60, "Normal": 100, "Spondylolisthesis": 150}),
    "Raisin_Dataset.xlsx": ("Class", 900, 7, {"Besni": 450, "Kecimen": 450}),
}
ALGERIAN = "data/wild/Algerian_forest_fires_dataset_UPDATE.csv"


@pytest.mark.parametrize("name", WILD)
def test_a_published_file_has_its_published_shape_and_class_counts(shared, name):
    label, rows, features, counts = WILD[name]
    data = read_table(shared / "data" / "wild" / name, label)
    assert (len(data), len(data.features), Counter(data.labels.tolist())) == (rows, features, counts)
    assert set(data.problem.table.levels) <= {"Soil", "(row names)"}


def test_the_italian_wines_have_the_numbers_of_scikit_learns_copy(shared):
    data = read_table(shared / "data/wild/wine_italy.csv")
    np.testing.assert_allclose(data.X, datasets.load_wine().data, atol=0.005)


def test_the_broken_algerian_cell_is_named_with_its_line(shared):
    with pytest.raises(FourfoldError, match=r'"DC".*line 171 has "14\.6 9"'):
        read_table(shared / ALGERIAN, "Classes")


def test_the_algerian_file_has_its_published_shape_once_that_line_is_mended(shared, file):
    lines = (shared / ALGERIAN).read_text().split("\n")
    lines[170] = lines[170].replace("14.6 9", "14.6,9").replace(",,", ",")
    data = read_table(file("\n".join(lines)), "Classes")
    assert data.problem.table.values.shape == (244, 13)
    assert Counter(data.labels.tolist()) == {"fire": 138, "not fire": 106}
    assert list(data.ignored) == ["year"]


def test_vowels_that_differ_in_case_stay_apart_and_the_speaker_is_the_group(shared):
    data = read_table(shared / "data/deterding_vowel.csv")
    assert (len(data.classes), len(data.features), len(set(data.groups))) == (11, 10, 15)
    assert any("differ only in letter case" in note for note in data.notes)


# Samples


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_a_sample_equals_scikit_learns(name):
    data, peer = read_table(f"sample:{name}"), getattr(datasets, f"load_{name}")()
    assert data.problem.table.names == tuple(peer.feature_names)
    np.testing.assert_array_equal(data.problem.table.values, peer.data)
    assert data.labels.tolist() == [str(label) for label in peer.target_names[peer.target]]


def test_importing_the_reader_loads_neither_scikit_learn_nor_polars():
    code = "import sys; from fourfold.io.reading import read_table; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "polars"}.intersection(loaded)


def test_an_unknown_sample_gets_a_suggestion():
    with pytest.raises(FourfoldError, match='Did you mean "iris"'):
        read_table("sample:irs")


# The class column


@pytest.mark.parametrize("name", ["class", "Label", "TARGET"])
def test_a_column_named_as_a_class_is_taken_wherever_it_is(file, name):
    data = read_table(file(columns(**{name: KINDS}, a=A, colour=["red", "red", "blue"] * 20)))
    assert (data.label, data.features, data.notes) == (name, ("a", "colour"), (f'The class column is "{name}".',))


@pytest.mark.parametrize("last", [KINDS, [-1, 1] * 30, [1.0, 2.0] * 30, list(range(30)) * 2])
def test_the_last_column_is_taken_if_it_looks_like_labels(file, last):
    data = read_table(file(columns(a=A, kind=last)))
    assert data.labels.tolist() == [str(label) for label in last]
    assert 'Took the last column, "kind"' in data.notes[0]


@pytest.mark.parametrize(
    "last",
    [A, [0.5, 1.5] * 30, list(range(20, 50)) * 2, [f"n{row}" for row in range(60)], ["2024-01-01", "2024-01-02"] * 30],
)
def test_otherwise_the_columns_that_could_be_the_class_are_listed(file, last):
    with pytest.raises(FourfoldError, match=r'label=.*It could be: "kind"\.'):
        read_table(file(columns(kind=KINDS, a=A, last=last)))


def test_two_columns_named_as_a_class_are_left_to_the_user(file):
    with pytest.raises(FourfoldError, match='It could be: "class" and "target"'):
        read_table(file(columns(a=A, class_=KINDS, target=KINDS)))


def test_a_column_with_another_role_is_not_the_class(file):
    path = file(columns(a=A, kind=KINDS, site=[1, 2, 3] * 20))
    assert read_table(path, groups="site").label == "kind"
    with pytest.raises(FourfoldError, match='"site" is the class column'):
        read_table(path, "site", groups="site")


def test_a_class_name_marks_a_header_of_numbers_but_a_rare_label_does_not(file):
    assert read_table(file(columns(**{"0": A, "1": A[::-1]}, target=KINDS))).features == ("0", "1")
    rows = [f"{a},{'target' if row in (2, 298) else 'clutter'}" for row, a in enumerate(A * 5)]
    assert len(read_table(file("\n".join(rows)))) == 300


def test_an_unknown_class_column_gets_a_suggestion(file):
    with pytest.raises(FourfoldError, match=r'no class column "Kind"\. Did you mean "kind"'):
        read_table(file(columns(a=A, kind=KINDS)), "Kind")


def test_rows_with_an_empty_label_or_a_question_mark_are_left_out_and_counted(file):
    data = read_table(file(columns(a=A, class_=["", "?", "?", *KINDS[3:]])))
    assert (len(data), data.classes.tolist()) == (57, ["ash", "elm"])
    assert {"Left out 3 rows with no label.", '"?" in the class column (2 rows) is taken as no label.'} < {*data.notes}


def test_doubtful_labels_stay_classes_with_a_note(file):
    data = read_table(file(columns(a=A, class_=["1", "1.0", "NA"] * 20)))
    assert data.classes.tolist() == ["1", "1.0", "NA"]
    assert '"NA" (20 rows) is taken as a class' in data.notes[1]
    assert '"1" and "1.0" spell one number' in data.notes[2]


# Column options


@pytest.mark.parametrize("site", ["site", ["site"]])
def test_groups_and_categories_are_read_as_text(file, site):
    path = file(columns(site=["7", "007", "7b"] * 20, a=A, class_=KINDS))
    assert len(set(read_table(path, groups=site).groups)) == 3
    assert read_table(path, categorical=site).column_names == ("site=007", "site=7", "site=7b", "a")


def test_positions_count_the_columns_beside_the_class(file):
    path = file(columns(class_=KINDS, a=A, code=["1", "2", "2b"] * 20))
    assert read_table(path, categorical=1).column_names == ("a", "code=1", "code=2", "code=2b")


def test_an_ignored_column_may_be_broken_and_does_not_become_the_group(file):
    data = read_table(file(columns(a=A, b=["oops", *A[:29], *A[:30]], class_=KINDS)), ignore="b")
    assert (data.features, data.ignored, data.groups) == (("a",), {"b": "ignored"}, None)


@pytest.mark.parametrize("ids", [["17b", *range(59)], [10**18 + row for row in range(60)]])
def test_ids_that_are_not_plain_numbers_are_still_ids(file, ids):
    data = read_table(file(columns(id=ids, a=A, class_=KINDS)))
    assert (data.ignored, data.groups) == ({"id": "an id"}, None)


@pytest.mark.parametrize("fact", ["groups", "time", "weights", "ignore", "keep", "require", "categorical"])
def test_an_unknown_column_in_an_option_is_named(file, fact):
    with pytest.raises(FourfoldError, match='There is no column "zz"'):
        read_table(file(columns(a=A, class_=KINDS)), **{fact: "zz"})


# New cases


def cases(path, needed=("b", "c"), text=("c",), all_names=("a", "b", "c"), named=True, label=None, **layout):
    notes = []
    table, labels, ids = read_cases(
        path,
        Layout(**layout),
        needed=needed,
        text=text,
        all_names=all_names,
        named=named,
        label=label,
        on_note=notes.append,
    )
    assert table.names == tuple(needed)
    return cells(table), None if labels is None else labels.tolist(), ids, notes


@pytest.mark.parametrize("form", FORMS)
def test_one_row_is_read_by_name_with_the_types_of_the_model(file, form):
    path = file(FORMS[form](["c", "id", "class", "b"], [["7", "007", "NA", 2.5]]))
    assert cases(path, label="class")[:3] == ([[2.5, "7"]], ["NA"], {"id": ["007"]})


@pytest.mark.parametrize("form", FORMS)
def test_columns_of_gaps_keep_the_types_of_the_model(file, form):
    path = file(FORMS[form](["a", "b", "c"], [[1.5, None, None]] * 3))
    table = read_cases(path, Layout(), needed="bc", text="c", all_names="abc", named=True, on_note=len)[0]
    assert (cells(table), set(table.levels)) == ([[None, None]] * 3, {"c"})


def test_broken_columns_that_are_not_needed_are_ignored(file):
    assert cases(file("a,b,c\n1,2,x\n14.6 9,3,y\n"))[0] == [[2, "x"], [3, "y"]]
    assert cases(file(parquet(["id", "b", "c"], [[[1, 2], 2, "x"]])))[:3] == ([[2, "x"]], None, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,bb,c\n1,2,x\n", 'lacks "b", which the model needs. Did you mean "bb"'),
        ("b,c\nhigh,x\n", 'Column "b" should hold numbers, but line 2 has "high"'),
        ("b,c\n1,x\n", 'no class column "kind"'),
    ],
)
def test_a_needed_column_that_is_missing_or_broken_is_named(file, content, message):
    with pytest.raises(FourfoldError, match=message):
        cases(file(content), label="kind" if "kind" in message else None)


def test_a_header_of_numbers_is_known_by_the_training_names(file):
    names = ("400", "410", "420")
    assert cases(file("400,410,420\n1,2,3\n"), needed=["410"], all_names=names)[0] == [[2]]
    assert cases(file("410,420\n2,3\n"), needed=["410"], all_names=names, header=True)[0] == [[2]]


def test_ids_are_found_by_name_or_by_their_values(file):
    text = columns(who=[f"p{row}" for row in range(60)], patient_id=[1, 2] * 30, number=[1, 2] * 30, b=A, c=KINDS)
    assert list(cases(file(text))[2]) == ["who", "patient_id", "number"]
    assert cases(file(",name,a,b,c\nr1,Ann,1,2,x\n"))[2] == {"(row names)": ["r1"], "name": ["Ann"]}


CLASS_FIRST = {"needed": ["x2", "x4"], "text": [], "all_names": ["x2", "x3", "x4"], "named": False}
CLASS_LAST = {"needed": ["x1", "x3"], "text": [], "all_names": ["x1", "x2", "x3"], "named": False}


@pytest.mark.parametrize(
    ("model", "content", "rows"),
    [
        (CLASS_FIRST, "9,1,2,3\n", [[1, 3]]),
        (CLASS_FIRST, "1,2,3\n", [[1, 3]]),
        (CLASS_FIRST, ",1,2,3\n", [[1, 3]]),
        (CLASS_FIRST, "x4,x2\n3,1\n", [[1, 3]]),
        (CLASS_LAST, "1,2,3,9\n", [[1, 3]]),
        (CLASS_LAST, "1,2,3,?\n", [[1, 3]]),
        (CLASS_LAST, "1,2,3,\n", [[1, 3]]),
        (CLASS_LAST, "1,,3\n4,,6\n", [[1, 3], [4, 6]]),
        (CLASS_LAST, ",2,3\n", [[None, 3]]),
        (CLASS_LAST, workbook(None, [[1, None, 3]]), [[1, 3]]),
        (CLASS_LAST, workbook(None, [[None, 2, 3]]), [[None, 3]]),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) else None,
)
def test_a_file_with_no_header_is_matched_with_or_without_its_class(file, model, content, rows):
    assert cases(file(content), **model)[0] == rows


def test_the_labels_of_a_file_with_no_header_are_where_they_were_in_training(file):
    assert cases(file("9,1,2,3\n8,4,,6\n"), **CLASS_FIRST, label="x1")[:2] == ([[1, 3], [4, 6]], ["9", "8"])


@pytest.mark.parametrize(
    ("model", "content", "message"),
    [
        (CLASS_LAST, "1,3\n", "no header and 2 columns, but the training table had 3"),
        (CLASS_LAST, "0,1,2,3,9\n", "no header and 5 columns"),
        (CLASS_LAST | {"label": "x4"}, "1,2,3\n", "no header and 3 columns"),
        (CLASS_LAST, "1,,3,9\n", "column 2 is empty"),
        (CLASS_FIRST, "1,2,3,\n", "column 4 is empty"),
        (CLASS_LAST, "a,b,c\n1,2,3\n", "The training table had no header"),
        ({}, "9,1,2,x\n", "whose place in such a file is not known"),
    ],
)
def test_columns_that_could_be_mismatched_are_refused(file, model, content, message):
    with pytest.raises(FourfoldError, match=message):
        cases(file(content), **model)


def test_matching_by_position_is_never_silent(file):
    with pytest.warns(FourfoldWarning, match="training table's order, without the class"):
        table = read_cases(file("1,2,x\n"), Layout(), needed=["b"], text=[], all_names=["a", "b", "c"], named=True)[0]
    assert cells(table) == [[2]]


def test_a_sample_serves_as_new_cases():
    peer = datasets.load_iris()
    rows, labels, ids, _ = cases("sample:iris", ["petal width (cm)"], [], peer.feature_names, label="class")
    assert (rows, labels, ids) == (peer.data[:, 3:].tolist(), peer.target_names[peer.target].tolist(), {})
    with pytest.raises(FourfoldError, match='lacks "b" and "c"'):
        cases("sample:iris")
