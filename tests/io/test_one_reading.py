"""Files that could be taken for something else, and the one reading that is right."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import xlsxwriter

import fourfold as ff
from fourfold.cli.new_cases import new_cases
from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from tests.io.forms import cells, workbook


@pytest.mark.parametrize("mark", ",;\t|")
@pytest.mark.parametrize(
    "lines",
    [
        ["soil type,shade,grade", "loam,yes,grade B", "clay,no,grade A"],
        ["soil type,shade,grade", "loam,yes,grade 1", "clay,no,grade 2"],
        ["Sample ID,length,class", "s0,10.5,Type A", "s1,12.5,Type B"],
    ],
)
def test_one_space_on_every_line_separates_nothing(sheet_of, mark, lines):
    sheet = sheet_of("\n".join(lines).replace(",", mark), header=True)
    assert sheet.names == tuple(lines[0].split(","))


def test_spaces_separate_numbers_with_decimal_commas(read):
    assert read("1,5 2,25 a\n3,5 4,75 b\n", header=False)[1] == [[1.5, 2.25, "a"], [3.5, 4.75, "b"]]


def test_a_description_that_looks_like_a_quantity_makes_no_case(made_up):
    files = made_up / "files"
    data = ff.read_table(files / "genes_description.gct", transpose=True, labels=files / "genes_labels.csv")
    assert (len(data.labels), len(data.features)) == (20, 30)


@pytest.mark.parametrize(
    "form", [workbook, lambda *table: "\n".join(",".join(map(str, r)) for r in [table[0], *table[1]])]
)
def test_equal_columns_with_one_name_are_one(read, form):
    assert read(form(["a", "b", "a"], [[1, 2, 1], [3, 4, 3]])) == (["a", "b"], [[1, 2], [3, 4]])


def test_differing_columns_with_one_name_are_refused_unless_ignored(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,a,class\n1,2,1,p\n3,9,3,p\n2,4,2,q\n7,5,8,q\n")
    with pytest.raises(FourfoldError, match='Columns 1 and 3 are both named "a"'):
        ff.read_table(path)
    assert ff.read_table(path, ignore="a").features == ("b",)


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("display", ["[h]:mm:ss", "mm:ss"])
def test_a_workbook_duration_is_its_seconds(sheet_of, display, date_1904):
    seconds = [0, 90.5, 108_000, 6_000_000]
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "date_1904": date_1904}) as book:
        page = book.add_worksheet()
        page.write_row(0, 1, ["took", "born"])
        page.write_column(1, 1, [each / 86400 for each in seconds], book.add_format({"num_format": display}))
        page.write_column(1, 2, [400, 20_000, 30_000, 40_000], book.add_format({"num_format": "yyyy-mm-dd"}))
    sheet = sheet_of(out.getvalue())
    assert sheet.table(sheet.names).dates == {"born"}
    assert sheet.table(["took"]).values[:, 0].tolist() == seconds


def test_an_spss_duration_is_its_seconds_past_a_day_too(tmp_path, sheet_of):
    pyreadstat = pytest.importorskip("pyreadstat")
    displays = {"a": "TIME8", "b": "DTIME11", "seen": "DATETIME20"}
    pyreadstat.write_sav(pd.DataFrame(dict.fromkeys(displays, (5.5, 1e5))), tmp_path / "t", variable_format=displays)
    sheet = sheet_of((tmp_path / "t").read_bytes())
    assert sheet.table(sheet.names).dates == {"seen"}
    assert cells(sheet.table(["a", "b"])) == [[5.5, 5.5], [1e5, 1e5]]


def test_a_pandas_categorical_of_integers_in_parquet_is_text(read):
    described = {
        "columns": [{"name": "site", "field_name": "site", "pandas_type": "categorical", "numpy_type": "int8"}]
    }
    out = io.BytesIO()
    pl.DataFrame({"site": [10, 2, None], "a": [1, 2, 3]}).write_parquet(out, metadata={"pandas": json.dumps(described)})
    assert read(out.getvalue())[1] == [["10", 1], ["2", 2], [None, 3]]


def test_arff_is_split_as_weka_splits_it(read):
    header = "@relation r\n@attribute a real%mm\n@attribute kind {'?' 'x\\ty',z}\n@data\n"
    rows = "1,z%why\n2 '?'\n3,,\t'x\\ty',\n,4,?\n{0,5}\n"
    assert read(header + rows)[1] == [[1, "z"], [2, "?"], [3, "x\ty"], [4, None], [5, "?"]]


@pytest.mark.parametrize("mark", ["?", "~", ".", "NA", "nan"])
def test_oranges_marks_are_missing_among_levels_and_classes(sheet_of, mark):
    sheet = sheet_of(f"a\tsoil\tkind\nc\td\td\n\t\tclass\n1\tclay\tp\n2\t{mark}\t{mark}\n")
    assert (cells(sheet.table(["soil"])), sheet.spelled("kind")) == ([["clay"], [None]], ["p", ""])


def test_new_cases_may_differ_in_letter_case(tmp_path):
    (path := tmp_path / "t.csv").write_text("KIND,WIDTH,Length\np,1,2\nq,3,4\n")
    names = ["length", "width"]
    table, labels, _ = read_cases(path, Layout(), needed=names, text=(), all_names=names, named=True, label="kind")
    assert (cells(table), labels.tolist()) == ([[2, 1], [4, 3]], ["p", "q"])


def test_letter_case_is_overlooked_only_where_one_column_can_be_meant():
    y = np.repeat(["p", "q"], 20)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["ph", "pH", "size"])
    X[["ph", "size"]] += 3 * (y == "q")[:, None]
    recognizer = ff.System.named("quick").fit(ff.Dataset(X, y, ignore="pH", require=["ph", "size"]))
    assert recognizer.predict(X.rename(columns={"size": "SIZE"})).tolist() == recognizer.predict(X).tolist()
    assert recognizer.predict({"ph": 3, "SIZE": 3}).tolist() == ["q"]
    for unclear in (X[["pH", "size"]], {"pH": 1, "size": 1}, {"PH": 1, "size": 1}, {"ph": 1, "Size": 1, "SIZE": 2}):
        with pytest.raises(FourfoldError, match="needs"):
            recognizer.predict(unclear)


def written(write):
    write(out := io.BytesIO())
    return out.getvalue()


def zipped(out):
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("t.csv", "a,b\n1,2\n")


OTHERS = [
    ("MATLAB", written(lambda out: scipy.io.savemat(out, {"X": np.eye(2)}))),
    ("Matrix Market", written(lambda out: scipy.io.mmwrite(out, np.eye(2)))),
    ("Feather", written(pl.DataFrame({"a": [1]}).write_ipc)),
    ("pickle", pickle.dumps([1])),
    ("zip archive", written(zipped)),
    ("archive", bz2.compress(b"a,b\n")),
    ("archive", lzma.compress(b"a,b\n")),
    ("GEO SOFT", gzip.compress(b'^DATABASE = Geo\n!Database_name = "Gene" Expression\n')),
]


@pytest.mark.parametrize(("name", "content"), OTHERS, ids=[name for name, _ in OTHERS])
def test_a_format_that_is_not_read_is_named(read, name, content):
    with pytest.raises(FourfoldError, match=f"It is an? [^.]*{name}.*Fourfold reads CSV"):
        read(content)


def test_the_class_column_never_stands_in_for_a_feature(tmp_path):
    y = np.arange(40) % 2
    frame = pd.DataFrame({"type": np.random.default_rng(0).normal(size=40) + 5 * y, "size": y % 3 + 0.5, "Type": y})
    frame[["type", "Type"]].to_csv(tmp_path / "train.csv", index=False)
    frame[["size", "Type"]].to_csv(tmp_path / "new.csv", index=False)
    fitted = ff.System.named("quick").fit(ff.read_table(tmp_path / "train.csv", "Type"))
    fitted.save(tmp_path / "model.json")
    for recognizer in (fitted, ff.load(tmp_path / "model.json")):
        assert recognizer.predict({"type": 5, "Type": 0}).tolist() == ["1"]
        for lacking in (frame[["size", "Type"]], {"Type": 1}, {"TYPE": 1}):
            with pytest.raises(FourfoldError, match='needs "type"'):
                recognizer.predict(lacking)
        with pytest.raises(FourfoldError, match=r'lacks "type", which the model needs\. Add'):
            list(new_cases(str(tmp_path / "new.csv"), recognizer, Layout(), lambda done: None))
