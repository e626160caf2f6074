"""fourfold fit"""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fourfold.cli.feedback import plain_bar, progress_bar
from fourfold.cli.options import (
    DecidingOptions,
    Json,
    LayoutOptions,
    Metrics,
    Plugins,
    Predictions,
    ProblemOptions,
    QuestionOptions,
    RawOptions,
    Report,
    TestingOptions,
    is_study_file,
    with_groups,
)

if TYPE_CHECKING:
    from fourfold import Finding, System

_MORE = "For the confusion matrix, the calibration and other details, give --report FILE.html or --json."


@with_groups
def fit(
    table: Annotated[
        str, Argument(help="A file, a folder, or sample:iris, sample:wine, sample:breast_cancer or sample:digits.")
    ],
    *,
    system: Annotated[
        str | None,
        Option(
            metavar="NAME_OR_FILE", help="A named system, or a TOML file with one. -t, -b, -u and -a replace its parts."
        ),
    ] = None,
    t: Annotated[str | None, Option("-t", "--extraction", metavar="PART", help="What proposes features.")] = None,
    b: Annotated[str | None, Option("-b", "--feature-criterion", metavar="PART", help="What ranks them.")] = None,
    u: Annotated[str | None, Option("-u", "--discriminant", metavar="PART", help="What decides the class.")] = None,
    a: Annotated[
        str | None, Option("-a", "--discriminant-criterion", metavar="PART", help="What picks the size and settings.")
    ] = None,
    receptor: Annotated[str | None, Option(metavar="PART", help="What makes features of raw cases.")] = None,
    size: Annotated[int | None, Option(metavar="N", help="Choose exactly this many features.")] = None,
    within: Annotated[
        float | None, Option(metavar="SHARE", help="Take the fewest features within this much of the best error.")
    ] = None,
    at_most: Annotated[
        float | None, Option(metavar="SHARE", help="Take the fewest features whose error is at most this.")
    ] = None,
    readable: Annotated[
        bool, Option("--readable", help="Allow only rules that a person can read, and say what that costs.")
    ] = False,
    robust: Annotated[
        bool | None,
        Option(
            "--robust/--no-robust",
            help="Bound far values, and read codes as missing. The default does, unless -t, -b or -u is given.",
            show_default=False,
        ),
    ] = None,
    calibrate: Annotated[
        bool | None,
        Option(
            "--calibrate/--no-calibrate",
            help="Calibrate the probabilities. It is done unless there is only one candidate.",
            show_default=False,
        ),
    ] = None,
    test: Annotated[str | None, Option(metavar="TABLE", help="Take the error from this table, not from folds.")] = None,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Save the recognizer, for predict.")] = None,
    metrics: Metrics = None,
    report: Report = None,
    predictions: Predictions = None,
    as_json: Json = False,
    deciding: DecidingOptions,
    questions: QuestionOptions,
    problem: ProblemOptions,
    raw: RawOptions,
    testing: TestingOptions,
    layout: LayoutOptions,
    plugins: Plugins = None,
) -> None:
    """Find the measurements needed, a rule, and its error on new cases."""
    from fourfold.cli.inputs import load_plugins, read_data, read_test
    from fourfold.cli.outputs import Output, check_outputs, saved_first
    from fourfold.evaluation.finding import study
    from fourfold.evaluation.metrics import metrics_named
    from fourfold.io import kinds
    from fourfold.report.finding import whole_finding
    from fourfold.report.summary import finding_summary, to_json
    from fourfold.report.terminal import show
    from fourfold.slots import SLOTS

    system_file = system if system is not None and is_study_file(system) else None
    files = [(out, kinds.MODEL), (report, kinds.PAGE), (predictions, kinds.TABLE)]
    check_outputs(files, [table, test, system_file, problem.loss, problem.costs, layout.labels, *(plugins or ())])
    load_plugins(plugins)
    asked = metrics_named(metrics)
    choices = zip((*SLOTS, "robust", "receptor"), (t, b, u, a, robust, receptor), strict=True)
    given: dict[str, Any] = {name: choice for name, choice in choices if choice is not None}
    chosen = _system(system, given)
    wishes: dict[str, Any] = {"size": size, "within": within, "at_most": at_most}
    wishes |= {"calibrate": calibrate, "readable": readable}
    chosen.asked_for(**wishes)  # A wish that cannot be met is refused before the table is read.
    data = read_data(table, problem, layout, raw=raw, receptor=chosen.receptor, words=chosen.words, **asdict(deciding))
    cases = None if test is None else read_test(test, data, layout, questions.by)
    with progress_bar("Designing and testing"), testing.cores():
        finding = study(chosen, data, test=cases, **wishes, **testing.keywords, **asdict(questions))
    outputs = [
        Output(out, finding.recognizer.save, "Saved the model as"),
        Output(predictions, finding.result.save_predictions, "Wrote the held-out predictions to"),
        Output(report, partial(_write_report, finding, Path(table).name), "Wrote the report to"),
    ]
    with saved_first(outputs):
        if as_json:
            with plain_bar("Summing up"):
                summary = finding_summary(finding, asked)
            print(to_json(summary))
        else:
            with plain_bar("Summing up"):
                blocks = whole_finding(finding, asked, brief=True)
            show(blocks if report else [*blocks, _MORE])


def _system(name: str | None, parts: dict[str, Any]) -> "System":
    """Only a name or a file needs the modules of `compare`."""
    from fourfold.design.system import System

    if name is None:
        return System(**parts)
    from fourfold.cli.study_file import one_system

    return one_system(name).replace(**parts)


def _write_report(finding: "Finding", title: str, file: Path) -> None:
    from fourfold.report.page import write_report

    write_report(finding, file, title=title)
