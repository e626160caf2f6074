import contextlib
import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.tables import mixed

FRAME, LABELS = mixed()


@pytest.fixture
def trees(tmp_path):
    FRAME.assign(id=range(100, 250), **{"class": LABELS}).to_csv(tmp_path / "trees.csv", index=False)
    return "trees.csv"


def test_fit_says_what_it_read_chose_and_found(command, trees):
    code, out, _ = command("fit", trees, "--system", "quick")
    result = ff.evaluate(ff.System.named("quick"), FRAME, LABELS)
    assert code == 0
    for words in (
        "Read 150 rows with 4 usable features and 3 classes: ash (50), elm (50), oak (50).",
        "Set aside: id (an id).",
        "Measure 2 of the 4 features\n  feature  share of folds\n  size     100%",
        "What more measurements buy",
        f"Expect about {result.error:.1%} of new cases to be wrong",
        "The same with all 4 features",
        "66.7%",
        f"{result.recall['oak']:.1%}",
        "give --report",
        "15 folds chose",
    ):
        assert words in out


@pytest.mark.parametrize(
    ("options", "slots", "keywords"),
    [
        ("--seed 4 --cv 3 --repeats 2", (), {"seed": 4, "cv": 3, "repeats": 2}),
        ("-t forward -b wrapper -u qda -a brier --size 3", ("forward(size=3)", "wrapper", "qda", "brier"), {}),
        ("--loss balanced --priors ash=1,elm=2,oak=5", (), {"loss": "balanced", "priors": [1, 2, 5]}),
        ("--require wind --ignore colour,soil", (), {"require": "wind", "ignore": ["colour", "soil"]}),
        ("--time id", (), {"time": np.arange(150)}),
        ("--group soil --cv loo", (), {"groups": "soil", "cv": "loo"}),
    ],
)
def test_options_do_what_their_keywords_do(command, trees, options, slots, keywords):
    printed = json.loads(command("fit", trees, "--system", "quick", "--json", *options.split()).out)
    finding = ff.study(ff.System(*slots) if slots else ff.System.named("quick"), FRAME, LABELS, **keywords)
    assert (printed["rows"], printed["classes"]) == (150, ["ash", "elm", "oak"])
    assert printed["selected"] == finding.recognizer.features
    result = finding.result
    assert [printed["error"], *printed["interval"], printed["baseline"]] == pytest.approx(
        [result.error, *result.interval, result.baseline]
    )


def test_a_test_table_replaces_the_folds(command, trees, tmp_path):
    new, labels = mixed(90, seed=1)
    new.assign(**{"class": labels}).to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(ff.FourfoldWarning):
        expected = (ff.System.named("quick").fit(FRAME, LABELS).predict(new) != labels).mean()
    assert json.loads(command("fit", trees, "--system", "quick", "--test", "new.csv", "--json").out)[
        "error"
    ] == pytest.approx(expected)


def test_noise_and_training_errors_are_called_what_they_are(command, trees):
    assert "Nothing beats the baseline" in command("fit", trees, "--system", "quick", "--ignore", "size,colour").out
    out = command("fit", trees, "--system", "quick", "--cv", "train").out
    assert "optimistic" in out
    assert "Expect" not in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-u ldda", 'Did you mean "lda"'),
        ("--system nonesuch", "no named system"),
        ("--class colur", 'Did you mean "colour"'),
        ("--size 9", "only 4 usable features"),
        ("--cv 1", "cv is 1"),
        ("--seed -1", "The seed is -1"),
        ("--priors ash=x", "Cannot read --priors"),
        ("--loss balance", 'no file "balance"'),
        ("--out trees.csv", "would overwrite"),
        ("--out nowhere/model", "folder does not exist"),
    ],
)
def test_bad_input_exits_2_with_one_plain_message(command, trees, options, message):
    code, out, err = command("fit", trees, "--system", "quick", *options.split())
    assert (code, out, err.count("Error: ")) == (2, "", 1)
    assert message in err.splitlines()[-1]


def test_names_are_shown_as_text(command, tmp_path):
    table = pd.DataFrame({"[red]size[/]\x1b[2J": FRAME["size"], "class": np.where(LABELS == "elm", ":smile:", "[b]")})
    table.to_csv(tmp_path / "odd.csv", index=False)
    out = command("fit", "odd.csv", "--system", "quick").out
    assert all(words in out for words in ("[red]size[/]\\x1b[2J", 'of ":smile:"', 'of "[b]"'))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_on_a_terminal_long_work_shows_a_bar_and_ctrl_c_leaves_nothing(tmp_path, jobs):
    ours, theirs = pty.openpty()
    arguments = ["fit", "sample:digits", "--repeats", "100", "--out", "model", "--jobs", jobs]
    process = subprocess.Popen(
        [sys.executable, "-m", "fourfold", *arguments],
        cwd=tmp_path,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = b""
    while b"Designing and testing" not in shown:
        shown += os.read(ours, 4096)
    os.killpg(process.pid, signal.SIGINT)
    with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while piece := terminal.read(4096):
            shown += piece
    assert (process.wait(), list(tmp_path.iterdir())) == (130, [])
    assert b"Traceback" not in shown
    assert b"Warning" not in shown


def test_json_notes_say_when_an_exact_search_ran_out_of_time(command):
    def notes(table, search):
        found = command("fit", table, "-t", search, "-u", "lda", "--cv", "train", "--json")
        return " ".join(json.loads(found.out)["notes"])

    assert "not proven the best" in notes("sample:breast_cancer", "branch_and_bound(size=12, seconds=1e-9)")
    assert "not proven" not in notes("sample:iris", "branch_and_bound(size=2)")


def test_fit_names_every_measurement_and_leaves_the_details_to_the_report_and_the_json(command, tmp_path):
    fit = "fit", "sample:breast_cancer", "--system", "quick", "--size", "20", "--repeats", "1", "--jobs", "1"
    out = command(*fit, "--report", "page.html").out
    summary = json.loads(command(*fit, "--json").out)
    assert all(name in out for name in summary["selected"])
    assert "log loss" not in out
    page = (tmp_path / "page.html").read_text()
    for words in ("What is taken for what", "calibration slope", f"against {summary['baseline_log_loss']:.3f}"):
        assert words in page
