"""How a scikit-learn estimator addresses the columns of its table, read from its settings before it is fitted."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import attrs
import numpy as np

_SETTINGS_BY_COLUMN = ("categorical_features", "monotonic_cst", "interaction_cst")


@attrs.frozen
class Picks:
    """`names` and `positions` are the columns that it asks for one by one. A slice, a mask or a dtype asks for none.

    `has_column_transformer` and `by_position` say how it picks. If it `runs_own_code`, it may pick in any way, and if
    it `has_own_transformer`, it is likely to.
    """

    names: frozenset[str]
    positions: frozenset[int]
    has_column_transformer: bool
    by_position: bool
    runs_own_code: bool
    has_own_transformer: bool

    @classmethod
    def of(cls, estimator: Any) -> "Picks":
        steps = list(steps_in(estimator))
        keys = [key for step in steps for key in _keys(step)]
        first_keys = [key for step in _first_steps(estimator) for key in _keys(step)]
        return cls(
            names=frozenset(key for key in keys if isinstance(key, str)),
            positions=frozenset(int(key) for key in first_keys if _is_position(key)),
            has_column_transformer=any(map(_is_column_transformer, steps)),
            by_position=any(map(_goes_by_position, steps)),
            runs_own_code=any(map(_runs_own_code, steps)),
            has_own_transformer=any(transforms(step) and _runs_own_code(step) for step in steps),
        )

    @property
    def needs_every_column(self) -> bool:
        return self.has_column_transformer or self.by_position or self.runs_own_code

    def asked_among(self, names: Sequence[str]) -> set[str]:
        """The columns of a table that it asks for."""
        inside = [position for position in self.positions if -len(names) <= position < len(names)]
        return {names[position] for position in inside} | self.names.intersection(names)


def steps_in(value: Any) -> Iterator[Any]:
    """Every estimator in a value at any depth, the candidates of a search included."""
    if _is_estimator(value):
        yield value
        value = value.get_params(deep=False)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from steps_in(each)


def selects_inside(part: Any) -> bool:
    """Whether a part's settings hold a scikit-learn step that selects columns."""
    steps = steps_in(attrs.asdict(part, recurse=False))
    return any(hasattr(step, "get_support") or _is_column_transformer(step) for step in steps)


def transforms(step: Any) -> bool:
    return hasattr(step, "transform") and not hasattr(step, "predict")


def _runs_own_code(step: Any) -> bool:
    """Whether a step is, or calls, code that is not scikit-learn's."""
    from sklearn.preprocessing import FunctionTransformer

    if isinstance(step, FunctionTransformer):
        return not isinstance(step.func, np.ufunc | None)
    return type(step).__module__.partition(".")[0] != "sklearn"


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _is_column_transformer(step: Any) -> bool:
    from sklearn.compose import ColumnTransformer

    return isinstance(step, ColumnTransformer)


def _is_position(key: Any) -> bool:
    return isinstance(key, Integral) and not isinstance(key, bool)


def _first_steps(value: Any) -> Iterator[Any]:
    """The steps that get the table itself, so that their positions are the table's."""
    from sklearn.pipeline import Pipeline

    if _is_column_transformer(value):
        yield value
    elif isinstance(value, Pipeline):
        yield from _first_steps(next((step for _, step in value.steps if _is_estimator(step)), None))
    elif _is_estimator(value):
        yield from _first_steps(value.get_params(deep=False))
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _first_steps(each)


def _listed(selection: Any) -> list[Any]:
    return list(np.asarray(selection, dtype=object).ravel())


def _keys(step: Any) -> list[Any]:
    """What a ColumnTransformer selects, but for what it selects only to drop."""
    if not _is_column_transformer(step):
        return []
    selections = [selection for _, transformer, selection in step.transformers if transformer != "drop"]
    return [key for selection in selections for key in _listed(selection)]


def _goes_by_position(step: Any) -> bool:
    """Whether a step could read other columns if one were taken out of the table."""
    from sklearn.compose import make_column_selector

    if _is_column_transformer(step):
        keys = [key for _, _, selection in step.transformers for key in _listed(selection)]
        return not all(isinstance(key, str | make_column_selector) for key in keys)
    settings = step.get_params(deep=False)
    return any(not isinstance(settings.get(name), str | None) for name in _SETTINGS_BY_COLUMN)
