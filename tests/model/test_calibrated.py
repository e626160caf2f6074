"""Calibration, operating points and abstention: what they learn, and that the model and its formula keep it."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import fourfold as ff
from fourfold.model.calibration import Calibration
from fourfold.numerics import softmax
from tests.simulations import sample
from tests.tables import blobs

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

QUICK = ff.System.named("quick")
LDA = ff.System("all", None, "lda")


def log_loss(recognizer, X, y):
    return -np.log(recognizer.predict_proba(X)[np.arange(len(y)), y]).mean()


def echoes(rows, seed):
    """Eight near copies of one column. A naive rule counts each as new evidence, and is far too sure."""
    X, y, _ = sample(np.random.default_rng(seed), rows, 1.0)
    return X[:, :1] + 0.2 * np.random.default_rng(seed + 9).normal(size=X.shape), y


def test_an_overconfident_rule_is_brought_to_the_log_loss_of_a_right_one():
    naive = ff.System("all", None, "naive_bayes")
    textbook, calibrated = (naive.fit(*echoes(400, 0), calibrate=wish) for wish in (None, True))
    new = echoes(5000, 1)
    assert textbook.calibration is None
    assert log_loss(textbook, *new) > 1.2
    assert log_loss(calibrated, *new) < log_loss(LDA.fit(*echoes(400, 0)), *new) + 0.02
    assert calibrated.predict(new[0]).tolist() == textbook.predict(new[0]).tolist()


def test_it_is_done_wherever_the_folds_are_run_unless_refused():
    X, y = blobs()
    assert QUICK.fit(X, y).calibration is not None
    assert QUICK.fit(X, y, calibrate=False).calibration is None
    assert QUICK.replace(discriminant_criterion="error(cv=train)").fit(X, y).calibration is None


def test_the_power_is_the_likeliest_with_a_made_up_row_of_each_class():
    generator = np.random.default_rng(0)
    y = generator.integers(3, size=200)
    scores = 6 * generator.normal(size=(200, 3)) + 7 * np.eye(3)[y]
    found = Calibration.fit(scores, y, np.ones(200), np.zeros(3))
    shape = -np.log1p((scores.max(axis=1, keepdims=True) - scores) / found.knee)
    targets = (200 * np.eye(3)[y] + 1) / 203
    best = minimize_scalar(lambda s: -(targets * np.log(softmax(s * shape))).sum(), bounds=(0.01, 100))
    assert found.power == pytest.approx(best.x, rel=0.01)


def test_flawless_folds_on_few_rows_do_not_make_it_certain():
    X, y = blobs(30, 2, 2, apart=8)
    assert 0.9 < QUICK.fit(X, y).predict_proba(X).max(axis=1).mean() < 0.99


def test_under_a_balanced_loss_calibration_changes_no_decision():
    X, y = blobs(300, 3, 2, apart=0.5)
    y = y * (np.arange(300) % 3 == 0)
    plain, calibrated = (LDA.fit(X, y, loss="balanced", calibrate=wish) for wish in (False, True))
    assert calibrated.predict(X).tolist() == plain.predict(X).tolist()


@pytest.mark.parametrize(("measure", "rate", "label"), [("specificity", 0.95, 0), ("sensitivity", 0.9, 1)])
@pytest.mark.parametrize("u", ["lda", "minimum_distance"])
def test_the_rate_on_fresh_rows_is_within_two_points_of_that_asked_for(measure, rate, label, u):
    found = []
    for seed in range(25):
        generator = np.random.default_rng(seed)
        X, y, _ = sample(generator, 300, 0.8)
        new, truth, _ = sample(generator, 2000, 0.8)
        recognizer = ff.System("forward(max_size=4)", "wilks", u).fit(X, y, positive=1, **{measure: rate})
        found.append(np.mean(recognizer.predict(new[truth == label]) == label))
    assert np.mean(found) == pytest.approx(rate, abs=0.02)


def test_for_an_operating_point_a_rare_class_still_gets_its_features():
    generator = np.random.default_rng(0)
    y = (np.arange(3000) % 40 == 0).astype(int)
    X = generator.normal(size=(3000, 5)) + np.outer(y, [0.8, 0.8, 0.8, 0, 0])
    assert len(QUICK.fit(X, y).features) == 1
    assert len(QUICK.fit(X, y, positive=1, specificity=0.9).features) >= 2


def test_abstaining_keeps_the_error_of_the_decided_within_the_limit():
    wrong, decided = [], []
    for seed in range(15):
        generator = np.random.default_rng(seed)
        X, y, _ = sample(generator, 400, 1.2)
        new, truth, _ = sample(generator, 2000, 1.2)
        predicted = LDA.fit(X, y, abstain=0.05).predict(new)
        called = np.not_equal(predicted, None)
        wrong.append(np.mean(predicted[called] != truth[called]))
        decided.append(called.mean())
    assert 0.03 < np.mean(wrong) <= 0.055
    assert 0.4 < np.mean(decided) < 0.7


def test_a_limit_that_no_case_meets_decides_nothing_and_says_so(command):
    X, y, _ = sample(np.random.default_rng(0), 200, 0.0)
    LDA.fit(X, y, abstain=0.01).save("model")
    assert set(ff.load("model").assess(X).status) <= {"unsure", "unusual"}
    assert "an error of 1% cannot be reached" in command("explain", "model").out


@pytest.mark.parametrize(
    "facts",
    [
        {},
        {"loss": [[0, 1], [5, 0]]},
        {"positive": 0, "specificity": 0.9},
        {"positive": 1, "sensitivity": 0.9},
        {"abstain": 0.1},
    ],
    ids=list,
)
def test_the_saved_model_and_its_formula_keep_the_decision(facts, tmp_path):
    X, y, _ = sample(np.random.default_rng(0), 200, 0.8)
    recognizer = ff.System("forward(max_size=3)", "wilks", "qda").fit(X, y, **facts)
    recognizer.save(tmp_path / "model")
    loaded = ff.load(tmp_path / "model")
    assert loaded.predict(X).tolist() == recognizer.predict(X).tolist()
    program = compile(loaded.formula(), "formula", "exec")
    for row, label, chances in zip(X, recognizer.predict(X), recognizer.predict_proba(X), strict=True):
        exec(program, names := {"row": {f"x{at + 1}": cell for at, cell in enumerate(row)}})
        assert names["predicted"] == label
        assert list(names["chance"].values()) == pytest.approx(chances, abs=1e-3)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("iris", "--positive setosa --specificity 0.9", "between two classes, and there are 3"),
        ("breast_cancer", "--positive benign --specificity 0.9 --sensitivity 0.9", "cannot be set to meet two targets"),
        ("breast_cancer", "--positive benign --specificity 0.999", 'cannot be reached with 212 "malignant" rows'),
        ("breast_cancer", "--specificity 0.9", "needs to know the class to detect"),
        ("breast_cancer", "--positive benign --specificity 95", "must be a share above 0 and below 1"),
        ("breast_cancer", "--positive bening", 'Did you mean "benign"'),
        ("breast_cancer", "--positive benign --sensitivity 0.9 --loss balanced", "each sets the threshold"),
        ("breast_cancer", "--prevalence 0.1", "Name it with --positive"),
        ("iris", "--abstain 0.001", "cannot be reached with 150 rows"),
        ("iris", "--abstain 0.05 -u perceptron", "needs probabilities"),
        ("iris", "--learning-curve --cv train", "needs folds"),
        ("iris", "--permutations 0", "a whole number from 1 up"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused_with_the_reason(command, table, options, message):
    code, _, err = command("fit", f"sample:{table}", *options.split())
    assert (code, message in err) == (2, True)


def test_compare_refuses_a_threshold():
    with pytest.raises(ff.FourfoldError, match="takes no sensitivity"):
        ff.compare(["quick"], "sample:iris", abstain=0.1)


def test_a_coarse_score_errs_on_the_safe_side_of_its_target_or_is_refused():
    found = []
    for seed in range(10):
        generator = np.random.default_rng(seed)
        X, y, _ = sample(generator, 300, 1.2, columns=3)
        new, truth, _ = sample(generator, 2000, 1.2, columns=3)
        recognizer = ff.System("all", None, "knn(k=5)").fit(X, y, positive=1, specificity=0.9)
        found.append(np.mean(recognizer.predict(new[truth == 0]) == 0))
    assert 0.9 < np.mean(found) < 0.96
    with pytest.raises(ff.FourfoldError, match="so coarse here that it would give every case the same class"):
        ff.System("all", None, "knn(k=1)").fit(X, y, positive=1, sensitivity=0.97)


def test_abstaining_allows_for_mistakes_that_come_a_subject_at_a_time():
    wrong = decided = 0
    for seed in range(20):
        generator = np.random.default_rng(seed)
        X, y, groups = sample(generator, 1600, 1.5, size=20)
        new, truth, _ = sample(generator, 2000, 1.5)
        predicted = LDA.fit(X, y, groups=groups, abstain=0.05).predict(new)
        called = np.not_equal(predicted, None)
        wrong += np.count_nonzero(predicted[called] != truth[called])
        decided += called.sum()
    assert decided > 10_000
    assert wrong / decided <= 0.05
