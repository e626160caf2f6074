"""The share that a rule which may abstain is said to decide is the share that the saved model decides."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.evaluation.statistics import wilson
from fourfold.report.diagnostics import abstention
from fourfold.report.summary import result_summary

SYSTEM = ff.System("forward(size=4)", "wilks", "lda")
ROWS = 400


def table(rows, seed, share=0.5):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return random.normal(size=(rows, 5)) + y[:, None] * [1.5, 1.1, 1.1, 0.8, 0], y


@pytest.mark.parametrize("facts", [{}, {"time": np.arange(ROWS)}, {"priors": [0.8, 0.2], "staged": True}])
def test_the_share_decided_is_that_of_the_saved_model_on_fresh_rows(facts):
    fresh, _ = table(4000, 99, facts.get("priors", [0.5])[-1])
    claimed, of_folds, true, covered = [], [], [], 0
    for seed in range(8):
        result = ff.evaluate(SYSTEM, *table(ROWS, seed), abstain=0.02, repeats=1, checks=False, **facts)
        true.append(np.not_equal(SYSTEM.fit(*table(ROWS, seed), abstain=0.02, **facts).predict(fresh), None).mean())
        claimed.append(result.decided)
        of_folds.append(result.held_out_decided)
        covered += result.decided_interval[0] <= true[-1] <= result.decided_interval[1]
    assert np.abs(np.subtract(claimed, true)).mean() < 0.04 < np.abs(np.subtract(of_folds, true)).mean()
    assert covered >= 7


def test_a_study_states_the_share_of_its_own_recognizer_with_the_interval():
    finding = ff.study(SYSTEM, *table(ROWS, 1), abstain=0.03, time=np.arange(ROWS), checks=False)
    true = np.not_equal(finding.recognizer.predict(table(4000, 99)[0]), None).mean()
    summary = result_summary(finding.result)
    low, high = summary["decided_interval"]
    assert low < true < high
    assert summary["held_out_decided"] == pytest.approx(finding.result.calls.mean())
    assert f"{summary['decided']:.1%} of the cases (95% interval {low:.1%} to {high:.1%})" in str(
        abstention(finding.result)[0]
    )


def test_on_a_test_table_the_share_is_counted():
    new, truth = table(500, 99)
    finding = ff.study(SYSTEM, *table(ROWS, 1), abstain=0.03, test=(new, truth), checks=False)
    share = np.not_equal(finding.recognizer.predict(new), None).mean()
    assert finding.result.decided == pytest.approx(share)
    assert finding.result.decided_interval == pytest.approx(wilson(share, 500))
