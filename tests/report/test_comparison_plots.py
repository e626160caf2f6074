import base64
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import fourfold as ff
from fourfold.evaluation.significance import cliques, nemenyi_difference
from fourfold.report import plots
from tests.tables import blobs

QUICKLY = {"cv": 2, "repeats": 1, "checks": False}


def bars(ax):
    return [tuple(line.get_xdata()) for line in ax.lines if line.get_gid() == "bar"]


@pytest.mark.parametrize(("systems", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_the_tabulated_q(systems, q):
    assert nemenyi_difference(systems, 14) == pytest.approx(q * np.sqrt(systems * (systems + 1) / 84), abs=1e-3)


@pytest.mark.parametrize(
    ("differing", "expected"),
    [("", ["abcd"]), ("ad", ["abc", "bcd"]), ("bc", ["ab", "cd"]), ("ab ac ad", ["bcd"]), ("ab bc cd", [])],
)
def test_a_bar_is_a_longest_run_that_holds_no_pair_that_differs(differing, expected):
    assert cliques("abcd", lambda first, second: first + second in differing.split()) == expected


def test_the_bars_join_what_each_test_cannot_tell_apart():
    twins = dict.fromkeys("ab", ff.System("forward(size=1)", None, "lda"))
    tables = [f"synthetic:linear(rows=200, noise=0, relevant=3, seed={seed})" for seed in range(8)]
    comparison = ff.compare(twins | {"c": ff.System("forward(size=3)", None, "lda")}, tables, **QUICKLY)
    assert comparison.ranking.mean_ranks == {"c": 1, "a": 2.5, "b": 2.5}
    assert bars(plots.critical_difference(comparison, ax=Figure().subplots())) == [(2.5, 2.5)]
    # The critical difference of 3 systems on 8 tables is 1.17.
    assert bars(plots.critical_difference(comparison, "nemenyi", Figure().subplots())) == [(2.5, 2.5)]


def test_a_figure_names_its_table_explains_its_marks_and_numbers_each_size_apart():
    comparison = ff.compare("lewis", {"a $x$": blobs(60, 3)}, sizes=[1, 2], **QUICKLY)
    ax = plots.errors(comparison, ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_yticklabels()][:3] == ["1. lewis at 1", "1. lewis at 2", "all features"]
    assert "reference" in [text.get_text() for text in ax.get_legend().get_texts()]
    assert ax.get_title() == plots.errors_by_size(comparison, ax=Figure().subplots()).get_title() == r"a \$x\$"
    with pytest.raises(ff.FourfoldError, match=r"by_size\[1\]"):
        plots.critical_difference(comparison)


def test_each_system_is_a_line_through_its_errors_at_each_size():
    systems = {name: ff.System("forward", "wilks", name) for name in ("lda", "knn")}
    X, y = blobs(90, 4)
    ax = plots.errors_by_size(ff.compare(systems, (X, y), sizes=[3, 1, 9], **QUICKLY), ax=Figure().subplots())
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()][:3] == ["lda", "knn", "all features"]
    for line, system in zip(ax.lines, systems.values(), strict=False):
        errors = [ff.evaluate(system, X, y, size=size, **QUICKLY).error for size in (1, 3)]
        np.testing.assert_allclose(line.get_xydata(), [(1, errors[0]), (3, errors[1]), (9, np.nan)])


def test_the_page_has_the_diagram_the_lines_and_every_column(tmp_path):
    tables = ["synthetic:linear(noise=1)", "synthetic:xor(noise=1)"]
    ff.write_report(ff.compare("lewis", tables, sizes=[1, 2], metrics="mcc", **QUICKLY), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    pictures = b"".join(base64.b64decode(each) for each in re.findall('base64,([^"]+)', page)).decode()
    assert (pictures.count("mean rank over 2 tables"), pictures.count("number of features")) == (2, 2)
    assert [page.count(f">{name}</th>") for name in ("MCC", "feature recall", "error", "front")] == [4] * 4


def test_a_plot_says_what_the_comparison_lacks():
    comparison = ff.compare("lewis", blobs(), **QUICKLY)
    with pytest.raises(ff.FourfoldError, match="Give sizes"):
        plots.errors_by_size(comparison)
    with pytest.raises(ff.FourfoldError, match="fewer than two tables"):
        plots.critical_difference(comparison)


def test_the_mean_ranks_are_drawn_where_they_are():
    systems = {"one": ff.System("forward(size=1)", "wilks", "lda"), "all": ff.System("all", None, "lda")}
    comparison = ff.compare(systems, ["sample:iris", "sample:wine"], **QUICKLY)
    drawn = [line.get_xdata()[0] for line in plots.mean_ranks(comparison, Figure().subplots()).lines]
    assert drawn == list(comparison.ranking.mean_ranks.values())


def test_the_error_is_drawn_against_the_price_of_each_candidate():
    recognizer = ff.System("forward", "wilks", "lda").fit(ff.read_table("sample:iris"), costs=[10] * 4)
    ax = plots.error_against_price(recognizer, Figure().subplots())
    prices = {price for line in ax.lines for price in line.get_xdata()}
    assert {10, 20} <= prices
