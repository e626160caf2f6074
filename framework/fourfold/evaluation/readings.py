"""Whether another reading of a table gives another answer, and a quick way to see that it does not."""

from collections.abc import Collection
from typing import ClassVar, NamedTuple, TypeAlias

import attrs
import numpy as np

from fourfold.data.dataset import Dataset
from fourfold.data.view import DataView
from fourfold.design.system import System
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.plugin.contracts import FeatureCriterion, Step
from fourfold.plugin.extractors import Subset

_MATERIAL = 0.1
"""Two errors or losses are the same answer if they differ by less than this share of the larger."""
_MATERIAL_AUC = 0.05
_FEW_ROWS = 0.1

TableReading: TypeAlias = tuple[Dataset, Validation]


class Differences(NamedTuple):
    error: bool
    loss: bool
    auc: bool


def differences(first: Result, second: Result) -> Differences:
    return _differences(first, _figures(second))


def may_differ(
    system: System, result: Result, doubted: Collection[str], own: TableReading, another: TableReading
) -> bool:
    """False if one fold's rule, on its own features and those in doubt, does about as well under two readings.

    That takes a few fits, where the whole design takes hundreds. Twice its difference must be immaterial to `result`.
    """
    trial = result.trials[0]
    (data, _), (other, _) = own, another
    # Where rows that belong together are parted, a rule that remembers them would be chosen in place of this one.
    if trial.discriminant is None or _share_in_groups(data) - _share_in_groups(other) > _FEW_ROWS:
        return True
    features = _Given(tuple(sorted({*trial.features, *doubted, *set(other.features).difference(data.features)})))
    one_rule = System(features, None, trial.discriminant, system.discriminant_criterion, robust=system.robust)
    first, second = (attrs.evolve(each, repeats=1, jobs=1).run(one_rule, rows) for rows, each in (own, another))
    triples = zip(*map(_figures, (result, first, second)), strict=True)
    moved = [None if at is None or a is None or b is None else at + 2 * (b - a) for at, a, b in triples]
    return any(_differences(result, moved))


@attrs.frozen
class _Given:
    """The extraction rule that takes these features, as far as a table has them, and any that it requires."""

    name: ClassVar[str] = "given"
    honours: ClassVar[set[str]] = {"weights"}
    uses_criterion: ClassVar[bool] = False
    features: tuple[str, ...]

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        kept = [at for at, name in enumerate(data.features) if name in self.features or at in data.required]
        return [Step("given", Subset(data.space.columns_of(kept)))]


def _share_in_groups(data: Dataset) -> float:
    """That of the rows which have another in their group."""
    return 0.0 if data.groups is None else float(np.mean(np.bincount(data.groups)[data.groups] > 1))


def _figures(result: Result) -> list[float | None]:
    return [result.error, result.loss, result.auc]


def _differences(first: Result, figures: list[float | None]) -> Differences:
    intervals = first.interval, first.loss_interval, first.auc_interval
    return Differences(*map(_differ, _figures(first), intervals, figures, (0, 0, _MATERIAL_AUC)))


def _differ(first: float | None, interval: tuple[float, float] | None, second: float | None, least: float) -> bool:
    if first is None or interval is None or second is None:
        return False
    material = abs(first - second) >= (least or _MATERIAL * max(first, second))
    return material and not interval[0] <= second <= interval[1]
