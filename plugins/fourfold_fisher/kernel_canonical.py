"""Kernel canonical variates."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import (
    Array,
    DataView,
    Extractor,
    FourfoldError,
    Indices,
    Pen,
    Projection,
    ProjectionRule,
    record,
    settings,
)
from fourfold_fisher.canonical import Canonical
from fourfold_fisher.holding_out import folds_of
from fourfold_fisher.kda import Kda, tunable
from fourfold_fisher.kernel_rule import KernelRule


@attrs.frozen
class KernelCanonical(ProjectionRule):
    """Nonlinear discriminant directions: the canonical variates of the outputs of `kda`.

    There are at most s − 1. The kernel's settings are those of `kda`, and are tuned in the same way. A projection still
    needs every measurement. `size` and `max_size` count variates. The leading ones are kept, unless a `search` picks
    among them by the feature criterion.

    A kernel fit draws its own rows together, each class to a point, and a discriminant that learned from those would be
    far too sure. So the fit is repeated in five folds, and each row is placed by the one that left it out. The
    variates, the search and the discriminant all learn from those places. New cases are placed by the fit to all rows.
    """

    name: ClassVar[str] = "kernel_canonical"
    kernel: str = settings.one_of("gaussian", "polynomial", "linear", kw_only=True)
    sigma: float | tuple[float, ...] | None = tunable("a number above 0", (int, float), 1e100, kw_only=True)
    degree: int | tuple[int, ...] | None = tunable("a whole number from 1 to 10", (int,), 10, kw_only=True)
    ridge: float | tuple[float, ...] | None = tunable("a number above 0", (int, float), 1e100, kw_only=True)
    constant: float = settings.number(1, 0, 1e6, kw_only=True)
    landmarks: int = settings.whole(2000, 2, 10_000, kw_only=True)
    scale: bool = settings.flag(True, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        for setting, value, kernel in (("sigma", self.sigma, "gaussian"), ("degree", self.degree, "polynomial")):
            if value is not None and self.kernel != kernel:
                raise FourfoldError(f"In {self.name}, {setting} needs kernel={kernel}. Give that, or leave it out.")

    def count_components(self, data: DataView) -> tuple[int, str]:
        return len(data.classes) - 1, "canonical variate"

    def components(self, data: DataView, most: int | None) -> "KernelProjection | Projection":
        columns = tuple(range(len(data.column_names)))
        if len(data.classes) < 2 or not data.moments.scale.any():
            return Projection(columns, data.centre, np.empty((len(columns), 0)))
        kda = Kda(self.kernel, self.sigma, self.degree, self.ridge, self.constant, self.landmarks, self.scale)
        rule, regression = kda.fit_regression(data)
        folds = _covering_folds(data)
        outputs = np.empty(regression.Y.shape)
        outputs[np.concatenate([test for _, test in folds])] = rule.held_out(regression, folds)
        variates = Canonical().components(data.with_columns(outputs), most)
        order = np.argsort(data.rows, kind="stable")
        seen = SeenRows(data.rows[order], _checksums(rule, data.X)[order], outputs[order])
        return KernelProjection(columns, rule, variates, seen)


@record("fourfold_fisher.SeenRows")
class SeenRows:
    """The training rows: their ascending positions in the table, a checksum of each, and their held-out outputs."""

    rows: Indices
    checksums: Array
    outputs: Array


@record("fourfold_fisher.KernelProjection")
class KernelProjection:
    """The `variates` of the outputs of a kernel `rule`."""

    columns: tuple[int, ...]
    rule: KernelRule
    variates: Projection
    seen: SeenRows

    @property
    def width(self) -> int:
        return self.variates.width

    def transform(self, X: Array) -> Array:
        return self.variates.transform(self.rule.outputs(X))

    def held_out(self, X: Array, rows: Indices) -> Array:
        seen = self.seen
        places = np.minimum(np.searchsorted(seen.rows, rows), len(seen.rows) - 1)
        # Another table has rows at the same positions, and the checksum tells them apart.
        is_seen = (seen.rows[places] == rows) & np.isclose(seen.checksums[places], _checksums(self.rule, X), 1e-9, 1e-9)
        outputs = seen.outputs[places]
        outputs[~is_seen] = self.rule.outputs(X[~is_seen])
        return self.variates.transform(outputs)

    def only(self, outputs: Sequence[int]) -> "KernelProjection":
        return KernelProjection(self.columns, self.rule, self.variates.only(outputs), self.seen)

    def leads(self, other: Extractor) -> bool:
        return isinstance(other, KernelProjection) and other.rule is self.rule and self.variates.leads(other.variates)

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        directions = self.variates.directions
        sums = self.rule.mixtures(pen, inputs, directions.T, -self.variates.centre @ directions)
        return [pen.define(f"z{number}", each) for number, each in enumerate(sums, 1)]


def _checksums(rule: KernelRule, X: Array) -> Array:
    return np.asarray((X - rule.origin) * rule.scale @ np.cos(np.arange(X.shape[1])))


def _covering_folds(data: DataView) -> list[tuple[Indices, Indices]]:
    """Folds that hold out every row once.

    They keep each class's share. Leaving out single rows would not: each row would lower its own class's intercept, and
    a discriminant could read the class from that. Under `time` a stretch is placed by the later rows as well, since the
    earliest has no others. They are all training rows, so no test row is seen.
    """
    everyone: Indices = np.arange(len(data))
    tests: list[Indices]
    folds = folds_of(data)
    if not folds:  # The rows have one group, or one time.
        by_class = np.argsort(data.y, kind="stable")
        tests = [by_class[start::5] for start in range(min(5, len(data)))]
    elif data.has("time"):
        tests = [test for _, test in folds]
        tests.append(np.setdiff1d(everyone, np.concatenate(tests)))
    else:
        return folds
    return [(_rows_apart_from(test, data), test) for test in tests]


def _rows_apart_from(test: Indices, data: DataView) -> Indices:
    """The rows of other groups or, if there are none, all the other rows."""
    others = np.setdiff1d(np.arange(len(data)), test)
    if data.groups is None:
        return others
    strangers = others[~np.isin(data.groups[others], data.groups[test])]
    return strangers if len(strangers) else others
