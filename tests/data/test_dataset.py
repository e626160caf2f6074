import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fourfold as ff
from fourfold.data.training import TrainingSet
from tests.tables import blobs, mixed

X, y = blobs(30, 3)
LABELS = np.array(["ash", "elm", "oak"])[y]


def test_text_becomes_an_indicator_for_each_level_and_gaps_take_the_median():
    frame, labels = mixed()
    data = ff.Dataset(frame, labels)
    assert data.column_names[:5] == ("size", "colour=brown", "colour=green", "colour=red", "colour=(missing)")
    assert data.X[:, 0] == pytest.approx(frame["size"].fillna(frame["size"].median()))
    assert data.X[:, 2].tolist() == (frame["colour"] == "green").tolist()
    assert data.blocks[1] == (1, 2, 3, 4)


def test_an_outer_fold_learns_its_fills_from_its_own_rows():
    column = np.r_[np.nan, np.arange(14.0), 1000 + np.arange(15.0)]
    data = ff.Dataset(column[:, None], np.arange(30) % 2)
    assert TrainingSet(data, np.arange(15)).view.X[0, 0] == 6.5


def test_a_bare_array_keeps_every_column_but_constants_and_copies():
    data = ff.Dataset(np.column_stack([np.arange(30), X[:, 0], np.ones(30), X[:, 0]]), y)
    assert data.ignored == {"x3": "constant", "x4": 'a copy of "x2"'}


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", np.arange(30) + 7, None),
        ("#", np.arange(30) + 7, "an id"),
        ("patient_id", np.arange(30) * 7, "an id"),
        ("remark", [f"case {each}" for each in range(30)], "an id"),
        ("weight", np.arange(30) * 7, None),
        ("day", pd.date_range("2024-01-01", periods=30), "a date"),
        ("date", 45_000 + np.arange(30) * 3, "a date"),
        ("subject", np.arange(30) // 3, None),
        ("subject_id", np.arange(30) // 3, "the group"),
    ],
)
def test_ids_dates_and_subjects_are_set_aside(name, cells, reason):
    assert ff.Dataset(pd.DataFrame({"a": X[:, 0], name: cells}), y).ignored.get(name) == reason


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"priors": {"ash": -1, "elm": 1, "oak": 1}}, 'prior of "ash" is -1'),
        ({"priors": {"ash": 1, "elm": 1, "yew": 1}}, '"yew" in the priors is not a class'),
        ({"loss": np.ones((2, 3))}, r"shape \(2, 3\)"),
        ({"loss": {"ash": {"elm": 1, "oak": 2}}}, 'No loss is given for deciding "ash" when "elm"'),
        ({"weights": np.r_[1, -1, np.ones(28)]}, "weight at row 1"),
        ({"groups": np.arange(5)}, "each of the 30 rows"),
        ({"require": "x9"}, 'no column "x9"'),
        ({"group": y}, 'Did you mean "groups"'),
    ],
)
def test_a_bad_fact_is_named(facts, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.Dataset(X, LABELS, **facts)


@pytest.mark.parametrize(
    ("table", "labels", "message"),
    [
        (np.where(np.arange(90).reshape(30, 3) == 13, np.inf, X), y, '"x2" has an infinite value at row 4'),
        (X, np.zeros(30), "one class"),
        (X[:0], y[:0], "no rows"),
        (X, X[:, 0], "looks like measurements"),
        (X, np.r_[LABELS[:-1], ["yew"]], 'Class "yew" has 1 row'),
        (sparse.csr_array(X), y, "sparse matrix"),
    ],
)
def test_a_bad_table_is_named(table, labels, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.Dataset(table, labels)


def test_priors_that_are_counts_are_normalised():
    assert ff.Dataset(X, LABELS, priors={"oak": 10, "ash": 60, "elm": 30}).priors == pytest.approx([0.6, 0.3, 0.1])


def test_lists_and_frames_of_every_column_type_give_the_same_columns():
    cells = {"n": [1, None, 3, 7] * 5, "b": [True, False, None, True] * 5, "c": ["u", "v", "u", None] * 5}
    labels = [0, 1] * 10
    nullable = pd.DataFrame(cells).astype({"n": "Int64", "b": "boolean", "c": "category"})
    frames = [nullable, pl.DataFrame(cells).with_columns(pl.col("c").cast(pl.Categorical)), pd.DataFrame(cells)]
    rows = ff.Dataset(list(zip(*cells.values(), strict=True)), labels)
    assert rows.X[:4].tolist() == [
        [1, 0, 1, 0, 1, 0, 0],
        [3, 1, 0, 0, 0, 1, 0],
        [3, 0, 0, 1, 1, 0, 0],
        [7, 0, 1, 0, 0, 0, 1],
    ]
    for frame in frames:
        assert ff.Dataset(frame, labels).X.tolist() == rows.X.tolist()


def test_columns_may_be_given_as_a_mask():
    assert ff.Dataset(X, y, ignore=[False, False, True]).features == ("x1", "x2")


def test_levels_that_look_alike_stay_apart_with_a_note():
    data = ff.Dataset(pd.DataFrame({"soil": ["clay", "Clay.", "sand"] * 10}), y)
    assert (len(data.column_names), data.notes) == (
        3,
        ('In "soil", "Clay." and "clay" look alike, and are kept as separate levels.',),
    )


def test_long_subject_numbers_are_not_rounded_into_one_another(tmp_path):
    frame = pd.DataFrame({"a": X[:, 0], "patient_id": 10**17 + np.arange(30) // 3})
    frame.assign(label=LABELS).to_csv(tmp_path / "table.csv", index=False)
    for data in (ff.Dataset(frame, y), ff.read_table(tmp_path / "table.csv")):
        assert data.groups.tolist() == (np.arange(30) // 3).tolist()


@pytest.mark.parametrize("form", ["%b %Y", "%b-%y", "%m/%Y", "%a, %d %b %Y", "%d%b%Y", "%H:%M"])
def test_a_date_is_known_in_many_spellings(form):
    when = pd.date_range("2020-01-01", periods=15, freq="40001min").repeat(2).strftime(form)
    assert ff.Dataset(pd.DataFrame({"a": X[:, 0], "when": when}), y).ignored == {"when": "a date"}


def test_frames_that_would_be_misread_are_refused():
    with pytest.raises(ff.FourfoldError, match="y has the index of X in another order"):
        ff.Dataset(pd.DataFrame(X), pd.Series(y)[::-1])
    with pytest.raises(ff.FourfoldError, match='"a" holds numbers as text with commas'):
        ff.Dataset(pd.DataFrame({"a": [f"{each:.3f}".replace(".", ",") for each in X[:, 0]]}), y)


def test_points_that_may_mark_thousands_and_quotes_that_swallow_rows_are_reported(tmp_path):
    (file := tmp_path / "table.csv").write_text("a;class\n950;x\n1.200;y\n12.500;x\n40;y\n")
    with pytest.raises(ff.FourfoldError, match="or a thousands mark"):
        ff.read_table(file)
    assert ff.read_table(file, decimal=",").X.ravel().tolist() == [950, 1200, 12500, 40]
    file.write_text('a,b,class\n1,u,x\n2,",y\n3,v,x\n4,",y\n5,u,y\n6,v,x\n')
    assert "runs over 3 lines" in ff.read_table(file).notes[-1]
