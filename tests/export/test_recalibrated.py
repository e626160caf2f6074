"""The exports of a recalibrated model decide as it does."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

POINTS = ff.System("points.conditions(size=4)", None, "points.points(conditions=30)")
LOGISTIC = ff.System("all", None, "logistic")
KINDS = {
    "points": (POINTS, [0], {"positive": "0"}),
    "points with a threshold": (POINTS, [0], {"positive": "1", "sensitivity": 0.7}),
    "a threshold": (LOGISTIC, [0], {"positive": "0", "specificity": 0.9}),
    "three classes": (LOGISTIC, [-1, 1], {}),
}


def cohort(seed, shift, cuts):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(300, 3)), columns=["a", "b", "c"])
    return frame, np.digitize(frame.sum(axis=1) + shift + random.logistic(size=300), cuts).astype(str)


@pytest.fixture(scope="module")
def models():
    found = {}
    for name, (system, cuts, options) in KINDS.items():
        before = system.fit(*cohort(0, 0, cuts), **options)
        found[name] = before.recalibrated(*cohort(1, -1.5, cuts), groups=np.arange(300) // 3)
    return found


@pytest.mark.parametrize("run", ["c", "python", "sqlite", "onnx"], indirect=True)
def test_an_export_decides_as_the_recalibrated_model_does(models, run):
    frame = cohort(2, 0, [0])[0]
    for name, model in models.items():
        assert run(model, frame) == model.predict(frame).tolist(), name
