"""From options to a Dataset."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from fourfold.arrays import Labels
from fourfold.cli import options
from fourfold.cli.feedback import note
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.io import Layout, read_sheet
from fourfold.io.fact_files import read_costs_file, read_loss_file
from fourfold.io.reading import COLUMN_LISTS, read_cases, read_table
from fourfold.io.samples import is_sample
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.registry import load_plugin

T = TypeVar("T")


def load_plugins(files: Iterable[Path] | None) -> None:
    for file in dict.fromkeys(files or ()):
        load_plugin(file)


def read_data(source: str, problem: options.Problem, layout: options.Layout, prefix: str = "", **more: Any) -> Dataset:
    """Read a table with its facts, and pass on its notes."""
    if problem.group and problem.no_group:
        raise FourfoldError("Give --group or --no-group, not both.")
    form = Layout(**asdict(layout))
    lists = {fact: getattr(problem, fact) or [] for fact in COLUMN_LISTS}
    commas = any("," in value for values in (*lists.values(), problem.sensor or []) for value in values)
    names = read_sheet(source, form).names if commas and not is_sample(source) else ()
    facts: dict[str, Any] = {fact: _columns(values, names) for fact, values in lists.items() if values}
    facts |= {"groups": False if problem.no_group else problem.group, "time": problem.time, "weights": problem.weights}
    if problem.sensor:
        facts["sensors"] = _sensors(problem.sensor, names)
    if problem.missing:
        facts["missing"] = problem.missing
    if problem.loss is not None:
        if problem.loss != "balanced" and not Path(problem.loss).expanduser().exists():
            raise FourfoldError(f'--loss takes "balanced" or a file, and there is no file "{problem.loss}".')
        facts["loss"] = problem.loss if problem.loss == "balanced" else read_loss_file(problem.loss, form)
    if problem.priors is not None:
        facts["priors"] = _priors(problem.priors)
    if problem.costs is not None:
        facts["costs"] = read_costs_file(problem.costs, form)
    categorical = facts.pop("categorical", [])

    def read(worded: list[str]) -> Dataset:
        return read_table(source, problem.label, **asdict(layout), categorical=[*categorical, *worded], **facts, **more)

    data = _allowing_words(read, list(more.get("words", ())), layout)
    for sentence in data.notes:
        note(prefix + sentence)
    return as_dataset(data, None, {})


def read_test(source: str, data: Dataset, layout: options.Layout) -> tuple[Any, Any]:
    """A test table, read with the types of the training table."""
    table = data.problem.table
    facts = data.problem.fact_columns
    form = Layout(**asdict(layout))
    needed = list(dict.fromkeys([*data.variables, *facts.values()]))
    if facts and not is_sample(source) and (sheet := read_sheet(source, form, expected=table.names)).named:
        needed = [name for name in needed if name in data.variables or name in sheet.names]
    text = [name for name in needed if name in table.levels or name in table.dates]
    cases, labels, _ = _allowing_words(
        lambda worded: read_cases(
            source,
            form,
            needed=needed,
            text=[*text, *worded],
            all_names=table.names,
            named=table.named,
            label=data.label,
            missing=data.problem.missing.words,
        ),
        [name for name in needed if name in data.problem.words],
        layout,
    )
    return cases, labels


def read_for_model(
    source: str,
    recognizer: Recognizer,
    layout: options.Layout,
    label: str | None = None,
    group: str | None = None,
    weights: str | None = None,
) -> tuple[Table, Labels | None, dict[str, list[str]]]:
    """New cases with the types that a model learned, their labels, and their ids."""
    schema = recognizer.schema
    facts = [name for name in (group, weights) if name is not None and name not in recognizer.features]
    needed = recognizer.features
    if recognizer.staged and label is None:  # A column that nobody has measured yet may be left out.
        present = column_names(source, recognizer, layout)
        needed = [name for name in needed if name in present] or needed
    text = [*(name for name in schema.text if name in needed), *(name for name in facts if name == group)]
    return _allowing_words(
        lambda worded: read_cases(
            source,
            Layout(**asdict(layout)),
            needed=[*needed, *facts],
            text=[*text, *worded],
            all_names=schema.names,
            named=schema.named,
            label=label,
            missing=schema.missing.words,
        ),
        [name for name in needed if name in schema.words],
        layout,
    )


def _allowing_words(read: Callable[[list[str]], T], worded: list[str], layout: options.Layout) -> T:
    """Read a file as usual or, if that fails, with the columns that may hold words for numbers as text.

    Numbers in text are read with a decimal point, so a file that is declared to have commas gets no second reading.
    """
    try:
        return read([])
    except FourfoldError:
        if not worded or layout.decimal == ",":
            raise
    return read(worded)


def column_names(source: str, recognizer: Recognizer, layout: options.Layout) -> Sequence[str]:
    """The names in the header of a file of new cases, if it has one."""
    if is_sample(source):
        return ()
    sheet = read_sheet(source, Layout(**asdict(layout)), expected=recognizer.schema.names)
    return sheet.names if sheet.named else ()


def _columns(values: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each value is a column's name, or else several names with commas between."""
    return [name for value in values for name in ([value] if value in names else _split(value))]


def _sensors(values: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
    sensors: dict[str, list[str]] = {}
    for value in values:
        name, _, columns = (piece.strip() for piece in value.partition("="))
        if not (name and columns):
            raise FourfoldError(f"Cannot read --sensor \"{value}\". Write it as NAME=COLUMNS, such as gyro='gyro_*'.")
        sensors.setdefault(name, []).extend(_columns([columns], names))
    return sensors


def _split(value: str) -> list[str]:
    return [
        cell.strip() for cell in next(csv.reader([value.replace("\n", " ")], skipinitialspace=True), []) if cell.strip()
    ]


def _priors(text: str) -> Any:
    if text == "equal":
        return text
    entries = [entry.rpartition("=") for entry in _split(text)]
    labels = [label.strip() for label, _, _ in entries]
    try:
        values = [float(value) for _, _, value in entries]
    except ValueError:
        raise FourfoldError(f'Cannot read --priors "{text}". Write it as yes=0.1,no=0.9, or as equal.') from None
    if not any(labels):
        return values
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise FourfoldError(f'--priors names "{repeated[0]}" twice.')
    return dict(zip(labels, values, strict=True))
