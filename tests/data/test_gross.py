import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.comparison.cache import Cache
from fourfold.data.dataset import Dataset
from fourfold.data.training import TrainingSet
from fourfold.sklearn import SystemClassifier

QUICK = ff.System(discriminant="lda", robust=True)
BAYES_ERROR = 0.0668  # Two unit normals that are 3 apart.


def table(rows=300, seed=0):
    generator = np.random.default_rng(seed)
    y = generator.integers(2, size=rows)
    return 40 + generator.normal(size=(rows, 4)) + np.outer(y, [3, 0, 0, 0]), y


def far_rows(column):
    data = Dataset(np.array(column, dtype=float)[:, None], np.arange(len(column)) % 2, groups=False)
    return sorted(
        row for found in TrainingSet(data).far_values for tail in found.tails for row in [*tail.coded, *tail.strays]
    )


def quietly(recognizer, X):
    with warnings.catch_warnings(action="ignore", category=ff.FourfoldWarning):
        return recognizer.predict(X)


@pytest.mark.parametrize("rows", [40, 300, 20_000])
@pytest.mark.parametrize(
    "wrong", [[4000], [400, 4000, 4e6], [-999, 9999], [-400, -4e4, 410, 4e5], [-999] * 6 + [4000], [-999] * 5 + [-998]]
)
def test_typing_errors_of_several_sizes_are_found_at_both_ends(rows, wrong):
    column = table(rows)[0][:, 0]
    column[1 : 1 + len(wrong)] = wrong
    column[-3:] = np.nan
    assert far_rows(column) == list(range(1, 1 + len(wrong)))


@pytest.mark.parametrize("share", [0.01, 0.1, 0.4, 0.7])
@pytest.mark.parametrize(("levels", "code"), [(range(1, 6), 99), (range(2), -99), (range(18, 90), 999)])
def test_a_code_is_found_however_common_it_is(share, levels, code):
    column = np.random.default_rng(1).choice(levels, 600)
    column[: int(600 * share)] = code
    assert far_rows(column) == list(range(int(600 * share)))


@pytest.mark.parametrize("rows", [100, 240, 20_000])
@pytest.mark.parametrize("share", [0.06, 0.12, 0.18])
@pytest.mark.parametrize("codes", [[-999, -888], [998, 999], [997, 998, 999], [0], [0, 999], [-9, 0, 98, 99], [60]])
def test_repeated_codes_are_found_though_they_are_several_or_near(rows, share, codes):
    column = table(rows)[0][:, 0].round(2) - 20
    coded = np.repeat(codes, int(rows * share))
    column[: len(coded)] = coded
    assert far_rows(column) == list(range(len(coded)))


def test_two_codes_are_found_beside_a_scale_of_five_levels():
    column = np.random.default_rng(1).integers(1, 6, 300)
    column[:80] = np.repeat([98, 99], 40)
    assert far_rows(column) == list(range(80))


def test_a_near_value_is_gross_only_if_it_is_repeated_and_says_nothing_of_the_class():
    column = np.linspace(18, 26, 240)
    rows = np.arange(240)
    assert far_rows(np.where(rows < 30, 0, column)) == list(range(30))
    assert far_rows(np.where(rows < 1, 0, column)) == []
    assert far_rows(np.where((rows < 60) & (rows % 2 == 0), 0, column)) == []


def test_repeats_that_go_with_different_classes_are_kept_apart():
    X, y = table()
    X[:60, 1] = 500 + 100 * y[:60]
    training = TrainingSet(Dataset(X, y), robust=True)
    assert training.view.X[:60, 1].tolist() == X[:60, 1].tolist()


def test_the_note_names_every_code_and_its_advice_can_be_followed(command):
    X, y = table()
    X[:29, 0] = [-999] * 14 + [-888] * 14 + [-400]
    pd.DataFrame(X, columns=list("abcd")).assign(label=y).to_csv("table.csv", index=False)
    fit = ("fit", "table.csv", "--system", "quick", "--json", "--cv", 2, "--repeats", 1)
    found = json.loads(command(*fit).out)
    (note,) = [note for note in found["notes"] if "-999 in 14 rows, -888 in 14 rows and -400 (line 30), far" in note]
    assert found["error"] < 0.16
    advice = note.removesuffix(".").split("give ")[1]
    assert advice == "--missing -999 --missing -888"
    assert "in 14 rows" not in command(*fit, *advice.split()).out
    assert "give missing=[-999, -888]." in QUICK.fit(X, y).notes[0]


ORDINARY = {
    "zero or an amount": lambda generator, size: generator.gamma(9, 5, size).round() * (generator.random(size) < 0.9),
    "capped": lambda generator, size: generator.lognormal(0, 1.5, size).clip(max=30),
    "rounded amounts": lambda generator, size: generator.lognormal(3, 1.5, size).round(-1),
    "log-normal": lambda generator, size: generator.lognormal(0, 2, size),
    "exponential": lambda generator, size: generator.exponential(1, size),
    "sparse counts": lambda generator, size: generator.negative_binomial(0.05, 0.05, size),
    "zero-inflated": lambda generator, size: generator.lognormal(0, 1, size) * (generator.random(size) < 0.2),
    "zero or about 100": lambda generator, size: generator.normal(100, 1, size) * (generator.random(size) < 0.7),
    "two values": lambda generator, size: 1000.0 * (generator.random(size) < 0.01),
    "doses": lambda generator, size: generator.choice([0, 1, 10, 100, 1000], size),
    "two clusters": lambda generator, size: generator.normal(size=size) + 500 * (generator.random(size) < 0.3),
}


@pytest.mark.parametrize("shape", ORDINARY)
def test_ordinary_columns_have_no_gross_values(shape):
    X = ORDINARY[shape](np.random.default_rng(2), (500, 100))
    assert TrainingSet(Dataset(X, np.arange(500) % 2, groups=False)).far_values == []


def test_no_real_table_has_gross_values(shared):
    files = [file for file in (shared / "data").glob("**/*.csv*") if file.parent.name != "wild"]
    tables = [file for file in files if file.name not in ("heart_cleveland_costs.csv", "car.csv.gz")]
    assert len(tables) > 20
    assert [file.name for file in tables if TrainingSet(ff.read_table(file, "class", groups=False)).far_values] == []


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    rows=st.sampled_from([200, 500]),
    fault=st.sampled_from([(0.005, None), (0.03, None), (0.02, -999), (0.15, 9999), (0.4, -99)]),
)
def test_the_claimed_error_is_that_on_fresh_rows_with_the_same_faults(seed, rows, fault):
    share, code = fault
    X, y = table(rows + 4000, seed)
    generator = np.random.default_rng(seed + 1)
    wrong = generator.random(len(y)) < share
    X[wrong, 0] = code or X[wrong, 0] * generator.choice([10, 100, 1000, -10], wrong.sum())
    finding = ff.study(QUICK, X[:rows], y[:rows], repeats=1, checks=False)
    fresh = (quietly(finding.recognizer, X[rows:]) != y[rows:]).mean()
    attainable = (1 - share) * BAYES_ERROR + share / 2
    assert fresh < attainable + 0.03
    assert abs(finding.result.error - fresh) < 3.5 * np.sqrt(fresh * (1 - fresh) / rows)


def test_far_measurements_of_one_class_are_kept():
    X, y = table(600)
    y[:20] = 2
    X[:20, 1] += np.linspace(300, 400, 20)
    recognizer = ff.System.named("quick").fit(X, y)
    assert (recognizer.predict(X[:20]) == 2).all()
    assert "Such values go with the class, so they are taken as they are." in recognizer.notes[0]


@pytest.mark.parametrize("column", [0, 1])
def test_with_use_blanks_a_code_counts_and_so_does_the_measurement(column):
    X, y = table(4600)
    coded = (y == 1) & (np.random.default_rng(3).random(len(y)) < 0.4)
    X[coded, column] = -999
    recognizer = ff.System.named("quick").fit(X[:600], y[:600], use_blanks=True)
    wrong = quietly(recognizer, X[600:]) != y[600:]
    assert wrong[coded[600:]].mean() < 0.02
    assert wrong.mean() < BAYES_ERROR + 0.015


def test_a_fold_learns_no_limits_from_its_test_rows():
    X, y = table()
    X[0, 0] = 4000
    data = Dataset(X, y)
    assert list(TrainingSet(data, robust=True).limits) == ["x1"]
    assert TrainingSet(data, np.arange(1, 300), robust=True).limits == {}


def test_a_saved_model_and_its_formula_read_the_code_as_missing_and_bound_the_rest(tmp_path):
    X, y = table()
    X[:9, 0] = -999
    ff.System.named("quick").sized(2).fit(X, y).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    assert recognizer.system == ff.System.named("quick").sized(2)
    new = np.array([[value, 40, 40, 40] for value in (-999, 400, np.median(X[9:, 0]), 38, 45, 4e6)])
    with pytest.warns(ff.FourfoldWarning) as caught:
        probabilities = recognizer.predict_proba(new)
    assert re.search(r'3 values in "x1".*-999 \(row 0.*read as missing', str(caught[0].message))
    assert probabilities[:2] == pytest.approx(probabilities[[2, 5]])
    assert probabilities[1, 1] > probabilities[4, 1] > 0.9
    formula = recognizer.formula()
    for cells, expected in zip(new, probabilities, strict=True):
        names = {"row": dict(zip(["x1", "x2", "x3", "x4"], cells, strict=True))}
        exec(formula, names)
        assert names["chance"][1] == pytest.approx(expected[1], abs=2e-3)


def test_only_the_default_system_is_robust_unless_it_is_said(tmp_path):
    default = ff.System()
    robust = [ff.System.named("default"), default.sized(2), default.replace(discriminant="lda"), QUICK]
    assert all(system.robust for system in [*robust, ff.System(discriminant_criterion="error(cv=3)")])
    plain = [ff.System(discriminant="lda"), ff.System("forward"), ff.System.named("lewis"), ff.System(robust=False)]
    assert not any(system.robust for system in plain)
    assert Cache(tmp_path).entrant_key(default) != Cache(tmp_path).entrant_key(plain[-1])


def test_the_scikit_learn_classifier_is_as_robust_as_its_system():
    X, y = table()
    assert SystemClassifier().fit(X, y).recognizer_.system == ff.System()
    assert SystemClassifier().set_params(extraction__size=1).fit(X, y).recognizer_.robust
    assert not SystemClassifier(discriminant="lda").fit(X, y).recognizer_.robust


@pytest.mark.parametrize(
    ("options", "robust"),
    [
        ([], True),
        (["--size", 1], True),
        (["-u", "lda"], False),
        (["-u", "lda", "--robust"], True),
        (["--system", "quick", "--no-robust"], False),
    ],
)
def test_the_note_names_the_cell_and_says_what_the_system_does(command, options, robust):
    X, y = table()
    X[5, 0] = 4034
    pd.DataFrame(X, columns=list("abcd")).assign(label=y).to_csv("table.csv", index=False)
    found = json.loads(command("fit", "table.csv", "--json", "--cv", 2, "--repeats", 1, *options).out)
    (note,) = [note for note in found["notes"] if 'Column "a" has 4034 (line 7)' in note]
    assert ("This system reads any value beyond" in note) == robust
    assert (found["robust"], found["error"] < 0.12) == (robust, robust)


@pytest.mark.parametrize(
    ("name", "most", "words"), [("typo", 0.11, "4034 (line 7)"), ("missing_code", 0.12, "--missing -999")]
)
def test_one_fault_does_not_cost_the_best_feature(made_up, command, name, most, words):
    found = json.loads(
        command("fit", made_up / f"verdicts/{name}.csv", "--system", "quick", "--json", "--repeats", 1).out
    )
    assert "m1" in found["selected"]
    assert found["error"] < most
    assert words in " ".join(found["notes"])
