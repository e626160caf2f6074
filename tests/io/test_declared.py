"""Files that declare their own types and roles: ARFF, Orange, LIBSVM, SPSS, Stata, SAS and pandas' Parquet."""

import datetime
import io
import json
import sys
import zipfile

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.cli.new_cases import new_cases
from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from tests.io.forms import cells, workbook

DAY = 86400


@pytest.fixture
def file(tmp_path):
    def file(content):
        (path := tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file


@pytest.fixture
def pyreadstat():
    return pytest.importorskip("pyreadstat")


@pytest.mark.parametrize(
    ("form", "cell", "seconds"),
    [
        ("yyyyMMdd", "19700103", 2 * DAY),
        ("", "1970-01-02T00:00:05", DAY + 5),
        ("'dd MMM yy' % when", "'02 Jan 70'", DAY),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "1970-01-02T01:00:00.500+0100", DAY + 0.5),
    ],
)
def test_an_arff_date_is_read_in_its_declared_form(sheet_of, form, cell, seconds):
    sheet = sheet_of(f"@relation r\n@attribute a real\n@attribute seen date {form}\n@data\n1,{cell}\n2,?\n")
    table = sheet.table(["seen"])
    assert (table.dates, cells(table)) == ({"seen"}, [[seconds], [None]])


def test_an_arff_date_in_an_unknown_form_is_still_no_feature(file):
    header = "@relation r\n@attribute a real\n@attribute seen date yyww\n@attribute class {p,q}\n@data\n"
    assert ff.read_table(file(header + "1,2001,p\n5,2002,p\n3,2001,q\n9,2002,q\n")).features == ("a",)


def test_declared_arff_levels_are_never_missing_values(read):
    content = "@relation r\n@attribute zone {'NA', null,\n EU}\n@attribute a real\n@data\nNA,1\nnull,2\n?,3\n"
    assert read(content)[1] == [["NA", 1], ["null", 2], [None, 3]]


def test_a_model_that_knows_the_level_na_finds_it_in_any_format(file):
    header = "@relation r\n@attribute zone {NA,EU}\n@attribute class {p,q}\n@data\n"
    recognizer = ff.System.named("quick").fit(ff.read_table(file(header + "NA,p\nEU,q\n" * 10), groups=False))
    path = str(file("zone,id\nNA,1\nEU,2\n?,3\n"))
    cases = next(new_cases(path, recognizer, Layout(), lambda fraction: None)).cases
    assert cells(cases) == [["NA"], ["EU"], [None]]


def test_a_sparse_arff_row_omits_zeros_and_first_levels(read):
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {'x, y',z}\n@data\n"
    rows = "{1 2.5, 2 z}\n{}\n{0 ?,2 'x, y'}, {3}\n4,5,z,{0.5}\n"
    assert read(header + rows) == (
        ["a", "b", "c", "(weight)"],
        [[0, 2.5, "z", 1], [0, 0, "x, y", 1], [None, 0, "x, y", 3], [4, 5, "z", 0.5]],
    )


def test_arff_instance_weights_weigh_the_rows(file):
    content = "@relation r\n@attribute a real\n@attribute kind {p,q}\n@data\n1,p,{3}\n5,p\n3,q, {2}\n9,q\n"
    data = ff.read_table(file(content))
    assert (data.label, data.features) == ("kind", ("a",))
    assert data.weights / data.weights[1] == pytest.approx([3, 1, 2, 1])


ORANGE_ROWS = "p,1.5,1,7,u,3,2020-01-05,x\np,2.5,2,9,v,1,2020-01-02,y\nq,?,1,4,u,2,2020-01-09,y\nq,0.5,1,3,v,1,~,x\n"
ORANGE_HEADERS = [
    "kind,size,code,score,spare,w,seen,remark\np q,continuous,d,c,d,c,t,string\nclass,unit=mm,,meta,i,weight\n",
    "cD#kind,size,D#code,mC#score,i#spare,w#w,T#seen,S#remark\n",
]


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("header", ORANGE_HEADERS)
def test_an_orange_header_gives_types_and_roles(file, header, separator):
    data = ff.read_table(file((header + ORANGE_ROWS).replace(",", separator)))
    assert (data.label, data.features, len(data)) == ("kind", ("size", "code"), 4)
    assert data.problem.table.levels["code"] == ("1", "2")
    assert data.problem.table.dates == {"seen"}
    assert data.weights / data.weights[1] == pytest.approx([3, 1, 2, 1])


def test_options_overrule_the_roles_in_a_file(file):
    path = file(ORANGE_HEADERS[0] + ORANGE_ROWS)
    assert ff.read_table(path, keep="score", ignore="code").features == ("size", "score")
    assert ff.read_table(path, "remark").features == ("size", "code")


def test_of_two_marked_classes_the_user_picks_one_and_the_other_is_no_feature(file):
    path = file("a,cD#one,cD#two\n1,p,u\n5,p,v\n3,q,u\n9,q,v\n")
    with pytest.raises(FourfoldError, match='marks "one" and "two" as classes'):
        ff.read_table(path)
    assert ff.read_table(path, "two").features == ("a",)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("C# skill,age,hired\n1,30,y\n2,40,n\n", ["C# skill", "age", "hired"]),
        ("cap,stalk\ns,c\nc,m\nx,f\nx,f\n", ["cap", "stalk"]),
    ],
)
def test_ordinary_text_is_not_taken_for_orange(read, content, names):
    assert read(content, header=True)[0] == names


def test_libsvm_omits_zeros_and_keeps_its_lines(sheet_of):
    sheet = sheet_of("# made by hand\n-1\n+1 1:0.5 3:2 # a remark\n\n1 2:-1e2\n")
    assert sheet.names == ("x1", "x2", "x3", "class")
    assert cells(sheet.table(sheet.names[:3])) == [[0, 0, 0], [0.5, 0, 2], [0, -100, 0]]
    assert (sheet.spelled("class"), sheet.lines.tolist()) == (["-1", "1", "1"], [2, 3, 5])


def test_new_libsvm_cases_may_lack_the_first_and_the_last_features(file):
    names = ["x0", "x1", "x2", "x3"]
    table, _, _ = read_cases(file("0 1:5\n"), Layout(), needed=names, text=(), all_names=names, named=True)
    assert cells(table) == [[0, 5, 0, 0]]


def test_libsvm_cases_are_refused_if_the_training_table_numbered_its_class_too(file):
    names = ["x2", "x3"]
    with pytest.raises(FourfoldError, match="count its class column too"):
        read_cases(file("0 1:5 2:6\n"), Layout(), needed=names, text=(), all_names=names, named=False)


@pytest.mark.parametrize("line", ["1 2:1 1:3", "1 2:wide", "1,2 1:1", "1 3"])
def test_a_broken_libsvm_line_is_named(sheet_of, line):
    with pytest.raises(FourfoldError, match="Line 3 is not in LIBSVM's format"):
        sheet_of(f"1 1:1\n2 1:2\n{line}\n2 1:4\n")


@pytest.mark.parametrize("writer", ["write_sav", "write_dta", "write_xport"])
def test_statistical_files_keep_numbers_text_and_dates(pyreadstat, tmp_path, sheet_of, writer):
    frame = pl.DataFrame({"a": [1.5, None], "b": ["u", "v"], "seen": [datetime.date(1970, 1, 3), None]})
    getattr(pyreadstat, writer)(frame, tmp_path / "written")
    table = sheet_of((tmp_path / "written").read_bytes()).table(frame.columns)
    assert (cells(table), table.dates) == ([[1.5, "u", 2 * DAY], [None, "v", None]], {"seen"})


@pytest.mark.parametrize(
    ("writer", "display", "count"),
    [("write_dta", "%tm", 121), ("write_xport", "MONYY7.", 3684), ("write_sav", "MOYR8", 12_219_379_200 + 31 * DAY)],
)
def test_a_month_is_a_date(pyreadstat, tmp_path, sheet_of, writer, display, count):
    getattr(pyreadstat, writer)(pl.DataFrame({"m": [float(count)]}), tmp_path / "w", variable_format={"m": display})
    table = sheet_of((tmp_path / "w").read_bytes()).table(["m"])
    assert (cells(table), table.dates) == ([[31 * DAY]], {"m"})


def test_value_labels_are_levels_and_user_missing_values_are_missing(pyreadstat, tmp_path, sheet_of):
    frame = pl.DataFrame({"zone": [1.0, 2, 3, 9], "age": [20.0, 31, 45, 90]})
    labels = {"zone": {1: "NA", 2: "other", 3: "other", 9: "refused"}, "age": {90: "90 or over"}}
    pyreadstat.write_sav(frame, tmp_path / "w", variable_value_labels=labels, missing_ranges={"zone": [9]})
    sheet = sheet_of((tmp_path / "w").read_bytes())
    assert cells(sheet.table(sheet.names)) == [["NA", 20], ["other (2)", 31], ["other (3)", 45], [None, 90]]
    assert cells(sheet.table(["zone"], numbers=["zone"])) == [[1], [2], [3], [None]]


@pytest.mark.parametrize(
    ("opening", "name"),
    [(b"$FL2@(#)", "SPSS"), (b"<stata_dta>", "Stata"), (bytes(12) + b"\xc2\xea\x81\x60", "SAS")],
)
def test_a_statistical_file_that_cannot_be_read_is_named_by_its_format(
    pyreadstat, sheet_of, monkeypatch, opening, name
):
    with pytest.raises(FourfoldError, match=f"The {name} file is damaged"):
        sheet_of(opening + b"\xff")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(FourfoldError, match=rf"{name} format.*fourfold\[readstat\]\"$"):
        sheet_of(opening + b"\xff")


def parquet_of_pandas(values, **described):
    out = io.BytesIO()
    pl.DataFrame(values).write_parquet(out, metadata={"pandas": json.dumps(described)})
    return out.getvalue()


def test_a_pandas_index_is_neither_a_feature_nor_the_guessed_class(file):
    columns = {"a": [1, 5, 3, 9], "kind": list("ppqq"), "batch": list("uvuv"), "__index_level_1__": [7, 2, 90, 95]}
    data = ff.read_table(file(parquet_of_pandas(columns, index_columns=["batch", "__index_level_1__"])))
    assert (data.label, data.features) == ("kind", ("a",))


@pytest.mark.parametrize("frequency", ["Y-DEC", "Q-DEC", "M", "2M", "W-SUN", "D", "h", "min"])
def test_a_pandas_period_is_the_date_of_its_start(sheet_of, frequency):
    period = pytest.importorskip("pandas").Period("2021-05-17 10:30", frequency)
    described = [{"name": "p", "field_name": "p", "numpy_type": f"period[{frequency}]"}]
    table = sheet_of(parquet_of_pandas({"p": [period.ordinal, None]}, columns=described)).table(["p"])
    assert (cells(table), table.dates) == ([[period.start_time.timestamp()], [None]], {"p"})


def test_a_new_kind_of_error_in_a_worksheet_is_a_missing_value(read):
    edited = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(["a", "b"], [[1, 2], [3, 77]]))) as old,
        zipfile.ZipFile(edited, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"><v>77</v>", b' t="e"><v>#CALC!</v>'))
    assert read(edited.getvalue())[1] == [[1, 2], [3, None]]


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("orange.tab", ()),
        ("spss.sav", ()),
        ("stata.dta", ()),
        ("sparse.libsvm", ()),
        ("two_level_index.parquet", ()),
        ("period.parquet", ()),
        ("half_hour_zone.parquet", ()),
        ("spill.xlsx", ()),
        ("declared.arff", ("zone",)),
    ],
)
@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.filterwarnings("error:Extension type")
def test_each_format_gives_the_plain_table_to_learn_from_and_to_decide(made_up, pyreadstat, name, more):
    plain = ff.read_table(made_up / "files" / "plain.csv")
    path = made_up / "files" / name
    data = ff.read_table(path)
    sparse = name == "sparse.libsvm"
    measured = ("x1", "x2", "x3", "x4") if sparse else plain.features
    assert data.features == (*measured, *more)
    assert data.labels.tolist() == (np.where(plain.labels == "yes", "1", "-1") if sparse else plain.labels).tolist()
    assert np.array_equal(data.X[:, :4], plain.X)
    cases, labels, _ = read_cases(
        path, Layout(), needed=measured, text=(), all_names=data.problem.table.names, named=True, label=data.label
    )
    assert np.array_equal(cases.values, plain.X)
    assert labels.tolist() == data.labels.tolist()


def test_a_weighted_spss_file_says_that_its_weights_are_not_applied(pyreadstat, file, tmp_path):
    frame = pl.DataFrame({"w": [1.0, 2.0, 3.0, 1.0], "a": [1.5, 2.5, 3.5, 0.5], "class": ["no", "yes"] * 2})
    pyreadstat.write_sav(frame, tmp_path / "plain")
    content = (tmp_path / "plain").read_bytes()
    weighted = file(content[:76] + (1).to_bytes(4, sys.byteorder) + content[80:])  # As WEIGHT BY w leaves it.
    assert "weights=" in " ".join(ff.read_table(weighted).notes)
    assert "weights=" not in " ".join(ff.read_table(tmp_path / "plain").notes)
    followed = ff.read_table(weighted, weights="w")
    assert followed.features == ("a",)
    assert "weights=" not in " ".join(followed.notes)


def test_the_decimal_mark_reaches_the_limits_in_a_statistical_file(pyreadstat, tmp_path):
    frame = pl.DataFrame({"a": ["<0,5", "2,5", "3,5", "1,5"], "class": ["no", "yes"] * 2})
    pyreadstat.write_sav(frame, tmp_path / "file")
    assert ff.read_table(tmp_path / "file", decimal=",").X[:, 0].tolist() == [0.5, 2.5, 3.5, 1.5]
