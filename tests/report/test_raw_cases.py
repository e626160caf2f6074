"""What a person reads when the cases are raw."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import fourfold as ff
from fourfold.evaluation.description import cases_by_class
from fourfold.report import plots
from fourfold.report.explanation import explain_model, explain_name
from fourfold.report.finding import errors, what_was_read
from fourfold.report.raw import what_to_record
from fourfold.report.summary import finding_summary

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
Y = np.arange(40) % 2
SHAPE = "y: least distance to shape 2, of 11 samples"
SIGNALS = ff.System("forward(size=2)", "wilks", "lda", receptor="signals(depth=2, filters=0, shapes=6)")


def signals():
    X = np.random.default_rng(0).normal(size=(40, 3, 32))
    X[:, 1, 8:16] += 3 * Y[:, None]
    X[:, 2] = 0
    return ff.Recordings(X, ["x", "y", "z"])


@pytest.fixture(scope="module")
def finding():
    return ff.study(SIGNALS, signals(), Y, repeats=1, require=[SHAPE])


def test_the_cases_and_the_receptor_are_named_and_the_constant_candidates_are_not(finding):
    read = " ".join(what_was_read(finding.data))
    summary = finding_summary(finding)
    for words in (read, summary["methods"], explain_model(finding.recognizer)):
        assert "3 channels (x, y, z) and 32 samples. " in words.replace("\n", " ")
        assert re.search(r"receptor \S*signals\(", words)
    assert "z: " not in read
    assert (summary["channels"], summary["ignored"], summary["receptor"]["samples"]) == (("y",), {}, 32)
    assert what_to_record(finding.recognizer) == ["Record 1 of the 3 channels: y."]


def test_a_receptor_is_explained():
    assert "shapes=300" in explain_name("signals")


def test_a_learned_feature_is_shown_with_the_values_that_the_rule_sees(finding):
    recognizer = finding.recognizer
    values = recognizer.transform(signals())[:, recognizer.terms.index(SHAPE)]
    median = np.median(values[Y == 0])
    assert cases_by_class(finding.result, [SHAPE]).features[0].quartiles[0][1] == pytest.approx(median)
    boxes = plots.feature_by_class(finding.data, SHAPE, Figure().subplots())
    assert boxes.lines[1].get_xdata()[0] == pytest.approx(median)
    curve = plots.effect(recognizer, finding.data, SHAPE, Figure().subplots())
    assert curve.lines[0].get_xdata()[0] == pytest.approx(np.quantile(values, 0.02))


def test_training_cases_in_the_test_are_noticed_though_features_are_learned():
    assert ff.evaluate(SIGNALS, signals(), Y, test=(signals(), Y), checks=False).optimistic


@pytest.mark.parametrize(
    ("features", "ranges", "words"),
    [
        (["level at 910", "level at 920", "level at 1100"], [[1, 1], [2, 2], [20, 20]], "910 to 920 and 1100."),
        (["level at 910, corrected for scatter"], [[0, 31]], "spectrum(scatter=False)."),
    ],
)
def test_the_wavelengths_to_measure_are_named_and_marked(features, ranges, words):
    axis = 900 + 10 * np.arange(32)
    data = ff.Dataset(ff.Recordings(signals().cases[:, 1], axis=axis), Y, require=[f"signal: {f}" for f in features])
    recognizer = ff.System(f"forward(size={len(features)})", "wilks", "lda").fit(data)
    assert what_to_record(recognizer)[-1].endswith(words)
    bars = plots.typical_cases(recognizer, data, Figure()).axes[0].lines[2:]
    assert [bar.get_xdata().tolist() for bar in bars] == axis[np.array(ranges)].tolist()


def test_a_box_is_drawn_around_the_pixels_that_a_feature_reads():
    images = ff.Recordings(np.random.default_rng(0).random((40, 8, 8)), image=(8, 8))
    data = ff.Dataset(images, Y, require=["image: ink, rows 0 to 3, columns 4 to 7"])
    figure = plots.typical_cases(ff.System("forward(size=1)", "wilks", "lda").fit(data), data, Figure())
    assert figure.axes[-1].patches[0].get_bbox().bounds == (3.5, -0.5, 4, 4)


def test_the_row_for_all_the_features_says_that_it_keeps_to_the_limit_on_channels(finding):
    system = ff.System("forward(size=2)", "wilks", "lda", receptor="signals(depth=1, filters=0, shapes=0)")
    limited = ff.study(system, signals(), Y, repeats=1, most_channels=1)
    assert errors(limited.result, limited)[0].rows[1][0] == "The same with all the features of at most 1 channel"
    assert re.fullmatch(r"The same with all [\d,]+ features", errors(finding.result, finding)[0].rows[1][0])
