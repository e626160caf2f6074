import json

import pytest

import fourfold as ff
from tests.tables import mixed

FRAME, LABELS = mixed()
STUDY = """
[systems]
usual = "default"
mine = { t = "forward(size=2)", discriminant = ["lda", "qda"] }

[grid]
u = ["lda", "naive_bayes"]

[tables.trees]
path = "trees.txt"
class = "kind"
ignore = ["wind"]
loss = "balanced"

[tables.iris]
require = "sepal width (cm)"
"""


def test_a_file_gives_systems_a_grid_and_each_tables_options(command, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/plan.toml").write_text(STUDY)
    FRAME.assign(kind=LABELS)[["kind", *FRAME]].to_csv(tmp_path / "study/trees.txt", sep=";", index=False)
    ran = command(
        "compare",
        "sample:iris",
        "--system",
        "study/plan.toml",
        "--repeats",
        1,
        "--json",
        "--out",
        "a.csv",
        "--out",
        "a.tex",
    )
    rows = {(row["table"], row["system"]): row for row in json.loads(ran.out)["results"]}
    assert {name for _, name in rows} == {"usual", "mine", "lda", "naive_bayes", "all features", "baseline"}
    mine = ff.System("forward(size=2)", None, ["lda", "qda"])
    assert (
        rows["trees", "mine"]["loss"]
        == ff.evaluate(mine, FRAME, LABELS, ignore="wind", loss="balanced", repeats=1).loss
    )
    assert rows["iris", "mine"]["error"] == ff.evaluate(mine, ff.read_table("sample:iris"), require=1, repeats=1).error
    assert (tmp_path / "a.csv").read_text().startswith("table,system,error")
    assert r"\begin{tabular}" in (tmp_path / "a.tex").read_text()


def test_compare_says_who_ties_and_who_is_cheapest(command):
    out = command("compare", "sample:iris", "-b", "wilks", "-b", "mrmr", "--sizes", "2,9", "--repeats", 1).out
    for words in (
        "iris at 2 features: ",
        "cannot be told apart",
        "shown to be within",
        '"mrmr at 9" failed: The size is 9',
        "baseline",
    ):
        assert words in out


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("", [], "no table"),
        ("[systems.a]\nv = 'lda'", ["sample:iris"], 'no key "v" for [systems.a]'),
        ("[tables.a]\nclas = 'x'", [], 'Did you mean "class"'),
        ("[tables.a]\nclass = 'x'", [], "has no path"),
        ("[tables.iris]\nno_group = 'yes'", ["sample:iris"], "true or false"),
        ("systems = = 1", [], "line 1"),
        ("", ["sample:iris", "--sizes", "2,x"], "whole numbers"),
        ("", ["sample:iris", "--out", "a.xls"], "must end in"),
        ("", ["sample:iris", "missing.csv"], "no such file"),
        ("", ["sample:iris", "--scheduler", "nonsense://x"], "Cannot reach a Dask scheduler"),
    ],
)
def test_bad_input_exits_2_with_its_cause(command, tmp_path, study, options, message):
    (tmp_path / "plan.toml").write_text(study)
    code, out, err = command("compare", "--system", "plan.toml", "--system", "default", *options)
    assert (code, out) == (2, "")
    assert message in err
