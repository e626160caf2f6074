"""scikit-learn's estimators in the text form, where they are written as they print."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from fourfold import Call, FourfoldError, suggestion


def estimator_of(given: object) -> object:
    """An unfitted copy of an estimator, or the one that a name or a call stands for."""
    from sklearn.base import BaseEstimator, clone

    made = _built(Call(given) if isinstance(given, str) else given)
    return clone(made) if isinstance(made, BaseEstimator) else made


def estimator_text(estimator: Any) -> str:
    from sklearn import config_context

    with config_context(print_changed_only=True), np.printoptions(legacy="1.25", threshold=10**6, floatmode="unique"):
        printed = estimator.__repr__(N_CHAR_MAX=10**6)
    return re.sub(r"=(-?)inf\b", r"=\g<1>1e999", re.sub(r"\s*\n\s*", " ", printed))


def _built(tree: object) -> object:
    if isinstance(tree, tuple):
        items = [_built(each) for each in tree]
        return items if items and all(isinstance(each, tuple) for each in items) else tuple(items)  # Steps are a list.
    if isinstance(tree, dict):
        return {key: _built(value) for key, value in tree.items()}
    if not isinstance(tree, Call):
        return tree
    if tree.name not in _estimators():
        raise FourfoldError(f'scikit-learn has no estimator "{tree.name}". {suggestion(tree.name, _estimators())}')
    settings = {name: _built(value) for name, value in tree.settings}
    return _estimators()[tree.name](*map(_built, tree.arguments), **settings)


@cache
def _estimators() -> dict[str, Callable[..., object]]:
    from sklearn import model_selection
    from sklearn.utils import all_estimators

    splitters = {name: each for name, each in vars(model_selection).items() if hasattr(each, "get_n_splits")}
    return {**dict(all_estimators()), **splitters, "array": lambda cells, **_: np.array(cells)}
