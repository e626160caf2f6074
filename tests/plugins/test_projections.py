import tracemalloc

import numpy as np
import pytest
from scipy.linalg import eigh, null_space
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

import fourfold as ff
from fourfold.plugin.text import one_part
from fourfold.testing import parametrize_with_checks
from tests.model.test_formula import TABLES, by_the_text
from tests.tables import blobs, singular

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
each_projection = pytest.mark.parametrize("t", ["karhunen_loeve", "canonical", "foley_sammon", "fukunaga_koontz"])
X, y = blobs(150, 6)


def steps(t, data):
    return one_part(t, "extraction").propose(data, None)


def widest(t, X, y, **facts):
    return steps(t, ff.Dataset(X, y, **facts))[-1].extractor


def assert_equal_but_for_signs(found, expected):
    assert found * np.sign((found * expected).sum(axis=0)) == pytest.approx(expected, abs=1e-6)


@parametrize_with_checks(["karhunen_loeve(size=2)", "canonical(size=1)", "foley_sammon(max_size=2)"])
def test_other_settings_conform(check):
    check()


@pytest.mark.parametrize("table", [(X, y), blobs(20, 50)], ids=["tall", "wide"])
@pytest.mark.parametrize("scaled", [True, False])
def test_karhunen_loeve_is_scikit_learns_pca(table, scaled):
    found = widest(f"karhunen_loeve(size=5, scale={scaled})", *table).transform(table[0])
    assert_equal_but_for_signs(found, PCA(5, svd_solver="full").fit_transform(scale(table[0], with_std=scaled)))


def test_the_canonical_variates_are_scikit_learns_with_unit_pooled_variance():
    found, expected = widest("canonical", X, y).transform(X), LinearDiscriminantAnalysis().fit_transform(X, y)
    assert_equal_but_for_signs(scale(found), scale(expected))
    assert sum(found[y == each].var(axis=0) * (y == each).sum() for each in range(3)) / 147 == pytest.approx([1, 1])


def test_lda_decides_on_the_canonical_variates_as_on_the_measurements():
    reduced, whole = (ff.System(t, None, "lda").fit(X, y) for t in ("canonical(size=2)", "all"))
    assert reduced.predict_proba(X) == pytest.approx(whole.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_each_foley_sammon_direction_has_the_best_ratio_at_right_angles_to_the_earlier(classes):
    table, labels = blobs(150, 6, classes)
    Z, expected = scale(table), np.empty((6, 0))
    within = sum(np.cov(Z[labels == each].T, ddof=0) * (labels == each).sum() for each in range(classes))
    for _ in range(6):
        free = null_space(expected.T) if expected.size else np.eye(6)
        best = free @ eigh(free.T @ (Z.T @ Z - within) @ free, free.T @ within @ free)[1][:, -1]
        expected = np.column_stack([expected, best / np.linalg.norm(best)])
    assert_equal_but_for_signs(widest("foley_sammon", Z, labels).directions, expected)


def test_foley_sammon_stays_orthonormal_when_the_means_are_used_up():
    corners = np.vstack([np.eye(5), -np.eye(5)])
    table = np.vstack([corners, corners + np.eye(5)[0]])
    directions = widest("foley_sammon(scale=False)", table, np.arange(20) // 10).directions
    assert directions.T @ directions == pytest.approx(np.eye(5))
    assert directions[:, 0] == pytest.approx(np.eye(5)[0])


@pytest.mark.parametrize("classes", [2, 3])
def test_fukunaga_koontz_keeps_the_eigenvectors_farthest_from_a_half(classes):
    table, labels = blobs(150, 6, classes)
    pairs = [(np.cov(table[labels == each].T), np.cov(table[labels != each].T)) for each in range(classes)]
    values, vectors = map(np.hstack, zip(*(eigh(a, a + b) for a, b in pairs[: 1 if classes == 2 else 3]), strict=True))
    expected = vectors[:, np.argsort(-np.abs(values - 0.5))[:6]]
    assert_equal_but_for_signs(widest("fukunaga_koontz", table, labels).directions, expected)


@pytest.mark.parametrize("t", ["canonical", "foley_sammon", "fukunaga_koontz"])
def test_a_column_with_no_spread_within_the_classes_comes_first(t):
    table = np.column_stack([X, y > 0])
    first = widest(f"{t}(size=1)", table, y > 0).transform(table)[:, 0]
    assert np.corrcoef(first, y > 0)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("t", "u"), [("karhunen_loeve", "lda"), ("canonical", "lda"), ("foley_sammon", "lda"), ("fukunaga_koontz", "qda")]
)
def test_a_picks_the_one_component_that_matters_and_every_measurement_is_needed(t, u):
    generator, labels = np.random.default_rng(0), np.arange(300) % 3
    signal = generator.normal(size=300) * 8.0**labels if u == "qda" else 9 * labels
    recognizer = ff.System(t, None, u).fit(generator.normal(size=(300, 6)) + signal[:, None], labels)
    assert (recognizer.terms, len(recognizer.features)) == (["z1"], 6)
    assert len(recognizer.path) == (2 if t == "canonical" else 6)


@each_projection
@pytest.mark.parametrize("table", [(X, y), singular(), blobs(15, 40), blobs(15, 40, 2)], ids=lambda t: str(t[0].shape))
def test_the_steps_are_nested_and_neither_the_order_nor_the_sign_of_the_columns_matters(t, table):
    rows, labels = table
    found = [step.extractor for step in steps(t, ff.Dataset(rows, labels))]
    assert all(each.leads(found[-1]) for each in found)
    first, second = found[-1].transform(rows), widest(t, -rows[:, ::-1], labels).transform(-rows[:, ::-1])
    assert scale(first)[:, :4] == pytest.approx(scale(second)[:, :4], abs=1e-3)


@each_projection
def test_a_weight_is_so_many_copies_of_the_row(t):
    weights = 1 + np.arange(150) % 3
    repeated = widest(t, X.repeat(weights, axis=0), y.repeat(weights))
    assert widest(t, X, y, weights=weights).transform(X) == pytest.approx(repeated.transform(X), abs=1e-6)


@each_projection
def test_a_wide_table_forms_no_features_x_features_matrix(t):
    data = ff.Dataset(np.random.default_rng(0).normal(size=(30, 4000)), np.arange(30) % 3)
    tracemalloc.start()
    steps(t, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * data.X.nbytes


@pytest.mark.parametrize(
    ("t", "message"),
    [("canonical(size=3)", "only 2 canonical variates"), ("foley_sammon(size=6)", "only 5 components")],
)
def test_a_size_that_the_table_cannot_give_is_refused(t, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(t).fit(*singular())


@each_projection
def test_a_fold_gives_the_dimensions_that_it_has_under_the_key_that_was_asked(t):
    data = ff.Dataset(np.eye(12)[:, :2], np.arange(12) % 3)
    for lost in (1, 2):
        [step] = steps(f"{t}(size=2)", data.training(np.arange(lost, 12)))
        assert (step.key, step.extractor.width) == (2, 2 - lost)


@each_projection
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, t):
    frame, labels = TABLES[table]
    recognizer = ff.System(f"{t}(size=2)", None, "qda").fit(frame, labels)
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()


@pytest.mark.parametrize("name", ["principal_lda", "sammon_plane"])
def test_a_named_system_does_well_on_wine(real, name):
    assert ff.evaluate(ff.System.named(name), real("wine"), repeats=1).error < 0.1


@pytest.mark.parametrize("setting", ["features", "search"])
def test_a_projection_inside_another_part_has_its_size_checked(setting):
    with pytest.raises(ff.FourfoldError, match="component"):
        ff.System(f"phi_terms({setting}=karhunen_loeve(size=99))", "wilks", "lda").fit(X, y)


@parametrize_with_checks(["karhunen_loeve(forward, size=2)", "canonical(backward)", "foley_sammon(floating, among=3)"])
def test_a_projection_with_a_search_conforms(check):
    check()


def hidden_signal():
    """The class lies along the direction of least variance."""
    generator, labels = np.random.default_rng(0), np.arange(120) % 2
    table = generator.normal(size=(120, 2)).repeat(2, axis=1) + 0.4 * generator.normal(size=(120, 4))
    table[:, 1] = table[:, 0] + 0.2 * labels + 0.03 * generator.normal(size=120)
    return table, labels


def test_the_criterion_finds_a_last_component_that_tells_the_class():
    table, labels = hidden_signal()
    recognizer = ff.System("karhunen_loeve(forward)", "wilks", "lda").fit(table, labels, size=1)
    assert_equal_but_for_signs(recognizer.transform(table), PCA().fit_transform(scale(table))[:, [3]])
    assert "numbered 1 to 4, the search kept 4." in recognizer.notes[0]


def test_among_keeps_the_search_to_the_leading_components():
    recognizer = ff.System("karhunen_loeve(forward(size=1), among=3)", "wilks", "lda").fit(*hidden_signal())
    assert "numbered 1 to 3" in recognizer.notes[0]


def test_selection_after_a_projection_errs_as_scikit_learns_pipeline_does_in_the_same_folds():
    table, labels = blobs(90, 30, classes=2, apart=0.15)
    folds = list(StratifiedKFold(3).split(table, labels))
    peer = make_pipeline(StandardScaler(), PCA(), SelectKBest(k=4), LinearDiscriminantAnalysis())
    system = ff.System("karhunen_loeve(individual, size=4)", "wilks", "lda(shrinkage=0)")
    error = ff.evaluate(system, table, labels, cv=folds, checks=False).error
    assert error == pytest.approx(1 - cross_val_score(peer, table, labels, cv=folds).mean())


@each_projection
def test_chosen_components_are_saved_printed_and_staged(t, tmp_path):
    frame, labels = next(iter(TABLES.values()))
    system = ff.System(f"{t}(backward, max_size=2)", "bhattacharyya", "qda")
    recognizer = system.fit(frame, labels)
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()
    staged = system.fit(frame, labels, staged=True, costs=dict.fromkeys(frame.columns, 1))
    staged.save(tmp_path / "model")
    assert ff.load(tmp_path / "model").predict(frame).tolist() == staged.predict(frame).tolist()
    assert {candidate.key for candidate in staged.path} == {1, 2}


@each_projection
def test_a_fold_with_too_few_components_to_search_gives_those_that_it_has(t):
    data = ff.Dataset(np.eye(12)[:, :2], np.arange(12) % 3)
    [step] = steps(f"{t}(forward(size=2))", data.training(np.arange(1, 12)))
    assert (step.key, step.extractor.width) == (2, 1)


@pytest.mark.parametrize(
    ("t", "b", "message"),
    [
        ("karhunen_loeve(canonical)", "wilks", "canonical mixes them"),
        ("karhunen_loeve(phi_terms)", "wilks", "phi_terms mixes them"),
        ("karhunen_loeve(budget(3))", "wilks", "needs every measurement"),
        ("karhunen_loeve(among=3)", "wilks", "among needs a search"),
        ("karhunen_loeve(forward(size=2), max_size=4)", "wilks", "give among=4"),
        ("karhunen_loeve(forward(size=4), among=3)", "wilks", "only 3 components"),
        ("canonical(forward(size=3))", "wilks", "only 2 canonical variates"),
        ("canonical(branch_and_bound)", "fris", "monotone"),
    ],
)
def test_a_search_that_cannot_serve_a_projection_is_refused(t, b, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(t, b, "lda").fit(X, y)
