"""The verdict of a plain `fourfold fit` on tables with a trait that could mislead it."""

import json

import pytest


@pytest.fixture
def verdict(made_up, command, request):
    def fit(name, *options):
        table = request.getfixturevalue("shared") / name if "/" in name else made_up / f"verdicts/{name}.csv"
        return json.loads(command("fit", table, "--system", "quick", "--repeats", 1, "--json", *options).out)

    return fit


@pytest.mark.parametrize(
    ("name", "error", "width"),
    [
        ("data/suite/wisconsin.csv.gz", 0.04, 0.07),
        ("one_fine_column", 0.10, 0.08),
        ("shared_context", 0.13, 0.08),
        ("country", 0.07, 0.08),
    ],
)
def test_an_ordinary_table_gets_its_error_in_a_narrow_interval(verdict, name, error, width):
    found = verdict(name)
    low, high = found["interval"]
    assert found["error"] == pytest.approx(error, abs=0.02)
    assert high - low < width
    assert (found["ignored"], found["guesses"], found["cautions"]) == ({}, [], [])


@pytest.mark.parametrize(
    ("name", "guess"),
    [
        ("oversampled_scale", "copies"),
        ("oversampled_text", "copies"),
        ("replicates", "replicates"),
        ("interpolated", "interpolated"),
        ("two_ids", "subject"),
        ("numbered_subject", "subject"),
    ],
)
def test_a_table_with_no_signal_does_not_beat_the_baseline(verdict, name, guess):
    found = verdict(name)
    (other_way,) = found["guesses"]
    assert not found["beats_baseline"]
    assert other_way["kind"] == guess
    assert other_way["second_result"]["error"] == verdict(name, "--no-group")["error"] < 0.2


def test_of_two_ids_the_subject_is_the_one_by_which_the_features_cluster(verdict):
    assert verdict("two_ids")["ignored"] == {"rat_id": "the group"}


def test_an_interpolated_table_is_asked_for_as_it_was_before(verdict):
    found = verdict("interpolated")
    assert found["rows"] == 300
    assert any("as it was before" in note for note in found["notes"])


@pytest.mark.parametrize("options", [(), ("--ignore", "site")], ids=["as a feature", "ignored"])
def test_a_batch_is_named_with_the_error_on_a_new_one(verdict, options):
    (caution,) = verdict("batch", *options)["cautions"]
    assert (caution["kind"], caution["subjects"]) == ("batch", ["site"])
    assert caution["second_result"]["error"] == verdict("batch", "--group", "site")["error"] > 0.45


def guesses(name):
    return f"cases/guesses/{name}.csv"


@pytest.mark.parametrize(
    ("name", "column", "error", "questions"),
    [
        ("product_category", "category", 0.20, ["batch"]),
        ("month", "month", 0.08, ["batch"]),
        ("school_subject", "subject", 0.14, []),
        ("amount_taken_for_subject", "income", 0.10, []),
        ("dose", "dose_mg", 0.14, ["id"]),
    ],
)
def test_a_feature_that_resembles_a_subject_or_an_id_is_used(verdict, name, column, error, questions):
    found = verdict(guesses(name))
    assert column in found["selected"]
    assert found["error"] < error
    assert [caution["kind"] for caution in found["cautions"] if caution["open"]] == questions


@pytest.mark.parametrize(("name", "rows"), [("mixtures", 600), ("flag_taken_for_batch", 400), ("dead_units", 600)])
def test_nothing_is_dropped_or_said_of_an_innocent_table(verdict, name, rows):
    found = verdict(guesses(name))
    assert (found["rows"], found["guesses"], found["cautions"]) == (rows, [], [])


@pytest.mark.parametrize(("name", "prefix", "count"), [("machine_log", "fault_", 3), ("one_hot_leak", "dx_", 10)])
def test_one_caution_names_all_the_columns_of_a_leak(verdict, name, prefix, count):
    found = verdict(guesses(name))
    (caution,) = found["cautions"]
    assert [column.startswith(prefix) for column in caution["subjects"]] == [True] * count
    assert found["guesses"] == []


@pytest.mark.parametrize("name", ["smote_gap_per_column", "copies_in_both_classes"])
def test_rows_that_were_made_from_others_give_no_signal(verdict, name):
    assert not verdict(guesses(name))["beats_baseline"]


def test_a_class_in_one_group_is_said_never_to_be_in_training(verdict):
    (caution,) = verdict(guesses("class_in_one_group"), "--group", "g")["cautions"]
    assert '"c" is never in training when it is tested' in caution["message"]
