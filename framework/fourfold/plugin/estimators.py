"""Making a scikit-learn estimator follow a DataView's seed, groups and time."""

from collections.abc import Iterable
from itertools import permutations
from typing import Any

from fourfold.data.splits import inner_splits
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError


def estimator_for(data: DataView, estimator: Any) -> Any:
    """An unfitted copy of a scikit-learn estimator that follows the data's seed, groups and time.

    A `random_state` that is None takes the seed. With groups or time, every `cv` becomes folds that honour them.

    Args:
        data: The rows that the copy will be fitted to.
        estimator: Any scikit-learn estimator.

    Example:
        >>> import fourfold as ff
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> ff.estimator_for(ff.read_table("sample:iris").seeded(7).view, DecisionTreeClassifier())
        DecisionTreeClassifier(random_state=7)
    """
    from sklearn.base import clone

    parameters = estimator.get_params()
    unseeded = [name for name in _named("random_state", parameters) if parameters[name] is None]
    changes: dict[str, object] = dict.fromkeys(unseeded, data.seed)
    if data.has("groups", "time"):
        folds = _named("cv", parameters)
        if any(inner.startswith(outer.removesuffix("cv")) for outer, inner in permutations(folds, 2)):
            raise FourfoldError("Its folds lie inside one another, so the groups and the time cannot be honoured.")
        changes |= {name: inner_splits(data, parameters[name] or 5) for name in folds}
    return clone(estimator).set_params(**changes)


def _named(parameter: str, names: Iterable[str]) -> list[str]:
    """The full names of a parameter, in an estimator and in those inside it."""
    return [name for name in names if name.rpartition("__")[2] == parameter]
