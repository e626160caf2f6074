"""Between parts and their text form, such as `forward(size=5)`.

Python's parser reads the text as a tree, and nothing in it is ever run.
"""

import ast
import itertools
import math
import warnings
from collections.abc import Sequence
from typing import Any, cast

import attrs

from fourfold.errors import FourfoldError, counted, suggestion
from fourfold.plugin.contracts import Part
from fourfold.registry import registry
from fourfold.slots import KINDS

LONGEST = 100_000
DEEPEST = 20
MOST_ALTERNATIVES = 10_000


@attrs.frozen(repr=False)
class Call:
    """A call in the text form, with no choice left open. A setting's converter gets one for a nested call.

    Attributes:
        name: What is called.
        arguments: The values that are given by position.
        settings: The pairs of name and value that are given by name.

    Example:
        >>> import fourfold as ff
        >>> ff.Call("KFold", (3,), (("shuffle", True),))
        KFold(3, shuffle=True)
    """

    name: str
    arguments: tuple[object, ...] = ()
    settings: tuple[tuple[str, object], ...] = ()

    def __repr__(self) -> str:
        inside = [*map(repr, self.arguments), *(f"{name}={value!r}" for name, value in self.settings)]
        return f"{self.name}({', '.join(inside)})"


def _parse(text: str) -> list[object]:
    """Every alternative that a text stands for. A call is a Call, a bare name is a string, and a list is a tuple."""
    if len(text) > LONGEST:
        raise FourfoldError(f"The text of a part has {len(text):,} characters, and the limit is {LONGEST:,}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is not well formed"
        raise FourfoldError(f'Cannot read "{_short(text)}": {reason}. Write a part as name(setting=value).') from None
    return _alternatives(tree.elts, text, 0) if isinstance(tree, ast.List | ast.Tuple) else _expand(tree, text, 0)


def _expand(node: ast.expr, text: str, depth: int) -> list[object]:
    if depth > DEEPEST:
        raise FourfoldError(f'"{_short(text)}" is nested more than {DEEPEST} deep, which is the limit.')
    match node:
        case ast.Constant(None | int() | float() | str() as value):
            return [value]
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return [-value]
        case ast.Name() | ast.Attribute() if name := _name(node):
            return [name]
        case ast.List(items) | ast.Tuple(items):
            return [*_product(items, text, depth)]
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            names = [key.value for key in keys if isinstance(key, ast.Constant)]
            return [dict(zip(names, chosen, strict=True)) for chosen in _product(values, text, depth)]
        case ast.Call(ast.Name("choose"), options, []):
            return _alternatives(options, text, depth)
        case ast.Call(function, arguments, keywords) if (name := _name(function)) and all(k.arg for k in keywords):
            given = len(arguments)
            settings = [str(keyword.arg) for keyword in keywords]
            if len(set(settings)) < len(settings):
                raise FourfoldError(f'"{_short(text)}" gives {name} the same setting twice.')
            return [
                Call(name, chosen[:given], tuple(zip(settings, chosen[given:], strict=True)))
                for chosen in _product([*arguments, *(keyword.value for keyword in keywords)], text, depth)
            ]
    piece = _short(ast.get_source_segment(text.strip(), node) or text)
    raise FourfoldError(f'Cannot read "{piece}": a part is written with names, numbers, quoted text, lists and calls.')


def _alternatives(options: Sequence[ast.expr], text: str, depth: int) -> list[object]:
    if not options:
        raise FourfoldError(f'"{_short(text)}" has a choice with nothing to choose from.')
    alternatives: list[object] = []
    for option in options:
        alternatives += _expand(option, text, depth + 1)
        _limit(len(alternatives), text)
    return alternatives


def _product(nodes: Sequence[ast.expr], text: str, depth: int) -> list[tuple[object, ...]]:
    factors = []
    for node in nodes:
        factors.append(_expand(node, text, depth + 1))
        if len(factors[-1]) > 1:
            _limit(math.prod(map(len, factors)), text)
    return list(itertools.product(*factors))


def _limit(count: int, text: str) -> None:
    if count > MOST_ALTERNATIVES:
        raise FourfoldError(f'"{_short(text)}" stands for more than {MOST_ALTERNATIVES:,} alternatives, the limit.')


def _name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(plugin), name):
            return f"{plugin}.{name}"
    return None


def _short(text: str) -> str:
    return text if len(text) <= 80 else text[:77] + "..."


def parts_of(given: object, slot: str) -> tuple[Part, ...]:
    """The alternatives that a part, a class, a text or a list of those stands for."""
    if isinstance(given, list | tuple) and given:
        parts = [part for each in given for part in parts_of(each, slot)]
    elif isinstance(given, str):
        parts = [_build(Call(tree) if isinstance(tree, str) else tree, slot) for tree in _parse(given)]
    elif isinstance(given, Call):
        parts = [_build(given, slot)]
    elif KINDS[slot].holds(given):
        part = cast(Part, given)
        parts = [_construct(given, Call(part.name)) if isinstance(given, type) else part]
    else:
        raise FourfoldError(_not_a_part(given, slot))
    return tuple(parts)


def one_part(given: object, slot: str) -> Part:
    if len(parts := parts_of(given, slot)) > 1:
        raise FourfoldError(f"Only one {KINDS[slot].title} can be given here, not a choice of {len(parts)}.")
    return parts[0]


def text_of(part: object, full: bool = False) -> str:
    """The text form of a part or of a list of alternatives. `full` names every plugin and setting."""
    if isinstance(part, list | tuple):
        return _choice(part, full) if len(part) > 1 else text_of(part[0], full)
    return _call(type(part), _settings(part, full), full)


def settings_of(cls: type) -> list["attrs.Attribute[Any]"]:
    """The settings of a class of parts, in the order in which they can be given."""
    return sorted((field for field in attrs.fields(cls) if field.init), key=lambda field: field.kw_only)


@attrs.frozen
class InnerPart:
    """A setting that holds a part of some slot. It holds None if it asks for the pipeline's own."""

    setting: str
    slot: str
    part: Part | None


def inner_parts(part: Part) -> list[InnerPart]:
    fields = [field for field in settings_of(type(part)) if "slot" in field.metadata]
    return [
        InnerPart(str(field.alias), field.metadata["slot"], each)
        for field in fields
        for each in (getattr(part, field.name) if "many" in field.metadata else [getattr(part, field.name)])
    ]


def default_of(field: "attrs.Attribute[Any]") -> Any:
    """A setting's default as a part would hold it, or attrs.NOTHING."""
    if isinstance(field.default, attrs.Factory):  # type: ignore[arg-type]
        return attrs.NOTHING
    if "slot" in field.metadata and field.default:
        return one_part(field.default, field.metadata["slot"])
    return field.default


def value_text(value: object, full: bool = False) -> str:
    if type(value) in (int, float, str, bool, type(None)):
        return repr(value)
    if attrs.has(type(value)) and any(slot.holds(value) for slot in KINDS.values()):
        return text_of(value, full)
    if isinstance(value, list | tuple):
        return f"[{', '.join(value_text(each, full) for each in value)}]"
    if hasattr(value, "tolist"):  # An array or a scalar, of any library.
        return value_text(value.tolist())
    return " ".join(line.strip() for line in repr(value).splitlines())


def _settings(part: object, full: bool, also: Sequence[str] = ()) -> dict[str, str]:
    written = {}
    for field in settings_of(type(part)):
        value = getattr(part, field.name)
        if full or field.alias in also or not _is_default(value, field):
            written[str(field.alias)] = field.repr(value) if callable(field.repr) else value_text(value, full)
    return written


def _is_default(value: object, field: "attrs.Attribute[Any]") -> bool:
    default = default_of(field)
    return value_text(value) == value_text(default) or (type(value) is float and value == default)


def _call(cls: type, settings: dict[str, str], full: bool) -> str:
    name = registry().name_of(cls, full)
    return f"{name}({', '.join(f'{setting}={text}' for setting, text in settings.items())})" if settings else name


def _choice(parts: Sequence[object], full: bool) -> str:
    """One call with `choose` for its settings if the parts are every combination of them, else a choice of calls."""
    if len({type(part) for part in parts}) == 1:
        changed = [name for part in parts for name in _settings(part, full)]
        written = [_settings(part, full, changed) for part in parts]
        options = {name: list(dict.fromkeys(each[name] for each in written)) for name in written[0]}
        combinations = itertools.islice(itertools.product(*options.values()), len(parts) + 1)
        if [tuple(each.values()) for each in written] == list(combinations):
            texts = {name: f"choose({', '.join(some)})" if some[1:] else some[0] for name, some in options.items()}
            return _call(type(parts[0]), texts, full)
    return f"choose({', '.join(text_of(part, full) for part in parts)})"


def _build(tree: object, slot: str) -> Part:
    if not isinstance(tree, Call):
        raise FourfoldError(_not_a_part(tree, slot))
    return _construct(registry().find(slot, tree.name).value, tree)


def _construct(cls: Any, call: Call) -> Part:
    fields = {str(field.alias): field for field in settings_of(cls)}
    unnamed = [name for name, field in fields.items() if not field.kw_only]
    arguments = call.arguments
    if len(arguments) > len(unnamed) > 0 and "many" in fields[unnamed[-1]].metadata:
        arguments = (*arguments[: len(unnamed) - 1], arguments[len(unnamed) - 1 :])
    if len(arguments) > len(unnamed):
        advice = f" Name each, as in {cls.name}({list(fields)[len(unnamed) % len(fields)]}=...)." if fields else ""
        raise FourfoldError(f"{cls.name} takes {counted(len(unnamed), 'unnamed setting')}.{advice}")
    settings = dict(zip(unnamed, arguments, strict=False))
    for name, value in call.settings:
        if name not in fields:
            raise FourfoldError(f'{cls.name} has no setting "{name}". {suggestion(name, fields)}')
        if name in settings:
            raise FourfoldError(f"{cls.name} is given {name} twice.")
        settings[name] = value
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in settings:
            raise FourfoldError(f"{cls.name} needs the setting {name}: write {cls.name}({name}=...).")
    try:
        return cast(Part, cls(**settings))
    except FourfoldError:
        raise
    except (TypeError, ValueError) as error:
        raise FourfoldError(f"{call!r} is refused: {error.args[0] if error.args else error}") from error


def _not_a_part(given: Any, slot: str) -> str:
    for other in KINDS.values():
        if other.holds(given):
            return f"{given.name} is a part for the slot {other.name}, not for {slot}."
    if attrs.has(type(given)) and "name" in attrs.fields_dict(type(given)):
        return f"The name of {type(given).__name__} must not be a setting. Write name: ClassVar[str] = ..."
    if slot == "discriminant" and hasattr(given, "get_params"):
        for offer in registry().offers[slot]:
            if "estimator" in attrs.fields_dict(offer.value):
                wrapper = f"{offer.value.__module__.partition('.')[0]}.{offer.value.__name__}"
                return f"To use {type(given).__name__} as a discriminant, wrap it: {wrapper}(estimator)."
    return (
        f"{given!r} is not a part for the slot {slot}. Give a name, such as those of `fourfold list`, "
        f"or an instance of a frozen attrs class with a `name` and the method {KINDS[slot].method}."
    )
