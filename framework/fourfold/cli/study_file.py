"""The systems and tables of a comparison, from the command line and from TOML files."""

import dataclasses
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fourfold.cli.options import LayoutOptions, ProblemOptions, is_study_file
from fourfold.comparison.entrants import ALL, grid
from fourfold.data.missing import MissingCodes
from fourfold.design.system import System
from fourfold.errors import FourfoldError, suggestion
from fourfold.io.reading import COLUMN_LISTS
from fourfold.io.samples import is_sample
from fourfold.slots import SLOTS

_SLOT_KEYS = {key: slot.name for slot in SLOTS.values() for key in (slot.name, slot.letter)}
_PROBLEM, _LAYOUT = (
    {field.name: field for field in dataclasses.fields(group)} for group in (ProblemOptions, LayoutOptions)
)
_TABLE_KEYS = ["path", "test", "class", "no_header", *_PROBLEM, *_LAYOUT]
_SWITCHES = ("no_group", "use_blanks", "no_header", "header", "transpose")


@dataclasses.dataclass(frozen=True)
class TableEntry:
    path: str
    test: str | None
    problem: ProblemOptions
    layout: LayoutOptions


class Study:
    """Each table starts with the options of the command line, and a file may replace them."""

    def __init__(self, problem: ProblemOptions, layout: LayoutOptions) -> None:
        self.systems: dict[str, System] = {}
        self.wants_all = False
        self.tables: dict[str, TableEntry] = {}
        self._usual = TableEntry("", None, problem, layout)
        self._read: list[str] = []

    @property
    def files(self) -> Iterator[str | None]:
        """Every input."""
        yield from self._read
        for table in self.tables.values():
            yield from (table.path, table.test, table.problem.loss, table.problem.costs, table.layout.labels)

    @property
    def entrants(self) -> dict[str, System | str] | None:
        """As `compare` takes them. The key of "all" is not used, and only has to be no system's name."""
        every = {"": ALL} if self.wants_all else {}
        return {**self.systems, **every} or None

    def add_tables(self, sources: Sequence[str], test: str | None) -> None:
        if test is not None and len(sources) != 1:
            raise FourfoldError("--test is for one table. With more, give each its `test` in a TOML file.")
        from fourfold.comparing import table_names  # `fit` has no use for it.

        for name, source in zip(table_names(sources), sources, strict=True):
            self.tables[name] = dataclasses.replace(self._usual, path=source, test=test)

    def add_systems(self, systems: Mapping[str, System]) -> None:
        for name, system in systems.items():
            if self.systems.setdefault(name, system) != system:
                raise FourfoldError(f'Two different systems are named "{name}".')

    def add(self, given: str) -> None:
        """A named system, all of them, or a file."""
        if given == ALL:
            self.wants_all = True
            return
        if not is_study_file(given):
            self.add_systems({given: System.named(given)})
            return
        self._read.append(given)
        with _reading(given) as content:
            self._add_file(content, Path(given).parent)

    def _add_file(self, content: dict[str, Any], folder: Path) -> None:
        _check_keys(content, ("systems", "grid", "tables"), "the file")
        if isinstance(names := content.get("systems"), list) and ALL in names:
            self.wants_all = True
            content["systems"] = [name for name in names if name != ALL]
        self.add_systems(_systems(content))
        if "grid" in content:
            self.add_systems(grid(**_slots(content["grid"], "[grid]")))
        for name, entry in _items(content.get("tables", {}), "tables"):
            _check_keys(entry, _TABLE_KEYS, f"[tables.{name}]")
            self._add_table(name, {key.replace("-", "_"): value for key, value in entry.items()}, folder)

    def _add_table(self, name: str, entry: dict[str, Any], folder: Path) -> None:
        given = {key: _value(key, value, folder, name) for key, value in entry.items()}
        if "path" not in given and name not in self.tables:
            raise FourfoldError(f'[tables.{name}] has no path, and no table on the command line is called "{name}".')
        if "path" in given and name in self.tables and self.tables[name].path != given["path"]:
            raise FourfoldError(f'[tables.{name}] has a path, but another table is called "{name}". Rename it.')
        if "class" in given:
            given["label"] = given.pop("class")
        if "no_header" in given:
            given["header"] = not given.pop("no_header")
        table = self.tables.get(name, self._usual)
        problem = dataclasses.replace(table.problem, **{key: given[key] for key in given.keys() & _PROBLEM})
        layout = dataclasses.replace(table.layout, **{key: given[key] for key in given.keys() & _LAYOUT})
        self.tables[name] = TableEntry(given.get("path", table.path), given.get("test", table.test), problem, layout)


def _value(key: str, value: Any, folder: Path, table: str) -> Any:
    """A table's option as the command line would give it. Paths are from the file's folder."""
    if key == "missing":
        return list(MissingCodes.of(value).all)
    if key == "skip":
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)
    is_list = key in (*COLUMN_LISTS, "sensor")
    values = value if is_list and isinstance(value, list) else [value]
    if key == "most_channels":  # It is a number, which is checked with the other facts.
        return value
    if not all(isinstance(each, bool if key in _SWITCHES else str) for each in values):
        wanted = "true or false" if key in _SWITCHES else "quoted text, as on the command line"
        raise FourfoldError(f"In [tables.{table}], {key} must be {wanted}.")
    if key in ("path", "test", "costs", "loss", "labels") and not is_sample(value) and value != "balanced":
        return str(folder / Path(value).expanduser())
    return values if is_list else value


def one_system(given: str) -> System:
    """A named system, or the only system of a file."""
    if given == ALL:
        raise FourfoldError("fit takes one system. To rate all of them, use compare.")
    if not is_study_file(given):
        return System.named(given)
    with _reading(given) as content:
        if others := sorted(content.keys() - {"systems"}):
            raise FourfoldError(f'fit reads only [systems], but the file has "{others[0]}". Use it with compare.')
        systems = _systems(content)
        if len(systems) != 1:
            raise FourfoldError(
                f"fit takes one system, but the file has {len(systems)}. To pick among several, list them under one "
                'name in [systems], such as mine = ["default", { t = "all" }]. To rate each, use compare.'
            )
        return next(iter(systems.values()))


@contextmanager
def _reading(file: str) -> Iterator[dict[str, Any]]:
    """The content of a file. An error in using it names the file."""
    try:
        yield tomllib.loads(Path(file).expanduser().read_text("utf-8-sig"))
    except OSError as error:
        raise FourfoldError(f'Cannot use "{file}". {error.strerror or error}') from None
    except ValueError as error:
        raise FourfoldError(f'Cannot use "{file}". {error}') from None


def _systems(content: Mapping[str, Any]) -> dict[str, System]:
    section = content.get("systems", {})
    if not isinstance(section, list):
        return {name: _system(entry, f"[systems.{name}]") for name, entry in _items(section, "systems")}
    if not all(isinstance(name, str) for name in section):
        raise FourfoldError(
            "A list under `systems` holds only names. Write any other system under [systems], with a name."
        )
    return {name: System.named(name) for name in section}


def _system(entry: Any, where: str) -> System:
    """From a name, a table of slots, or a list of those, which is their union."""
    if isinstance(entry, str):
        return System.named(entry)
    if isinstance(entry, list):
        if not entry:
            raise FourfoldError(f"{where} is an empty list. Give it at least one system.")
        return System.any_of(*(_system(member, where) for member in entry))
    _check_keys(entry, [*_SLOT_KEYS, "robust"], where)
    parts = {key: value for key, value in entry.items() if key != "robust"}
    return System(**_slots(parts, where), robust=entry.get("robust"))


def _slots(entry: Any, where: str) -> dict[str, Any]:
    _check_keys(entry, list(_SLOT_KEYS), where)
    return {_SLOT_KEYS[key.replace("-", "_")]: value for key, value in entry.items()}


def _items(section: Any, name: str) -> Any:
    if not isinstance(section, dict):
        raise FourfoldError(f"Write each of the {name} under a heading [{name}.NAME].")
    return section.items()


def _check_keys(entry: Any, known: Sequence[str], where: str) -> None:
    if not isinstance(entry, dict):
        raise FourfoldError(f"{where} must be a heading with keys under it.")
    for key in entry:
        if key.replace("-", "_") not in known:
            raise FourfoldError(f'There is no key "{key}" for {where}. {suggestion(key, known)}')
