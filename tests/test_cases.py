"""Hard inputs, for the default system."""

import numpy as np
import pytest

import fourfold as ff


@pytest.fixture(scope="module")
def case(made_up):
    return lambda name, **facts: ff.read_table(made_up / f"{name}.csv", **facts)


def test_clean_picks_a_and_b(case):
    assert ff.System.named("quick").fit(case("clean")).features == ["a", "b"]
    assert ff.evaluate(ff.System.named("quick"), case("clean")).error < 0.15


@pytest.mark.parametrize("name", ["copied_column", "odd_units", "almost_constant"])
@pytest.mark.parametrize("slots", [(), ("all", None, "lda"), ("all", None, "qda")], ids=str)
def test_copies_units_and_rounding_change_no_prediction(case, name, slots):
    expected, predicted = (ff.System(*slots).fit(data).predict(data).tolist() for data in (case("clean"), case(name)))
    assert predicted == expected


@pytest.mark.parametrize(
    ("name", "ignored"),
    [
        ("copied_column", {"a_again": 'a copy of "a"'}),
        ("almost_constant", {"flat": "constant"}),
        ("sorted_with_id", {"id": "an id"}),
        ("repeated_subjects", {"person": "the group"}),
    ],
)
def test_unusable_columns_are_set_aside_and_named(case, name, ignored):
    assert case(name).ignored == ignored


def test_guesses_can_be_undone(case):
    assert "id" in case("sorted_with_id", keep="id").features
    assert case("repeated_subjects", groups=False).groups is None


def test_the_speaker_of_the_vowels_is_a_subject(real):
    assert len(np.unique(real("deterding_vowel").groups)) == 15


@pytest.mark.parametrize("b", ["wilks", "wrapper"])
def test_a_perfect_separator_is_picked_alone(case, b):
    assert ff.System("forward", b).fit(case("perfect_separator")).features == ["flag"]
    assert ff.evaluate(ff.System("forward", b), case("perfect_separator"), repeats=1, checks=False).error == 0


@pytest.mark.parametrize("name", ["noise", "repeated_subjects"])
def test_noise_is_reported_as_noise(case, name):
    data = case(name)
    results = [ff.evaluate(ff.System.named("quick"), data, seed=seed, repeats=1, checks=False) for seed in range(10)]
    assert np.mean([result.error for result in results]) > 0.35
    assert sum(result.beats_baseline for result in results) < 5


def test_forward_keeps_the_best_single_feature(case):
    assert "r" in ff.System("forward(size=2)").fit(case("best_pair_excludes_best_single")).features


def test_a_class_of_one_row_is_named_with_its_line(case):
    with pytest.raises(ff.FourfoldError, match=r'Class "yew" has 1 row \(line \d+\)'):
        case("lone_class")


def test_labels_that_look_like_gaps_survive_the_commands(made_up, command):
    command("fit", made_up / "labels_like_missing.csv", "--system", "quick", "--out", "model")
    lines = command("predict", "model", made_up / "clean_reordered.csv").out.splitlines()
    assert lines[0] == "predicted,p_007,p_NA,p_None,status"
    assert {line.partition(",")[0] for line in lines[1:]} == {"007", "NA", "None"}
    assert command("predict", "model", made_up / "clean.csv").out.splitlines() == lines
