"""Kernel discriminant analysis."""

from typing import Any, ClassVar, TypeVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, settings
from fourfold.numerics import stratified_sample
from fourfold_fisher.calibration import calibrated
from fourfold_fisher.holding_out import HoldingOut
from fourfold_fisher.kernel_ridge import Decomposition, Regression
from fourfold_fisher.kernel_rule import KernelRule
from fourfold_fisher.kernel_trial import USUAL_RIDGE, Decomposer, KernelTrial, exactly
from fourfold_fisher.kernels import GaussianKernel, Kernel, PolynomialKernel, median_distance
from fourfold_fisher.laplace import LaplaceRule, fit_laplace
from fourfold_fisher.narrow import mended

Number = TypeVar("Number", bound=float)

# Ties go to the first of each, which is also what serves when no row can be held out.
_WIDTHS = 1, 2, 0.5, 0.25
_DEGREES = 2, 3
_LAPLACE_RIDGES = 0.003, 0.03, 0.3
_RIDGES = 10 ** (np.array([0, 1, 2, 3, 4, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10]) / 2)


def tunable(takes: str, kinds: tuple[type, ...], most: float, kw_only: bool = False) -> Any:
    """A setting that takes one value or several. Like every attrs field, it is typed by its annotation."""

    def accepts(given: float | tuple[float, ...]) -> bool:
        values = _listed(given)
        return bool(values) and all(type(each) in kinds and 1e-100 < each <= most for each in values)

    return settings.setting(None, f"{takes}, or a list of them to tune over", accepts, kw_only=kw_only)


def _listed(given: Number | tuple[Number, ...]) -> tuple[Number, ...]:
    return given if isinstance(given, tuple) else (given,)


@attrs.frozen
class Kda:
    """Kernel discriminant analysis: regress the class indicators on the centred kernel, α = (K + ridge·I)⁻¹Y.

    The `kernel` is exp(−‖x − y‖²/2σ²), (x'y + constant)^degree or x'y + constant, on columns scaled to run from 0 to 1
    unless `scale=False`. `sigma`, `degree` and `ridge` each take a value or a list. Lists, and settings left out, are
    tuned by the squared residuals of exact leave-one-out: widths of 0.25 to 2 times the median distance, degrees 2 and
    3, and ridges over seven decades. Whole groups are left out, and under `time` later rows are predicted from earlier
    ones. The probabilities are a softmax of the outputs, fitted to their held-out values. With more rows than
    `landmarks`, the kernels sit on that many of them, drawn at random (Nyström). Time grows as the cube of that number,
    so a small one makes a long search much quicker.

    Where a Gaussian kernel is too narrow to reach from one row to the next, the intercept would give every case to the
    commonest class. If held-out rows then show that it is better, the kernel is not centred, and the outputs are
    divided by the sum of their sizes. As σ shrinks, that rule tends to the nearest neighbour's.

    `kernel=laplace` is exp(−‖w∘(x − c)‖), with a weight w for each feature. It is fitted with equal weights, and then
    `reweightings` times with weights from how much the outputs change along each feature. Its columns pass through
    asinh, which tames skew and outliers, and its width is twice the mean distance. Each centre c is the mean of three
    neighbouring rows of a class, so the rule holds no training row. It learns from at most 8,000 rows.

    Among alternatives, it sits out on a table of under `fewest_rows` rows.
    """

    name: ClassVar[str] = "kda"
    title: ClassVar[str] = "kernel discriminant analysis"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    dense: ClassVar[bool] = True
    kernel: str = settings.one_of("gaussian", "polynomial", "linear", "laplace")
    sigma: float | tuple[float, ...] | None = tunable("a number above 0", (int, float), 1e100)
    degree: int | tuple[int, ...] | None = tunable("a whole number from 1 to 10", (int,), 10)
    ridge: float | tuple[float, ...] | None = tunable("a number above 0", (int, float), 1e100)
    constant: float = settings.number(1, 0, 1e6)
    landmarks: int = settings.whole(2000, 2, 10_000)
    scale: bool = settings.flag(True)
    reweightings: int = settings.whole(1, 0, 10)
    fewest_rows: int = settings.whole(0, 0)

    def __attrs_post_init__(self) -> None:
        for setting, value, kernel in (("sigma", self.sigma, "gaussian"), ("degree", self.degree, "polynomial")):
            if value is not None and self.kernel != kernel:
                raise FourfoldError(f"In kda, {setting} needs kernel={kernel}. Give that, or leave out {setting}.")
        if self.kernel == "laplace" and not self.scale:
            raise FourfoldError("In kda, kernel=laplace learns each column's scale. Leave out scale=False.")

    @property
    def opaque(self) -> bool:
        return self.kernel != "linear"

    def suits(self, data: DataView) -> bool:
        return len(data) >= self.fewest_rows

    def smaller(self) -> list["Kda"]:
        """Fewer landmarks, for a limit on flash."""
        return [attrs.evolve(self, landmarks=count) for count in (150, 50) if count < self.landmarks]

    def fit(self, data: DataView) -> KernelRule | LaplaceRule:
        if self.kernel == "laplace":
            return fit_laplace(
                data.unrolled(), _listed(self.ridge or _LAPLACE_RIDGES), self.landmarks, self.reweightings
            )
        return self.fit_regression(data)[0]

    def trial(self, data: DataView, X: Array, soft: bool) -> KernelTrial | None:
        if self.kernel != "gaussian":
            return None
        ridge = USUAL_RIDGE if self.ridge is None else min(_listed(self.ridge))
        return KernelTrial(self.fit_regression, ridge, self.landmarks, data, X, soft)

    def fit_regression(self, data: DataView, decomposed: Decomposer = exactly) -> tuple[KernelRule, Regression]:
        """The rule of any kernel but Laplace's, and the regression that it solves."""
        origin = np.zeros(len(data.column_names))
        scale = np.ones(len(data.column_names))
        if self.scale:
            origin = data.X.min(axis=0)
            scale = 1 / np.where(data.moments.scale > 0, np.ptp(data.X, axis=0), np.inf)
        Y = np.eye(len(data.classes))[data.y]
        weights = data.mass * data.counts.sum() / len(data)
        landmarks, _ = stratified_sample(data.y, self.landmarks, data.seed)
        regression = Regression((data.X - origin) * scale, Y, weights, landmarks)
        holding = HoldingOut.of(data)
        kernels = self._kernels(regression.X[regression.landmarks])
        held = holding.rows
        best = None
        least = np.inf
        truth = Y[held]
        mass = holding.mass[held]
        cell_mass = np.repeat(mass, len(data.classes))
        for decomposition in decomposed(regression, kernels, origin, scale):
            ridges = self._ridges(decomposition)
            outputs = holding.outputs(decomposition, ridges)
            for place, error in enumerate(np.square(outputs - truth).reshape(len(ridges), -1) @ cell_mass):
                if best is None or error < least * (1 - 1e-7):
                    best = (decomposition, float(ridges[place]), outputs[place])
                    least = error
        assert best is not None
        decomposition, ridge, outputs = best
        tuned = len(kernels) * len(ridges) > 1 and len(held) > 0
        coefficients, offsets = decomposition.solution(ridge)
        slope, shifts = calibrated(outputs, truth, mass)
        rule = KernelRule(
            decomposition.kernel,
            ridge,
            tuned,
            origin,
            scale,
            decomposition.landmarks,
            coefficients,
            offsets,
            slope,
            shifts,
        )
        return mended(rule, regression, data, holding, (slope * outputs + shifts).argmax(axis=1)), regression

    def _kernels(self, points: Array) -> list[Kernel]:
        if self.kernel != "gaussian":
            degrees = 1 if self.kernel == "linear" else self.degree or _DEGREES
            return [PolynomialKernel(each, float(self.constant)) for each in _listed(degrees)]
        if self.sigma is not None:
            return [GaussianKernel(float(each)) for each in _listed(self.sigma)]
        median = median_distance(points)
        return [GaussianKernel(each * median) for each in _WIDTHS]

    def _ridges(self, decomposition: Decomposition) -> Array:
        """Those given, or else multiples of the mean eigenvalue."""
        unit = decomposition.diagonal.sum() / len(decomposition.regression.X)
        return np.maximum(_RIDGES * unit if self.ridge is None else _listed(self.ridge), decomposition.least)
