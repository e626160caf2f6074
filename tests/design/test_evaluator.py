import math

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.spies import Counting
from tests.tables import blobs, mixed

X, y = blobs()


def test_forward_to_the_end_asks_for_each_of_its_sets_once():
    criterion = Counting()
    steps = ff.System("forward").extraction.propose(ff.Dataset(X, y), criterion)
    assert len(criterion.asked) == len(set(criterion.asked)) == steps[-1].evaluations == 6 * 7 // 2


def test_ties_go_to_the_earlier_column_even_if_rounding_differs():
    criterion = Counting(lambda columns: 1 + 1e-14 * max(columns))
    assert ff.System("forward(size=3)", criterion, "lda").fit(X, y).support == [0, 1, 2]


def test_a_nan_ranks_last():
    criterion = Counting(lambda columns: math.nan if 0 in columns else -sum(columns))
    recognizer = ff.System("forward", criterion, "lda").fit(X, y)
    assert [each.features for each in recognizer.path][-1] == ("x2", "x3", "x4", "x5", "x6")


def test_nan_for_every_subset_is_an_error():
    with pytest.raises(ff.FourfoldError, match="counting gave NaN for every subset"):
        ff.System("forward", Counting(lambda columns: math.nan)).fit(X, y)


def test_required_features_are_in_every_candidate():
    assert all(
        {"wind", "soil"} <= set(each.features)
        for each in ff.System.named("quick").fit(*mixed(), require=["wind", "soil"]).path
    )


def test_the_columns_of_a_text_feature_are_scored_together():
    criterion = Counting()
    ff.System("forward", criterion, "lda").fit(*mixed())
    assert {len(set(columns) & {1, 2, 3, 4}) for columns in criterion.asked} == {0, 4}


def test_default_sizes_are_all_up_to_30_then_sparser_and_last_every_feature():
    keys = [each.key for each in ff.System(discriminant="lda").fit(*blobs(200, 150)).path]
    assert keys == [*range(1, 31), 42, 59, 150]


def test_a_target_stops_at_the_first_set_that_reaches_it():
    recognizer = ff.System("forward(target=11)", Counting(), "lda").fit(X, y)
    assert (recognizer.support, recognizer.picked.key) == ([3, 4, 5], "target")


def test_a_wide_random_text_feature_does_not_win_by_its_width(real):
    sonar = real("sonar")
    frame = pd.DataFrame(sonar.X, columns=sonar.features)
    kept = 0
    for seed in range(10):
        frame["random"] = [f"level {each}" for each in np.random.default_rng(seed).integers(20, size=len(frame))]
        kept += "random" in ff.System("forward(size=10)", "wilks", "lda").fit(frame, sonar.labels).features
    assert kept <= 1


@pytest.mark.parametrize("b", ["wilks", "wilks(ridge=3)", "mahalanobis", "bhattacharyya"])
@pytest.mark.parametrize("chosen", [(), (0,), (1, 0)])
def test_adding_categories_in_a_batch_scores_as_the_plain_path_does(b, chosen):
    frame, labels = mixed()
    data = ff.Dataset(frame.assign(twin=frame["colour"].fillna("none") + "ish", half=frame["size"] > 1), labels)
    criterion = ff.System("forward", b).feature_criterion
    others = [feature for feature in range(len(data.features)) if feature not in chosen]
    plain = [ff.Evaluator(data, criterion).score([*chosen, feature]) for feature in others]
    assert ff.Evaluator(data, criterion).additions(chosen, others) == pytest.approx(plain, rel=1e-5)
