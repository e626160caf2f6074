import contextlib
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.model import model_file
from fourfold.records import declared
from fourfold.registry import registry
from tests.model import saved_samples
from tests.spies import Watching
from tests.tables import blobs

X, y = blobs()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.fourfold"
    ff.System("forward(max_size=2)", None, "lda").fit(X, y).save(path)
    return path


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == "model.json" else old.read(name))
    return target


def test_a_loaded_model_is_whole(tmp_path):
    recognizer = ff.System().fit(X, y, loss="balanced")
    recognizer.save(tmp_path / "model")
    loaded = ff.load(tmp_path / "model")
    assert (loaded.system, loaded.support) == (ff.System(), recognizer.support)
    assert list(map(vars, loaded.path)) == list(map(vars, recognizer.path))
    assert loaded.predict(X).tolist() == recognizer.predict(X).tolist()


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize("path", sorted(saved_samples.FOLDER.glob("*.fourfold")), ids=lambda path: path.stem)
def test_a_saved_sample_still_predicts_the_same(path):
    recognizer, expected = ff.load(path), json.loads(path.with_suffix(".json").read_text())
    assert recognizer.predict(expected["cases"]).tolist() == expected["predicted"]
    assert recognizer.rule.scores(recognizer.transform(expected["cases"])) == pytest.approx(
        np.array(expected["scores"])
    )
    criterion = "thrifty" if path.stem == "format1_blend" else "auc" if recognizer.operating_point else "error"
    assert recognizer.system.discriminant_criterion.name == criterion


def test_a_saved_blend_opens_in_a_process_that_has_designed_nothing():
    code = "import sys, fourfold; print(type(fourfold.load(sys.argv[1]).rule).__name__)"
    path = Path(__file__).parent / "samples/format1_blend.fourfold"
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "BlendRule\n"


def test_every_bundled_record_is_in_a_saved_sample():
    registry()
    texts = "".join(
        zipfile.ZipFile(path).read("model.json").decode() for path in saved_samples.FOLDER.glob("*.fourfold")
    )
    bundled = [name for name in declared if name.startswith("fourfold") and name != "fourfold.Trial"]
    assert [name for name in bundled if f'"{name}"' not in texts] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format": 1', b'"format": 99', "format 99, newer than"),
        (b"fourfold_fisher.LdaRule", b"fourfold_acme.Rule", "no installed plugin declares. Install fourfold_acme"),
        (b"fourfold_fisher.LdaRule", b"subprocess.Popen", "no installed plugin declares"),
        (b'"position": ', b'"position": 1', "changed after it was saved"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(saved, tmp_path, old, new, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.load(rewritten(saved, tmp_path / "other", lambda text: text.replace(old, new)))


@settings(max_examples=200)
@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_cut_or_altered_file_gives_our_own_error_or_the_same_model(saved, place, flip):
    content = bytearray(saved.read_bytes())
    at = int(place * len(content))
    content[at] ^= flip
    (damaged := saved.with_name("damaged")).write_bytes(content if flip else content[:at])
    with contextlib.suppress(ff.FourfoldError):
        assert ff.load(damaged).predict_proba(X).tolist() == ff.load(saved).predict_proba(X).tolist()
        assert flip


def test_a_file_that_unpacks_past_the_limit_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST", 1000)
    with pytest.raises(ff.FourfoldError, match=r"unpacks to .* the limit"):
        ff.load(saved)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    (path := tmp_path / "model").write_text("old")
    with pytest.raises(ff.FourfoldError, match=r"cannot hold a _Watched.*@fourfold.record"):
        ff.System("all", None, Watching()).fit(X, y).save(path)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(zipfile.ZipFile, "writestr", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ff.System().fit(X, y).save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
