"""Learning online. The expected rule is that of one fit to all the rows."""

import pickle

import numpy as np
import pytest

import fourfold as ff
from tests.model.saved_samples import FOLDER, TABLES
from tests.tables import blobs, mixed, singular

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(90, 4, apart=0.5)
WEIGHTS = np.linspace(7, 0.3, 90)  # Each later row is the lightest so far.
EXACT = ["lda", "lda(0.3)", "qda", "gaussian(0.5, 0.2)", "naive_bayes", "sequential(0.9)"]
FACTS = {
    "plain": {},
    "weights": {"weights": WEIGHTS},
    "priors": {"priors": [5, 1, 2], "weights": WEIGHTS[::-1]},
    "balanced": {"loss": "balanced", "weights": WEIGHTS},
    "balanced priors": {"loss": "balanced", "priors": [5, 1, 2]},
    "loss": {"loss": [[0, 1, 4], [2, 0, 1], [7, 3, 0]]},
}


def fitted(u, table, labels, rows=None, weights=None, **facts):
    weights = None if weights is None else weights[:rows]
    return ff.System("all", None, u).fit(table[:rows], labels[:rows], weights=weights, groups=False, **facts)


def updated(recognizer, table, labels, batches, weights=None):
    for rows in batches:
        recognizer = recognizer.update(table[rows], labels[rows], None if weights is None else weights[rows])
    return recognizer


@pytest.mark.parametrize("u", EXACT)
@pytest.mark.parametrize("facts", FACTS.values(), ids=FACTS)
def test_single_rows_and_batches_of_one_class_end_at_the_batch_fit_across_a_save(u, facts, tmp_path):
    weights = facts.get("weights")
    first = updated(fitted(u, X, y, 40, **facts), X, y, [[row] for row in range(40, 45)], weights)
    first.save(tmp_path / "model")
    by_class = [45 + np.flatnonzero(y[45:] == label) for label in (2, 0, 1)]
    online = updated(ff.load(tmp_path / "model"), X, y, by_class, weights)
    whole = fitted(u, X, y, **facts)
    new = blobs(400, 4, apart=0.5)[0]
    assert type(online.rule) is type(whole.rule)
    assert online.predict_proba(new) == pytest.approx(whole.predict_proba(new), abs=1e-9)
    assert online.loss == pytest.approx(whole.loss)
    assert online.predict(new).tolist() == whole.predict(new).tolist()


@pytest.mark.parametrize("u", ["lda(0.3)", "gaussian(0.5, 0.2)", "naive_bayes"])
@pytest.mark.parametrize(("first", "rows", "columns"), [(18, 30, 60), (18, 60, 20), (150, 200, 140), (100, 300, 140)])
def test_a_wide_table_ends_at_the_batch_fit_whether_or_not_it_stays_wide(u, first, rows, columns):
    table, labels = blobs(rows, columns, apart=0.2)
    table *= np.logspace(-4, 4, columns)
    weights = np.linspace(3, 1, rows)
    batches = [[first], *np.array_split(np.arange(first + 1, rows), 3)]
    online = updated(fitted(u, table, labels, first, weights), table, labels, batches, weights)
    new = table[::-1] / 2 + table / 2
    whole = fitted(u, table, labels, None, weights)
    assert online.predict_proba(new) == pytest.approx(whole.predict_proba(new), abs=1e-7)


@pytest.mark.parametrize("u", EXACT)
def test_dependent_columns_far_from_zero_end_at_the_batch_fit(u):
    table, labels = singular()
    table[:, 3] += 1e9
    table[60:, 6] += np.random.default_rng(0).normal(size=30)  # This column stops being a multiple of another.
    online = updated(fitted(u, table, labels, 40), table, labels, [slice(40, 70), slice(70, 90)])
    assert online.predict_proba(table) == pytest.approx(fitted(u, table, labels).predict_proba(table), abs=1e-5)


@pytest.mark.parametrize("u", EXACT)
def test_text_ends_at_the_batch_fit(u):
    frame, labels = mixed()
    frame = frame.drop(columns="size")  # Its fill value is that of the first fit.
    online = fitted(u, frame, labels, 90).update(ff.Dataset(frame[90:], labels[90:], groups=False))
    assert online.predict_proba(frame) == pytest.approx(fitted(u, frame, labels).predict_proba(frame), abs=1e-6)


@pytest.mark.parametrize("u", ["lda(0.3)", "gaussian(0.5, 0.2)", "naive_bayes", "perceptron"])
@pytest.mark.parametrize("columns", [4, 60])
def test_a_rule_holds_no_training_row_even_less_its_class_mean(u, columns):
    table, labels = blobs(30, columns)
    rule = updated(fitted(u, table, labels, 20), table, labels, [slice(20, 30)]).rule
    held = pickle.dumps([rule, fitted(u, table, labels).rule])
    centred = ff.Dataset(table, labels).moments.centred
    assert not any(row.tobytes() in held for row in np.concatenate([table, *centred]))


@pytest.mark.parametrize("u", ["lda(0.3)", "gaussian(0.5, 0.2)"])
def test_on_a_wide_table_the_statistics_add_little_to_a_rule(u):
    table = np.random.default_rng(0).normal(size=(60, 1000))
    rule = fitted(u, table, np.arange(60) % 2).rule
    assert len(pickle.dumps(rule.statistics)) < 0.2 * len(pickle.dumps(rule.densities))


@pytest.mark.parametrize("name", ["gaussian", "gaussian_wide", "lda", "naive_bayes", "perceptron", "sequential"])
def test_a_released_model_says_that_it_lacks_what_update_needs(name):
    recognizer = ff.load(FOLDER / f"format1_{name}.fourfold")
    table = TABLES["wide" if "wide" in name else "numbers"][0]
    if recognizer.classes.dtype.kind != "i":
        table = TABLES["mixed"][0]
    with pytest.raises(ff.FourfoldError, match=r"lacks .* 0\.1\.0\. Fit again"):
        recognizer.update(table[:1], recognizer.classes[:1])


def test_sequential_on_a_wide_table_says_why_it_cannot_be_updated():
    table, labels = blobs(12, 15)
    with pytest.raises(ff.FourfoldError, match="no more rows than columns"):
        fitted("sequential", table, labels).update(table, labels)


@pytest.mark.parametrize("u", ["lda", "naive_bayes", "perceptron"])
def test_a_new_class_or_other_columns_are_refused(u):
    recognizer = fitted(u, X, y)
    with pytest.raises(ff.FourfoldError, match="7"):
        recognizer.update(X[:1], [7])
    with pytest.raises(ff.FourfoldError, match="has 4 columns, and the rows have 3"):
        recognizer.rule.update(ff.Dataset(X[:, :3], y))


def test_a_calibration_and_a_threshold_stay_and_the_threshold_is_warned_of():
    table, labels = blobs(200, 3, classes=2)
    recognizer = fitted("lda", table, labels, 150, positive=1, specificity=0.9, calibrate=True)
    with pytest.warns(ff.FourfoldWarning, match="threshold was set for the rule before"):
        online = recognizer.update(table[150:], labels[150:])
    assert online.calibration is recognizer.calibration is not None
    assert online.operating_point is recognizer.operating_point


def test_under_a_loss_a_calibration_falls_back_on_the_new_shares():
    online = fitted("lda", X, y, 50, loss="balanced", calibrate=True).update(X[50:], y[50:])
    assert np.exp(online.calibration.centre) == pytest.approx(np.bincount(y) / 90)


def test_the_perceptron_takes_the_textbook_steps_and_averages_them(tmp_path):
    first = fitted("perceptron", X, y, 40)
    spread = X[:40].std(axis=0)
    held = [np.column_stack([first.rule.offsets, first.rule.weights * spread])] * 40
    rows = np.column_stack([np.ones(90), (X - X[:40].mean(axis=0)) / spread])
    for row, label, weight in zip(rows[40:], y[40:], WEIGHTS[40:], strict=True):
        weights = held[-1].copy()
        decided = (weights @ row).argmax()
        weights[label] += weight * row
        weights[decided] -= weight * row
        held.append(weights)
    updated(first, X, y, [[40], [41], slice(42, 60)], WEIGHTS).save(tmp_path / "model")
    online = updated(ff.load(tmp_path / "model"), X, y, [slice(60, 90)], WEIGHTS)
    assert online.rule.scores(X) == pytest.approx(rows @ np.mean(held, axis=0).T)
    assert "learned online" in online.rule.notes[0]


def test_the_perceptron_improves_on_a_noisy_stream():
    table, labels = blobs(4000, 8, apart=0.5)
    first = fitted("perceptron", table, labels, 20)
    online = first.update(table[20:2000], labels[20:2000])
    rules = first, online, fitted("lda", table, labels, 2000)
    before, after, lda = ((each.predict(table[2000:]) != labels[2000:]).mean() for each in rules)
    assert after < min(before - 0.05, lda + 0.02)


def test_the_perceptron_keeps_to_its_loss():
    table, labels = blobs(600, 3, classes=2, apart=0.3)
    losses = [[0, 1], [9, 0]], [[0, 9], [1, 0]]
    rules = [fitted("perceptron", table, labels, 20, loss=loss).update(table[20:], labels[20:]) for loss in losses]
    dear, cheap = (each.predict(table).mean() for each in rules)
    assert dear > 0.7 > 0.3 > cheap


def test_the_perceptron_stops_claiming_separation_at_its_first_mistake():
    table = X + 20 * np.eye(4)[y]
    first = fitted("perceptron", table, y)
    assert first.update(table[:5], y[:5]).rule.separated
    assert not first.update(table[:1], (y[:1] + 1) % 3).rule.separated
