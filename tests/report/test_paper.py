import json
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import friedmanchisquare
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import fourfold as ff
from fourfold.report import plots
from fourfold.report.finding import whole_finding
from fourfold.report.paper_table import Cell, PaperTable
from fourfold.report.typesetting import to_latex, to_markdown
from fourfold_sklearn import Sklearn
from tests.tables import blobs

QUICKLY = {"cv": 2, "repeats": 1, "checks": False}
WORKED = PaperTable(
    "error (%)",
    {name: name for name in ("a_1", "R&D|*x*", "c", "baseline")},
    {
        "[50%]": {"a_1": Cell(0.1, 0.02), "R&D|*x*": Cell(0.2, 0.03), "c": Cell(0.3, 0.01, True), "baseline": Cell(0)},
        r"\t--$": {"a_1": Cell(0.25), "R&D|*x*": Cell(0.25)},
    },
    ["[50%]", r"\t--$"],
    sign=1,
    scale=100,
    decimals=1,
)


def cells(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("|")]


def test_a_worked_table_in_latex():
    assert to_latex([WORKED.layout()]).splitlines()[1:11] == [
        r"Error (\%)\par\smallskip",
        r"\begin{tabular}{lrrrr}",
        r"\toprule  & a\_1 & R\&D\textbar{}{*}x{*} & c & baseline \\",
        r"\midrule {[}50\%] & $\mathbf{10.0\,{\pm}\,2.0}$ & $20.0\,{\pm}\,3.0$ & "
        r"$30.0\,{\pm}\,1.0$\rlap{$^\dagger$} & $0.0$ \\",
        r"\textbackslash{}t-{}-{\char36} & $\mathbf{25.0}$ & $\mathbf{25.0}$ & - & - \\",
        r"\midrule mean rank & $\mathbf{1.25}$ & $1.75$ & - & - \\",
        r"first wins/ties/loses & - & $1/1/0$ & - & - \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\par\smallskip\footnotesize\raggedright After $\pm$ is the standard deviation between the splits. "
        r"The first system is a\_1. Its wins, ties and losses count data sets.",
    ]


def test_a_worked_table_in_markdown():
    assert to_markdown([WORKED.layout()]).splitlines()[:6] == [
        r"| error (%) | a_1 | R\&D\|\*x\* | c | baseline |",
        "| --- | ---: | ---: | ---: | ---: |",
        r"| \[50%\] | **10.0 ± 2.0** | 20.0 ± 3.0 | 30.0 ± 1.0† | 0.0 |",
        r"| \\t--\$ | **25.0** | **25.0** | - | - |",
        "| mean rank | **1.25** | 1.75 | - | - |",
        "| first wins/ties/loses | - | 1/1/0 | - | - |",
    ]


def test_a_poor_system_is_marked_and_friedmans_p_is_among_the_systems_alone():
    systems = {str(size): ff.System(f"forward(size={size})", "wilks", "lda") for size in (5, 4, 1)}
    tables = [f"synthetic:linear(noise=1, seed={seed})" for seed in range(3)]
    comparison = ff.compare(systems, tables, repeats=2, checks=False)
    text = comparison.paper_table(to="markdown")
    _, _, *rows, _, tallies = cells(text)
    assert [["†" in row[at] for at in (1, 3, 4, 5)] for row in rows] == [[False, True, False, False]] * 3
    assert (tallies[1:], any("*" in row[4] for row in rows)) == (["-", "3/0/0", "3/0/0", "-", "-"], False)
    errors = [[results[name].error for results in comparison.results.values()] for name in systems]
    assert f"Friedman's test gives p = {friedmanchisquare(*errors).pvalue:.3f}." in text


def test_the_data_sets_are_described():
    comparison = ff.compare("lewis", ["sample:iris", "sample:wine"], **QUICKLY)
    described = cells(comparison.paper_table("data_sets", "markdown"))[2:]
    assert described == [["iris", "150", "4", "3", "33.3"], ["wine", "178", "13", "3", f"{100 * 48 / 178:.1f}"]]


def test_a_system_is_ranked_against_itself_at_another_size_nowhere(tmp_path):
    systems = {name: ff.System("forward", "wilks", name) for name in ("lda", "knn")}
    tables = {"a": blobs(60, 4), "b": blobs(60, 4, seed=1)}
    comparison = ff.compare(systems, tables, sizes=[1, 3, 9], **QUICKLY)
    exported = json.loads(comparison.to_json())
    assert (comparison.ranking, exported["ranking"], "best" in exported["tables"]["a"]) == (None, None, False)
    for size in (1, 3):
        alone = ff.compare(systems, tables, sizes=[size], **QUICKLY)
        assert exported["by_size"][str(size)]["ranking"]["mean_ranks"] == alone.ranking.mean_ranks
        (pair,) = exported["by_size"][str(size)]["tables"]["a"]["p_values"]
        assert pair["p"] == pytest.approx(min(1, 3 * alone.standings["a"].p_values[pair["better"], pair["worse"]]))
    rows = [row for row in comparison.rows() if row["table"] == "a"]
    assert [row["size"] for row in rows] == [1, 1, 3, 3, 9, 9, None, None]
    assert [row["p_against_best"] is None for row in rows[:4]] == [True, False, True, False]
    ff.write_report(comparison, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    grids = [*comparison.to_markdown().split("###"), *re.findall("<table.*?</table>", page, re.DOTALL)[:-1]]
    assert {len(set(re.findall(r"(?:lda|knn) at (\d)", each))) for each in grids} == {0, 1}
    headers = [row[:3] for row in cells(comparison.paper_table(to="markdown")) if row[0].startswith("error")]
    assert headers == [[f"error (%) at {size}", "lda", "knn"] for size in ("1 feature", "3 features", "9 features")]


def test_the_cells_are_scikit_learns_mean_and_deviation_and_the_ranks_are_the_comparisons():
    tables = {"a": blobs(150, 4, apart=0.6), "b": blobs(150, 4, seed=1)}
    systems = {"logistic": LogisticRegression(), "ridge": RidgeClassifier(), "weak": LogisticRegression(C=0.01)}
    comparison = ff.compare(systems, tables, metrics="log_loss", repeats=1, checks=False)
    header, _, first, _, ranks, _ = cells(comparison.paper_table(to="markdown").replace("*", ""))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    losses = -cross_val_score(LogisticRegression(), *tables["a"], cv=folds, scoring="neg_log_loss")
    assert first[:3] == ["a", f"{losses.mean():.3f} ± {np.std(losses, ddof=1):.3f}", "-"]
    shown = {name: float(rank) for name, rank in zip(header[1:], ranks[1:], strict=True) if rank != "-"}
    assert shown == comparison.ranking.mean_ranks


def test_where_more_is_better_the_highest_is_bold_and_a_failure_costs_its_table_its_rank():
    systems = {name: ff.System(f"forward(size={size})", None, "lda") for name, size in {"1": 1, "3": 3, "5": 5}.items()}
    tables = {name: f"synthetic:linear(relevant={size}, noise=0)" for name, size in {"a": 3, "b": 5, "c": 6}.items()}
    comparison = ff.compare(systems, tables, **QUICKLY)
    _, _, narrow, _, _, ranks, _ = cells(comparison.paper_table("auc", "markdown"))
    assert (narrow[2][:2], narrow[3], narrow[5]) == ("**", "-", "0.500 ± 0.000")
    assert ranks == ["mean rank (2 of 3 tables)", "3.00", "2.00", "**1.00**", "-", "-"]
    with pytest.raises(ff.FourfoldError, match='Did you mean "measurements"'):
        comparison.paper_table("measurement")


def test_the_command_writes_the_tables_and_figures(command, tmp_path):
    tables = ["synthetic:linear(noise=2)", "synthetic:linear(noise= 2)"]
    options = ["-b", "wilks", "-b", "mrmr", "--sizes", "1,2", "--metrics", "mcc", "--cv", 2, "--repeats", 1]
    assert command("compare", *tables, *options, "--paper", "out/paper", "--out", "all.tex").code == 0
    figured = ["mcc", "measurements", "feature_precision", "feature_recall"]
    texts = ["data_sets", *(f"{name}-at-{size}" for name in figured for size in (1, 2))]
    stems = ["linear-noise-2", "linear-noise-2-2"]
    by_size = ["ranks-wilcoxon", "ranks-nemenyi", *(f"systems-{stem}" for stem in stems)]
    figures = [*(f"sizes-{stem}" for stem in stems), *(f"{name}-at-{size}" for name in by_size for size in (1, 2))]
    expected = {f"{name}.{end}" for name in texts for end in ("tex", "md")}
    expected |= {f"{name}.{end}" for name in figures for end in ("pdf", "png")}
    assert {file.name for file in (tmp_path / "out/paper").iterdir()} == expected
    recall = cells((tmp_path / "out/paper/feature_recall-at-2.md").read_text(encoding="utf-8"))
    assert recall[2][1:] == ["**40 ± 0**", "**40 ± 0**", "100 ± 0"]
    tables = [(tmp_path / f"out/paper/{name}.tex").read_text(encoding="utf-8") for name in texts]
    assert (tmp_path / "all.tex").read_text(encoding="utf-8") == "".join(tables)


def test_a_folder_that_cannot_be_made_is_refused_before_the_work(command, tmp_path):
    (tmp_path / "taken").write_text("")
    code, out, err = command("compare", "sample:iris", "--paper", "taken")
    assert (code, out, 'Cannot use "taken" as a folder' in err) == (2, "", True)


def test_a_bound_beyond_the_gain_over_the_baseline_is_not_printed_and_sizes_are_summed_up():
    tables = ["sample:iris", "sample:wine"]
    comparison = ff.compare(["lewis", "stepwise_lda"], tables, sizes=[1, 2], **QUICKLY)
    assert max(comparison.by_size[1].ranking.bounds.values()) > 2 / 3  # No baseline errs more.
    text = str(comparison)
    assert re.search(r"stepwise_lda at 1 .* too wide", text)
    assert re.search(r"iris\W+2\W+\w+\W+an error of", text)


def test_a_study_says_when_its_pipeline_selects_features_that_are_not_counted():
    iris = ff.read_table("sample:iris")
    for steps, selects in (([SelectKBest(k=2)], True), ([], False)):
        system = ff.System("forward(size=3)", "wilks", discriminant=Sklearn(make_pipeline(*steps, RidgeClassifier())))
        assert ("selects features of its own" in str(whole_finding(ff.study(system, iris, **QUICKLY)))) == selects


def test_the_line_of_the_pareto_front_leaves_out_the_reference_rows():
    comparison = ff.compare(["lewis"], ["sample:wine"], sizes=[1], **QUICKLY)
    (line,) = plots.pareto_front(comparison, ax=Figure().subplots()).lines
    assert list(line.get_xdata()) == [1]
