"""Making a scikit-learn estimator follow a DataView's seed, groups and time."""

from typing import Any

from fourfold.data.splits import inner_splits
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError


def estimator_for(data: DataView, estimator: Any) -> Any:
    """An unfitted copy. A random_state that is left open takes the seed, and its own folds honour the facts."""
    from sklearn.base import clone

    params = [(name, name.rpartition("__")[2], value) for name, value in estimator.get_params().items()]
    changes: dict[str, Any] = {
        name: data.seed for name, last, value in params if last == "random_state" and value is None
    }
    if data.has("groups", "time") and (own := {name: value for name, last, value in params if last == "cv"}):
        if any(name != other and other.startswith(name.removesuffix("cv")) for name in own for other in own):
            raise FourfoldError("Its folds lie inside one another, so the groups and the time cannot be honoured.")
        changes |= {name: inner_splits(data, cv or 5) for name, cv in own.items()}
    return clone(estimator).set_params(**changes)
