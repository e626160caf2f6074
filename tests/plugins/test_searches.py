import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.feature_selection import SequentialFeatureSelector
from scipy import stats
from sklearn.linear_model import LinearRegression

import fourfold as ff
from fourfold.data.dataset import partial_dataset
from fourfold.plugin.text import one_part
from fourfold.registry import registry
from fourfold_fisher import Wilks
from fourfold_fisher.stepwise import _p_values
from tests.spies import Counting
from tests.tables import blobs, mixed

LEAPS = "R leaps best subsets and R squared, which is 1 - Wilks' lambda for two classes"
SEARCHES = [offer.name for offer in registry().offers["extraction"] if offer.source == "fourfold"]
WITH_SETTINGS = {"importance": "importance(logistic)"}
CRITERIA = [
    WITH_SETTINGS.get(offer.name, offer.name)
    for offer in registry().offers["feature_criterion"]
    if offer.source == "fourfold"
]
MONOTONE = [name for name in CRITERIA if "monotone" in getattr(one_part(name, "feature_criterion"), "offers", ())]
ONE_SIZE_ONLY = ["mrmr", "patrick_fischer", "compactness"]
X, y = blobs(150, 8)


def steps(t, data, b="wilks"):
    return one_part(t, "extraction").propose(data, one_part(b, "feature_criterion"))


def sets(t, data, b="wilks"):
    return [sorted(step.extractor.columns) for step in steps(t, data, b)]


@pytest.mark.parametrize("b", CRITERIA)
@pytest.mark.parametrize("t", [t for t in SEARCHES if t != "conditions"])  # It asks no criterion.
def test_every_search_works_with_every_criterion_or_is_refused_with_the_reason(t, b):
    text = {"budget": "budget(3)", "spa": "spa(4, 2)", "phi_terms": "phi_terms(search=forward(max_size=3))"}.get(t, t)
    if t == "branch_and_bound" and b not in MONOTONE:
        with pytest.raises(ff.FourfoldError, match=f"branch_and_bound needs .* monotone, and {b} is not"):
            ff.System(text, b)
        return
    if t in ("single_pass", "budget") and b in ONE_SIZE_ONLY:
        with pytest.raises(ff.FourfoldError, match=f"{t} needs .* different sizes, and {b} is not .* wilks"):
            ff.System(text, b)
        return
    frame, labels = mixed(90)
    costs = {"costs": dict.fromkeys(frame, 1)} if t == "budget" else {}
    recognizer = ff.System(text, b, "lda", "error(cv=2)").fit(frame, labels, require="wind", **costs)
    assert all("wind" in candidate.features for candidate in recognizer.path)
    assert all(candidate.score is None or math.isfinite(candidate.score) for candidate in recognizer.path)
    assert t == "phi_terms" or len(recognizer.inputs) == sum(recognizer.schema.encoding.widths)
    assert set(recognizer.predict(frame.dropna())) <= set(labels)


@pytest.mark.parametrize(
    ("t", "count"),
    [
        ("backward", 36),
        ("forward", 36),
        ("single_pass", 15),
        ("exhaustive", 255),
        ("exhaustive(size=3)", 56),
        ("individual(size=1)", 8),
    ],
)
def test_the_number_of_scores_is_the_textbook_one(t, count):
    criterion = Counting()
    assert steps(t, ff.Dataset(X, y), criterion)[-1].evaluations == len(criterion.asked) == count


@pytest.mark.parametrize("t", ["exhaustive", "branch_and_bound", "backward", "floating", "add_del", "spa"])
def test_the_best_pair_is_found_though_it_excludes_the_best_single(made_up, t):
    data = ff.read_table(made_up / "best_pair_excludes_best_single.csv")
    assert ff.System(f"{t}(size=2)").fit(data).features == ["p", "q"]


@pytest.mark.parametrize("t", ["individual", "forward", "backward", "floating", "add_del", "exhaustive"])
def test_when_all_sets_tie_the_earliest_wins(t):
    assert sets(f"{t}(size=3)", ff.Dataset(X, y), Counting(len)) == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("t", "forward", "floating"), [("backward", False, False), ("forward", True, False), ("floating", True, True)]
)
def test_sequential_searches_do_at_least_as_well_as_mlxtends_by_r_squared(t, forward, floating):
    table, labels = blobs(200, 12, classes=2, apart=0.3)
    peer = SequentialFeatureSelector(LinearRegression(), 6, forward, floating, cv=0, scoring="r2").fit(table, labels)
    (step,) = steps(f"{t}(size=6)", ff.Dataset(table, labels))
    assert 1 - math.exp(-step.score) > peer.k_score_ - 1e-9
    assert floating or sorted(step.extractor.columns) == list(peer.k_feature_idx_)


def test_individual_ranks_by_the_one_way_analysis_of_variance():
    F = stats.f_oneway(*(X[y == label] for label in range(3))).statistic
    assert steps("individual", ff.Dataset(X, y))[-1].extractor.columns == tuple(np.argsort(-F))


def test_a_single_pass_starts_again_from_a_feature_that_is_better_alone():
    values = {(0,): 1, (1,): 1, (0, 1): 3, (2,): 9, (0, 1, 2): 9.05, (3,): 1, (2, 3): 12}
    data = ff.Dataset(X[:, :4], y)
    assert sets("single_pass", data, Counting(values.get)) == [[2], [2, 3]]
    assert sets("single_pass(tolerance=0)", data, Counting(lambda columns: values.get(columns, 0)))[-1] == [0, 1, 2]


def test_adaptation_beats_uniform_draws_on_an_equal_budget(real):
    scores = [
        [steps(f"spa(size=6, step={step})", real("sonar").seeded(seed))[0].score for seed in range(12)]
        for step in (0.5, 0)
    ]
    assert stats.ttest_rel(*scores, alternative="greater").pvalue < 0.01


@pytest.mark.parametrize("name", ["breast_cancer", "sonar"])
def test_branch_and_bound_finds_the_subsets_of_leaps(reference, real, name):
    found = steps("branch_and_bound(max_size=8)", real(name))
    assert [list(step.extractor.columns) for step in found] == [columns for columns, _ in reference[LEAPS][name]]
    assert [1 - math.exp(-step.score) for step in found] == pytest.approx(
        [fit for _, fit in reference[LEAPS][name]], abs=1e-6
    )
    assert all(step.proven for step in found)


@st.composite
def random_problems(draw):
    seed, classes, width = draw(st.integers(0, 999)), draw(st.integers(2, 3)), draw(st.integers(4, 7))
    table, labels = blobs(draw(st.sampled_from([8, 40, 40])), width, classes, seed, apart=0.5)
    extras = {
        "sum": table[:, 0] + table[:, 1],
        "multiple": 3 * table[:, 2],
        "flat in a class": np.where(labels, table[::-1, 3], 0),
        "separator": 1.0 * (labels == 1),
        "text": np.array(list("abc"))[np.random.default_rng(seed).integers(3, size=len(labels))],
        "flag": np.where(table[::-1, 0] > 0, "yes", "no"),
    }
    frame = pd.DataFrame(table).add_prefix("x")
    for name in draw(st.lists(st.sampled_from(sorted(extras)), max_size=2, unique=True)):
        frame.insert(draw(st.integers(0, width)), name, extras[name])
    return frame, labels, draw(st.sampled_from([None, None, "x1"])), draw(st.sampled_from(["", "size=3", "max_size=4"]))


@pytest.mark.parametrize("b", MONOTONE)
@settings(max_examples=25)
@given(problem=random_problems())
def test_branch_and_bound_equals_exhaustive(b, problem):
    frame, labels, required, limit = problem
    data = partial_dataset(frame, labels, require=required, groups=False)
    assert sets(f"branch_and_bound({limit})", data, b) == sets(f"exhaustive({limit})", data, b)


@pytest.mark.parametrize("seed", range(5))
def test_of_many_sets_that_separate_perfectly_the_earliest_wins(seed):
    data = ff.Dataset(np.random.default_rng(seed).normal(size=(8, 9)), np.arange(8) % 2)
    assert sets("branch_and_bound(size=7)", data) == sets("exhaustive(size=7)", data) == [list(range(7))]


@pytest.mark.parametrize(("b", "classes"), [("wilks", 2), ("fisher", 4)])
@pytest.mark.parametrize("seed", range(3))
def test_the_compiled_search_equals_trying_every_subset(b, classes, seed):
    data = ff.Dataset(*blobs(60, 11, classes, seed, apart=0.2))
    score = one_part(b, "feature_criterion").bind(data).score
    expected = [list(max(itertools.combinations(range(11), size), key=score)) for size in range(1, 12)]
    assert sets("branch_and_bound", data, b) == expected


def test_with_a_time_limit_the_best_so_far_is_marked_unproven():
    table, labels = blobs(300, 90, classes=2, apart=0.1)
    recognizer = ff.System("branch_and_bound(size=30, seconds=0.05)", "wilks", "lda").fit(table, labels)
    assert (len(recognizer.features), recognizer.picked.proven) == (30, False)
    assert "not proven" in recognizer._repr_html_()


@pytest.mark.parametrize(
    ("t", "message"),
    [("exhaustive", "hours.*Use branch_and_bound.*max_size=4"), ("branch_and_bound", "hours.*use floating")],
)
def test_a_hopeless_search_is_refused_and_names_one_that_is_not(t, message):
    with pytest.raises(ff.FourfoldError, match=message):
        steps(t, ff.Dataset(*blobs(300, 90, classes=2, apart=0.1)))


def test_the_partial_f_test_is_that_of_the_analysis_of_covariance():
    data, design = ff.Dataset(X, y), np.column_stack([np.ones(150), X[:, :2]])
    without, within = (
        np.linalg.lstsq(columns, X[:, 5])[1][0] for columns in (design, np.column_stack([design, y == 0, y == 1]))
    )
    expected = stats.f.sf((without - within) / 2 / (within / 145), 2, 145)
    gain = Wilks().bind(data).score([0, 1, 5]) - Wilks().bind(data).score([0, 1])
    assert _p_values(data, np.array([gain]), np.ones(1), 2)[0] == pytest.approx(expected, rel=1e-5)


def test_a_block_for_two_classes_is_tested_as_in_regression():
    table, labels = blobs(80, 5, classes=2, apart=0.2)
    fit = LinearRegression().fit(table, labels).score(table, labels)
    found = _p_values(ff.Dataset(table, labels), np.array([-math.log(1 - fit)]), np.array([5.0]), 0)[0]
    assert found == pytest.approx(stats.f.sf(fit / 5 / ((1 - fit) / 74), 5, 74))


def test_stepwise_removes_a_feature_that_later_ones_make_needless():
    table = np.random.default_rng(0).normal(size=(400, 4))
    labels = table[:, 1] + table[:, 2] > 0
    table[:, 0] = table[:, 1] + table[:, 2] + 0.7 * table[:, 0]
    assert sets("forward(size=1)", ff.Dataset(table, labels)) == [[0]]
    assert sets("stepwise(0.01, 0.01)", ff.Dataset(table, labels)) == [[1, 2]]


def test_stepwise_on_noise_may_measure_nothing(tmp_path):
    ff.System("stepwise(1e-9)").fit(X, np.arange(150) % 3 > 0).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    assert (recognizer.features, recognizer.predict(X).all()) == ([], True)


# fris is left out: distances grow alike here, but on most real tables it prefers several features.
@pytest.mark.parametrize("b", [name for name in CRITERIA if name != "fris"])
def test_a_criterion_compares_sizes_just_if_it_prefers_four_equally_good_features_to_one(b):
    labels = np.arange(300) % 2
    data = ff.Dataset(np.random.default_rng(0).normal(size=(300, 4)) + 1.5 * labels[:, None], labels).view
    criterion = ff.System("forward", b, "lda").plan.searches[0].feature_criterion
    scorer = criterion.bind(data)
    prefers_four = scorer.score((0, 1, 2, 3)) > max(scorer.score((column,)) for column in range(4))
    assert ("comparable_sizes" in ff.Tags.of(criterion).offers) == prefers_four


@pytest.mark.parametrize(
    "t",
    [
        "forward(target=0.1)",
        "single_pass(size=2)",
        "if_wide(single_pass)",
        "phi_terms(search=single_pass)",
        "phi_terms(features=forward)",
    ],
)
def test_wherever_the_score_would_decide_the_size_a_criterion_of_one_size_is_refused(t):
    with pytest.raises(ff.FourfoldError, match="different sizes, and mrmr is not") as refusal:
        ff.System(t, "mrmr")
    assert "patrick_fischer" not in str(refusal.value)


def test_a_budget_with_a_size_takes_a_criterion_of_one_size():
    costs = {f"x{number}": 1 for number in range(1, 9)}
    assert len(ff.System("budget(5, size=3)", "mrmr", "lda").fit(X, y, costs=costs).features) == 3


def test_a_criterion_that_declares_nothing_serves_a_single_pass():
    assert len(ff.System("single_pass(size=2)", Counting(len), "lda").fit(X, y).features) == 2
