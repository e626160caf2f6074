"""fourfold compare"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import fourfold
from fourfold.cli.feedback import note, plain_bar, progress_bar
from fourfold.cli.options import Json, LayoutOptions, Plugins, ProblemOptions, Report, TestingOptions, with_groups
from fourfold.errors import FourfoldError

if TYPE_CHECKING:
    from fourfold.io.kinds import Kind

_EXPORTS: dict[str, Callable[["fourfold.Comparison"], str]] = {
    ".json": lambda comparison: comparison.to_json(),
    ".csv": lambda comparison: comparison.to_csv(),
    ".md": lambda comparison: comparison.to_markdown(),
    ".tex": lambda comparison: comparison.to_latex(),
}


def _slot(letter: str, name: str) -> Any:
    return Option(f"-{letter}", f"--{name}", metavar="PART", help=f"A part for the grid's slot {letter}. Repeat it.")


@with_groups
def compare(
    tables: Annotated[
        list[str] | None,
        Argument(metavar="TABLE...", help="Files, samples such as sample:iris, or synthetic:xor.", show_default=False),
    ] = None,
    *,
    system: Annotated[
        list[str] | None,
        Option(metavar="NAME_OR_FILE", help="A named system, all, or a TOML file of systems and tables."),
    ] = None,
    t: Annotated[list[str] | None, _slot("t", "extraction")] = None,
    b: Annotated[list[str] | None, _slot("b", "feature-criterion")] = None,
    u: Annotated[list[str] | None, _slot("u", "discriminant")] = None,
    a: Annotated[list[str] | None, _slot("a", "discriminant-criterion")] = None,
    sizes: Annotated[
        str | None, Option(metavar="N,N", help="Run each system at each of these numbers of features.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option(
            metavar="NAME,NAME",
            help="error, loss, balanced_accuracy, f1, auc, log_loss, brier, mcc or a plugin's. "
            "The first orders and tests.",
        ),
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="LABEL", help="The class whose F1 is given. By default, the mean over the classes.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="TABLE", help="Test on this table, not on folds. For one TABLE.")
    ] = None,
    cache: Annotated[Path | None, Option(metavar="DIR", help="Keep finished work here, and go on from it.")] = None,
    out: Annotated[list[Path] | None, Option(metavar="FILE", help="Export as .json, .csv, .md or .tex.")] = None,
    paper: Annotated[
        Path | None, Option(metavar="DIR", help="Write tables for LaTeX and Markdown, and figures, to this folder.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
    problem: ProblemOptions,
    testing: TestingOptions,
    layout: LayoutOptions,
    plugins: Plugins = None,
) -> None:
    """Rate systems on the same splits of some tables. With none named, a usual set runs."""
    from fourfold import comparing
    from fourfold.cli.inputs import load_plugins, read_data, read_test
    from fourfold.cli.outputs import Output, check_outputs, saved_first
    from fourfold.cli.study_file import Study
    from fourfold.comparison.entrants import grid
    from fourfold.data.gross import gross_notes
    from fourfold.data.training import TrainingSet
    from fourfold.data.words import agreed_words
    from fourfold.evaluation.metrics import metrics_named
    from fourfold.io import kinds
    from fourfold.report import comparison as wording
    from fourfold.report.page import write_report
    from fourfold.report.paper import prepared_folder
    from fourfold.report.terminal import show

    exports = {file: _exporter(file) for file in out or ()}
    load_plugins(plugins)
    metrics_named(metrics)
    study = Study(problem, layout)
    study.add_tables(tables or [], test)
    for given in system or ():
        study.add(given)
    study.add_systems(grid(t, b, u, a) if t or b or u or a else {})
    files = [(file, _kind(file)) for file in exports]
    check_outputs([*files, (report, kinds.PAGE)], [*study.files, *(plugins or ())])
    words = agreed_words(each.words for each in study.systems.values())
    datasets = {}
    tests = {}
    for name, table in study.tables.items():
        try:
            datasets[name] = read_data(
                table.path, table.problem, table.layout, prefix=f"{name}: ", positive=positive, words=words
            )
            if table.test:
                tests[name] = read_test(table.test, datasets[name], table.layout)
        except FourfoldError as error:
            raise FourfoldError(f"{name}: {error}") from None
        with plain_bar(f"Checking {name}"):
            far_values = TrainingSet(datasets[name]).far_values
        for sentence in gross_notes(datasets[name].problem.table, far_values, robust=None):
            note(f"{name}: {sentence}")
    if paper is not None:
        prepared_folder(paper)
    with progress_bar("Comparing"), testing.cores():
        options: dict[str, Any] = {"tests": tests, "sizes": _sizes(sizes), "cache": cache}
        comparison = comparing.compare(study.entrants, datasets, metrics=metrics, **options, **testing.keywords)
    outputs = [
        *(Output(file, partial(_save_text, partial(export, comparison))) for file, export in exports.items()),
        Output(paper, comparison.save_paper, "Wrote the tables and figures to"),
        Output(report, partial(write_report, comparison), "Wrote the report to"),
    ]
    with saved_first(outputs):
        if as_json:
            with plain_bar("Summing up"):
                summary = comparison.to_json()
            print(summary)
        else:
            with plain_bar("Summing up"):
                blocks = wording.whole_comparison(comparison)
            show(blocks)


def _kind(file: Path) -> "Kind":
    from fourfold.io import kinds

    return kinds.TABLE if file.suffix.lower() == ".csv" else kinds.OTHER


def _save_text(text: Callable[[], str], file: Path) -> None:
    from fourfold.io.writing import replacing

    with replacing(file, _kind(file)) as target:
        target.write(text().encode())


def _exporter(file: Path) -> Callable[["fourfold.Comparison"], str]:
    if (export := _EXPORTS.get(file.suffix.lower())) is None:
        raise FourfoldError(f'--out "{file}" must end in {", ".join(_EXPORTS)}. For a page, use --report.')
    return export


def _sizes(text: str | None) -> list[int] | None:
    if text is not None and not all(each.strip().isdecimal() and int(each) for each in text.split(",")):
        raise FourfoldError(f'--sizes is "{text}", and must be whole numbers from 1 up, such as 2,5,10.')
    return None if text is None else list(map(int, text.split(",")))
