import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold_checks.joint_leak import telling_combination

LDA = ff.System("all", None, "lda")


def honest(y, generator):
    """A weak measurement, noise, and text that says nothing."""
    frame = pd.DataFrame(generator.normal(size=(len(y), 3))).add_prefix("m")
    text = {f"t{number}": generator.choice(list("abc"), len(y)) for number in range(14)}
    return frame.assign(m0=frame.m0 + y, **text)


def spread(y, columns, generator, prefix="note", others=("none",)):
    """Each row of class 1 is marked in just one of the columns."""
    marked = np.where(y == 1, generator.integers(columns, size=len(y)), -1)
    return {
        f"{prefix}{column}": np.where(marked == column, "yes", generator.choice(others, len(y)))
        for column in range(columns)
    }


def leak_of(result):
    (caution,) = [each for each in result.cautions if each.kind == "leak"]
    return caution


@pytest.mark.parametrize(("columns", "rows"), [(2, 150), (3, 300), (4, 1000)])
@pytest.mark.parametrize("form", ["text", "numbers"])
def test_columns_that_define_the_class_together_are_named_with_the_error_without_them(columns, rows, form):
    generator, y = np.random.default_rng(columns), np.arange(rows) % 2
    frame, leak = honest(y, generator), spread(y, columns, generator)
    if form == "numbers":
        leak = {name: (cells == "yes").astype(int) for name, cells in leak.items()}
    caution = leak_of(ff.evaluate(LDA, frame.assign(**leak), y, repeats=1))
    assert caution.subjects == tuple(leak)
    assert caution.result.error == ff.evaluate(LDA, frame, y, repeats=1).error
    assert f"Without them, the error is {caution.result.error:.1%}" in caution.message


def test_two_columns_that_spell_four_classes_are_named_though_a_few_labels_are_wrong():
    generator, y = np.random.default_rng(0), np.arange(400) % 4
    frame = honest(y, generator).assign(side=np.where(y % 2, "left", "right"), stage=np.where(y // 2, "late", "early"))
    y[:4] = y[:4][::-1].copy()
    assert leak_of(ff.evaluate(LDA, frame, y, repeats=1)).subjects == ("side", "stage")


def test_columns_of_many_levels_are_named_though_many_combinations_occur_once():
    generator, y = np.random.default_rng(0), np.arange(400) % 2
    leak = spread(y, 3, generator, others=list("abcdef"))
    assert leak_of(ff.evaluate(LDA, honest(y, generator).assign(**leak), y, repeats=1)).subjects == tuple(leak)


def test_leaks_that_hide_behind_another_are_left_out_too():
    generator, y = np.random.default_rng(0), np.arange(300) % 2
    leaks = {"outcome": y, **spread(y, 2, generator), **spread(y, 3, generator, "bill")}
    system = ff.System("forward(size=1)", "wilks", "lda")
    caution = leak_of(ff.evaluate(system, honest(y, generator).assign(**leaks), y, repeats=1))
    assert set(caution.subjects) == set(leaks)
    assert caution.result.error > 0.2


def test_a_leak_is_found_among_a_few_sites():
    generator, y = np.random.default_rng(0), np.arange(300) % 2
    frame = honest(y, generator).assign(**spread(y, 2, generator))
    assert leak_of(ff.evaluate(LDA, frame, y, groups=np.arange(300) // 100, repeats=1)).subjects == ("note0", "note1")


def test_columns_that_only_tell_a_few_subjects_apart_are_no_leak():
    generator, subjects = np.random.default_rng(0), np.arange(400) // 40
    frame = honest(subjects % 2, generator).assign(town=subjects // 3, job=subjects % 3)
    assert ff.evaluate(LDA, frame, subjects % 2, groups=subjects, repeats=1).cautions == ()


@pytest.mark.parametrize("rows", [40, 60, 200])
def test_the_best_of_many_combinations_of_noise_is_no_leak(rows):
    for seed in range(5):
        data = ff.Dataset(np.random.default_rng(seed).integers(3, size=(rows, 100)), np.arange(rows) % 2)
        assert telling_combination(data, np.arange(len(data)), dict.fromkeys(data.features, 1), 0) == []


@pytest.mark.parametrize("name", ["house_votes", "penguins", "colon", "car", "chess", "tic_tac_toe"])
def test_real_tables_of_coarse_columns_have_no_such_leak_even_for_a_perfect_system(shared, name):
    (path,) = (shared / "data").rglob(f"{name}.csv*")
    data = ff.read_table(path, groups=False, categorical=["v2", "v3"] if name == "car" else None)
    assert telling_combination(data, np.arange(len(data)), dict.fromkeys(data.features, 1), 0) == []


def test_scores_that_are_merely_good_together_are_no_leak(shared):
    data = ff.read_table(shared / "data/suite/wisconsin.csv.gz", groups=False)
    assert telling_combination(data, np.arange(len(data)), dict.fromkeys(data.features, 1), error=0.02) == []
