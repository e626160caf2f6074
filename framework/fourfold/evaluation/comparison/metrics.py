"""What systems can be rated by. Each metric is of all the held-out decisions, with their weights."""

import math
from collections.abc import Callable, Iterable

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.held_out import Decisions
from fourfold.evaluation.result import Result


@attrs.frozen
class Metric:
    """`formula` gives it for some decisions of a result, or None if they do not allow it.

    `span` is the length of its scale, as 1 is that of the error. It is `by_class` if a rare class counts in it as much
    as a common one, so that it needs cases of every class. It `reads_scores` if it depends on more than the decisions.
    """

    name: str
    title: str
    formula: Callable[[Decisions, Result], float | None]
    higher_is_better: bool = False
    by_class: bool = False
    reads_scores: bool = False
    span: float = 1.0
    limits: tuple[float, float] = (0.0, 1.0)

    @property
    def sign(self) -> int:
        """What turns a value into a risk, of which less is better, and back."""
        return -1 if self.higher_is_better else 1

    @property
    def counts_mistakes(self) -> bool:
        return self in (ERROR, LOSS)

    def of(self, result: Result) -> float | None:
        return self.formula(result.held_out, result)


def _error(decisions: Decisions, _: Result) -> float:
    return float(np.average(decisions.wrong, weights=decisions.mass))


def _loss(decisions: Decisions, result: Result) -> float:
    if result.loss_matrix is None:
        return _error(decisions, result)
    return float(np.average(result.loss_matrix[decisions.truths, decisions.decided], weights=decisions.mass))


def _margins(decisions: Decisions, result: Result) -> tuple[Array, Array, Array]:
    """For each class, the share of the cases that are rightly decided as it, that are of it, and that are called it."""
    size = len(result.classes)
    shares = decisions.mass / decisions.mass.sum()
    right = np.bincount(decisions.truths, shares * ~decisions.wrong, size).astype(float)
    true = np.bincount(decisions.truths, shares, size).astype(float)
    called = np.bincount(decisions.decided, shares, size).astype(float)
    return right, true, called


def _balanced_accuracy(decisions: Decisions, result: Result) -> float:
    right, true, _ = _margins(decisions, result)
    return float(np.mean(right[true > 0] / true[true > 0]))


def _f1(decisions: Decisions, result: Result) -> float:
    """That of the class to detect if one is named, and otherwise the mean over the classes."""
    right, true, called = _margins(decisions, result)
    seen = true + called > 0
    scores = 2 * right / np.where(seen, true + called, 1)
    return float(scores[seen].mean() if result.positive is None else scores[result.positive])


def _matthews(decisions: Decisions, result: Result) -> float:
    """Gorodkin's form for any number of classes. It is 0 if the truth or the decision never varies."""
    right, true, called = _margins(decisions, result)
    if np.count_nonzero(true) < 2 or np.count_nonzero(called) < 2:
        return 0.0
    return float((right.sum() - true @ called) / math.sqrt((1 - true @ true) * (1 - called @ called)))


ERROR = Metric("error", "error", _error)
LOSS = Metric("loss", "mean loss", _loss, limits=(0.0, math.inf))
"""Without a loss every mistake costs 1, so it is the error."""
F1 = Metric("f1", "F1", _f1, higher_is_better=True, by_class=True)

METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        LOSS,
        Metric("balanced_accuracy", "balanced accuracy", _balanced_accuracy, higher_is_better=True, by_class=True),
        F1,
        Metric(
            "auc", "AUC", lambda decisions, _: decisions.auc, higher_is_better=True, by_class=True, reads_scores=True
        ),
        Metric(
            "log_loss", "log loss", lambda decisions, _: decisions.log_loss, reads_scores=True, limits=(0.0, math.inf)
        ),
        Metric("mcc", "MCC", _matthews, higher_is_better=True, by_class=True, span=2.0, limits=(-1.0, 1.0)),
    )
}


def metric_named(name: object) -> Metric:
    spelled = str(name).strip().lower().replace("-", "_")
    if spelled == "matthews":
        return METRICS["mcc"]
    if spelled not in METRICS:
        raise FourfoldError(f'There is no metric "{name}". {suggestion(name, METRICS)}')
    return METRICS[spelled]


def metrics_named(given: str | Iterable[str] | None) -> tuple[Metric, ...]:
    """From a list of names, or from text with commas between them."""
    texts = [given] if isinstance(given, str) else given or []
    return tuple(dict.fromkeys(metric_named(name) for text in texts for name in str(text).split(",")))
