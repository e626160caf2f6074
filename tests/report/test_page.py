import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import fourfold as ff
from fourfold.report import plots
from tests.tables import blobs, mixed

FRAME, LABELS = mixed()
ODD = "<script>$x^$ & _é"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text())
        self.pictures = [
            "".join(ElementTree.fromstring(base64.b64decode(link.partition(",")[2])).itertext()) for link in self.links
        ]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def finding():
    frame = FRAME.rename(columns={"size": ODD})
    return ff.study(
        ff.System.named("quick"), frame, np.where(LABELS == "elm", f"_{ODD}", LABELS), repeats=1, costs=[1, 2, 3, 4]
    )


def test_the_page_of_a_finding_is_whole_and_keeps_names_as_text(finding, tmp_path):
    ff.write_report(finding, tmp_path / "page.html", title=ODD)
    page = Page(tmp_path / "page.html")
    assert (len(page.links), "script" in page.tags) == (8, False)
    assert all(link.startswith("data:image/svg+xml") for link in page.links)
    assert sum(ODD in picture for picture in page.pictures) == 6
    order = [
        f"Expect about {finding.result.error:.1%}",
        "moves the decision",
        "How many measurements",
        "How often each",
        "best plane",
        finding.recognizer.formula(),
    ]
    assert sorted(order, key=page.text.index) == order


@pytest.mark.parametrize(
    ("system", "table"),
    [
        (ff.System("stepwise(1e-200)"), blobs()),
        (ff.System("forward(size=1)", None, "phi"), blobs(classes=2)),
        (ff.System("phi_terms(search=forward(max_size=4))", None, "lda"), mixed()),
        (ff.System("all", None, "lda(0.5)"), blobs(30, 100, classes=2)),
        (ff.System("forward(size=3)", None, "lda"), blobs(600, 3, classes=45)),
    ],
    ids=["no feature", "one feature", "terms", "wide", "many classes"],
)
def test_any_finding_has_a_page(system, table, tmp_path):
    ff.write_report(ff.study(system, *table, cv=2, repeats=1), tmp_path / "page.html")
    assert "decided as" in "".join(Page(tmp_path / "page.html").pictures)


def test_the_page_of_a_comparison_has_intervals_fronts_and_ranks(tmp_path):
    comparison = ff.compare({ODD: ff.System(discriminant="lda")}, {ODD: blobs(), "b": blobs(seed=1)}, cv=2, repeats=1)
    ff.write_report(comparison, tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert ("script" in page.tags, [ODD in picture for picture in page.pictures]) == (False, [True] * 3)
    assert ("mean rank" in page.pictures[0], "measurements" in page.pictures[1]) == (True, True)


def test_the_plots_draw_the_figures_on_the_axes_given(finding):
    def axes():
        return Figure().subplots()

    path = pd.DataFrame([(len(each.features), each.estimate) for each in finding.recognizer.path]).groupby(0).min()
    assert plots.error_against_size(finding.recognizer, axes()).lines[0].get_ydata() == pytest.approx(
        path[1].to_numpy()
    )
    widths = [bar.get_width() for bar in plots.frequencies(finding.result, ax=axes()).patches]
    assert widths == [share for share in finding.result.frequencies.values() if share]
    cells = [float(text.get_text()) for text in plots.confusion(finding.result, axes()).texts]
    assert cells == finding.result.confusion.ravel().tolist()


def test_the_effect_of_a_feature_is_its_partial_dependence():
    X, y = blobs(120, 2)
    recognizer = ff.System("all", None, "qda").fit(X, y)
    at, drawn = plots.effect(recognizer, ff.Dataset(X, y), "x2", Figure().subplots()).lines[1].get_data()
    assert drawn == pytest.approx(
        [recognizer.predict_proba(np.column_stack([X[:, 0], [each] * 120]))[:, 1].mean() for each in at]
    )


def test_results_show_as_html_in_a_notebook(finding):
    for shown in (finding, finding.result, finding.recognizer):
        html = shown._repr_html_()
        assert "&lt;script&gt;" in html
        assert not re.search(r"<script|\$x", html)


def test_the_plot_of_an_effect_has_a_line_for_a_blank_that_the_rule_uses():
    generator = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = np.where(generator.random((400, 1)) < 0.1 + 0.5 * y[:, None], np.nan, generator.normal(size=(400, 1)))
    data = ff.Dataset(X, y, use_blanks=True, groups=False)
    recognizer = ff.System("all", None, "additive").fit(data)
    level = plots.effect(recognizer, data, "x1", Figure().subplots(), typical=True).lines[-1].get_ydata()[0]
    assert level == pytest.approx(0.6 / 0.7, abs=0.06)
