"""Exports of recognizers that take raw cases."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.data.test_receptors import Plain
from tests.export import runners

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X = np.random.default_rng(0).normal(size=(60, 3, 32))
Y = np.arange(60) % 3


def fitted(receptor, cases=X, **facts):
    """The classes are noise, so the boundaries run among the cases, and any slip changes a decision."""
    return ff.System("individual(size=15)", "wilks", "lda", receptor=receptor).fit(cases, Y, groups=False, **facts)


@pytest.fixture(scope="module")
def recognizer():
    return fitted("signals(depth=2, filters=20, shapes=60)")


@pytest.mark.parametrize(
    ("receptor", "facts"),
    [("signals(depth=2, filters=20, shapes=60)", {}), ("spectrum(places=8)", {}), ("images", {"image": (3, 32)})],
    ids=["signals", "spectrum", "images"],
)
def test_c_and_python_take_the_samples_and_decide_as_predict_does(receptor, facts, compiler, tmp_path):
    recognizer = fitted(receptor, **facts)
    new = np.random.default_rng(1).normal(size=X.shape)
    expected = recognizer.predict(new).tolist()
    assert len(set(expected)) == 3
    by_name = {"image": new.reshape(60, -1)} if facts else {f"channel {at + 1}": new[:, at] for at in range(3)}
    exec(recognizer.export("python"), module := {})
    assert [module["predict"]({name: own[at] for name, own in by_name.items()}) for at in range(60)] == expected
    samples = np.hstack([by_name[name] for name in recognizer.channels])
    assert runners.run_c(recognizer.export("c"), samples.T, 60, compiler, tmp_path) == expected


def test_an_export_takes_other_features_beside_the_samples():
    frame = pd.DataFrame(X[:, 0]).add_prefix("t").assign(age=Y + X[:, 1, 0])
    recognizer = fitted("signals(depth=1, filters=0, shapes=0)", frame, signals={"ecg": "t*"}, require="age")
    exec(recognizer.export("python"), module := {})
    found = [module["predict"]({"ecg": samples, "age": age}) for samples, age in zip(X[:, 0], frame.age, strict=True)]
    assert found == recognizer.predict(frame).tolist()
    with pytest.raises(ValueError, match="ecg must have 32 samples"):
        module["predict"]({"ecg": X[0, 0, :30], "age": 1})


@pytest.mark.parametrize("language", ["sql", "onnx", "html"])
def test_a_language_that_cannot_take_samples_is_refused_by_name(recognizer, language):
    with pytest.raises(ff.FourfoldError, match=f"takes raw samples, and {language} cannot"):
        recognizer.export(language)


def test_cases_of_different_lengths_and_a_receptor_with_no_formula_are_refused():
    ragged = [case[:, : 20 + at % 9] for at, case in enumerate(X)]
    with pytest.raises(ff.FourfoldError, match="differ in length"):
        fitted("signals(depth=1, filters=0, shapes=0)", ragged).export("c")
    with pytest.raises(ff.FourfoldError, match=r"The receptor script.plain.* has no formula"):
        ff.System("all", None, "lda", receptor=Plain()).fit(X, Y).export("c")


def test_a_wrong_formula_of_a_receptor_is_refused(recognizer, monkeypatch):
    bank = type(recognizer.schema.reception.banks[0])
    monkeypatch.setattr(bank, "formula", lambda self, pen, samples: [samples[0][0]] * len(self.names))
    with pytest.raises(ff.FourfoldError, match=r"formula of the receptor signals.* is wrong"):
        recognizer.export("python")


def test_one_raw_case_is_decided_as_it_is_among_others(recognizer):
    alone = np.concatenate([recognizer.predict_proba(X[at : at + 1]) for at in range(10)])
    assert alone == pytest.approx(recognizer.predict_proba(X[:10]))
