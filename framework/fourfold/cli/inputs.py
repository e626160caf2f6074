"""From options to a Dataset."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import attrs

from fourfold.arrays import Labels
from fourfold.cli import options
from fourfold.cli.feedback import note, plain_bar
from fourfold.cli.raw_inputs import Wanted, read_raw
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.io import Layout
from fourfold.io.cases import read_cases
from fourfold.io.fact_files import read_costs_file, read_loss_file
from fourfold.io.opening import read_sheet, read_source
from fourfold.io.reading import COLUMN_LISTS, read_table
from fourfold.io.samples import is_sample
from fourfold.io.sheet import Sheet
from fourfold.model.recognizer import Recognizer
from fourfold.registry import load_plugin


def load_plugins(files: Iterable[Path] | None) -> None:
    for file in dict.fromkeys(files or ()):
        load_plugin(file)


def read_data(
    source: str,
    problem: options.ProblemOptions,
    layout: options.LayoutOptions,
    prefix: str = "",
    raw: options.RawOptions | None = None,
    **more: Any,
) -> Dataset:
    """Read a table with its facts, and pass on its notes."""
    with _reading(source):
        data = _with_facts(source, problem, layout, raw or options.RawOptions(), **more)
        for sentence in data.notes:
            note(prefix + sentence)
        return as_dataset(data, None, {})


def _reading(source: str) -> AbstractContextManager[object]:
    return plain_bar(f"Reading {Path(source).name}")


def _with_facts(
    source: str, problem: options.ProblemOptions, layout: options.LayoutOptions, raw: options.RawOptions, **more: Any
) -> Dataset:
    if problem.group and problem.no_group:
        raise FourfoldError("Give --group or --no-group, not both.")
    form = Layout(**asdict(layout))
    lists = {fact: getattr(problem, fact) or [] for fact in COLUMN_LISTS}
    commas = any(
        "," in value for values in (*lists.values(), problem.sensor or [], raw.signal or []) for value in values
    )
    found = read_source(source, form) if commas and not is_sample(source) else None
    names = found.names if isinstance(found, Sheet) else ()
    facts: dict[str, Any] = {fact: _columns(values, names) for fact, values in lists.items() if values}
    facts |= {"groups": False if problem.no_group else problem.group, "time": problem.time, "weights": problem.weights}
    if problem.sensor:
        facts["sensors"] = _named_columns("--sensor", problem.sensor, names)
    if raw.signal:
        facts["signals"] = _named_columns("--signal", raw.signal, names)
    if raw.image is not None:
        if not (size := re.fullmatch(r"(\d+) ?[xX] ?(\d+)", raw.image)):
            raise FourfoldError(f'Cannot read --image "{raw.image}". Write the height and the width, as in 32x32.')
        facts["image"] = (int(size[1]), int(size[2]))
    facts |= {"window": raw.window, "step": raw.step, "recording": raw.recording}
    if problem.missing:
        facts["missing"] = problem.missing
    if problem.use_blanks:
        facts["use_blanks"] = True
    if problem.loss is not None:
        if problem.loss != "balanced" and not Path(problem.loss).expanduser().exists():
            raise FourfoldError(f'--loss takes "balanced" or a file, and there is no file "{problem.loss}".')
        facts["loss"] = problem.loss if problem.loss == "balanced" else read_loss_file(problem.loss, form)
    if problem.most_channels is not None:
        facts["most_channels"] = problem.most_channels
    if problem.priors is not None:
        facts["priors"] = _priors(problem.priors)
    if problem.costs is not None:
        facts["costs"] = read_costs_file(problem.costs, form)
    return read_table(source, problem.label, **asdict(layout), **facts, **more)


def read_test(source: str, data: Dataset, layout: options.LayoutOptions, by: str | None = None) -> tuple[Any, Any]:
    """A test table, read with the types of the training table. `by` is a further column that it must have."""
    with _reading(source):
        return _test_cases(source, data, layout, [by] if by else [])


def _test_cases(source: str, data: Dataset, layout: options.LayoutOptions, more: Sequence[str]) -> tuple[Any, Any]:
    table = data.problem.table
    facts = data.problem.fact_columns
    # The lines to skip are the training file's. Here they may be cases.
    form = Layout(**asdict(replace(layout, skip=None)), units=table.units, thousands_points=table.thousands_points)
    if table.reception is not None:
        measured = [table.names[position] for position in data.problem.measured]
        optional = [*facts.values(), *more]
        wanted = Wanted(table.reception, table.names, measured, optional, [*table.levels], data.problem.missing.words)
        raw = read_raw(source, form, wanted, data.label)
        for sentence in raw.notes:
            note(sentence)
        return raw.table, raw.labels
    needed = list(dict.fromkeys([*data.variables, *facts.values()]))
    try:
        if (facts or layout.labels) and (present := _header(source, form, table.names)):
            needed = [name for name in needed if name in data.variables or name in present]
            if data.label in present:
                form = attrs.evolve(form, labels=None)
        cases, labels, _ = read_cases(
            source,
            form,
            needed=list(dict.fromkeys([*needed, *more])),
            text=[name for name in dict.fromkeys([*needed, *more]) if name in table.levels or name in table.dates],
            all_names=table.names,
            named=table.named,
            label=data.label,
            missing=data.problem.missing.words,
            words=data.problem.words,
            levels=table.levels,
        )
    except FourfoldError as error:
        if "--skip" not in str(error):
            raise
        raise FourfoldError(f"{error} But that is for the training table, so remove the line from this one.") from None
    return cases, labels


def read_raw_for_model(
    source: str,
    recognizer: Recognizer,
    layout: options.LayoutOptions,
    label: str,
    group: str | None,
    weights: str | None,
) -> tuple[Table, Labels | None]:
    """Labelled raw cases, with their groups and weights if the file has those columns."""
    usual = {} if recognizer.provenance is None else recognizer.provenance.fact_columns
    groups = [name for name in (group or usual.get("groups"),) if name]
    wanted = Wanted.by(recognizer, [*groups, *filter(None, [weights or usual.get("weights")])], text=groups)
    raw = read_raw(source, layout_for_model(recognizer, layout), wanted, label)
    for sentence in raw.notes:
        note(sentence)
    return raw.table, raw.labels


def read_for_model(
    source: str,
    recognizer: Recognizer,
    layout: options.LayoutOptions,
    label: str,
    group: str | None = None,
    weights: str | None = None,
    others: Sequence[str] = (),
) -> tuple[Table, Labels | None, dict[str, list[str]]]:
    """Labelled cases with the types that a model learned, their labels, and their ids. `others` are read as text."""
    schema = recognizer.schema
    facts = [name for name in (group, weights) if name is not None and name not in recognizer.features]
    needed = recognizer.features
    text = [*(name for name in schema.text if name in needed), *(name for name in facts if name == group)]
    others = [name for name in others if name not in (*needed, *facts)]
    return read_cases(
        source,
        layout_for_model(recognizer, layout),
        needed=[*needed, *facts, *others],
        text=[*text, *others],
        all_names=schema.names,
        named=schema.named,
        label=label,
        trained_label=schema.label,
        batch=recognizer.batch.column if recognizer.batch else None,
        missing=schema.missing.words,
        words=schema.words,
        levels=schema.levels,
    )


def layout_for_model(recognizer: Recognizer, layout: options.LayoutOptions) -> Layout:
    """The layout of a file of new cases: what the user gave, and what the model knows."""
    schema = recognizer.schema
    return Layout(**asdict(layout), units=schema.units, thousands_points=schema.thousands_points)


def column_names(source: str, recognizer: Recognizer, layout: options.LayoutOptions) -> Sequence[str]:
    """The names in the header of a file of new cases, if it has one."""
    return _header(source, layout_for_model(recognizer, layout), recognizer.schema.names)


def _header(source: str, layout: Layout, expected: Sequence[str]) -> Sequence[str]:
    if is_sample(source):
        return ()
    sheet = read_sheet(source, layout, expected=expected, new_cases=True)
    return sheet.names if sheet.named else ()


def _columns(values: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each value is a column's name, or else several names with commas between."""
    return [name for value in values for name in ([value] if value in names else _split(value))]


def _named_columns(flag: str, values: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
    sensors: dict[str, list[str]] = {}
    for value in values:
        name, _, columns = (piece.strip() for piece in value.partition("="))
        if not (name and columns):
            raise FourfoldError(f"Cannot read {flag} \"{value}\". Write it as NAME=COLUMNS, such as gyro='gyro_*'.")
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
