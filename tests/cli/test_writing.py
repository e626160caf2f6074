"""What the commands do to the files and streams that they write to."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import fourfold as ff

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These need the modes and devices of Linux.")
FIT = ["fit", "sample:iris", "-t", "all", "-u", "lda", "--repeats", "1"]
COMPARE = ["compare", "sample:iris", "-t", "all", "-u", "lda", "--repeats", "1"]
WRITERS = {
    "m.fourfold": [*FIT, "--out"],
    "r.html": [*FIT, "--report"],
    "held.csv": [*FIT, "--predictions"],
    "p.csv": ["predict", "model", "sample:iris", "--out"],
    "s.csv": ["score", "model", "sample:iris", "--predictions"],
    "m.c": ["export", "model", "--to", "c", "--out"],
    "c.json": [*COMPARE, "--out"],
}


@pytest.fixture(autouse=True)
def model(tmp_path):
    recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"))
    recognizer.save(tmp_path / "model")
    return recognizer


def run(folder, *arguments, **streams):
    program = [sys.executable, "-c", "from fourfold.cli import main; main()", *arguments]
    return subprocess.run(program, cwd=folder, check=False, **streams)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(model, tmp_path, mode):
    path = tmp_path / "model"
    path.chmod(mode)
    before = path.stat()
    model.save(path)
    assert path.stat().st_ino != before.st_ino
    assert stat.S_IMODE(path.stat().st_mode) == mode


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_file_is_refused_before_the_work(command, name):
    Path(name).write_text("old")
    Path(name).chmod(0o444)
    ran = command(*WRITERS[name], name)
    assert (ran.code, ran.out) == (2, "")
    assert "read-only" in ran.err
    assert Path(name).read_text() == "old"


@pytest.mark.parametrize("name", ["other.csv", "notes"])
def test_a_model_replaces_only_a_model(command, model, name):
    Path(name).write_text("a,b\n1,2\n")
    ran = command(*FIT, "--out", name)
    assert (ran.code, ran.out) == (2, "")
    with pytest.raises(ff.FourfoldError, match="delete it first"):
        model.save(name)
    assert Path(name).read_text() == "a,b\n1,2\n"


@pytest.mark.parametrize("name", list(WRITERS)[1:])
def test_no_other_output_replaces_a_model(command, model, name):
    model.save(name)
    assert "would replace a model" in command(*WRITERS[name], name).err
    assert ff.load(name).features == model.features


@pytest.mark.parametrize("option", ["--paper", "--cache", "--report"])
def test_a_folder_that_takes_no_file_is_found_before_the_work(command, monkeypatch, option):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    ran = command(*COMPARE, option, "place")
    assert (ran.code, ran.out) == (2, "")
    assert "No space left" in ran.err


def test_an_open_descriptor_is_appended_to(model, tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"earlier\n")
    with log.open("ab") as file:
        (tmp_path / "link").symlink_to(f"/dev/fd/{file.fileno()}")
        model.save(tmp_path / "link")
    assert log.read_bytes() == b"earlier\n" + (tmp_path / "model").read_bytes()


def test_a_closed_pipe_costs_no_file(tmp_path):
    (tmp_path / "t.csv").write_text(
        "# A comment gets a note.\nx,class\n" + "".join(f"{x}.5,{x // 10}\n" for x in range(20))
    )
    reader, writer = os.pipe()
    os.close(reader)
    ran = run(tmp_path, "fit", "t.csv", *FIT[2:], "--out", "m", "--predictions", "p.csv", stdout=writer, stderr=writer)
    os.close(writer)
    assert ran.returncode == 1
    assert ff.load(tmp_path / "m").features == ["x"]
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 21


def test_a_full_disk_costs_neither_the_other_files_nor_the_results(command):
    ran = command(*FIT, "--out", "/dev/full", "--predictions", "p.csv")
    assert ran.code == 2
    assert 'Cannot write "/dev/full": No space left on device.' in ran.err
    assert "petal" in ran.out
    assert Path("p.csv").exists()


def test_a_full_standard_output_gives_one_message(tmp_path):
    with Path("/dev/full").open("wb") as full:
        ran = run(tmp_path, "--version", stdout=full, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (2, b"Error: Cannot write the output: No space left on device.\n")


def test_csv_on_standard_output_is_utf_8(tmp_path):
    ff.System("all", None, "lda").fit([[x] for x in range(20)], ["猫"] * 10 + ["犬"] * 10).save(tmp_path / "pets")
    (tmp_path / "new.csv").write_text("x1\n1\n18\n")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = run(tmp_path, "predict", "pets", "new.csv", "--labels-only", env=windows, capture_output=True)
    assert ran.stdout.decode() == "predicted\n猫\n犬\n"


def test_a_new_plugin_that_fails_half_way_leaves_no_file(command, monkeypatch):
    write = Path.write_text

    def filling_up(path, *arguments):
        if path.suffix == ".py":
            raise OSError(28, "No space left on device")
        write(path, *arguments)

    monkeypatch.setattr(Path, "write_text", filling_up)
    assert "No space left" in command("new-plugin", "mine").err
    assert not list(Path("mine").iterdir())
