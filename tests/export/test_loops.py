"""A plugin's loops and curves are decided alike in every language, and stay short in C."""

import attrs
import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.model.test_formula import by_the_text

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
KNOTS = np.array([-1.0, -0.2, 0.1, 0.8])
HEIGHTS = np.array([2.0, -1.0, 0.5, 3.0])


class WindowStatistics:
    def transform(self, X):
        steps = np.abs(np.diff(X)).sum(axis=1)
        crossings = (X[:, 1:] * X[:, :-1] < 0).sum(axis=1)
        curved = np.interp(X.mean(axis=1), KNOTS, HEIGHTS)
        tamed = np.tanh(np.arcsinh(X)).sum(axis=1)
        return np.column_stack(
            [X.mean(axis=1), X.std(axis=1), X.min(axis=1), X.max(axis=1), steps, crossings, curved, tamed]
        )

    def formula(self, pen, inputs):
        def last(body, *arrays, start="0"):
            return pen.loop("running", body, *arrays, start=start)[-1]

        mean = pen.define("mean", f"{last(lambda total, x: f'{total} + {x}', inputs)} / {len(inputs)}")
        squares = last(lambda total, x: f"{total} + ({x} - {mean})**2", inputs)
        return [
            mean,
            f"sqrt({squares} / {len(inputs)})",
            last(lambda least, x: f"min({least}, {x})", inputs, start=inputs[0]),
            last(lambda most, x: f"max({most}, {x})", inputs, start=inputs[0]),
            last(lambda total, x, y: f"{total} + abs({x} - {y})", inputs[1:], inputs[:-1]),
            last(lambda total, x, y: f"{total} + ({x} * {y} < 0)", inputs[1:], inputs[:-1]),
            pen.curve("curved", mean, KNOTS, HEIGHTS),
            last(lambda total, x: f"{total} + tanh(asinh({x}))", inputs),
        ]


def windows(width):
    y = np.arange(60) % 3
    X = np.random.default_rng(0).normal(0.3 * y[:, None] - 0.3, 1 + 0.2 * y[:, None], (60, width))
    frame = pd.DataFrame(X).add_prefix("s")
    rule = ff.System("all", None, "lda").fit(WindowStatistics().transform(X), y).rule
    plain = ff.System("all", None, "minimum_distance").fit(frame, y)
    return attrs.evolve(plain, extractor=WindowStatistics(), rule=rule), frame.mask(X > 2.5)


def test_loops_and_curves_are_decided_as_numpy_decides_them(run):
    recognizer, frame = windows(32)
    expected = recognizer.predict(frame).tolist()
    assert len(set(expected)) == 3
    assert run(recognizer, frame) == by_the_text(recognizer.formula(17), frame) == expected


def test_eight_statistics_of_a_window_of_128_samples_are_a_few_kilobytes_of_c():
    assert attrs.evolve(windows(128)[0], profile=None).flash < 5000
