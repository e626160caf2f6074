import json

import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fourfold as ff
from tests.tables import blobs

QUICKLY = {"cv": 2, "repeats": 1, "checks": False}


def taking(*columns):
    return make_pipeline(make_column_transformer(("passthrough", list(columns))), LogisticRegression())


def recovered(comparison):
    return {row["system"]: (row["feature_precision"], row["feature_recall"]) for row in comparison.rows()}


def test_a_copy_finds_its_feature_but_a_second_copy_is_waste():
    systems = {
        "some": taking("relevant_1", "copy_1_of_1", "copy_2_of_2", "noise_1"),
        "unknown": make_pipeline(FunctionTransformer(lambda rows: rows.to_numpy()[:, :2]), LogisticRegression()),
    }
    found = recovered(ff.compare(systems, "synthetic:redundant(noise=3)", **QUICKLY))
    assert found["some"] == pytest.approx((2 / 4, 2 / 3))
    assert found["all features"] == (3 / 12, 1)
    assert (found["baseline"], found["unknown"]) == ((None, 0), (None, None))


def test_a_sensor_brings_all_its_columns():
    system = ff.System("forward(size=1)", "wilks", "lda")
    sensors = {"box": ["relevant_*", "noise_1"]}
    comparison = ff.compare({"one": system}, "synthetic:linear(relevant=3, noise=4)", sensors=sensors, **QUICKLY)
    assert recovered(comparison)["one"] == (3 / 4, 1)


def test_the_relevant_features_of_any_table_may_be_given():
    comparison = ff.compare({"two": taking("x1", "x4")}, {"t": blobs()}, relevant={"t": [["x1", "x2"]]}, **QUICKLY)
    assert recovered(comparison)["two"] == (1 / 2, 1)


@pytest.mark.parametrize(
    ("relevant", "message"),
    [({"u": ["x1"]}, "no table"), ({"t": ["z"]}, "no column"), ({"t": []}, "empty"), ({"t": ["x1", "x1"]}, "twice")],
)
def test_wrong_relevant_features_are_refused(relevant, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.compare("lewis", {"t": blobs()}, relevant=relevant)


def test_the_command_shows_which_system_finds_features_that_act_only_together(command):
    options = ["--system", "marill_green", "--system", "lewis", "--sizes", 2, "--repeats", 1, "--json"]
    rows = json.loads(command("compare", "synthetic:xor(flip=0.05)", *options).out)["results"]
    recalls = {row["system"]: row["feature_recall"] for row in rows if row["table"] == "xor(flip=0.05)"}
    assert recalls["marill_green at 2"] == 1 > 0.5 >= recalls["lewis at 2"]
