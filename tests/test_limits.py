"""The limits of docs/limits.md that no other test reaches."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff


def test_a_thousand_classes_work_and_more_are_refused():
    labels = np.arange(3003) // 3
    X = labels[:, None] + 0.01 * np.random.default_rng(0).normal(size=(3003, 2))
    assert ff.System("all", None, "lda").fit(X[:3000], labels[:3000]).predict(X[:3000:3]).tolist() == list(range(1000))
    with pytest.raises(ff.FourfoldError, match="1,001 classes, and the limit is 1,000"):
        ff.Dataset(X, labels)


def test_a_text_feature_of_over_ten_thousand_levels_is_refused():
    frame = pd.DataFrame({"word": [f"w{row // 2}" for row in range(20_002)]})
    with pytest.raises(ff.FourfoldError, match='"word" has 10,001 levels, and the limit is 10,000'):
        ff.System.named("quick").fit(frame, np.arange(20_002) % 2, groups=False)
