import re
import shutil
import subprocess

import pytest

import fourfold as ff
from fourfold.report.latex_text import latex_text, width_of
from fourfold.report.typesetting import Number, PrintedTable, to_latex
from tests.programs import lacking
from tests.tables import blobs

NAMES = [
    "age ≥ 65, χ² α",
    "Dąbrowski Łódź þ e\u0301 ș",
    r"\input{x} 50% $a_b^c$ #1 ~&",
    '[x]*|<"a">`--',
    "*中文 Иван 🙂\n\x00\udc80",
    "W" * 60,
    "Pipeline(steps=[('selectkbest', SelectKBest(k=2)), ('logisticregression', LogisticRegression(max_iter=1000))])",
    "forward(size=10), bhattacharyya, naive_bayes",
    "m",
    "",
]


@pytest.fixture
def compiled(tmp_path):
    """The log of an `article`, in which nothing may overflow or be missing."""
    program = shutil.which("pdflatex") or lacking("pdflatex")

    def run(body, size=10, preamble=""):
        start = rf"\documentclass[{size}pt]{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}"
        (tmp_path / "main.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n", encoding="utf-8")
        arguments = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
        code = subprocess.run(arguments, cwd=tmp_path, capture_output=True, check=False).returncode
        log = (tmp_path / "main.log").read_text(errors="replace")
        assert code == 0, log[-1500:]
        assert re.findall("Overfull.*|Float too large.*|Missing character.*", log) == []
        return log

    return run


def layout(systems, tables, text="100.0 ± 10.0"):
    rows = [[table, *[Number(text, bold=True, marked=True)] * len(systems)] for table in tables]
    return PrintedTable("error (%)", [["", *systems], *rows], ["A note of several lines. " * 18])


@pytest.mark.parametrize(("size", "preamble"), [(10, ""), (12, r"\usepackage[T1]{fontenc}\usepackage{lmodern}")])
def test_any_names_and_numbers_of_systems_and_tables_fit_the_page(compiled, size, preamble):
    plain = [f"table {number}" for number in range(45)]
    shapes = [(NAMES, NAMES), (plain[:12], plain), (plain[:12], plain[:2]), (NAMES[:2], plain[:29]), (["a"], NAMES)]
    texts = ["100.0 ± 10.0", "-0.123 ± 0.456", "1"]
    tables = [to_latex([layout(*shape, text)]) for shape in shapes for text in texts]
    floats = [rf"\begin{{table}}\caption{{Errors.}}{table}\end{{table}}\clearpage" for table in tables]
    compiled("".join([tables[0], *floats]), size, preamble)


def test_no_character_is_wider_than_its_estimate(compiled):
    marks = [chr(code) for code in (*range(33, 127), *range(0xA1, 0x180), *range(0x391, 0x3CA))] + list("≥∑→−中🙂")
    macro = to_latex([layout(["中"], ["a"])])
    probes = "\n".join(rf"\sbox0{{{latex_text(mark)}}}\typeout{{width=\the\wd0}}" for mark in marks)
    log = compiled(rf"{macro}\small\typeout{{width=\the\dimexpr1em}}{probes}")
    em, *widths = map(float, re.findall(r"^width=([\d.]+)pt", log, re.MULTILINE))
    assert [mark for mark, width in zip(marks, widths, strict=True) if width > em * width_of(mark)] == []


def test_a_split_table_holds_every_figure_once():
    rows = [[f"table {row}", *(Number(f"{row}.{column:02} ± 0.000") for column in range(12))] for row in range(45)]
    text = to_latex([PrintedTable("error", [["", *"abcdefghijkl"], *rows])])
    expected = [f"{row}.{column:02}" for row in range(45) for column in range(12)]
    assert sorted(re.findall(r"\$(\d+\.\d\d)\b", text)) == sorted(expected)


def test_many_systems_on_few_tables_are_turned_and_not_split():
    text = to_latex([layout("abcdefghij", ["iris", "wine"])])
    assert (text.count(r"\toprule"), r"\toprule  & iris & wine \\" in text) == (1, True)


def test_a_comparison_compiles_with_any_names(compiled):
    systems = dict.fromkeys(NAMES, ff.System("forward", "wilks", "lda"))
    tables = {name: blobs(40, 3, seed=seed) for seed, name in enumerate(NAMES[:3])}
    comparison = ff.compare(systems, tables, sizes=[1, 2], cv=2, repeats=1, checks=False)
    compiled(comparison.to_latex())
