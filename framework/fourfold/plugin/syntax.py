"""The text form as a tree. Python's parser reads it, and nothing in it is ever run."""

import ast
import itertools
import math
import warnings
from collections.abc import Sequence

import attrs

from fourfold.errors import FourfoldError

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


def read(text: str) -> list[object]:
    """Every alternative that a text stands for. A call is a Call, a bare name is a string, and a list is a tuple."""
    if len(text) > LONGEST:
        raise FourfoldError(f"The text of a part has {len(text):,} characters, and the limit is {LONGEST:,}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is not well formed"
        raise FourfoldError(f'Cannot read "{_short(text)}": {reason}. Write a part as name(setting=value).') from None
    return _choice(tree.elts, text, 0) if isinstance(tree, ast.List | ast.Tuple) else _expand(tree, text, 0)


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
            return _choice(options, text, depth)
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


def _choice(options: Sequence[ast.expr], text: str, depth: int) -> list[object]:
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
