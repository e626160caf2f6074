"""Slips that once gave a wrong result in silence, or a message about something else."""

import attrs
import numpy as np
import pytest

import fourfold as ff


@attrs.frozen
class Transposed:
    name = "transposed"

    def fit(self, data):
        return self

    def scores(self, X):
        return np.zeros((3, len(X)))


def test_a_mask_is_not_taken_for_positions():
    with pytest.raises(ff.FourfoldError, match="not a mask"):
        ff.Subset(np.array([False, False, True, True]))


def test_transposed_scores_are_refused(real):
    with pytest.raises(ff.FourfoldError, match=r"shape \(3, 150\) for 150 rows"):
        ff.System("all", None, Transposed()).fit(real("iris")).predict(real("iris"))


def test_a_table_that_was_not_read_and_swapped_arguments_are_named(real):
    with pytest.raises(ff.FourfoldError, match="Read it first"):
        ff.System().fit("sample:iris")
    with pytest.raises(ff.FourfoldError, match="first argument must be a System"):
        ff.study(real("iris"), ff.System())
