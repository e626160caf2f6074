"""The calculator, driven in one run of headless Chromium, answers as the recognizer does."""

import html
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import fourfold as ff
from tests.export.runners import cells
from tests.export.test_decisions import FAMILIES, NAMES, hostile

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

MARKUP = "</script><img src=x onerror=alert(1)><!--"
RENAMED = {NAMES[1]: MARKUP, NAMES[2]: "&amp; {script}"}
PLAIN = [f"{t} {u}" for t, u in FAMILIES if u != "sequential"]
STAGED = ["staged", "all sequential"]


def table(rows, seed):
    frame, y = hostile(rows, seed)
    return frame.rename(columns=RENAMED).replace("NULL", MARKUP), np.char.add(y, MARKUP)


def new_cases():
    frame = table(15, seed=1)[0]
    frame.iloc[0] = None
    frame.iloc[1, -1] = "unseen"
    frame.iloc[2, 0] = 500
    frame.iloc[3, :4] = [4, np.nan, -4, 4]
    frame.iloc[4, :3] = np.nan
    frame.iloc[12:, 0] = [9999, -77, 40]
    return cells(frame).to_dict("records")


CASES = new_cases()


@pytest.fixture(scope="module")
def models():
    X, y = table(150, seed=0)
    lda = ff.System("all", None, "lda")
    coded = X.copy()
    coded.iloc[:9, 0] = [9999] * 6 + [-77] * 2 + [300]
    return {f"{t} {u}": ff.System(t, None, u).fit(X, y, use_blanks=True) for t, u in FAMILIES} | {
        "abstains": lda.fit(X, y, abstain=0.05),
        "codes": ff.System("all", None, "logistic", robust=True).fit(coded, y, missing=-77),
        "threshold": lda.fit(X, y == min(y), positive=False, sensitivity=0.9),
        "staged": lda.fit(X, y, staged=True),
        "points": ff.System("points.conditions(size=4)", None, "points.points(conditions=30)").fit(X, y == min(y)),
    }


@pytest.fixture(scope="module")
def shown(chromium, models, tmp_path_factory):
    jobs = {name: (model.export("html"), CASES) for name, model in models.items()}
    jobs["typing"] = jobs["all lda"][0], [CASES[5] | {MARKUP: text} for text in ("1.5", " 1,5", "1,500", "0x1", "3 kg")]
    data = json.dumps(list(jobs.values())).replace("<", "\\u003c")
    driver = Path(__file__).with_name("drive_calculators.js").read_text()
    folder = tmp_path_factory.mktemp("calculators")
    (folder / "all.html").write_text(f"<!doctype html><body><script>const jobs = {data};\n{driver}</script>")
    # Chromium's sandbox cannot start as root, or in most containers.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [chromium, *flags, f"--user-data-dir={folder / 'profile'}", (folder / "all.html").as_uri()]
    page = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=300).stdout
    return dict(zip(jobs, json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL)[1])), strict=True))


def assert_shows(page, status, predicted, probabilities):
    assert page["status"] == f"Status: {status}."
    assert page["class"] == ("No answer" if status == "empty" else "No call" if predicted is None else str(predicted))
    assert [value for _, value in page["probabilities"]] == pytest.approx(probabilities, abs=1e-8)


@pytest.mark.parametrize("name", [*PLAIN, "abstains", "codes", "points", "threshold"])
def test_the_class_probabilities_and_status_are_those_of_assess(models, shown, name):
    for case, page in zip(CASES, shown[name], strict=True):
        found = models[name].assess(case)
        given = found.probabilities is not None and found.status[0] != "empty"
        assert_shows(page, found.status[0], found.predicted[0], found.probabilities[0].tolist() if given else [])
        if found.status[0] == "unusual":
            assert f"Check: {', '.join(np.array(models[name].features)[found.unusual[0]])}." in page["reason"]


def test_a_threshold_is_shown_and_parts_the_classes(shown):
    for page in (page for page in shown["threshold"] if page["probabilities"]):
        threshold = float(re.fullmatch(r'It decides "False" above ([\d.]+)%\.', page["threshold"])[1]) / 100
        assert (page["probabilities"][0][1] > threshold) == (page["class"] == "False")
    assert not any(page["threshold"] for page in shown["points"])


def test_the_cases_have_every_status(shown):
    statuses = {page["status"] for page in shown["abstains"]}
    assert statuses == {f"Status: {status}." for status in ("empty", "unusual", "unsure", "filled", "ok")}


@pytest.mark.parametrize("name", STAGED)
def test_a_model_in_stages_asks_for_what_next_asks_for(models, shown, name):
    for case, page in zip(CASES, shown[name], strict=True):
        known = {}
        while (step := models[name].next(known, [each for each in known if known[each] is None])).measure:
            known |= {feature: case[feature] for feature in step.measure}
        assert page["asked"] == list(known)
        assert_shows(page, step.status, step.predicted, list((step.probabilities or {}).values()))
    assert len({len(page["asked"]) for page in shown[name]}) > 1


@pytest.mark.parametrize("name", PLAIN)
def test_the_contributions_are_the_weights_of_why(models, shown, name):
    for case, page in zip(CASES[5:12], shown[name][5:12], strict=True):
        for reason in models[name].why(case)[0]:
            assert dict(page["contributions"])[reason.feature] == pytest.approx(reason.weight, abs=1e-6)


def test_a_points_score_shows_the_points_of_each_feature(models, shown):
    model = models["points"]
    for case, page in zip(CASES[5:], shown["points"][5:], strict=True):
        earned = list(zip(model.terms, model.transform(case)[0] * model.rule.points, strict=True))
        expected = {name: sum(points for term, points in earned if term.startswith(name)) for name in model.features}
        assert dict(page["contributions"]) == expected


def test_names_and_labels_stay_text(models, shown):
    page = shown["all lda"][5]
    assert page["asked"] == list(CASES[5])
    assert [label for label, _ in page["probabilities"]] == models["all lda"].classes.tolist()
    assert page["elements"] == 1


def test_a_decimal_comma_is_read_and_what_is_no_clear_number_gets_no_answer(shown):
    point, comma, *wrong = shown["typing"]
    assert comma["probabilities"] == point["probabilities"] != []
    assert [(page["class"], page["probabilities"]) for page in wrong] == [(f"Not a number: {MARKUP}", [])] * 3
