"""Copies, replicates, interpolated rows, subjects and batches, drawn at many sizes, shapes and seeds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff

MEMORISER = ff.System("all", None, "knn(k=1)")
"""The system that gains most from a leak between rows."""
SEEDS = st.integers(0, 10_000)
few = settings(max_examples=8)


def frame(cells):
    return pd.DataFrame(cells).add_prefix("m")


def kinds(data):
    return [guess.kind for guess in data.problem.guesses]


def assert_honest(data, fresh, truth):
    """The error on fresh rows is within the interval, give or take its one miss in twenty."""
    result = ff.evaluate(MEMORISER, data, repeats=1, checks=False)
    error = np.mean(MEMORISER.fit(data).predict(fresh) != truth)
    assert result.interval[0] - 0.05 < error < result.interval[1] + 0.05


def draw(generator, kind, rows, columns):
    if kind == "fine":
        return frame(generator.normal(size=(rows, columns)).round(3))
    levels = generator.integers(4, size=(rows, columns))
    return frame(levels if kind == "scale" else np.array(list("abcd"))[levels])


@few
@given(SEEDS, st.sampled_from(["fine", "scale", "text"]), st.integers(100, 400), st.integers(7, 30), st.integers(4, 10))
def test_an_oversampled_class_is_no_easier_than_on_fresh_rows(seed, kind, common, columns, times):
    generator = np.random.default_rng(seed)
    table = draw(generator, kind, common + common // times, columns)
    drawn = generator.permutation([*range(common), *generator.integers(common, len(table), common)])
    data = ff.Dataset(table.iloc[drawn], drawn >= common)
    assert kinds(data) == ["copies"]
    assert_honest(data, draw(generator, kind, 2000, columns), np.arange(2000) % 2 == 0)


@few
@given(SEEDS, st.integers(20, 100), st.integers(2, 10), st.integers(12, 80), st.sampled_from([0.01, 0.05, 0.15]))
def test_replicates_are_no_easier_than_fresh_rows(seed, samples, readings, columns, noise):
    generator = np.random.default_rng(seed)
    source = generator.permutation(np.arange(samples).repeat(readings))
    cells = generator.normal(size=(samples, columns))[source] + noise * generator.normal(size=(len(source), columns))
    data = ff.Dataset(cells, source % 2)
    assert kinds(data) == ["replicates"]
    assert_honest(data, generator.normal(size=(2000, columns)), np.arange(2000) % 2)


@few
@given(SEEDS, st.integers(150, 500), st.integers(2, 10), st.integers(4, 60), st.sampled_from([3, 4, 15]))
def test_the_rows_that_were_interpolated_are_left_out(seed, common, times, columns, digits):
    generator = np.random.default_rng(seed)
    rare = generator.normal(size=(common // times, columns))
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    starts = generator.integers(len(rare), size=common - len(rare))
    ends = nearest[starts, generator.integers(5, size=len(starts))]
    made = rare[starts] + generator.random((len(starts), 1)) * (rare[ends] - rare[starts])
    cells = np.vstack([generator.normal(size=(common, columns)), rare, made]).round(digits)
    data = ff.Dataset(cells, np.arange(2 * common) >= common)
    real = data.rows < common + len(rare)
    assert "interpolated" in kinds(data)
    assert np.count_nonzero(~real) < 0.06 * len(made)
    assert np.count_nonzero(real) > common + 0.8 * len(rare)
    assert_honest(data, generator.normal(size=(2000, columns)), np.arange(2000) % 2 == 0)


def subjects(generator, count, rows, columns, noise):
    source = generator.permutation(np.arange(count).repeat(rows))
    cells = generator.normal(size=(count, columns))[source] + noise * generator.normal(size=(len(source), columns))
    return frame(cells), source, generator.permutation(np.arange(count) % 2)[source]


@few
@given(SEEDS, st.integers(15, 80), st.integers(4, 15), st.integers(3, 30), st.floats(0.2, 1.2), st.booleans())
def test_a_subject_is_found_under_any_name(seed, count, rows, columns, noise, as_text):
    generator = np.random.default_rng(seed)
    table, source, y = subjects(generator, count, rows, columns, noise)
    table.insert(0, "tray_id", generator.integers(20, size=len(y)))
    data = ff.Dataset(table.assign(tag=[f"t{each}" for each in source] if as_text else 100 + source), y)
    assert data.ignored == {"tag": "the group"}
    fresh, _, truth = subjects(generator, 1000, 1, columns, noise)
    assert_honest(data, fresh.assign(tray_id=generator.integers(20, size=1000)), truth)


def independent_rows(generator):
    rows = generator.choice([30, 50, 100, 400, 2000])
    fine = generator.choice([0, 0, 1, 3])
    correlation = generator.choice([0, 0.5, 0.8, 0.9])
    y = np.arange(rows) % 2
    shared = generator.normal(size=(rows, 1)) + y[:, None]
    cells = correlation * shared + (1 - correlation) * generator.normal(size=(rows, fine + generator.integers(1, 10)))
    cells[:, fine:] = np.floor(generator.integers(2, 7) / (1 + np.exp(-2 * cells[:, fine:])))
    return ff.Dataset(frame(cells.round(3)), y)


def test_independent_rows_are_seldom_taken_for_copies_however_coarse_or_correlated():
    generator = np.random.default_rng(0)
    guessed = [kinds(independent_rows(generator)) for _ in range(200)]
    assert np.mean([bool(each) for each in guessed]) <= 0.02


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("country", [f"land {each % 41}" for each in range(400)]),
        ("animal", ["cat", "dog", "cow", "hen", "pig"] * 80),
        ("product_type_id", np.arange(400) % 24),
        ("patient", np.where(np.arange(400) < 360, 0, np.arange(400) // 2)),
    ],
)
def test_many_levels_or_a_name_ending_in_id_make_no_subject(name, values):
    table = draw(np.random.default_rng(0), "fine", 400, 5)
    data = ff.Dataset(table.assign(**{name: values}), np.arange(400) % 2)
    assert (name in data.features, data.groups) == (True, None)


@pytest.mark.parametrize(("columns", "levels"), [(10, 2), (5, 4), (4, 5)])
def test_a_short_questionnaire_that_was_oversampled_has_copies(columns, levels):
    generator = np.random.default_rng(1)
    drawn = np.concatenate([np.arange(375), generator.integers(375, 400, 375)])
    data = ff.Dataset(generator.integers(levels, size=(400, columns))[drawn], drawn >= 375)
    assert kinds(data) == ["copies"]


@pytest.mark.parametrize("seed", range(3))
def test_a_questionnaire_with_one_factor_and_people_who_tick_the_middle_is_left_alone(seed):
    generator = np.random.default_rng(seed)
    y = np.arange(300) % 2
    factor = 0.8 * generator.normal(size=(300, 1)) + 2 + 2 * y[:, None]
    answers = (factor + 0.4 * generator.normal(size=(300, 8))).round().clip(1, 5)
    answers[generator.random(300) < 0.15] = 3
    result = ff.evaluate(MEMORISER, frame(answers), y, repeats=1)
    assert (result.guesses, result.cautions) == ((), ())


def test_a_subject_that_shows_in_only_some_features_is_found():
    generator = np.random.default_rng(0)
    table, source, y = subjects(generator, 30, 8, 4, 0.25)
    table = table.join(draw(generator, "fine", 240, 6).add_prefix("other_"))
    assert ff.Dataset(table.assign(rat=source), y).ignored == {"rat": "the group"}


def test_a_measurement_that_is_taken_once_for_each_subject_is_not_the_subject():
    generator = np.random.default_rng(0)
    table, source, _ = subjects(generator, 24, 8, 6, 0.6)
    table = table.assign(weight=generator.integers(200, 400, 24)[source], fish=source + 1)
    assert ff.Dataset(table, source >= 12).ignored == {"fish": "the group"}


def test_replicates_stay_whole_when_one_column_varies_freely():
    generator = np.random.default_rng(0)
    table, source, y = subjects(generator, 40, 5, 7, 0.03)
    groups = ff.Dataset(table.assign(free=generator.normal(size=200)), y).groups
    assert len(set(groups.tolist())) == len(set(zip(groups.tolist(), source.tolist(), strict=True))) == 40


def test_interpolated_rows_are_found_when_some_columns_were_cut_back_to_whole_numbers():
    generator = np.random.default_rng(0)
    cells = np.column_stack([generator.normal(size=(200, 5)), generator.integers(2, size=(200, 2))])
    starts = generator.integers(10, size=160)
    made = cells[starts] + generator.random((160, 1)) * (cells[starts + generator.integers(5, 10, 160)] - cells[starts])
    made[:, 5:] = np.floor(made[:, 5:])
    rows = np.arange(360)
    assert ff.Dataset(np.vstack([cells, made]), (rows < 20) | (rows >= 200)).rows.tolist() == list(range(200))


def test_features_that_follow_an_age_smoothly_do_not_make_it_a_subject():
    generator = np.random.default_rng(0)
    age = generator.integers(20, 70, 500)
    table = draw(generator, "fine", 500, 5).add(((age - 30) / 10) ** 2, axis=0).assign(age=age)
    result = ff.evaluate(MEMORISER, table, age + 10 * generator.normal(size=500) > 45, repeats=1)
    assert (result.guesses, result.cautions) == ((), ())


def test_the_subject_is_the_patient_and_not_the_sample_or_the_age():
    generator = np.random.default_rng(0)
    table, patient, y = subjects(generator, 40, 12, 6, 0.2)
    sample = 3 * patient + generator.integers(3, size=len(y))
    table += 0.5 * generator.normal(size=(120, 6))[sample]
    table = table.assign(tube_id=sample, age=generator.integers(20, 70, 40)[patient], who=patient)
    assert ff.Dataset(table, y).ignored == {"tube_id": 'an id within "who"', "who": "the group"}


def test_blanks_are_not_counted_among_a_subjects_values():
    table, source, y = subjects(np.random.default_rng(0), 30, 8, 4, 0.3)
    data = ff.Dataset(table.assign(patient=np.where(source < 25, source, np.nan)), y)
    assert "its 25 values" in data.notes[0]


def test_a_categorical_column_is_kept():
    table, source, y = subjects(np.random.default_rng(0), 30, 8, 4, 0.7)
    assert "tag" in ff.Dataset(table.assign(tag=source), y, categorical="tag").features
    assert "tag" not in ff.Dataset(table.assign(tag=source), y, categorical="tag", ignore="tag").features


@few
@given(SEEDS, st.integers(4, 7), st.integers(30, 80), st.integers(8, 30))
def test_a_batch_brings_an_error_like_that_on_fresh_batches(seed, sites, rows, columns):
    generator = np.random.default_rng(seed)
    site = generator.permutation(np.arange(sites).repeat(rows))
    table = frame(generator.normal(size=(sites, columns))[site] + generator.normal(size=(len(site), columns)))
    y = generator.random(len(site)) < np.where(site % 2, 0.85, 0.15)
    result = ff.evaluate(MEMORISER, table.assign(site=site), y, ignore="site", repeats=1)
    (caution,) = result.cautions
    assert (caution.kind, caution.subjects) == ("batch", ("site",))
    assert caution.result.interval[1] > 0.45


def test_a_few_sites_stay_apart_and_never_train_on_a_copy_of_a_test_row():
    table = draw(np.random.default_rng(0), "fine", 60, 5)
    table.iloc[20:24] = table.iloc[:4].to_numpy()
    data = ff.Dataset(table, np.arange(60) % 2, groups=np.arange(60) // 20)
    splits = ff.splits(data, 3)
    assert len(splits) == 3
    assert not any(len(table.iloc[train].merge(table.iloc[test])) for train, test in splits)


def test_a_test_table_keeps_its_own_shares_after_interpolated_training_rows_are_left_out():
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(220, 8))
    starts, ends = generator.integers(200, 210, 180), generator.integers(210, 220, 180)
    cells = np.vstack([cells, cells[starts] + generator.random((180, 1)) * (cells[ends] - cells[starts])])
    test = generator.normal(size=(100, 8)), np.arange(100) < 10
    assert len(data := ff.Dataset(cells, np.arange(400) >= 200)) == 220
    assert ff.evaluate(MEMORISER, data, test=test, checks=False).baseline == pytest.approx(0.1)


def test_a_scale_that_ends_in_a_word_is_read_as_categories_with_a_note(tmp_path):
    rows = (f"{['2', '3', '4', 'more'][row % 4]},{row % 7}.5,{'ab'[row % 2]}\n" for row in range(40))
    (tmp_path / "cars.csv").write_text("doors,length,class\n" + "".join(rows))
    data = ff.read_table(tmp_path / "cars.csv")
    assert data.column_names == ("doors=2", "doors=3", "doors=4", "doors=more", "length")
    assert any('"doors" has "more" among its numbers' in note for note in data.notes)
