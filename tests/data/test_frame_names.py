"""A frame's names and types mean what a file's do."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from fourfold.sklearn import SystemClassifier

Y = np.arange(40) % 2
X = np.random.default_rng(0).normal(size=(40, 3)) + 9 * Y[:, None]


def fit(*table, **facts):
    return ff.System.named("quick").fit(*table, **facts)


def test_a_wrapped_name_is_the_same_from_a_file_and_from_a_frame(tmp_path):
    frame = pd.DataFrame(X, columns=["leaf\nwidth", "leaf \r\nlength", "mass"])
    frame.assign(label=Y).to_csv(tmp_path / "table.csv", index=False)
    names = ("leaf width", "leaf length", "mass")
    assert ff.Dataset(frame, Y).features == ff.read_table(tmp_path / "table.csv").features == names
    assert ff.Dataset(frame, Y, ignore="leaf\nwidth").features == names[1:]
    assert ff.read_table(tmp_path / "table.csv", ignore="leaf\nwidth").features == names[1:]
    assert SystemClassifier(extraction="all", discriminant="minimum_distance").fit(frame, Y).score(frame, Y) == 1


@pytest.mark.parametrize("name", ["leaf\nwidth", " width", "tempe\u0301rature"])
def test_a_model_of_a_file_decides_its_frame_and_the_reverse(tmp_path, name):
    frame = pd.DataFrame({name: X[:, 0]})
    frame.assign(label=Y).to_csv(path := tmp_path / "table.csv", index=False)
    assert fit(ff.read_table(path)).predict(frame).tolist() == Y.astype(str).tolist()
    recognizer = fit(frame, Y)
    names = recognizer.features
    cases, _, _ = read_cases(path, Layout(), needed=names, text=(), all_names=names, named=True)
    assert recognizer.predict(cases).tolist() == Y.tolist()
    assert recognizer.predict(frame.iloc[1]) == 1


@pytest.mark.parametrize("name", ["collect", "column_names", "to_list", "columns"])
def test_a_column_named_like_a_method_is_just_a_column(name):
    frame = pd.DataFrame(X, columns=[name, "b", "c"])
    assert ff.Dataset(frame, Y).features == (name, "b", "c")
    assert fit(frame, Y, require=name).predict(frame).tolist() == Y.tolist()


def test_a_column_of_periods_is_a_date():
    frame = pd.DataFrame({"a": X[:, 0], "quarter": pd.period_range("2020Q1", periods=4, freq="Q").repeat(10)})
    assert ff.Dataset(frame, Y).problem.table.dates == {"quarter"}


def test_labels_of_string_dtype_are_saved_and_may_be_missing(tmp_path):
    labels = np.array(["ash", "elm", None], dtype=np.dtypes.StringDType(na_object=None))[np.r_[2, Y[1:]]]
    fit(X, labels).save(tmp_path / "model")
    assert ff.load(tmp_path / "model").predict(X[:2]).tolist() == ["ash", "elm"]
