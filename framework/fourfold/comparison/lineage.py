"""Which columns a fitted scikit-learn estimator needs, found by following them through its steps."""

from typing import Any

import numpy as np

from fourfold.comparison.picks import runs_own_code, steps_in

Lineage = list[frozenset[int]]
"""For each column at some point of a pipeline, the columns of the table that it is made from."""


def needs(fitted: Any, width: int) -> tuple[frozenset[int] | None, int | None]:
    """The columns that an estimator needs, and the number of terms that it decides from. None is unknown."""
    from sklearn.pipeline import Pipeline

    lineage: Lineage | None = [frozenset([column]) for column in range(width)]
    last = _chosen(fitted)
    while isinstance(last, Pipeline):
        lineage = _through_all([step for _, step in last.steps[:-1]], lineage)
        last = _chosen(last.steps[-1][1])
    if lineage is None or not _takes(last, lineage):
        return None, getattr(last, "n_features_in_", None)
    if (kept := _kept(last, len(lineage))) is not None:
        lineage = [lineage[column] for column in kept]
    elif any(_may_drop_columns(step) for step in steps_in(last.get_params(deep=False))):
        return None, None  # An ensemble or a wrapper of pipelines, each of which may read other columns.
    return _union(lineage), len(lineage)


def _chosen(step: Any) -> Any:
    """The estimator that a search settled on."""
    return getattr(step, "best_estimator_", step)


def _union(lineage: Lineage) -> frozenset[int]:
    return frozenset[int]().union(*lineage)


def _takes(step: Any, lineage: Lineage) -> bool:
    """Whether a step got as many columns as the steps before it claim to give."""
    return bool(getattr(step, "n_features_in_", len(lineage)) == len(lineage))


def _may_drop_columns(step: Any) -> bool:
    from sklearn.base import OneToOneFeatureMixin
    from sklearn.pipeline import Pipeline

    transforms = hasattr(step, "transform") and not hasattr(step, "predict")
    selects = hasattr(step, "get_support") or (transforms and not isinstance(step, OneToOneFeatureMixin))
    return selects and not isinstance(step, Pipeline)


def _kept(last: Any, width: int) -> list[int] | None:
    """The inputs that a classifier reads, if it says."""
    from fourfold.model.recognizer import Recognizer

    if isinstance(recognizer := getattr(last, "recognizer_", None), Recognizer):
        return recognizer.support
    if (support := _support(last, width)) is not None:
        return support
    weights = getattr(last, "coef_", None)
    if isinstance(weights, np.ndarray) and weights.shape[-1:] == (width,):
        return np.flatnonzero(np.atleast_2d(weights).any(axis=0)).tolist()
    return None


def _support(step: Any, width: int) -> list[int] | None:
    """The inputs that a selector keeps. The `support_` of an SVC, which transforms nothing, lists rows instead."""
    if hasattr(step, "get_support"):
        support = np.asarray(step.get_support())
    elif hasattr(step, "support_") and hasattr(step, "transform"):
        support = np.asarray(step.support_)
    else:
        return None
    if support.dtype == bool:
        return np.flatnonzero(support).tolist() if support.shape == (width,) else None
    are_positions = (
        support.dtype.kind in "iu" and support.ndim == 1 and bool(((support >= 0) & (support < width)).all())
    )
    return support.tolist() if are_positions and len(set(support.tolist())) == len(support) else None


def _through_all(steps: list[Any], lineage: Lineage | None) -> Lineage | None:
    for step in steps:
        if lineage is None:
            return None
        lineage = _through(step, lineage)
    return lineage


def _through(step: Any, lineage: Lineage) -> Lineage | None:
    """The lineage of a step's outputs, or None if it does not say what it reads."""
    from sklearn.compose import ColumnTransformer
    from sklearn.pipeline import FeatureUnion, Pipeline
    from sklearn.preprocessing import FunctionTransformer

    step = _chosen(step)
    if step == "drop":
        return []
    if step in (None, "passthrough") or hasattr(step, "fit_resample"):
        return lineage
    if isinstance(step, Pipeline):
        return _through_all([each for _, each in step.steps], lineage)
    if not _takes(step, lineage):
        return None
    if isinstance(step, ColumnTransformer):
        selected = [(each, _selected(step, selection)) for _, each, selection in step.transformers_]
        return _joined([_through(each, [lineage[at] for at in places]) for each, places in selected if places])
    if isinstance(step, FeatureUnion):
        return _joined([_through(each, lineage) for _, each in step.transformer_list])
    if isinstance(step, FunctionTransformer) and not runs_own_code(step):
        return lineage
    if (support := _support(step, len(lineage))) is not None:
        return [lineage[column] for column in support]
    return _by_output_names(step, lineage)


def _joined(branches: list[Lineage | None]) -> Lineage | None:
    if None in branches:
        return None
    return [sources for branch in branches for sources in branch or ()]


def _input_names(step: Any, width: int) -> list[str]:
    return list(getattr(step, "feature_names_in_", [f"x{column}" for column in range(width)]))


def _selected(step: Any, selection: Any) -> list[int]:
    """The positions of the inputs that one branch of a fitted ColumnTransformer reads."""
    names = _input_names(step, step.n_features_in_)
    positions = np.arange(len(names))
    if isinstance(selection, slice):
        start = names.index(selection.start) if isinstance(selection.start, str) else selection.start
        stop = names.index(selection.stop) + 1 if isinstance(selection.stop, str) else selection.stop
        return list(positions[start : stop : selection.step].tolist())
    keys = [names.index(key) if isinstance(key, str) else key for key in np.ravel(selection).tolist()]
    return list(positions[keys].tolist())


def _by_output_names(step: Any, lineage: Lineage) -> Lineage | None:
    """An output with an input's name is made from that input. Any other is taken to mix all the inputs."""
    try:
        outputs = list(step.get_feature_names_out())
    except (AttributeError, TypeError, ValueError):
        return None
    inputs = dict(zip(_input_names(step, len(lineage)), lineage, strict=True))
    if runs_own_code(step) and not all(name in inputs for name in outputs):
        return None
    everything = _union(lineage)
    return [inputs.get(name, everything) for name in outputs]
