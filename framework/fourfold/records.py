"""Records: the results of fitting, and the only types that a model file may name."""

from collections.abc import Callable
from typing import TypeVar, dataclass_transform, overload

import attrs

from fourfold.errors import FourfoldError

T = TypeVar("T")

SCRIPT = "fourfold_script_"
"""How the module of a plugin file is named."""

declared: dict[str, type] = {}
"""Every record type, by its name in model files."""

_NAME = "_record_name"


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(attrs.field,))
def record_base(cls: type[T]) -> type[T]:
    """Make a class whose fields records inherit. A model file cannot name it."""
    return attrs.frozen(cls, eq=False, slots=False)


@overload
def record(name: type[T], /) -> type[T]: ...
@overload
def record(name: str, /) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(attrs.field,))
def record(name: type[T] | str, /) -> type[T] | Callable[[type[T]], type[T]]:
    """Make a frozen attrs class of arrays, plain values and other records, and let model files hold it.

    Args:
        name: What model files call the record, as `package.Name`. With a name, saved models still load after the
            class is renamed or moved. A bare `@record` uses the class's own package and name.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> @ff.record("my_plugin.Threshold")
        ... class Threshold:
        ...     cut: float
        ...
        ...     def scores(self, X):
        ...         return np.column_stack([self.cut - X[:, 0], X[:, 0] - self.cut])
        >>> Threshold(2.0).scores(np.array([[3.0]]))
        array([[-1.,  1.]])
    """
    if isinstance(name, str):
        if "." not in name:
            raise FourfoldError(f'The name of a record starts with its package, as in "my_plugin.{name}".')
        return lambda cls: _declare(cls, name)
    package = name.__module__.partition(".")[0]
    if package == "__main__" or package.startswith(SCRIPT):
        package = "script"
    return _declare(name, f"{package}.{name.__name__}")


def record_name(cls: type) -> str | None:
    """What model files call a class, or None if it is not declared as a record. A subclass does not inherit it."""
    name: str | None = vars(cls).get(_NAME)
    return name


def _declare(cls: type[T], name: str) -> type[T]:
    made = record_base(cls)
    other = declared.get(name, made)
    rerun = "__main__" in (other.__module__, made.__module__)
    if not rerun and (other.__module__, other.__name__) != (made.__module__, made.__name__):
        raise FourfoldError(f'{other.__module__} has a record called "{name}" already. Give this another name.')
    setattr(made, _NAME, name)
    declared[name] = made
    return made
