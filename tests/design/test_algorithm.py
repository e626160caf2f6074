import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

import fourfold as ff
from tests.spies import Plain
from tests.tables import blobs, mixed, singular, subjects

X, y = blobs(150, 8, apart=0.7)


def held_out_errors(size):
    wrong = np.empty(len(y))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        recognizer = ff.System(f"forward(size={size})", "wilks", "lda").fit(X[train], y[train])
        wrong[test] = recognizer.predict(X[test]) != y[test]
    return wrong


def test_each_estimate_repeats_the_search_on_the_training_side_of_each_split():
    for candidate in ff.System("forward", "wilks", "lda").fit(X, y).path:
        wrong = held_out_errors(candidate.key)
        assert candidate.estimate == pytest.approx(wrong.mean())
        assert candidate.standard_error == pytest.approx(wrong.std(ddof=1) / len(y) ** 0.5)


def test_the_cheapest_within_one_standard_error_is_picked_unless_the_best_is_asked_for():
    wrong = np.array([held_out_errors(size) for size in range(1, 9)])
    means = wrong.mean(axis=1)
    cheapest = np.argmax(means <= means.min() + wrong[means.argmin()].std(ddof=1) / len(y) ** 0.5)
    assert cheapest < means.argmin()
    assert len(ff.System(discriminant="lda").fit(X, y).features) == cheapest + 1
    assert len(ff.System(None, None, "lda", "error(pick=best)").fit(X, y).features) == means.argmin() + 1


def test_with_groups_the_standard_error_is_over_groups():
    table, labels, groups = subjects()
    system = ff.System("all", None, ["lda", "qda"])
    result = ff.evaluate(system.replace(discriminant="lda"), table, labels, groups=groups, repeats=1)
    by_group = (result.predictions != labels).reshape(30, 6).mean(axis=1)
    assert system.fit(table, labels, groups=groups).path[0].standard_error == pytest.approx(
        by_group.std(ddof=1) / 30**0.5
    )


@pytest.mark.parametrize(
    "table", [(X, y), singular(), blobs(25, 40), mixed()], ids=["plain", "singular", "wide", "text"]
)
@pytest.mark.parametrize("u", ["lda", "qda", "gaussian(0.5, 0.4)", "naive_bayes"])
def test_one_factorisation_scores_every_size_as_refitting_does(table, u):
    fast, plain = (ff.System("forward(max_size=12)", "wilks", each, "brier").fit(*table).path for each in (u, Plain(u)))
    assert [each.estimate for each in fast] == pytest.approx([each.estimate for each in plain], abs=1e-5)


def test_a_single_candidate_is_not_cross_validated():
    (candidate,) = ff.System("forward(size=2)", "wilks", "lda").fit(X, y).path
    assert candidate.estimate is None


def test_alternatives_of_t_b_and_u_all_meet():
    path = ff.System(["all", "forward(size=2)"], ["wilks", "wrapper"], ["lda", "qda"]).fit(X, y).path
    assert len({(each.extraction, each.feature_criterion, each.discriminant) for each in path}) == len(path) == 6


def test_when_every_feature_is_needed_all_are_kept():
    table = np.random.default_rng(0).normal(size=(2000, 5))
    assert ff.System.named("quick").fit(table, table.sum(axis=1) > 0).support == [0, 1, 2, 3, 4]


def test_whole_weights_give_the_rule_of_repeated_rows():
    weights, system = 1 + np.arange(150) % 3, ff.System("forward(size=4)", "wilks", "qda")
    repeated = system.fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert system.fit(X, y, weights=weights).predict_proba(X) == pytest.approx(repeated.predict_proba(X))


def test_the_answer_does_not_depend_on_jobs():
    one, two = (ff.System.named("quick").fit(*mixed(), jobs=jobs, seed=3) for jobs in (1, 2))
    assert [each.estimate for each in one.path] == [each.estimate for each in two.path]
    one, two = (ff.evaluate(ff.System.named("quick"), *mixed(), jobs=jobs, repeats=1, seed=3) for jobs in (1, 2))
    assert one.probabilities.tolist() == two.probabilities.tolist()


@pytest.mark.parametrize("small", [2, 3, 4])
@pytest.mark.parametrize("b", ["wilks", "wrapper"])
def test_a_class_of_a_few_rows_works_in_nested_folds(small, b):
    labels = np.r_[[1] * small, np.zeros(30 - small, dtype=int)]
    table = X[:30, :3] + 50 * labels[:, None]
    result = ff.evaluate(ff.System("forward", b), table, labels, repeats=1)
    assert (len(result.trials), result.recall[0]) == (5, 1)


@pytest.mark.parametrize("light", [0.01, 1e-300])
def test_one_light_row_does_not_shrink_the_standard_error(light):
    plain, weighted = (
        ff.System.named("quick").fit(X, y, weights=w).path[0] for w in (None, np.r_[light, np.ones(149)])
    )
    assert weighted.standard_error == pytest.approx(plain.standard_error, rel=0.1)
