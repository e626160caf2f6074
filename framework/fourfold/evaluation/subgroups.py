"""The main figures for each site, sex or other subgroup of the held-out cases."""

import itertools
from typing import Any

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Indices, Mask
from fourfold.data.dataset import Dataset
from fourfold.data.frames import as_table, spelled
from fourfold.data.labels import as_column, encode_labels
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.evaluation.influence import brier_interval
from fourfold.evaluation.risks import Risks
from fourfold.evaluation.statistics import Figure
from fourfold.options import option

_MOST_NUMBERS = 20
_MOST_SUBGROUPS = 100


@attrs.frozen
class Subgroup:
    """The figures of the cases with one `value`, which is None for a blank. Each is a `Figure`, or else None.

    `events` is how many of its `cases` are of the result's `risk_class`.
    """

    value: str | None
    cases: int
    events: int | None
    error: Figure
    sensitivity: Figure | None
    specificity: Figure | None
    auc: Figure | None
    brier: Figure | None
    calibration_slope: Figure | None
    calibration_intercept: Figure | None
    observed_over_expected: Figure | None


@attrs.frozen
class Subgroups:
    """The `rows` for the values of a `column`. If each is `one_group`, its intervals take its rows as independent."""

    column: str
    rows: tuple[Subgroup, ...]
    one_group: bool


@attrs.frozen(eq=False)
class Division:
    """For each row of a table, the position of its subgroup among the `values`."""

    column: str
    values: tuple[str | None, ...]
    codes: Indices

    @classmethod
    def of(cls, table: Table, by: Any, name: str | None = None) -> "Division":
        """`by` is the name of a column, or a value for each row. Many numbers are cut into quarters."""
        if isinstance(by, str):
            seen, codes = encode_labels(table.values[:, table.position(by, "to make subgroups by")])
            if levels := table.levels.get(by):
                seen = np.array(levels, dtype=object)[seen.astype(np.intp)]
            elif by in table.dates:
                seen = seen.astype(np.int64).astype("datetime64[s]")
            name = name or by
        else:
            seen, codes = encode_labels(as_column(by, len(table), option("by")))
            name = name or str(getattr(by, "name", None) or "subgroup")
        is_date = seen.dtype.kind == "M"
        values = np.datetime_as_string(seen, unit="auto").tolist() if is_date else list(map(spelled, seen.tolist()))
        if seen.dtype.kind in "fiuM" and len(seen) > _MOST_NUMBERS:
            ends = np.unique(np.quantile(codes[codes >= 0], [0.25, 0.5, 0.75, 1], method="lower"))
            if seen.dtype.kind == "f":
                values = [f"{value:.6g}" for value in seen.tolist()]
            values = [f"{values[low + 1]} to {values[high]}" for low, high in itertools.pairwise([-1, *ends])]
            codes = np.where(codes < 0, -1, np.searchsorted(ends, codes))
        if len(values) > _MOST_SUBGROUPS:
            raise FourfoldError(
                f'"{name}" has {len(values):,} values, and {option("by")} takes at most {_MOST_SUBGROUPS} subgroups.'
            )
        return cls(name, (*values, None), np.where(codes < 0, len(values), codes))

    @classmethod
    def of_tested(cls, data: Dataset, test: Any, by: Any) -> "Division":
        """That of the test table, if there is one."""
        if test is None:
            return cls.of(data.problem.table, by)
        if isinstance(test, Dataset):
            return cls.of(test.problem.table, by)
        return cls.of(as_table(test[0] if isinstance(test, tuple | list) else test.X), by)

    def figures(self, result: "fourfold.Result") -> Subgroups:
        cases = result.cases
        codes = self.codes[cases.rows]
        one_group = False
        if cases.groups is not None and cases.group_names:
            pairs = np.unique(np.column_stack([codes, cases.groups]), axis=0)
            one_group = len(pairs) == len(np.unique(codes))
        if one_group:  # One site has no spread between sites. Its figures are about its own cases.
            alone = attrs.evolve(cases, groups=cases.copies, group_names={})
            result = attrs.evolve(
                result, cases=alone, joined=result.joined and attrs.evolve(result.joined, cases=alone)
            )
        present = np.unique(codes[result.held_out.rows]).tolist()
        rows = (_subgroup(result, self.values[code], codes == code) for code in present)
        return Subgroups(self.column, tuple(rows), one_group)


def _subgroup(result: "fourfold.Result", value: str | None, members: Mask) -> Subgroup:
    cases = result.cases
    whole = result.held_out
    among = members[whole.rows]
    own = whole.of_cases(members)
    rows = np.unique(own.rows)
    sizes = np.ones(len(rows)) if cases.counts is None else cases.counts[rows]
    label = result.risk_position
    risks = Risks.of(own, cases, label)

    def rate(positive: bool) -> Figure | None:
        side = among & ((whole.truths == result.positive) == positive)
        if result.positive is None or not side.any():
            return None
        return result.share_of(side, (whole.decided == result.positive) == positive)

    return Subgroup(
        value=value,
        cases=round(sizes.sum()),
        events=None if label is None else round(sizes @ (cases.y[rows] == label)),
        error=result.share_of(among, whole.wrong),
        sensitivity=rate(True),
        specificity=rate(False),
        auc=_figure(own.auc, own.auc_interval),
        brier=_figure(own.brier, brier_interval(own, cases)),
        calibration_slope=risks and risks.slope,
        calibration_intercept=risks and risks.intercept,
        observed_over_expected=risks and risks.observed_over_expected,
    )


def _figure(value: float | None, interval: tuple[float, float] | None) -> Figure | None:
    return None if value is None or interval is None else Figure(value, interval)
