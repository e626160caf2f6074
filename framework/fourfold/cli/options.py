"""The groups of options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option


def _option(metavar: str, words: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=words, show_default=False)


@dataclass(frozen=True)
class LayoutOptions:
    """How a file is laid out."""

    separator: Annotated[str | None, _option("MARK", "What parts the cells: a punctuation mark, tab or space.")] = None
    decimal: Annotated[str | None, _option("MARK", "The decimal mark: . or ,")] = None
    encoding: Annotated[str, _option("NAME", "The text encoding, if it is not UTF-8.")] = "utf-8"
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether the first line names the columns.", show_default=False),
    ] = None
    sheet: Annotated[str | None, _option("NAME", "The sheet of a workbook.")] = None
    skip: Annotated[str | None, _option("LINES", "The numbers of lines to leave out, such as 2 or 1-3,7.")] = None
    transpose: Annotated[bool, Option("--transpose", help="Each case is a column, not a line.")] = False
    labels: Annotated[str | None, _option("FILE", "A table that gives the class of each case, by its name.")] = None


@dataclass(frozen=True)
class ProblemOptions:
    """What the columns mean, and the facts of the problem."""

    label: Annotated[str | None, _option("COLUMN", "The column of classes.", "--class")] = None
    group: Annotated[str | None, _option("COLUMN", "The subject of each row. A subject is never split.")] = None
    no_group: Annotated[bool, Option("--no-group", help="The rows are independent: guess no subject.")] = False
    time: Annotated[str | None, _option("COLUMN", "The time of each row. Only later rows are tested.")] = None
    weights: Annotated[str | None, _option("COLUMN", "The weight of each row.")] = None
    sensor: Annotated[
        list[str] | None, _option("NAME=COLUMNS", "Columns that are measured as one, such as gyro='gyro_*'. Repeat it.")
    ] = None
    ignore: Annotated[
        list[str] | None, _option("COLUMNS", "Columns that are not features: names or patterns, with commas between.")
    ] = None
    keep: Annotated[list[str] | None, _option("COLUMNS", "Features that look like an id or a subject.")] = None
    require: Annotated[list[str] | None, _option("COLUMNS", "Features or sensors that must be chosen.")] = None
    most_channels: Annotated[int | None, _option("N", "Use at most so many channels of raw cases.")] = None
    categorical: Annotated[list[str] | None, _option("COLUMNS", "Columns whose numbers are codes.")] = None
    missing: Annotated[
        list[str] | None, _option("CODE", "A number or word that stands for a missing value. Repeat it for more.")
    ] = None
    use_blanks: Annotated[
        bool, Option("--use-blanks", help="Take a blank in a column of numbers as evidence of the class.")
    ] = False
    loss: Annotated[
        str | None, _option("balanced|FILE", "What mistakes cost. A file has a row for each true class.")
    ] = None
    priors: Annotated[str | None, _option("CLASS=P,...", "How common each class will be, or equal.")] = None
    costs: Annotated[
        str | None, _option("FILE", "A table of feature, cost and, if shared, group, discounted_cost.")
    ] = None


@dataclass(frozen=True)
class RawOptions:
    """Which cells of a table are the samples of raw cases."""

    signal: Annotated[
        list[str] | None, _option("NAME=COLUMNS", "The samples of a channel, in order, such as x='x_*'. Repeat it.")
    ] = None
    image: Annotated[str | None, _option("HEIGHTxWIDTH", "The features are an image's pixels, row by row.")] = None
    window: Annotated[int | None, _option("N", "Each row is a sample of a log, and so many make a case.")] = None
    step: Annotated[int | None, _option("N", "Start a window every so many samples.  [default: the window]")] = None
    recording: Annotated[str | None, _option("COLUMN", "The recording of each row. No window crosses two.")] = None


@dataclass(frozen=True)
class TestingOptions:
    """How errors are estimated."""

    cv: Annotated[str, Option(metavar="FOLDS|loo|train", help="How the rows are split to estimate the error.")] = "5"
    repeats: Annotated[int | None, _option("N", "Repeats of the folds.  [default: 3, or 1 past 2000 rows]")] = None
    seed: Annotated[int, Option(metavar="N", help="The seed of every random choice.")] = 0
    jobs: Annotated[
        int | None, _option("N", "Cores to use, or -1 for all.  [default: all, once the work proves long]")
    ] = None
    scheduler: Annotated[str | None, _option("ADDRESS", "Run the folds on this Dask scheduler.")] = None

    @property
    def keywords(self) -> dict[str, Any]:
        cv = int(self.cv) if self.cv.isdecimal() else self.cv
        return dataclasses.asdict(self) | {"cv": cv, "jobs": -1 if self.jobs is None else self.jobs}

    def cores(self) -> AbstractContextManager[None]:
        """Unless a number of jobs is given, the work inside starts workers only if they pay."""
        from fourfold.workers import only_if_worthwhile

        return only_if_worthwhile() if self.jobs is None else nullcontext()


Plugins = Annotated[list[Path] | None, _option("FILE.py", "A Python file of your own parts.", "--plugin")]
Report = Annotated[Path | None, _option("FILE.html", "Also write a page with plots, which needs no network.")]
Positive = Annotated[str | None, _option("LABEL", "The class to detect. Its sensitivity and specificity are shown.")]
Prevalence = Annotated[float | None, _option("SHARE", "Give predictive values for this share of the positive class.")]
By = Annotated[str | None, _option("COLUMN", "Also give the main figures for each site, sex or other subgroup.")]
Predictions = Annotated[Path | None, _option("FILE.csv", "Write each row's held-out class and probabilities.")]
Metrics = Annotated[list[str] | None, _option("NAME,NAME", "Also give these metrics, such as f1, mcc or a plugin's.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


@dataclass(frozen=True)
class DecidingOptions:
    """What is asked of the decision."""

    positive: Positive = None
    sensitivity: Annotated[
        float | None, _option("SHARE", "Set the threshold to find this share of the positive class.")
    ] = None
    specificity: Annotated[
        float | None, _option("SHARE", "Set the threshold to clear this share of the other class.")
    ] = None
    abstain: Annotated[
        float | None, _option("SHARE", "Decide only where the error is expected to stay within this.")
    ] = None
    staged: Annotated[bool, Option("--staged", help="Measure in stages, and stop once a case is clear.")] = False
    flash: Annotated[str | None, _option("SIZE", "Take the best model whose C fits in so much, such as 16K.")] = None


@dataclass(frozen=True)
class QuestionOptions:
    """Further questions about the result."""

    prevalence: Prevalence = None
    by: By = None
    permutations: Annotated[int | None, _option("N", "Run the design on N shuffles of the labels, for a p-value.")] = (
        None
    )
    learning_curve: Annotated[bool, Option("--learning-curve", help="Say whether more rows would help.")] = False


def is_study_file(given: str) -> bool:
    """Whether the value of --system is a file, and not a name."""
    return given.lower().endswith(".toml")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each parameter that is one of the groups above, and gather them again for the call."""
    groups = {}
    parameters = list[inspect.Parameter]()
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> None:
        gathered = {
            name: group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in parameters])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
