import json

import pytest

import fourfold as ff
from fourfold.comparison import entrants
from fourfold.registry import SYSTEMS, registry
from tests.tables import blobs


@pytest.fixture
def few_systems(own_registry, monkeypatch):
    """Of these, ishaku_s1 tries every subset, and so does not suit a wide table."""
    on_all_features = ff.System("all", None, "lda")
    monkeypatch.setattr(entrants, "on_all_features", lambda: on_all_features)
    offers = registry().offers[SYSTEMS]
    offers[:] = [offer for offer in offers if offer.name in ("lewis", "stepwise_lda", "ishaku_s1")]


def test_all_rates_each_named_system_on_the_tables_that_it_suits(few_systems):
    comparison = ff.compare("all", {"narrow": blobs(60, 3), "wide": blobs(60, 9)}, cv=2, repeats=1, checks=False)
    everywhere = {"lewis", "stepwise_lda", "all features", "baseline"}
    assert set(comparison.results["narrow"]) == everywhere | {"ishaku_s1"}
    assert set(comparison.results["wide"]) == everywhere
    assert set(comparison.ranking.mean_ranks) == {"lewis", "stepwise_lda"}
    assert (comparison.failures["wide"], list(comparison.unsuited["wide"])) == ({}, ["ishaku_s1"])
    assert 'unsuited to this table, "ishaku_s1": Too slow beyond 8 features' in comparison.to_markdown()


def test_a_system_that_refuses_a_size_is_unsuited_at_that_size(few_systems):
    comparison = ff.compare("all", {"t": blobs(60, 3)}, sizes=[2, 5], cv=2, repeats=1, checks=False)
    assert ("lewis at 2" in comparison.results["t"], comparison.failures["t"]) == (True, {})
    assert "The size is 5" in comparison.unsuited["t"]["lewis at 5"]


def test_a_system_that_is_named_beside_all_runs_once_and_may_fail(few_systems):
    systems = {"mine": "ishaku_s1", "lewis": entrants.on_all_features(), "the rest": "all"}
    comparison = ff.compare(systems, {"wide": blobs(60, 40)}, cv=2, repeats=1, checks=False)
    assert list(comparison.failures["wide"]) == ["mine"]
    assert set(comparison.systems) == {"mine", "lewis", "bayes.lewis", "stepwise_lda", "all features", "baseline"}


@pytest.mark.parametrize("system", ["all", "plan.toml"])
def test_the_command_and_a_file_take_all(few_systems, command, tmp_path, system):
    (tmp_path / "plan.toml").write_text('systems = ["all"]')
    ran = command("compare", "sample:breast_cancer", "--system", system, "--cv", 2, "--repeats", 1, "--json")
    found = json.loads(ran.out)
    assert {row["system"] for row in found["results"]} == {"lewis", "stepwise_lda", "all features", "baseline"}
    assert list(found["tables"]["breast_cancer"]["unsuited"]) == ["ishaku_s1"]
