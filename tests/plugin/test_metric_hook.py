import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

import fourfold as ff

PLUGIN = """
import fourfold as ff
from sklearn.metrics import cohen_kappa_score

def kappa(decisions, result):
    return cohen_kappa_score(decisions.truths, decisions.decided, sample_weight=decisions.mass)

@ff.hookimpl
def fourfold_metrics():
    broken = ff.Metric(lambda decisions, result: 1 / 0)
    return {"kappa": ff.Metric(kappa, higher_is_better=True, limits=(-1, 1)), "mcc": broken}
"""
SYSTEMS = {f"size {size}": ff.System(f"forward(size={size})", "wilks", "lda") for size in (1, 3)}


@pytest.fixture
def plugin(tmp_path, own_registry):
    (file := tmp_path / "mine.py").write_text(PLUGIN)
    return file


def test_a_strangers_metric_orders_a_comparison(plugin):
    ff.load_plugin(plugin)
    board = ff.compare(SYSTEMS, "sample:wine", metrics="kappa", repeats=1, checks=False).standings["wine"]
    expected = {name: cohen_kappa_score(each.truths, each.predictions) for name, each in board.results.items()}
    assert {name: rating.value for name, rating in board.ratings.items()} == pytest.approx(expected)
    assert board.order == ["size 3", "size 1"]


def test_a_name_that_is_taken_gets_its_plugins_and_a_broken_metric_is_named(plugin):
    ff.load_plugin(plugin)
    result = ff.evaluate(SYSTEMS["size 1"], ff.read_table("sample:wine"), repeats=1, checks=False)
    assert result.metric("mcc") == pytest.approx(matthews_corrcoef(result.truths, result.predictions))
    with pytest.raises(ff.FourfoldError, match=r'The metric "mine\.mcc" failed\. ZeroDivisionError'):
        result.metric("mine.mcc")


def test_fit_gives_a_strangers_metric_for_each_row_of_the_menu_and_score_for_a_model(plugin, tmp_path, command):
    def printed(*words):
        return json.loads(command(*words, "--plugin", plugin, "--metrics", "kappa", "--json").out)

    model = tmp_path / "iris.fourfold"
    found = printed("fit", "sample:iris", "--system", "quick", "--repeats", 1, "--jobs", 1, "--out", model)
    scored = printed("score", model, "sample:iris")
    # With three classes of one size, chance agreement is 1/3 whatever is decided.
    rows = [found, scored, *found["sizes"]]
    assert len(rows) > 3
    assert [row["metrics"]["kappa"] for row in rows] == pytest.approx(
        1 - 1.5 * np.array([row["error"] for row in rows])
    )
