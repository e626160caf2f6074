"""What `kda` does if its Gaussian kernel is narrow beside the distances between the rows.

The regression's outputs are f(x) + (1 − Σf(x))·b, where f is the fit without an intercept and b is about the classes'
shares. Out of the kernels' reach f is tiny, so b decides, and every case goes to the commonest class. Yet f alone still
points to the class of the nearest rows.
"""

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold_fisher.calibration import calibrated
from fourfold_fisher.holding_out import HoldingOut, folds_of
from fourfold_fisher.kernel_ridge import Regression
from fourfold_fisher.kernel_rule import KernelRule, NarrowKernelRule
from fourfold_fisher.kernels import GaussianKernel

_LEAST_KERNEL = 0.1
"""A row is out of reach if its kernel with every landmark that it may learn from is less than this."""
_MOST_OUT_OF_REACH = 0.05
_ROWS_TO_PROBE = 200
_STANDARD_ERRORS = 1


def mended(
    rule: KernelRule, regression: Regression, data: DataView, holding: HoldingOut, decided: Indices
) -> KernelRule:
    """The rule, or one without an intercept if many rows are out of reach and that errs less on held-out rows.

    `decided` has the classes that the rule gave to the rows of `holding` when they were held out.
    """
    if not isinstance(rule.kernel, GaussianKernel):
        return rule
    share = _share_out_of_reach(rule.kernel, regression, data)
    if share <= _MOST_OUT_OF_REACH:
        return rule
    narrow = NarrowKernelRule(**attrs.asdict(rule, recurse=False))  # type: ignore[arg-type]
    folds = folds_of(data)
    tested = np.concatenate([np.empty(0, dtype=np.intp), *(test for _, test in folds)])
    outputs = narrow.held_out(regression, folds) if folds else np.empty((0, len(data.classes)))
    slope, shifts = calibrated(outputs, regression.Y[tested], data.mass[tested])
    both, first, second = np.intersect1d(holding.rows, tested, return_indices=True)
    was_right = decided[first] == data.y[both]
    is_right = (slope * outputs + shifts).argmax(axis=1)[second] == data.y[both]
    gains = holding.mass[both] * (is_right.astype(float) - was_right)
    is_better = gains.sum() > _STANDARD_ERRORS * np.linalg.norm(gains) if len(both) else share > 0.5
    if not is_better:
        return rule
    return attrs.evolve(narrow.refitted(regression), slope=slope, shifts=shifts)  # type: ignore[misc]


def _share_out_of_reach(kernel: GaussianKernel, regression: Regression, data: DataView) -> float:
    rows = np.random.default_rng(data.seed).permutation(len(data))[:_ROWS_TO_PROBE]
    values: Array = kernel.of(kernel.base(regression.X[rows], regression.X[regression.landmarks]))
    hidden = data.hidden_from(rows)[:, regression.landmarks]
    if hidden.all():  # The rows have one group, or one time.
        hidden = rows[:, None] == regression.landmarks
    values[hidden] = 0
    return float((values.max(axis=1) < _LEAST_KERNEL).mean())
