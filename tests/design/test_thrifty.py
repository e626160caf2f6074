"""How the default chooses: by a proper score, with a price on size, and from the menu that it shows."""

import numpy as np
import pytest

import fourfold as ff
from tests.design.test_default import rings
from tests.evaluation.test_menu import ONCE, graded


def test_with_a_rare_outcome_it_keeps_the_features_that_rank_the_cases_although_no_rule_errs_less():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(3000, 8))
    y = generator.random(3000) < 1 / (1 + np.exp(3.2 - 0.5 * X[:, :3].sum(axis=1)))
    assert {0, 1, 2} <= set(ff.System().fit(X, y).support)
    assert len(ff.System(discriminant_criterion="error").fit(X, y).support) < 3


def test_a_feature_that_adds_little_does_not_pay_for_its_doubling():
    X, y = graded(3000, (2, 0.15))
    assert ff.System().fit(X, y).support == [0]
    assert ff.System(discriminant_criterion="thrifty(doubling=0)").fit(X, y).support == [0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_recognizer_is_the_marked_row_and_no_smaller_row_scores_better(seed):
    finding = ff.study(ff.System(), *graded(120, (1.5, 0.7, 0.5, 0.3, 0), seed), repeats=2, checks=False)
    (marked,) = [row for row in finding.sizes if row.recommended]
    assert list(marked.features) == finding.recognizer.features
    assert marked.discriminant == finding.recognizer.picked.discriminant
    assert all(row.brier > marked.brier for row in finding.sizes if row.size < marked.size)


def test_a_size_that_is_asked_for_is_marked_among_the_others():
    finding = ff.study(ff.System(), *graded(120, (2, 1, 1, 1, *[0] * 6)), size=4, **ONCE)
    assert [row.size for row in finding.sizes] == [1, 2, 3, 4, 5, 8, 10]
    assert [(row.size, row.error) for row in finding.sizes if row.recommended] == [(4, finding.result.error)]


def test_of_a_wide_table_it_never_takes_every_feature():
    X, y = graded(40, np.full(600, 0.25))
    finding = ff.study(ff.System(), X, y, **ONCE)
    assert finding.sizes[-1].size == 600
    assert max(len(finding.recognizer.features), *(len(each.features) for each in finding.result.trials)) <= 256


def test_readable_allows_no_trees_and_measures_what_that_costs():
    X = np.random.default_rng(0).normal(size=(200, 3))
    finding = ff.study(ff.System(), X, X[:, 0] * X[:, 1] > 0, readable=True, **ONCE)
    assert finding.recognizer.picked.discriminant.startswith(("additive", "gaussian"))
    assert finding.any_rule.error < 0.15
    assert finding.cost_of_readable.interval[0] > 0.1


def test_readable_refuses_a_system_with_no_such_rule():
    with pytest.raises(ff.FourfoldError, match="boosted_trees gives none"):
        ff.System(discriminant="boosted_trees").fit(*rings(60), readable=True)


def test_a_limit_on_the_error_still_takes_the_fewest_features_that_meet_it():
    # The least errors with one and two of these features are 15.9% and 10.6%.
    X, y = graded(2000, (2, 1.5, 1))
    assert ff.System().fit(X, y, at_most=0.2).support == [0]
    assert ff.System().fit(X, y, at_most=0.13).support == [0, 1]


def test_the_default_joins_a_system_of_ones_own():
    union = ff.System.any_of("default", ff.System("all", None, "phi"))
    assert union.discriminant_criterion == ff.System.named("quick").discriminant_criterion


def test_with_costs_it_does_not_buy_a_useless_feature_for_want_of_a_row_without_it():
    finding = ff.study(ff.System(), *graded(600, (1, 1, 0, 2)), costs=[1, 2, 10, 50], **ONCE)
    assert finding.recognizer.features == ["x1", "x2", "x4"]
    assert [row.price for row in finding.sizes if row.recommended] == [53]
