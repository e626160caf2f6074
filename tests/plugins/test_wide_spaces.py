"""What a design leaves untried where the columns are many."""

import numpy as np
import pandas as pd

import fourfold as ff
from fourfold.data.training import TrainingSet

LINEAR_OR_QUADRATIC = "gaussian(pooling=choose(1, 0.5), shrinkage=0.4)"


def gaussian_classes(rows, columns, informative, apart=1.5, spread=1.0):
    generator = np.random.default_rng(0)
    y = np.arange(rows) % 2
    X = generator.normal(size=(rows, columns)) * np.where(y == 1, spread, 1)[:, None]
    X[:, :informative] += apart * y[:, None]
    return ff.Dataset(X, y)


def steps(search, data):
    system = ff.System(search, "wilks", "lda")
    return system.extraction.propose(data.view, system.feature_criterion)


def tried(search, data):
    """The widths at which the linear rule was judged, and those of the quadratic one."""
    candidates = ff.System(search, "wilks", LINEAR_OR_QUADRATIC).design(TrainingSet(data)).candidates
    quadratic = {each.width for each in candidates if "0.5" in each.discriminant}
    return {each.width for each in candidates if "0.5" not in each.discriminant}, quadratic


def test_a_path_that_has_only_noise_left_goes_from_the_largest_size_of_a_menu_to_all_the_features():
    data = gaussian_classes(1000, 400, informative=3)
    short = steps("forward", data)
    whole = {step.key: step.extractor.columns for step in steps("forward(max_size=400)", data)}
    assert [step.key for step in short[-2:]] == [227, 400]
    assert all(step.extractor.columns == whole[step.key] for step in short[:-1])
    assert sorted(short[-1].extractor.columns) == list(range(400))
    assert list(whole) == list(range(1, 401))


def test_a_path_goes_on_while_features_still_add_more_than_chance():
    generator = np.random.default_rng(0)
    y = np.arange(6000) % 20
    X = generator.normal(size=(6000, 330)) + 0.15 * generator.normal(size=(20, 330))[y]
    assert [step.key for step in steps("forward", ff.Dataset(X, y))[-3:]] == [227, 318, 330]


def test_a_quadratic_rule_that_is_clearly_behind_is_not_tried_on_many_columns():
    linear, quadratic = tried("forward", gaussian_classes(1500, 300, informative=3, apart=1))
    assert linear - quadratic == {300}


def test_a_quadratic_rule_is_tried_on_many_columns_where_the_classes_differ_in_spread():
    linear, quadratic = tried("forward", gaussian_classes(600, 300, informative=0, spread=1.3))
    assert 300 in quadratic
    assert linear == quadratic


def test_quadratic_rules_with_no_linear_one_beside_them_are_always_tried():
    system = ff.System("forward", "wilks", "gaussian(pooling=choose(0.5, 0.1), shrinkage=0.4)")
    candidates = system.design(TrainingSet(gaussian_classes(600, 300, informative=3))).candidates
    assert sum(each.width == 300 for each in candidates) == 2


def test_numbers_that_differ_in_spread_keep_the_quadratic_rule_behind_text_of_many_levels():
    generator = np.random.default_rng(0)
    y = np.arange(2000) % 2
    words = generator.integers(100, size=(2000, 3))
    text = [[f"level {code}" for code in row] for row in words]
    numbers = generator.normal(size=2000) * (1 + 4 * y)
    with_number = ff.Dataset([[*row, number] for row, number in zip(text, numbers, strict=True)], y)
    assert max(tried("forward", with_number)[1]) > 256
    linear, quadratic = tried("forward", ff.Dataset(text, y))
    assert max(quadratic) < 256 < max(linear)


def test_hundreds_of_rare_levels_are_left_to_a_rule_that_is_always_tried():
    frame = pd.DataFrame(np.random.default_rng(0).integers(100, size=(1500, 3))).add_prefix("t").map("v{}".format)
    data = ff.Dataset(frame, np.arange(1500) % 2, groups=False)

    def rules_by_size(*rules):
        candidates = ff.System("individual", "wilks", list(rules)).design(TrainingSet(data)).candidates
        return {size: sum(each.key == size for each in candidates) for size in (1, 2, 3)}

    assert rules_by_size("gaussian(1, 0.4)", "kda(laplace, ridge=1, landmarks=20)", "naive_bayes") == {1: 3, 2: 3, 3: 1}
    assert rules_by_size("gaussian(1, 0.4)", "kda(laplace, ridge=1, landmarks=20)") == {1: 2, 2: 2, 3: 2}
    assert rules_by_size("gaussian(0.5, 0.4)", "lda") == {1: 2, 2: 2, 3: 1}
