import json

import numpy as np
import pytest

import fourfold as ff


def columns(data, *names):
    return data.X[:, [data.features.index(name) for name in names]].T


def test_xor_is_decided_by_the_signs_of_two_features_among_the_noise():
    data = ff.read_table("synthetic:xor(noise=50)")
    first, second = columns(data, "relevant_1", "relevant_2")
    assert (data.X.shape, data.relevant) == ((400, 52), (("relevant_1",), ("relevant_2",)))
    assert np.array_equal(data.labels == "yes", first * second < 0)
    assert "relevant_1" not in data.features[:2]


def test_linear_is_decided_by_a_sum_but_for_the_flipped_share():
    data = ff.read_table("synthetic:linear(relevant=2, rows=5000, noise=1, flip=0.1)")
    by_rule = columns(data, "relevant_1", "relevant_2").sum(axis=0) > 0
    assert np.mean(by_rule != (data.labels == "yes")) == pytest.approx(0.1, abs=0.015)


def test_a_redundant_feature_is_a_near_copy():
    data = ff.read_table("synthetic:redundant")
    assert data.relevant[2] == ("relevant_3", "copy_1_of_3", "copy_2_of_3")
    assert np.corrcoef(columns(data, *data.relevant[2]))[0, 1:] == pytest.approx(1.01**-0.5, abs=0.002)


def test_the_seed_decides_the_rows_and_another_seed_is_a_test_table(command):
    first, again, other = (ff.read_table(f"synthetic:linear(seed={seed})").X for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.isin(first, other).any()
    ran = command("fit", "synthetic:linear", "-u", "lda", "--size", 5, "--test", "synthetic:linear(seed=1)", "--json")
    assert json.loads(ran.out)["error"] < 0.06


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("xo", 'Did you mean "xor"'),
        ("xor(nois=3)", 'Did you mean "noise"'),
        ("xor(noise=-1)", "whole number from 0"),
        ("xor(flip=0.7)", "from 0 to 0.5"),
        ("xor(50)", "Write it as"),
        ("xor(noise=5", "Write it as"),
        ("xor(noise=5, noise=6)", "twice"),
        ("xor(noise=999999999)", "the limit"),
    ],
)
def test_a_bad_name_or_setting_is_refused_with_its_cause(text, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.read_table(f"synthetic:{text}")
