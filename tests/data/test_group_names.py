import numpy as np
import pandas as pd
import pytest

import fourfold as ff

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4))).add_prefix("m")
CLASSES = np.arange(60) % 2
SITES = np.repeat(["west", "north", "south"], 20)


def names_by_row(data):
    return [data.problem.group_names[group] for group in data.groups]


@pytest.mark.parametrize("values", [SITES, np.repeat([30, 7, 12], 20)], ids=["text", "numbers"])
def test_groups_keep_the_names_that_they_were_given(values):
    by_column = ff.Dataset(FRAME.assign(site=values), CLASSES, groups="site")
    by_values = ff.Dataset(FRAME, CLASSES, groups=values)
    for data in (by_column, by_values):
        assert names_by_row(data) == [str(value) for value in values]


def test_subjects_that_share_copied_rows_are_named_together():
    frame = FRAME.copy()
    frame.iloc[6:8] = frame.iloc[:2].to_numpy()
    assert "0 + 1" in ff.Dataset(frame, CLASSES, groups=np.arange(60) // 6).problem.group_names.values()


def test_copies_have_no_names():
    assert ff.Dataset(pd.concat([FRAME] * 2), np.tile(CLASSES, 2)).problem.group_names == {}
