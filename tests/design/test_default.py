"""The default system: which family it picks, what it skips, and what its models hold."""

import io
import json
import zipfile

import numpy as np
import pytest

import fourfold as ff
from fourfold.data.training import TrainingSet
from fourfold.design import inner_folds
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")


def rings(rows=300, seed=0):
    """Three bands around a point in two of four columns, which no Gaussian or linear rule can part."""
    X = np.random.default_rng(seed).uniform(-1, 1, (rows, 4))
    radius = np.hypot(X[:, 0], X[:, 1])
    return X, (radius > 0.5) & (radius < 0.92)


def families(recognizer):
    return {each.discriminant.partition("(")[0] for each in recognizer.path}


def test_a_curved_boundary_is_given_to_the_trees_with_just_its_two_features():
    recognizer = ff.System().fit(*rings())
    assert recognizer.support == [0, 1]
    assert recognizer.picked.discriminant.startswith(("boosted_trees", "kda", "blend"))


def test_the_trees_are_not_searched_where_a_gaussian_rule_is_the_truth():
    assert families(ff.System().fit(*blobs(300, apart=0.7))).isdisjoint({"boosted_trees", "kda"})


def test_a_readable_rule_wins_a_tie_even_if_it_is_listed_last():
    X, y = blobs(100, 2, 2, apart=30)
    recognizer = ff.System("all", None, ["boosted_trees", "lda"]).fit(X, y)
    assert [each.estimate for each in recognizer.path] == [0, 0]
    assert recognizer.picked.discriminant == "lda"


def test_a_flawless_candidate_does_not_shrink_the_margin_to_nothing():
    X, y = blobs(100, 1, 2, apart=30)
    slightly_wrong = np.where(np.arange(100) == 0, X[y != y[0], 0].mean(), X[:, 0])
    recognizer = ff.System.named("quick").fit(np.column_stack([slightly_wrong, X]), y, costs=[1, 100])
    assert min(each.estimate for each in recognizer.path) == 0
    assert recognizer.support == [0]


def test_given_one_part_the_others_are_those_of_quick():
    quick = ff.System.named("quick")
    assert ff.System(discriminant="lda").pipelines == quick.replace(discriminant="lda").pipelines
    assert ff.System().replace(discriminant="lda") == quick.replace(discriminant="lda")
    assert ff.System(discriminant_criterion="brier").pipelines == ff.System().pipelines != quick.pipelines


def stored_numbers(path):
    """Every floating-point number in a model file."""
    numbers = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".npy"):
                array = np.load(io.BytesIO(archive.read(name)))
                numbers.extend(array.ravel().tolist() if array.dtype.kind == "f" else [])
            elif name.endswith(".json"):
                json.loads(archive.read(name), parse_float=lambda text: numbers.append(float(text)))
    return np.array(numbers)


def rows_held(recognizer, X, path):
    """How many training rows have all their values in the file, as they are or as a kernel rule transforms them."""
    recognizer.save(path)
    numbers = stored_numbers(path)
    forms = [X[:, recognizer.support]]
    for rule in getattr(recognizer.rule, "rules", [recognizer.rule]):
        if hasattr(rule, "centres"):
            forms.append(rule.taming.apply(recognizer.transform(X)) * rule.weights)
        if hasattr(rule, "landmarks"):
            forms.append((recognizer.transform(X) - rule.origin) * rule.scale)
    return sum(int(np.isin(form.round(9), numbers.round(9)).all(axis=1).sum()) for form in forms)


@pytest.mark.parametrize("pipeline", ff.System().with_all_features().pipelines, ids=lambda p: p.discriminant.name)
def test_no_rule_of_the_default_holds_a_training_row(pipeline, tmp_path):
    X, y = rings(120)
    y = np.where(np.arange(120) < 2, 2, y)  # One class has only two rows.
    recognizer = ff.System("all", None, pipeline.discriminant).fit(X, y)
    assert rows_held(recognizer, X, tmp_path / "model") == 0


def test_the_search_for_training_rows_finds_those_of_a_gaussian_kernel(tmp_path):
    X, y = rings(120)
    assert rows_held(ff.System("all", None, "kda").fit(X, y), X, tmp_path / "model") == 120


@pytest.mark.parametrize(
    "facts",
    [
        {"costs": [5, 1, 1, 1], "loss": "balanced", "require": "wind"},
        {"groups": np.arange(150) // 3, "weights": 1 + np.arange(150) % 2, "priors": [1, 2, 3]},
        {"time": np.arange(150)},
    ],
    ids=list,
)
def test_every_fact_works_with_it_and_its_model_reopens(facts, tmp_path):
    frame, labels = mixed()
    recognizer = ff.System().fit(frame, labels, **facts)
    recognizer.save(tmp_path / "model")
    loaded = ff.load(tmp_path / "model")
    assert {"size", "colour", facts.get("require", "size")} <= set(recognizer.features)
    assert loaded.system == ff.System()
    assert np.mean(loaded.predict(frame) == labels) > 0.8


def test_the_number_of_jobs_does_not_change_it():
    one, two = (ff.System().fit(*rings(120), jobs=jobs) for jobs in (1, 2))
    assert [each.estimate for each in one.path] == [each.estimate for each in two.path]


@pytest.mark.parametrize(("name", "most"), [("skewed", 0.14), ("coded_region", 0.12)])
def test_it_copes_with_skew_and_codes(made_up, name, most):
    result = ff.evaluate(ff.System(), ff.read_table(made_up / f"verdicts/{name}.csv"), repeats=1)
    assert (result.error < most, result.cautions) == (True, ())


def test_telling_blanks_are_named_with_what_they_would_add(made_up):
    (caution,) = ff.evaluate(ff.System(), ff.read_table(made_up / "verdicts/telling_blanks.csv"), repeats=1).cautions
    assert (caution.kind, caution.subjects, caution.result.error < 0.33) == ("blanks", ("m4",), True)
    assert f"With use_blanks=True, the error is {caution.result.error:.1%}" in caution.message


def test_noise_is_still_reported_as_noise():
    generator = np.random.default_rng(0)
    tables = [(generator.normal(size=(60, 8)), np.arange(60) % 2) for _ in range(6)]
    results = [ff.evaluate(ff.System(), X, y, repeats=1, checks=False) for X, y in tables]
    assert np.mean([result.error for result in results]) > 0.4
    assert sum(result.beats_baseline for result in results) <= 1


def test_on_many_rows_it_chooses_on_a_sample_and_fits_the_rule_to_all(monkeypatch):
    monkeypatch.setattr(inner_folds, "MOST_ROWS_IF_COSTLY", 200)
    monkeypatch.setattr(inner_folds, "_ROWS_OF_RAREST", 10)
    X, y = blobs(1000, 3, 2, apart=0.5)
    design = ff.System().sized(3).design(TrainingSet(ff.Dataset(X, y)))
    assert len(design.picked.held_out.rows) == 200
    assert design.rule.scores(X[:, design.picked.step.extractor.columns]) == pytest.approx(
        ff.System("all", None, design.picked.part).fit(X, y).rule.scores(X)
    )


def test_a_class_of_two_rows_gets_no_covariance_that_would_give_them_back():
    X, y = blobs(122, 3, 2)
    X[y == 0] *= 0.1
    y[:2] = 2
    assert not [each for each in ff.System.named("quick").sized(3).fit(X, y).path if "pooling=0." in each.discriminant]


def test_the_trees_are_searched_on_a_tie_and_drop_a_useless_category():
    cells = np.random.default_rng(0).choice(["p", "q"], (120, 3))
    assert ff.System().fit(cells, cells[:, 1] == cells[:, 2]).support == [1, 2]


@pytest.mark.default_on_all_features
def test_in_a_comparison_all_features_is_the_best_family_if_the_systems_share_no_discriminant():
    systems = {name: ff.System("all", None, name) for name in ("lda", "logistic")}
    results = ff.compare(systems, {"t": rings()}, repeats=1, checks=False).results["t"]
    assert results["all features"].error < 0.25 < 0.4 < results["lda"].error


def test_a_costly_search_that_loses_its_probe_still_runs_if_the_probe_saw_only_a_sample(monkeypatch):
    generator = np.random.default_rng(0)
    y = np.arange(2400) % 2
    X = generator.normal(size=(2400, 4)) + y[:, None]
    costly = ff.System("recursive(probe=True)", "wilks", "knn(1)")
    system = ff.System.any_of(ff.System("forward", "wilks", "lda"), costly)

    def searches():
        return len({each.extraction for each in system.fit(X, y).path})

    assert searches() == 1
    monkeypatch.setattr("fourfold.design.inner_folds.MOST_ROWS_IF_COSTLY", 1200)
    assert searches() == 2
