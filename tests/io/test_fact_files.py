import pytest

from fourfold.data.prices import Price
from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.fact_files import read_costs_file, read_loss_file
from tests.io.forms import FORMS


@pytest.fixture
def file(tmp_path):
    def file(content):
        (path := tmp_path / "facts").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file


@pytest.mark.parametrize("form", FORMS)
def test_the_rows_of_a_loss_file_are_the_true_classes_in_every_form(file, form):
    rows = [["well", 1.5, 0.0, 1.0], ["ill", 0.0, 9.0, 2.0], ["NA", 3.0, 4.0, 0.0]]
    assert read_loss_file(file(FORMS[form](["true", "ill", "well", "NA"], rows)), Layout()) == {
        "ill": {"ill": 0, "well": 9, "NA": 2},
        "well": {"ill": 1.5, "well": 0, "NA": 1},
        "NA": {"ill": 3, "well": 4, "NA": 0},
    }


@pytest.mark.parametrize("corner", ["", ",", "true,"])
@pytest.mark.parametrize(("a", "b"), [("0", "1"), ("-1", "1"), ("007", "None"), ("hid", "hId"), ("not fire", "fire")])
def test_loss_labels_stay_as_spelled_with_or_without_a_corner(file, corner, a, b):
    assert read_loss_file(file(f"{corner}{a},{b}\n{a},0,1\n{b},5,0\n")) == {a: {a: 0, b: 1}, b: {a: 5, b: 0}}


def test_a_gap_on_the_diagonal_is_no_loss(file):
    assert read_loss_file(file(",a,b\na,-,1\nb,5,\n")) == {"a": {"a": 0, "b": 1}, "b": {"a": 5, "b": 0}}


def test_only_the_encoding_and_decimal_mark_of_the_main_table_apply(file):
    layout = Layout(separator="tab", decimal=",", encoding="cp1252", header=False, sheet="patients")
    assert read_loss_file(file(";é;b\né;0;1,250\nb;5;0\n".encode("cp1252")), layout)["é"]["b"] == 1.25
    assert read_costs_file(file("feature;cost\né;1,250\n".encode("cp1252")), layout)["é"].cost == 1.25


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b\na,0,1\nc,5,0\n", 'rows are "a" and "c", but its columns are "a" and "b"'),
        (",a,b,c\na,0,1,1\nb,5,0,1\n", "a row for each true class"),
        ("0,1\n5,0\n", "a row for each true class"),
        (",a,b\na,0,1\na,5,0\n", 'Lines 2 and 3 are both for the class "a"'),
        (",a,b\na,0,\nb,5,0\n", 'Line 2 gives no loss for deciding "b" when "a" is true'),
        (",a,b\na,0,1\nb,high,0\n", 'line 3 has "high"'),
    ],
)
def test_a_bad_loss_file_gets_a_message_that_names_the_entry(file, content, message):
    with pytest.raises(FourfoldError, match=message):
        read_loss_file(file(content))


def test_the_cleveland_costs_are_as_published(shared):
    costs = read_costs_file(shared / "data" / "heart_cleveland_costs.csv", Layout())
    assert len(costs) == 13
    assert (costs["chol"], costs["ca"]) == (Price(7.27, "A", 5.17), Price(100.9, None, 100.9))


@pytest.mark.parametrize("form", FORMS)
def test_costs_are_the_same_in_every_form(file, form):
    rows = [["age", 1.0, None, None], ["blood sugar", 5.2, "lab", 3.1], ["chol", 7.27, "lab", 5.17]]
    assert read_costs_file(file(FORMS[form](["feature", "cost", "group", "discounted_cost"], rows))) == {
        "age": Price(1, None, 1),
        "blood sugar": Price(5.2, "lab", 3.1),
        "chol": Price(7.27, "lab", 5.17),
    }


@pytest.mark.parametrize(
    "content",
    [
        "test,price\na,1\n007,2.5\n",
        ",cost\na,1\n007,2.5\n",
        "Cost,Feature,Remark\n1,a,cheap\n2.5,007,\n",
        "Feature,Cost,Group,Discounted cost\na,1,,\n007,2.5,,\n",
    ],
)
def test_a_price_list_may_be_headed_in_other_ways(file, content):
    assert {name: price.cost for name, price in read_costs_file(file(content)).items()} == {"a": 1, "007": 2.5}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("feature,cost\na,1\nb,\n", 'Line 3 gives no cost for "b"'),
        ("feature,cost\na,1\n,2\n", "Line 3 names no feature"),
        ("feature,cost\na,1\na,2\n", 'Lines 2 and 3 are both for the feature "a"'),
        ("feature,cost\na,1\nb,-2\n", '"b" is -2.*line 3'),
        ("feature,cost\na,$1\n", r'line 2 has "\$1"'),
        ("feature,cost,group,discounted_cost\na,1,A,2\n", 'discounted cost of "a" is 2.*line 2'),
        ("feature,cost,discounted_cost\na,2,1\n", "no group"),
        ("feature,cost,group,discount\na,2,A,1\n", 'Rename it "discounted_cost"'),
        ("what,price,where\na,1,b\n", 'needs a header with "feature" and "cost"'),
    ],
)
def test_a_bad_price_list_gets_a_message_that_names_the_entry(file, content, message):
    with pytest.raises(FourfoldError, match=message):
        read_costs_file(file(content))


def test_a_price_list_of_two_columns_needs_no_header(file):
    assert read_costs_file(file("a,1\nb,2.5\n")) == {"a": Price(1, None, 1), "b": Price(2.5, None, 2.5)}
