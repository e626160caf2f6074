"""A guess never costs the model its signal. Each trait and its innocent twin are drawn at many sizes and shapes."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.report.finding import conclusion

LDA = ff.System("all", None, "lda")
MEMORISER = ff.System("all", None, "knn(k=1)")
SEEDS = st.integers(0, 10_000)
few = settings(max_examples=6)


def frame(cells):
    return pd.DataFrame(cells).add_prefix("m")


def kinds(data):
    return [guess.kind for guess in data.problem.guesses]


def assert_holds(result, recognizer, fresh, truth):
    """The error on fresh rows is within the interval, give or take its one miss in twenty."""
    error = np.mean(recognizer.assess(fresh, final=True).predicted != truth)
    assert result.interval[0] - 0.04 < error < result.interval[1] + 0.04


def products(generator, centres, rows, prefix="kind "):
    """A category sets every measurement and, but for one row in ten, the class."""
    level = generator.integers(len(centres), size=rows)
    table = frame(centres[level] + 0.3 * generator.normal(size=(rows, centres.shape[1])))
    names = [prefix + "abcdefghijklmnopqrstuvwxyz"[each] for each in level]
    return table.assign(category=names), (level % 2 == 0) ^ (generator.random(rows) < 0.1)


@few
@given(SEEDS, st.integers(10, 26), st.integers(3, 8), st.integers(400, 900))
def test_a_strong_category_stays_a_feature_and_both_answers_are_true(seed, levels, columns, rows):
    generator = np.random.default_rng(seed)
    centres = generator.normal(size=(levels, columns))
    finding = ff.study(LDA, *products(generator, centres, rows), repeats=1)
    (caution,) = finding.result.cautions
    assert "category" in finding.recognizer.features
    assert finding.result.error < 0.16
    assert_holds(finding.result, finding.recognizer, *products(generator, centres, 2000))
    assert caution.result.interval[1] > 0.45  # A new category's class is a toss of a coin.
    headline = conclusion(finding.result)
    assert all(f"{each.error:.1%}" in headline for each in (finding.result, caution.result))
    assert 'groups="category"' in headline
    strangers, _ = products(generator, centres, 50, "new ")
    assert "ok" not in finding.recognizer.assess(strangers).status


@pytest.mark.parametrize("settled", [{"keep": "category"}, {"groups": "category"}], ids=str)
def test_either_option_settles_the_question(settled):
    generator = np.random.default_rng(0)
    table, y = products(generator, generator.normal(size=(12, 4)), 400)
    assert ff.evaluate(LDA, table, y, repeats=1, **settled).cautions == ()


def test_a_test_table_from_the_known_batches_does_not_vouch_for_new_ones():
    generator = np.random.default_rng(0)
    centres = generator.normal(size=(12, 4))
    finding = ff.study(LDA, *products(generator, centres, 400), test=products(generator, centres, 400))
    assert [(each.kind, each.is_open) for each in finding.result.cautions] == [("batch", True)]
    assert finding.recognizer.batch.column == "category"


@pytest.fixture(scope="module")
def by_site(made_up):
    """A model that does not use the site, and three cases of which the last is from a new one."""
    table = pd.read_csv(made_up / "verdicts/batch.csv")
    recognizer = ff.study(LDA, table.drop(columns="class"), table["class"], ignore="site", repeats=1).recognizer
    return recognizer, table[:3].assign(site=["A", None, "Z"])


def test_a_case_from_a_new_batch_is_unusual_in_any_form_although_the_rule_does_not_use_the_batch(by_site):
    recognizer, cases = by_site
    features = cases.drop(columns="class")
    for form in (cases, features.to_numpy()):
        assert recognizer.assess(form).status.tolist() == ["ok", "ok", "unusual"]
    assert recognizer.assess(features.drop(columns="site")).status.tolist() == ["ok"] * 3
    assert ff.score(recognizer, features, cases["class"]).statuses["unusual"] == 1
    with pytest.warns(ff.FourfoldWarning, match='did not see the "site" of 1 case'):
        recognizer.predict(features.iloc[2].to_dict())


def test_the_commands_mark_a_case_from_a_new_batch(by_site, command):
    recognizer, cases = by_site
    recognizer.save("model.fourfold")
    cases.to_csv("new.csv", index=False)
    lines = command("predict", "model.fourfold", "new.csv").out.splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["status", "ok", "ok", "unusual"]
    scored = json.loads(command("score", "model.fourfold", "new.csv", "--class", "class", "--json").out)
    assert scored["statuses"]["unusual"] == 1


@few
@given(SEEDS, st.integers(200, 600), st.floats(0.03, 0.5))
def test_an_amount_is_not_the_subject_because_some_rows_are_repeated(seed, rows, repeated):
    generator = np.random.default_rng(seed)
    table = frame(generator.normal(size=(rows, 4)).round(2)).assign(income=generator.integers(10_000, 90_000, rows))
    table = pd.concat([table, table[: int(repeated * rows)]])
    assert "income" in ff.Dataset(table, table.income > 50_000).features


def test_a_column_called_subject_is_the_subject_only_if_it_holds_codes():
    generator = np.random.default_rng(0)
    table, y = products(generator, generator.normal(size=(12, 4)), 400)
    taught = table.rename(columns={"category": "subject"})
    assert "subject" in ff.Dataset(taught, y).features
    assert ff.Dataset(taught.assign(subject=pd.factorize(taught.subject)[0]), y).ignored == {"subject": "the group"}


@few
@given(SEEDS, st.integers(100, 500), st.integers(0, 1000))
def test_consecutive_numbers_stay_a_feature_with_both_answers_unless_they_have_an_ids_name(seed, rows, start):
    generator = np.random.default_rng(seed)
    dose = start + np.arange(rows)
    table, y = frame(generator.normal(size=(rows, 3))), np.arange(rows) / rows + 0.1 * generator.normal(size=rows) > 0.5
    result = ff.evaluate(LDA, table.assign(dose=dose), y, repeats=1)
    (caution,) = result.cautions
    assert (caution.kind, caution.is_open, result.error < 0.17) == ("id", True, True)
    assert caution.result.error == ff.evaluate(LDA, table, y, repeats=1, checks=False).error
    for name in ("id", "sample_no", "Unnamed: 0"):
        assert ff.Dataset(table.assign(**{name: dose}), y).ignored == {name: "an id"}


def test_nothing_is_said_of_a_counter_that_tells_nothing():
    table = frame(np.random.default_rng(0).normal(size=(300, 3))).assign(n=np.arange(300))
    assert ff.evaluate(LDA, table, table.m0 + table.m1 + np.sin(table.n) > 0, repeats=1).cautions == ()


def test_text_that_is_nearly_all_distinct_stays_if_one_level_is_common():
    remarks = ["recalled" if row < 20 else f"note {row}" for row in range(300)]
    table = frame(np.random.default_rng(0).normal(size=(300, 2)))
    assert "remark" in ff.Dataset(table.assign(remark=remarks), np.arange(300) < 30).features
    assert ff.Dataset(table.assign(remark=remarks)[20:], np.arange(280) < 30).ignored == {"remark": "an id"}


@few
@given(SEEDS, st.integers(200, 700), st.integers(4, 20), st.integers(3, 6))
def test_exact_mixtures_lose_no_row(seed, rows, columns, components):
    generator = np.random.default_rng(seed)
    pure = generator.uniform(0, 10, (components, columns))
    share = generator.random((rows, 1))
    first = generator.integers(components, size=rows)
    cells = share * pure[first] + (1 - share) * pure[(first + 1) % components]
    assert len(ff.Dataset(cells.round(4), share[:, 0] > 0.5)) == rows


@few
@given(SEEDS, st.integers(200, 500), st.integers(4, 10), st.integers(12, 40))
def test_rows_interpolated_with_a_gap_for_each_column_are_left_out(seed, common, times, columns):
    generator = np.random.default_rng(seed)
    rare = generator.normal(size=(common // times, columns))
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    starts = generator.integers(len(rare), size=common - len(rare))
    ends = nearest[starts, generator.integers(5, size=len(starts))]
    made = rare[starts] + generator.random((len(starts), columns)) * (rare[ends] - rare[starts])
    cells = np.vstack([generator.normal(size=(common, columns)), rare, made]).round(3)
    data = ff.Dataset(cells, np.arange(2 * common) >= common)
    assert np.count_nonzero(data.rows >= common + len(rare)) < 0.05 * len(made)
    assert len(data) > common + 0.8 * len(rare)
    result = ff.evaluate(MEMORISER, data, repeats=1, checks=False)
    assert_holds(result, MEMORISER.fit(data), generator.normal(size=(2000, columns)), np.arange(2000) % 2 == 0)


@settings(max_examples=20)
@given(SEEDS, st.integers(60, 400), st.integers(6, 20), st.sampled_from([0, 0.5, 0.9, 0.99]), st.booleans())
def test_a_class_that_is_tight_clustered_or_correlated_loses_no_row(seed, rows, columns, correlation, skewed):
    generator = np.random.default_rng(seed)
    own = correlation**0.5 * generator.normal(size=(rows, 1))
    own = own + (1 - correlation) ** 0.5 * generator.normal(size=(rows, columns))
    own = np.exp(own) if skewed else 0.3 * own + generator.normal(size=(12, columns))[generator.integers(12, size=rows)]
    cells = np.vstack([own, generator.normal(size=(rows, columns))])
    assert len(ff.Dataset(cells, np.arange(2 * rows) < rows)) == 2 * rows


def units(generator, rows, columns, reading):
    """Two in three of the faulty units give the same reading on every channel."""
    faulty = generator.random(rows) < 0.15
    cells = (50 + 5 * generator.normal(size=(rows, columns))).round(2)
    cells[faulty & (generator.random(rows) < 2 / 3)] = reading
    return frame(cells), faulty


@few
@given(SEEDS, st.integers(300, 800), st.integers(3, 12), st.sampled_from([0, 20, 1023]))
def test_dead_units_are_not_copies(seed, rows, columns, reading):
    generator = np.random.default_rng(seed)
    finding = ff.study(LDA, *units(generator, rows, columns, reading), positive=True, repeats=1)
    fresh, faulty = units(generator, 4000, columns, reading)
    found = np.mean(finding.recognizer.assess(fresh[faulty]).predicted)
    low, high = finding.result.sensitivity_interval
    assert finding.data.groups is None
    assert max(low - 0.05, 0.55) < found < high + 0.05


@few
@given(SEEDS, st.integers(400, 1000), st.integers(8, 25), st.integers(20, 500))
@example(0, 400, 8, 178)
def test_spikes_and_flags_make_no_replicates(seed, rows, columns, height):
    generator = np.random.default_rng(seed)
    cells = generator.normal(size=(rows, columns))
    faulty = np.flatnonzero(generator.random(rows) < 0.06)
    kind = generator.integers(columns, size=len(faulty))
    flags = np.zeros_like(cells)
    flags[faulty, kind] = 1
    for table in (cells + height * flags, np.column_stack([cells[:, :4], flags])):
        assert kinds(ff.Dataset(table, flags.any(axis=1))) == []


@few
@given(SEEDS, st.integers(80, 200), st.integers(10, 16))
def test_copies_share_a_fold_in_every_class(seed, people, questions):
    generator = np.random.default_rng(seed)
    answers = np.column_stack([generator.integers(20, 70, people), generator.integers(2, size=(people, questions))])
    source = np.repeat(np.arange(people), np.where(np.arange(people) % 2, 4, generator.integers(1, 3, people)))
    data = ff.Dataset(answers[source], source % 2)
    assert not any(set(source[train]) & set(source[test]) for train, test in ff.splits(data, 5))


@few
@given(SEEDS, st.integers(6, 25), st.integers(400, 1200), st.floats(0.15, 0.5))
def test_indicators_that_define_the_class_are_all_named_and_the_advice_removes_the_leak(seed, levels, rows, share):
    generator = np.random.default_rng(seed)
    diagnosis = generator.integers(levels, size=rows)
    y = diagnosis < max(2, share * levels)
    indicators = {f"dx_{level}": (diagnosis == level).astype(int) for level in range(levels)}
    table = frame(generator.normal(size=(rows, 2))).assign(smokes=generator.integers(2, size=rows), **indicators)
    (caution,) = [each for each in ff.evaluate(LDA, table, y, repeats=1).cautions if each.kind == "leak"]
    assert sorted(caution.subjects) == sorted(indicators)
    assert not ff.evaluate(LDA, table, y, ignore=list(caution.subjects), repeats=1, checks=False).beats_baseline


@few
@given(SEEDS, st.integers(6, 25), st.integers(400, 1200))
def test_indicators_that_only_shift_the_odds_are_no_leak(seed, levels, rows):
    generator = np.random.default_rng(seed)
    diagnosis = generator.integers(levels, size=rows)
    y = generator.random(rows) < np.where(diagnosis % 2, 0.85, 0.15)
    assert ff.evaluate(LDA, frame(np.eye(levels)[diagnosis]), y, repeats=1).cautions == ()


@pytest.mark.parametrize("fact", ["groups", "time"])
def test_a_class_that_is_never_in_training_is_not_called_rare(fact):
    y = np.where(np.arange(120) >= 110, "c", np.tile(["a", "b"], 60))
    cells = np.random.default_rng(0).normal(size=(120, 2)) + 4 * np.column_stack([y == "a", y == "c"])
    (caution,) = ff.evaluate(LDA, cells, y, **{fact: np.arange(120) // 10}).cautions
    assert (caution.kind, caution.subjects) == ("untrained", ("c",))


def test_a_flag_and_the_amounts_that_go_with_it_are_no_batch():
    generator = np.random.default_rng(0)
    smokes = generator.integers(2, size=400)
    table = frame(generator.uniform(1, 40, (400, 2)) * smokes[:, None]).assign(smokes=smokes)
    assert ff.evaluate(LDA, table, generator.random(400) < 0.2 + 0.5 * smokes, repeats=1).cautions == ()


def test_nothing_is_said_of_sorted_rows_or_of_copies_where_the_answer_is_the_same():
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(1000, 4))
    cells = np.repeat(cells[np.argsort(cells[:, 1])], 1 + (np.arange(1000) % 10 == 0), axis=0)
    data = ff.Dataset(cells, cells[:, 0] + np.sin(1000 * cells[:, 1]) > 0)
    result = ff.evaluate(LDA, data, repeats=1)
    assert kinds(data) == ["copies"]
    assert (result.guesses, result.cautions, data.notes) == ((), (), ())


def test_a_plugins_check_of_a_table_groups_the_rows(own_registry, tmp_path):
    (tmp_path / "litters.py").write_text(
        "import fourfold as ff\n"
        "def litter(survey):\n"
        "    return ff.Guess('litter', 'the dam is the subject', 'Pups of one dam are alike.', subject='dam')\n"
        "@ff.hookimpl\n"
        "def fourfold_checks():\n"
        "    return {'litter': ff.Check(of_table=litter)}\n"
    )
    ff.load_plugin(tmp_path / "litters.py")
    table = frame(np.random.default_rng(0).normal(size=(40, 2))).assign(dam=np.arange(40) // 8)
    data = ff.Dataset(table, np.arange(40) % 2)
    assert (data.ignored, data.groups.tolist()) == ({"dam": "the group"}, table.dam.tolist())
    assert ff.Dataset(table, np.arange(40) % 2, groups=False).groups is None
