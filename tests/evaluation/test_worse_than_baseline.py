"""A rule that does clearly worse than measuring nothing is said to."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.report.finding import conclusion
from fourfold.report.summary import score_summary

LDA = ff.System("all", None, "lda")


def table(rows, seed, apart=2.0, share=0.5):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return random.normal(size=(rows, 1)) + apart * y[:, None], y


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({}, "clearly worse than the baseline, which measures nothing and is wrong on"),
        ({"loss": [[0, 1], [3, 0]]}, "clearly worse than the baseline, which measures nothing and has a mean loss"),
        ({"positive": 1, "sensitivity": 0.9}, "clearly worse than chance"),
    ],
)
def test_a_rule_that_is_turned_round_is_clearly_worse(facts, words):
    X, y = table(300, 1)
    scored = ff.score(LDA.fit(*table(300, 0), **facts), X, 1 - y)
    assert words in conclusion(scored)
    assert score_summary(scored)["worse_than_baseline"]


def test_a_rule_that_ranks_well_at_the_wrong_threshold_is_clearly_worse_too():
    X, y = table(400, 1, share=0.2)
    said = conclusion(ff.score(LDA.fit(*table(300, 0)), X + 2, y))
    assert said.startswith("The rule is clearly worse than the baseline")
    assert "It does rank the cases" in said


def test_a_rule_as_good_as_the_baseline_is_seldom_called_worse_for_the_luck_of_the_classes():
    X, y = table(300, 0)
    recognizer = LDA.fit(X, y)
    scores = [ff.score(recognizer, X - 10, y) for X, y in (table(100, seed) for seed in range(1, 61))]
    assert sum(each.interval[0] > each.baseline for each in scores) > 6
    assert sum(each.worse_than_baseline for each in scores) <= 4
