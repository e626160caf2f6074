import json

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.data.splits import splits
from fourfold.evaluation.validation import Validation
from tests.tables import blobs, mixed

LDA = ff.System("forward", "wilks", "lda")


def noise(rows, columns=4, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("m")


def rare():
    labels = np.where(np.arange(600) % 20 == 0, "ill", "well")
    return noise(600).add(1.2 * (labels == "ill"), axis=0).assign(m2=noise(600, seed=1).m0).iloc[:, 1:], labels


def drifting():
    """Classes come in runs and the measurements wander, but neither says anything of the other."""
    return noise(600, 30).cumsum(), np.random.default_rng(1).integers(2, size=15).repeat(40)


def only(result):
    (caution,) = result.cautions
    return caution


def test_a_missed_rare_class_brings_the_system_for_the_balanced_loss():
    result, balanced = (ff.evaluate(LDA, *rare(), **facts) for facts in ({}, {"loss": "balanced"}))
    caution = only(result)
    assert (caution.kind, caution.subjects, balanced.cautions) == ("rare", ("ill",), ())
    assert result.recall["ill"] < 0.5 < caution.result.recall["ill"] == balanced.recall["ill"]
    assert caution.recognizer.features == LDA.fit(*rare(), loss="balanced").features


def test_the_default_decides_its_own_probabilities_anew_for_a_rare_class():
    X, labels = rare()
    result = ff.evaluate(ff.System(), X, labels, repeats=1)
    (caution,) = result.cautions
    ill = np.concatenate([trial.probabilities[:, 0] for trial in result.trials])[
        labels[np.concatenate(result.tests)] == "ill"
    ]
    assert result.recall["ill"] < 0.5 < caution.result.recall["ill"] == pytest.approx(np.mean(ill > 1 / 20))


def test_a_reading_that_one_rule_shows_to_be_harmless_does_not_repeat_the_design(monkeypatch):
    y = np.arange(300) % 2
    frame = noise(300, 6).assign(m0=lambda rows: rows.m0 + 2 * y)
    frame = pd.concat([frame, frame[:10]])
    systems = []
    run = Validation.run
    monkeypatch.setattr(Validation, "run", lambda self, system, data: systems.append(system) or run(self, system, data))
    data = ff.Dataset(frame, np.append(y, y[:10]))
    assert data.problem.guesses
    assert ff.evaluate(LDA, data).guesses == ()
    assert (len(systems), systems.count(LDA)) == (3, 1)


def test_drift_brings_the_error_on_unbroken_blocks():
    result = ff.evaluate(ff.System.named("quick"), *drifting())
    assert (only(result).kind, result.error < 0.05, only(result).result.error > 0.3) == ("drift", True, True)
    assert all(np.ptp(rows) == len(rows) - 1 for rows in only(result).result.tests)
    in_time = ff.evaluate(ff.System.named("quick"), *drifting(), time=np.arange(600))
    assert (in_time.cautions, in_time.error > 0.3) == ((), True)


def test_a_date_is_never_a_feature_and_is_offered_as_the_time():
    frame, labels = drifting()
    data = ff.Dataset(frame.assign(day=pd.date_range("2020-01-01", periods=600).astype(str)), labels)
    assert data.ignored == {"day": "a date"}
    assert 'time="day"' in only(ff.evaluate(ff.System.named("quick"), data, repeats=1)).message


@pytest.mark.parametrize("kind", ["number", "text"])
def test_a_possible_leak_is_named_with_the_error_without_it(kind):
    table, y = blobs(200, 3, classes=2, apart=0.4)
    frame, jitter = pd.DataFrame(table).add_prefix("m"), noise(200, seed=5).m0
    outcome = {"number": 20 * y + jitter, "text": np.where(y, "dead", "home")}[kind]
    caution = only(ff.evaluate(ff.System.named("quick"), frame.assign(outcome=outcome), y))
    assert (caution.kind, caution.subjects) == ("leak", ("outcome",))
    assert caution.result.error == ff.evaluate(ff.System.named("quick"), frame, y).error
    assert f"{caution.result.error:.1%}" in caution.message


def test_a_second_leak_that_hides_behind_the_first_is_left_out_too():
    frame, y = noise(200), np.arange(200) % 2
    result = ff.evaluate(LDA, frame.assign(a=y, b=30 * y + frame.m0), y, require="a")
    assert (result.error, only(result).subjects, only(result).result.error > 0.35) == (0, ("a", "b"), True)


def test_copied_rows_share_a_fold_at_every_depth():
    frame, y = noise(80, 10), np.arange(80) % 2
    data, source = ff.Dataset(pd.concat([frame] * 3), np.tile(y, 3)), np.tile(np.arange(80), 3)
    for part in (data, data.training(np.arange(200))):
        assert not any(set(source[train]) & set(source[test]) for train, test in splits(part, 5))
    system = ff.System("all", None, "sklearn(KNeighborsClassifier(1))")
    assert ff.evaluate(system, data).error > 0.35 > 0.05 > ff.evaluate(system, data, groups=False).error
    assert "160 rows are copies" in ff.evaluate(system, data, repeats=1).guesses[0].message


@pytest.mark.parametrize("name", ["penguins", "satellite", "digits"])
def test_rows_that_are_merely_alike_are_not_copies(real, name):
    assert real(name).groups is None


def test_a_given_splitter_does_not_train_on_the_copies_of_its_test_rows():
    data = ff.Dataset(pd.concat([noise(50)] * 2), np.arange(100) % 2)
    ((train, _),) = splits(data, [(np.arange(10, 100), np.arange(10))])
    assert train.tolist() == [*range(10, 50), *range(60, 100)]


def test_subjects_that_share_a_copied_row_become_one_group():
    frame = noise(60)
    frame.iloc[59] = frame.iloc[0]
    groups = ff.Dataset(frame, np.arange(60) % 2, groups=np.arange(60) // 6).groups
    assert (groups[1] == groups[58], len(set(groups))) == (True, 9)


@pytest.mark.parametrize("name", ["telugu_vowel", "house_votes", "iris"])
def test_coincidences_among_coarse_values_are_not_copies(real, name):
    assert len(np.unique(real(name).X, axis=0)) < len(real(name))
    assert real(name).groups is None


@pytest.mark.parametrize(
    "name", ["iris", "wine", "breast_cancer", "pima", "house_votes", "vehicle", "heart_cleveland", "colon"]
)
def test_each_check_is_quiet_on_a_table_without_the_trait(real, name):
    assert ff.evaluate(ff.System.named("quick"), real(name), repeats=1).cautions == ()


def test_training_rows_in_a_test_table_make_the_figure_optimistic():
    frame, labels = mixed()
    both, new = (ff.evaluate(LDA, frame[:75], labels[:75], test=(frame[at:], labels[at:])) for at in (0, 75))
    assert (both.optimistic, new.optimistic, only(both).result.error) == (True, False, new.error)


def test_the_commands_and_the_page_show_a_caution(command, tmp_path):
    frame, labels = rare()
    frame.assign(label=labels).to_csv(tmp_path / "rare.csv", index=False)
    out = command("fit", "rare.csv", "--system", "quick", "--repeats", 1, "--report", "page.html").out
    for text in (out, (tmp_path / "page.html").read_text()):
        assert all(words in text for words in ("a rare class is mostly missed", "this system", "for balanced loss"))
    assert (
        json.loads(command("fit", "rare.csv", "--system", "quick", "--repeats", 1, "--json").out)["cautions"][0]["kind"]
        == "rare"
    )
    assert "a rare class is mostly missed" in command("compare", "rare.csv", "--system", "quick", "--repeats", 1).out


@pytest.mark.parametrize("extra", [["u"] * 80 + ["v"] * 80, np.arange(160) * 7.5], ids=["source", "record number"])
@pytest.mark.parametrize("width", [3, 20])
def test_copies_that_differ_in_one_column_still_share_a_fold(extra, width):
    groups = ff.Dataset(pd.concat([noise(80, width)] * 2).assign(extra=extra), np.arange(160) % 2).groups
    assert groups.tolist() == 2 * list(range(80))


@pytest.mark.parametrize("save", [lambda frame: frame.round(6), lambda frame: frame.astype("float32")])
def test_training_rows_are_known_after_a_file_has_rounded_them(save):
    frame, y = noise(400), np.arange(400) % 2
    assert only(ff.evaluate(LDA, frame, y, test=(save(frame), y))).message.startswith("400 of the 400")


def test_a_feature_that_is_nearly_constant_in_each_class_is_not_drift():
    y = np.random.default_rng(0).integers(2, size=1000)
    assert only(ff.evaluate(LDA, noise(1000).assign(z=y ^ (np.arange(1000) % 70 == 0)), y, repeats=1)).kind == "leak"


def test_a_column_of_one_or_blank_is_used_and_named():
    y = np.arange(200) % 2
    result = ff.evaluate(LDA, noise(200).assign(done=np.where(y, np.nan, 1)), y, repeats=1)
    assert (result.error, only(result).subjects) == (0, ("done",))
