"""Designing within a limit on flash."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.tables import blobs

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, Y = blobs(300, 12, apart=0.4)
SYSTEM = ff.System("forward", "wilks", "lda", "error(pick=best)")


def test_the_pick_is_the_best_candidate_that_fits():
    free = SYSTEM.fit(X, Y)
    sizes = {size: SYSTEM.fit(X, Y, size=size, calibrate=True).flash for size in range(1, 13)}
    limit = sizes[3]
    assert free.flash > limit
    limited = SYSTEM.fit(X, Y, flash=limit)
    fitting = [each.estimate for each in free.path if sizes[each.key] <= limit]
    assert limited.flash <= limit
    assert limited.picked.estimate == min(fitting)


def test_every_fold_keeps_to_the_limit_and_all_the_features_are_rated_without_it():
    limit = SYSTEM.fit(X, Y, size=2, calibrate=True).flash
    finding = ff.study(SYSTEM, X, Y, flash=limit, repeats=1, checks=False)
    assert max(finding.result.sizes) <= 2
    assert max(row.size for row in finding.sizes) == 2
    assert finding.result.error > finding.unselected.error


@pytest.mark.parametrize(("code", "count", "is_marked"), [("site {}".format, 9, True), (int, 30, False)])
def test_a_batch_that_the_study_finds_does_not_take_the_model_over_the_limit(code, count, is_marked):
    generator = np.random.default_rng(0)
    sites = generator.integers(count, size=len(Y))
    y = np.where(generator.random(len(Y)) < 0.8, sites % 3, Y)
    frame = pd.DataFrame(X[:, :2] + 2 * generator.normal(size=(count, 2))[sites]).add_prefix("c")
    frame["site"] = [code(each) for each in sites]
    system = ff.System("all", None, "lda")
    with pytest.raises(ff.FourfoldError, match="the smallest needs") as caught:
        system.fit(frame, y, flash=100, groups=False)
    limit = int(re.search(r"needs ([\d,]+)", str(caught.value))[1].replace(",", ""))
    recognizer = ff.study(system, frame, y, flash=limit, groups=False, repeats=1).recognizer
    assert recognizer.flash <= limit
    assert (recognizer.batch and recognizer.batch.column) == ("site" if is_marked else None)
    assert any('does not mark a case with a new "site"' in note for note in recognizer.notes) != is_marked


def test_trees_shrink_to_fit():
    y = (X[:, 0] > np.median(X[:, 0])) ^ (X[:, 1] > np.median(X[:, 1]))
    system = ff.System("all", None, "boosted_trees")
    assert system.fit(X[:, :2], y).flash > 3500
    recognizer = system.fit(X[:, :2], y, flash=3500)
    assert recognizer.flash <= 3500
    assert np.mean(recognizer.predict(X[:, :2]) == y) > 0.9


def test_if_nothing_fits_the_message_gives_a_size_that_does():
    with pytest.raises(ff.FourfoldError, match="No model fits in 512 bytes") as caught:
        SYSTEM.fit(X, Y, flash="0.5K")
    least = int(re.search(r"needs ([\d,]+)", str(caught.value))[1].replace(",", ""))
    assert SYSTEM.fit(X, Y, flash=least).flash == least


def test_the_command_gives_the_size_in_its_json(command):
    ran = command(
        "fit", "sample:iris", "--system", "quick", "--flash", "3KB", "--repeats", "1", "--json", "--out", "model"
    )
    assert json.loads(ran.out)["flash"] == ff.load("model").flash <= 3072


@pytest.mark.parametrize("flash", ["lots", 0, -5, True, "16 G"])
def test_a_limit_that_is_no_size_is_refused(flash):
    with pytest.raises(ff.FourfoldError, match="must be a number of bytes"):
        SYSTEM.fit(X, Y, flash=flash)


def test_a_rule_that_cannot_be_exported_is_refused_by_name():
    with pytest.raises(ff.FourfoldError, match=r"knn.* cannot be exported"):
        ff.System("all", None, "knn").fit(X, Y, flash="16K")
