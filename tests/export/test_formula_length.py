import attrs
import numpy as np
import pytest

import fourfold as ff


@ff.record("tests.OneScoreShort")
class OneScoreShort:
    def scores(self, X):
        return np.column_stack([-X[:, 0], 0 * X[:, 0], X[:, 0]])

    def formula(self, pen, inputs):
        return [f"-{inputs[0]}", "0"]


@attrs.frozen
class Forgetful:
    """A discriminant whose formula leaves out the last class."""

    name = "forgetful"

    def fit(self, data):
        return OneScoreShort()


def test_a_formula_that_leaves_out_a_class_is_refused_by_the_name_of_its_part():
    recognizer = ff.System("forward(size=1)", "wilks", Forgetful()).fit(ff.read_table("sample:iris"))
    for write in (recognizer.formula, lambda: recognizer.export("python")):
        with pytest.raises(ff.FourfoldError, match=r"forgetful is wrong.* 3 classes, but it returns 2"):
            write()
