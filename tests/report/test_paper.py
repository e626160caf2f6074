import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

import fourfold as ff
from fourfold.report.paper_table import Cell, PaperTable
from tests.tables import blobs

QUICKLY = {"cv": 2, "repeats": 1, "checks": False}
WORKED = PaperTable(
    "error (%)",
    ["a_1", "R&D|*x*", "c"],
    {
        "[50%]": {"a_1": Cell(0.1, 0.02), "R&D|*x*": Cell(0.2, 0.03), "c": Cell(0.3, 0.01)},
        r"\t--$": {"a_1": Cell(0.25), "R&D|*x*": Cell(0.25)},
    },
    ["[50%]", r"\t--$"],
    sign=1,
    scale=100,
    decimals=1,
)


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


def test_a_worked_table_in_latex():
    assert WORKED.to_latex().splitlines() == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"error (\%) & a\_1 & R\&D\textbar{}{*}x{*} & c \\",
        r"\midrule",
        r"{[}50\%] & $\mathbf{10.0 \pm 2.0}$ & $20.0 \pm 3.0$ & $30.0 \pm 1.0$ \\",
        r"\textbackslash{}t-{}-\$ & $\mathbf{25.0}$ & $\mathbf{25.0}$ & - \\",
        r"\midrule",
        r"mean rank & $\mathbf{1.25}$ & $1.75$ & - \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_worked_table_in_markdown():
    assert WORKED.to_markdown().splitlines() == [
        r"| error (%) | a_1 | R\&D\|\*x\* | c |",
        "| --- | ---: | ---: | ---: |",
        r"| \[50%\] | **10.0 ± 2.0** | 20.0 ± 3.0 | 30.0 ± 1.0 |",
        r"| \\t--\$ | **25.0** | **25.0** | - |",
        "| mean rank | **1.25** | 1.75 | - |",
    ]


def test_the_cells_are_scikit_learns_mean_and_deviation_and_the_ranks_are_the_comparisons():
    tables = {"a": blobs(150, 4, apart=0.6), "b": blobs(150, 4, seed=1)}
    systems = {"logistic": LogisticRegression(), "ridge": RidgeClassifier()}
    comparison = ff.compare(systems, tables, metrics="log_loss", repeats=1, checks=False)
    header, _, first, _, ranks = cells(comparison.paper_table(to="markdown").replace("*", ""))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    losses = -cross_val_score(LogisticRegression(), *tables["a"], cv=folds, scoring="neg_log_loss")
    assert first[:3] == ["a", f"{losses.mean():.3f} ± {np.std(losses, ddof=1):.3f}", "-"]
    shown = {name: float(rank) for name, rank in zip(header[1:], ranks[1:], strict=True) if rank != "-"}
    assert shown == comparison.ranking.mean_ranks


def test_where_more_is_better_the_highest_is_bold_and_a_failure_costs_its_table_its_rank():
    systems = {"five": ff.System("forward(size=5)", None, "lda")}
    comparison = ff.compare(systems, {"narrow": blobs(60, 3), "wide": blobs(60, 6)}, **QUICKLY)
    _, _, narrow, _, ranks = cells(comparison.paper_table("auc", "markdown"))
    assert (narrow[1], narrow[2][:2], narrow[3]) == ("-", "**", "0.500 ± 0.000")
    assert (ranks[0], ranks[3]) == ("mean rank (1 of 2 tables)", "3.00")
    with pytest.raises(ff.FourfoldError, match='Did you mean "measurements"'):
        comparison.paper_table("measurement")


def test_the_command_writes_the_tables_and_figures(command, tmp_path):
    tables = ["synthetic:linear(noise=2)", "synthetic:linear(noise= 2)"]
    options = ["--system", "lewis", "--sizes", "1,2", "--metrics", "mcc", "--cv", 2, "--repeats", 1]
    assert command("compare", *tables, *options, "--paper", "out/paper").code == 0
    texts = ["mcc", "measurements", "feature_precision", "feature_recall"]
    figures = ["ranks-wilcoxon", "ranks-nemenyi"]
    figures += [f"{kind}-linear-noise-2{again}" for kind in ("systems", "sizes") for again in ("", "-2")]
    expected = {f"{name}.{end}" for name in texts for end in ("tex", "md")}
    expected |= {f"{name}.{end}" for name in figures for end in ("pdf", "png")}
    assert {file.name for file in (tmp_path / "out/paper").iterdir()} == expected
    recall = cells((tmp_path / "out/paper/feature_recall.md").read_text(encoding="utf-8"))
    assert recall[2][1:] == ["20 ± 0", "**40 ± 0**", "100 ± 0"]


def test_a_folder_that_cannot_be_made_is_refused_before_the_work(command, tmp_path):
    (tmp_path / "taken").write_text("")
    code, out, err = command("compare", "sample:iris", "--paper", "taken")
    assert (code, out, 'Cannot use "taken" as a folder' in err) == (2, "", True)
