"""Finding a metric by its name. The error and the loss are the framework's, and plugins offer the rest."""

import math
from collections.abc import Iterable

import attrs
import numpy as np

import fourfold
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.held_out import Decisions
from fourfold.hookspecs import Metric
from fourfold.registry import registry


def _error(decisions: Decisions, _: "fourfold.Result") -> float:
    return float(np.average(decisions.wrong, weights=decisions.mass))


def _loss(decisions: Decisions, result: "fourfold.Result") -> float:
    if result.loss_matrix is None:
        return _error(decisions, result)
    return float(np.average(result.loss_matrix[decisions.truths, decisions.decided], weights=decisions.mass))


ERROR = Metric(_error, "error", name="error")
LOSS = Metric(_loss, "mean loss", limits=(0.0, math.inf), name="loss")
"""Without a loss every mistake costs 1, so it is the error."""


def installed_metrics() -> dict[str, Metric]:
    """Every metric by its name. One whose name is taken already is called `plugin.name`."""
    found = {metric.name: metric for metric in (ERROR, LOSS)}
    for offer in registry().by_hook["fourfold_metrics"]:
        name = _spelled(offer.full_name if _spelled(offer.name) in found else offer.name)
        found[name] = attrs.evolve(offer.value, name=name, title=offer.value.title or name.replace("_", " "))
    return found


def metric_named(name: object) -> Metric:
    metrics = installed_metrics()
    known = {_spelled(alias): metric for metric in metrics.values() for alias in metric.aliases} | metrics
    if _spelled(name) not in known:
        raise FourfoldError(" ".join([f'There is no metric "{name}". {suggestion(name, metrics)}', *registry().faults]))
    return known[_spelled(name)]


def metrics_named(given: str | Iterable[str] | None) -> tuple[Metric, ...]:
    """From a list of names, or from text with commas between them."""
    texts = [given] if isinstance(given, str) else given or []
    return tuple(dict.fromkeys(metric_named(name) for text in texts for name in str(text).split(",")))


def _spelled(name: object) -> str:
    return str(name).strip().lower().replace("-", "_")
