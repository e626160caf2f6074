"""A value that is missing in a fold's test rows, and in none of its training rows."""

import numpy as np
import pytest

import fourfold as ff
from tests.tables import blobs


@pytest.mark.parametrize("discriminant", ["logistic", "additive", "average(logistic, lda)"])
def test_one_missing_value_does_not_spoil_the_calibration(discriminant):
    X, y = blobs(120, 3)
    holed = X.copy()
    holed[0] = np.nan
    system = ff.System("forward", "wilks", discriminant)
    recognizer = system.fit(holed, y, use_blanks=True)
    assert np.isfinite(recognizer.predict_proba(X)).all()
    assert np.mean(recognizer.predict(X) == system.fit(X, y).predict(X)) > 0.9
