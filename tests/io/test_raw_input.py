import csv
import gzip
import io

import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile
from typer.testing import CliRunner

import fourfold as ff
from fourfold.cli.app import app

SMALL = "signals(filters=20, shapes=0)"
QUICK = ["--system", "quick", "--size", "2", "--repeats", "1", "--jobs", "1"]


def waves(count=20):
    y = np.arange(count) % 2
    return np.random.default_rng(0).normal(size=(count, 2, 16)).round(3) + 5 * y[:, None, None], y


def cases_of(data):
    return data.problem.table.received.cases


def write_log(path, recordings=6, length=48):
    """The class changes in the middle of each recording."""
    rng = np.random.default_rng(0)
    rows = [
        f"{take // 2},{take},{at / 50},{rng.normal() + 5 * (2 * at >= length)},{rng.normal()},{'ab'[2 * at >= length]}"
        for take in range(recordings)
        for at in range(length)
    ]
    path.write_text("\n".join(["who,take,seconds,ax,ay,class", *rows]))
    return path


def run(*arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_gzipped_ts_file_keeps_cases_of_different_lengths(tmp_path):
    lines = ["1,2,3,5:4,3,2,0:up", "1,2,4,4,9:4,3,1,1,0:up", "7,2,3,1:1,3,2,8:down", "9,2,1,0,?:0,3,5,7,?:down"]
    (tmp_path / "a.ts.gz").write_bytes(gzip.compress("\n".join(["@classLabel true up down", "@data", *lines]).encode()))
    data = ff.read_table(tmp_path / "a.ts.gz")
    assert cases_of(data).lengths.tolist() == [4, 5, 4, 4]
    assert data.labels.tolist() == ["up", "up", "down", "down"]


def test_arrays_are_read_with_their_labels_and_never_unpickled(tmp_path):
    X, y = waves()
    np.save(tmp_path / "X.npy", X)
    (tmp_path / "y.csv").write_text("\n".join(["class", *("ab"[each] for each in y)]))
    data = ff.read_table(tmp_path / "X.npy", labels=tmp_path / "y.csv")
    assert np.array_equal(cases_of(data).cases, X)
    assert np.array_equal(data.y, y)
    np.savez(tmp_path / "objects.npz", X=X, y=y.astype(object))
    with pytest.raises(ff.FourfoldError, match="pickle"):
        ff.read_table(tmp_path / "objects.npz")


def test_a_folder_names_the_sound_that_is_odd_or_unreadable(tmp_path):
    for at, case in enumerate(waves(6)[0]):
        (tmp_path / "ab"[at % 2]).mkdir(exist_ok=True)
        wavfile.write(tmp_path / "ab"[at % 2] / f"{at}.wav", 8000, (case[0] * 1000).astype(np.int16))
    assert cases_of(ff.read_table(tmp_path)).shape.rate == 8000
    wavfile.write(tmp_path / "a/odd.wav", 4000, np.ones(16, np.int16))
    with pytest.raises(ff.FourfoldError, match=r'odd\.wav" has 4,000 samples a second'):
        ff.read_table(tmp_path)
    (tmp_path / "a/odd.wav").write_text("not sound")
    with pytest.raises(ff.FourfoldError, match=r'odd\.wav" cannot be used'):
        ff.read_table(tmp_path)


def test_pictures_are_read_as_grey_levels(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 10), dtype=np.uint8)
    for at, picture in enumerate(pixels):
        (tmp_path / "ab"[at // 2]).mkdir(exist_ok=True)
        Image.fromarray(picture).save(tmp_path / "ab"[at // 2] / f"{at}.png")
    cases = cases_of(ff.read_table(tmp_path))
    assert cases.shape.image == (8, 10)
    assert np.allclose(cases.cases.reshape(4, 8, 10), pixels / 255)


@pytest.mark.parametrize(("recordings", "groups"), [(6, None), (6, False), (6, "who"), (1, None)])
def test_windows_cross_no_change_and_those_that_overlap_share_a_group(tmp_path, recordings, groups):
    log = write_log(tmp_path / "log.csv", recordings)
    data = ff.read_table(log, window=8, step=2, recording="take", groups=groups)
    assert cases_of(data).shape.channels == ("ax", "ay")
    starts = data.problem.table.lines[data.rows] - 2
    assert np.array_equal(starts // 24, (starts + 7) // 24)
    first, second = np.nonzero(np.abs(starts[:, None] - starts) < 8)
    assert np.array_equal(data.groups[first], data.groups[second])


def test_a_model_of_a_log_remembers_its_window(tmp_path):
    log, model = write_log(tmp_path / "log.csv"), tmp_path / "log.fourfold"
    other = write_log(tmp_path / "other.csv", 2, 32)
    window = ["--window", 8, "--step", 4, "--recording", "take", "--receptor", SMALL]
    run("fit", log, *window, *QUICK, "--test", other, "--out", model)
    rows = list(csv.DictReader(io.StringIO(run("predict", model, other))))
    assert [int(row["first_line"]) for row in rows] == [*range(2, 27, 4), *range(34, 59, 4)]
    assert '"error": 0.0' in run("score", model, other, "--json")


def test_columns_of_signals_go_through_every_command(tmp_path):
    X, y = waves()
    table, model = tmp_path / "cases.csv", tmp_path / "cases.fourfold"
    header = ",".join([*(f"{channel}_{at}" for channel in "pq" for at in range(16)), "class"])
    np.savetxt(table, np.column_stack([X.reshape(20, -1), y]), "%g", ",", header=header, comments="")
    np.savez(tmp_path / "cases.npz", X=X, y=y)
    signals = ["--signal", "p=p_*", "--signal", "q=q_*", "--receptor", SMALL]
    run("fit", table, *signals, *QUICK, "--test", table, "--out", model)
    assert len(run("predict", model, table).splitlines()) == 21
    assert '"error": 0.0' in run("score", model, tmp_path / "cases.npz", "--json")
