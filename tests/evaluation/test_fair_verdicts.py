"""What `fit` and `score` say stays true for a rare class, a table of counts and a new batch."""

import numpy as np
import pandas as pd

import fourfold as ff

QUICK = "--system", "quick", "--repeats", 1


def shifted(ill, well, shift, seed):
    y = np.repeat([1, 0], [ill, well])
    X = np.random.default_rng(seed).normal(size=(len(y), 2)) + shift * y[:, None]
    return pd.DataFrame(X, columns=["a", "b"]).assign(label=y).sample(frac=1, random_state=seed)


def test_a_rare_class_is_not_unusual_for_being_rare():
    table = shifted(30, 10_000, 4, 0)
    recognizer = ff.System("all", None, "lda").fit(table[["a", "b"]], table["label"])
    fresh = shifted(500, 0, 4, 1)[["a", "b"]]
    assert np.mean(recognizer.assess(fresh).status == "unusual") < 0.01
    assert np.mean(recognizer.assess(fresh * 10).status == "unusual") > 0.99


def test_score_blames_a_model_for_a_shift_but_not_for_other_class_shares(command):
    shifted(100, 900, 1.2, 0).to_csv("old.csv", index=False)
    command("fit", "old.csv", *QUICK, "--out", "model")
    shifted(500, 500, 1.2, 1).to_csv("enriched.csv", index=False)
    said = command("score", "model", "enriched.csv").out
    assert "The classes have other shares" in said
    assert "It does not do clearly worse" in said
    shifted(500, 500, 0.3, 1).to_csv("milder.csv", index=False)
    assert "It does clearly worse" in command("score", "model", "milder.csv").out


def test_a_test_table_of_counts_is_described_by_its_cases(command):
    counts = {"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4, "n": [90, 60, 30, 20, 10, 40, 70, 80], "label": [0] * 4 + [1] * 4}
    pd.DataFrame(counts).to_csv("old.csv", index=False)
    pd.DataFrame(counts | {"n": [80, 70, 20, 30, 20, 30, 60, 95]}).to_csv("new.csv", index=False)
    said = command("fit", "old.csv", *QUICK, "--weights", "n", "--test", "new.csv").out
    assert "a separate test table of 8 rows, which count 405 cases" in said


def test_the_error_on_a_new_batch_is_not_claimed_for_the_saved_model(command):
    generator = np.random.default_rng(0)
    site = np.arange(240) % 6
    X = generator.normal(size=(240, 3)) + generator.normal(size=(6, 3))[site]
    table = pd.DataFrame(X, columns=list("abc")).assign(site=np.array(list("PQRSTU"))[site], label=site % 2)
    table.to_csv("sites.csv", index=False)
    said = command("fit", "sites.csv", *QUICK, "--out", "model").out
    assert "That takes a rule designed for them" in said
    assert "the error on each group while it was held out" in said
    table.assign(site="V").to_csv("elsewhere.csv", index=False)
    said = command("score", "model", "elsewhere.csv").out
    assert "240 cases with no usable value" in said
    assert "never sure enough" not in said
