"""Single-precision C: its names, its answers, and its size and stack on two microcontrollers."""

import re
import subprocess
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.export import Assignment, Choice, Variable
from fourfold.form.single import narrowed
from fourfold.model.batch import Batch
from tests.export import runners
from tests.export.cortex import Board
from tests.export.test_decisions import FAMILIES, NAMES, fitted_to_hostile, hostile
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
STRICT = ["-Os", *runners.STRICT, "-Wdouble-promotion"]


def stated(text, what):
    return int(re.search(rf"([\d,]+) bytes of {what}", text)[1].replace(",", ""))


def as_inputs(recognizer, frame):
    columns = [
        frame[each.name].map(each.spellings, na_action="ignore") if each.levels else frame[each.name]
        for each in recognizer.form().inputs
    ]
    return np.column_stack(columns).astype(np.float32)


@pytest.mark.usefixtures("arm_compiler")
@pytest.mark.parametrize(("t", "u"), FAMILIES)
def test_on_a_cortex_m4_it_answers_as_assess_does_within_the_stated_flash_and_stack(t, u, tmp_path):
    recognizer = fitted_to_hostile(t, u)
    frame, _ = hostile(60, seed=1)
    frame = frame[frame[NAMES[:4]].isna().sum(axis=1) < 2]
    text = recognizer.export("c", precision="single", name="rule")
    board = Board(text, tmp_path, STRICT)
    expected = recognizer.assess(frame)
    for at, case in enumerate(as_inputs(recognizer, frame)):
        assert recognizer.classes[board.call("rule_assess", case.tobytes())] == expected.predicted[at]
        status, probabilities = board.answer(3)
        assert runners.STATUSES[status] == expected.status[at]
        if expected.probabilities is not None:
            assert probabilities == pytest.approx(expected.probabilities[at], abs=2e-3)
    assert board.call("rule_self_test") == 0
    assert board.flash <= recognizer.flash == stated(text, "flash") <= 1.3 * board.flash
    assert board.stack <= stated(text, "stack")
    assert not [name for name in board.symbols if name.startswith("__aeabi_d")] or "fourier" in t


@pytest.mark.usefixtures("arm_compiler")
@pytest.mark.parametrize(("precision", "kind"), [("single", np.float32), ("double", np.float64)])
@pytest.mark.parametrize(("t", "u"), FAMILIES)
def test_the_stated_stack_holds_in_either_precision_and_for_far_values(t, u, precision, kind, tmp_path):
    recognizer = fitted_to_hostile(t, u)
    text = recognizer.export("c", precision=precision)
    board = Board(text, tmp_path)
    for case in as_inputs(recognizer, hostile(12, seed=1)[0]):
        board.call("fourfold_assess", (1e9 * case).astype(kind).tobytes())
    assert board.call("fourfold_self_test") == 0
    assert board.stack <= stated(text, "stack")


@pytest.mark.usefixtures("arm_compiler")
def test_raw_windows_of_a_watch_are_decided_in_16k_of_flash_and_2k_of_stack(shared, tmp_path):
    file = shared / "bench" / "signals" / "watch_raw.csv.gz"
    data = ff.read_table(file, window=128, step=128, recording="recording", groups="subject")
    X, y = data.problem.table.received.cases.samples(128), data.y
    recognizer = ff.System().fit(X[::2], y[::2], flash="16K", groups=False)
    board = Board(recognizer.export("c", precision="single"), tmp_path, STRICT)
    new = X[1::10]
    windows = new[:, [int(name[-1]) - 1 for name in recognizer.channels]].astype(np.float32)
    decided = [board.call("fourfold_assess", window.tobytes()) for window in windows]
    assert decided == recognizer.predict(new).tolist()
    assert np.mean(decided == y[1::10]) > 0.8
    assert board.call("fourfold_self_test") == 0
    assert board.flash <= recognizer.flash <= min(16384, 1.3 * board.flash)
    assert board.stack <= 2048
    assert recognizer.changes_in_single_precision(new) == (0, len(new))
    windows[0, 0, 5] = np.nan
    assert board.call("predict", windows[0].tobytes()) == -1


def test_it_links_for_an_atmega328p_with_its_constants_in_flash(avr_compiler, tmp_path):
    recognizer = fitted_to_hostile(*FAMILIES[7])
    text = recognizer.export("c", precision="single", name="rule")
    assert "asinh" in text
    (tmp_path / "rule.c").write_text(f"{text}\nint main(void) {{ return rule_self_test(); }}\n")
    build = [avr_compiler, "-mmcu=atmega328p", "-Os", "-Wall", "-Werror", "rule.c", "-lm", "-o", "rule.elf"]
    subprocess.run(build, cwd=tmp_path, check=True)
    sizes = subprocess.run(["avr-size", "rule.elf"], cwd=tmp_path, check=True, capture_output=True).stdout.split()
    code, constants_in_ram = map(int, sizes[6:8])
    assert (code < 32768, constants_in_ram) == (True, 0)
    (tmp_path / "rule.c").write_text(recognizer.export("c"))
    assert b"needs_a_double_of_8_bytes" in subprocess.run(build, cwd=tmp_path, capture_output=True).stderr


def test_two_named_models_link_together_through_their_headers(command, compiler):
    frame, labels = mixed()
    ff.System("all", None, "additive").fit(frame, labels).save("trees")
    ff.System("forward(size=2)", "wilks", "lda").fit(ff.read_table("sample:iris")).save("iris")
    command("export", "trees", "--to", "c", "--name", "trees", "--out", "trees.c")
    ran = command("export", "iris", "--to", "c", "--name", "iris", "--precision", "single", "--out", "iris.c")
    assert "changes the decision of 0 of 200 made-up cases" in ran.err
    Path("main.c").write_text("""
        #include "iris.h"
        #include "trees.h"
        int main(void) {
            float flower[IRIS_INPUTS];
            double tree[TREES_INPUTS] = {0};
            trees_answer answer;
            flower[IRIS_FEATURE_SEPAL_WIDTH_CM] = 3.0f;
            flower[IRIS_FEATURE_PETAL_LENGTH_CM] = 6.1f;
            tree[TREES_FEATURE_SIZE] = 1e4;
            tree[TREES_FEATURE_SOIL] = TREES_LEVEL_SOIL_CLAY;
            trees_assess(tree, &answer);
            if (iris_predict(flower) != IRIS_CLASS_VIRGINICA || answer.status != TREES_UNUSUAL) return 1;
            return iris_self_test() + trees_self_test();
        }
    """)
    subprocess.run([compiler, *runners.STRICT, "main.c", "iris.c", "trees.c", "-lm", "-o", "both"], check=True)
    subprocess.run(["./both"], check=True)


def test_no_member_of_an_enum_can_be_taken_for_another(compiler, tmp_path):
    columns = {"a b": ["A+", "A-", "x"], "a-b": ["*/", "0", "x"], "a b 1": [0.5, 1.5, 4]}
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({name: generator.choice(values, 90) for name, values in columns.items()})
    recognizer = ff.System("all", None, "lda").fit(frame, ["<=50K", ">50K"] * 45)
    text = recognizer.export("h", name="m")
    members = {label: name for name, label in re.findall(r'M_(\w+) = \d+ /\* "(.*)" \*/', text)}
    assert (members["<=50K"], members[">50K"]) == ("CLASS_AT_MOST_50K", "CLASS_OVER_50K")
    assert [members[name] for name in columns] == ["FEATURE_A_B_0", "FEATURE_A_B_1_1", "FEATURE_A_B_1"]
    assert (members["A+"], members["A-"]) == ("LEVEL_A_B_0_A_PLUS", "LEVEL_A_B_0_A_MINUS")
    assert members["0"] == "LEVEL_A_B_1_1_0_1"
    (tmp_path / "m.c").write_text(text)
    subprocess.run([compiler, *runners.STRICT, "-fsyntax-only", "m.c"], cwd=tmp_path, check=True)


def test_the_full_name_of_the_language_writes_the_header_too(command):
    ff.System("all", None, "lda").fit(*blobs()).save("model")
    command("export", "model", "--to", "export.c", "--name", "rule", "--out", "rule.c")
    assert "rule_predict" in Path("rule.h").read_text()


def test_a_model_in_stages_fills_what_a_case_lacks(run):
    X, y = blobs(300, 4, apart=0.9)
    frame = pd.DataFrame(X).add_prefix("c")
    recognizer = ff.System("all", None, "lda").fit(frame, y, staged=True)
    lacking = frame[:40].assign(**{recognizer.stages[0].measure[0]: np.nan})
    found, expected = run(recognizer, lacking), recognizer.assess(lacking, final=True)
    assert (found, found.statuses) == (expected.predicted.tolist(), expected.status.tolist())


def test_a_new_batch_is_unusual_and_a_blank_one_is_not(run):
    X, y = blobs(90, 2)
    frame = pd.DataFrame(X).add_prefix("c").assign(site=["a", "b"] * 45)
    recognizer = attrs.evolve(ff.System("all", None, "lda").fit(frame, y), batch=Batch("site", ("a", "b")))
    new = frame[:3].assign(site=["b", "z", None])
    assert run(recognizer, new).statuses == recognizer.assess(new).status.tolist() == ["ok", "unusual", "filled"]


def test_the_self_test_finds_a_wrong_constant(compiler, tmp_path):
    text = ff.System("all", None, "lda").fit(*blobs()).export("c", precision="single")
    runners.run_c(text, [[0.0]] * blobs()[0].shape[1], 1, compiler, tmp_path)
    with pytest.raises(subprocess.CalledProcessError):
        runners.run_c(text.replace("0.6875f", "0.6f"), [[0.0]] * blobs()[0].shape[1], 1, compiler, tmp_path)


@pytest.mark.usefixtures("arm_compiler")
def test_a_model_in_stages_asks_for_what_next_does(tmp_path):
    X, y = blobs(300, 4, apart=0.9)
    frame = pd.DataFrame(X).add_prefix("c")
    recognizer = ff.System("all", None, "lda").fit(frame, y, staged=True)
    board = Board(recognizer.export("c", precision="single"), tmp_path, STRICT)
    counts = set()
    for row in frame[:40].to_dict("records"):
        known = {}
        while True:
            case = np.array([known.get(name, np.nan) for name in recognizer.features], np.float32).tobytes()
            step, wanted = recognizer.next(known), board.call("fourfold_next", case, 0)
            if step.measure is None:
                break
            assert recognizer.features[wanted] == step.measure[0]
            known[step.measure[0]] = row[step.measure[0]]
        assert (wanted, board.call("fourfold_assess", case)) == (-1, step.predicted)
        assert runners.STATUSES[board.answer(3)[0]] == step.status
        counts.add(len(known))
    assert len(counts) > 1


@pytest.mark.parametrize("relation", ["<", "<=", ">=", ">"])
@pytest.mark.parametrize("threshold", [0.1, 0.3, np.nextafter(60, 0), np.nextafter(60, 61), 2.7000000001])
def test_a_typed_value_stays_on_its_side_of_a_threshold(relation, threshold):
    rounded = narrowed(Assignment(1, Choice(Variable(0), relation, float(threshold), 1.0, 0.0))).expression.right
    for value in (0.1, 0.3, 2.7, 60.0):
        assert eval(f"{float(np.float32(value))} {relation} {rounded}") == eval(f"{value} {relation} {threshold}")


def test_the_decisions_that_single_precision_changes_are_counted(command, compiler, tmp_path):
    y = np.arange(200) % 2
    frame = pd.DataFrame({"time": 1e8 + 0.5 * y + np.random.default_rng(0).uniform(0, 0.4, 200)})
    recognizer = ff.System("all", None, "boosted_trees").fit(frame, y, keep="time")
    found = runners.in_c(recognizer.export("c", precision="single"), frame, compiler, tmp_path)
    assert np.sum(found != recognizer.predict(frame)) == 100
    recognizer.save("model")
    frame.to_csv("new.csv", index=False)
    assert (
        "of 100 of 200 cases"
        in command("export", "model", "--to", "c", "--precision", "single", "--test", "new.csv").err
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "c", "--name", "a b"], "must be a name in C"),
        (["--to", "c", "--precision", "half"], '"double" or "single"'),
        (["--to", "sql", "--precision", "single"], "sql does not take --precision"),
        (["--to", "c", "--test", "sample:iris"], "needs --precision single"),
        (["--to", "c", "--name", "own", "--out", "own.c"], "is not a header that Fourfold wrote"),
    ],
)
def test_bad_options_are_refused_and_a_header_of_the_users_is_kept(command, arguments, message):
    ff.System("all", None, "lda").fit(*blobs()).save("model")
    Path("own.h").write_text("int own;")
    ran = command("export", "model", *arguments)
    assert (ran.code, Path("own.h").read_text(), Path("own.c").exists()) == (2, "int own;", False)
    assert message in ran.err
