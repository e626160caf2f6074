"""Turning a rule's log probabilities into ones that held-out rows bear out."""

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.errors import FourfoldError
from fourfold.form.deciding import for_each_class
from fourfold.numerics.probabilities import logarithms, softmax
from fourfold.numerics.sampling import stratified_sample
from fourfold.plugin.pen import Pen
from fourfold.records import record

WIDEST_GAP = 600.0
"""A probability underflows not far past this, so a class that is further behind counts as this far."""

_KNEES = np.array([1.0, 4.0, 16.0, 100.0])
_LEAST_SLOPE = 0.01
_MOST_ROWS = 4000


@record("fourfold.Calibration")
class Calibration:
    """A class scores centre − power·ln(1 + gap/knee), where gap is how far its log probability lies below the highest.

    Near the boundary that only rescales the gaps. Far from it, the logarithm tames the certainty of a rule whose model
    is wrong in its tails. The gaps are measured after `centre` has been taken off. If that is 0, the order of the
    classes never changes. Under a loss it holds the log priors, so that a rule that knows little falls back on them.
    """

    power: float
    knee: float
    centre: Array

    @classmethod
    def fit(cls, scores: Array, y: Indices, mass: Array, centre: Array) -> "Calibration":
        """The likeliest one for some held-out scores. `mass` says how many cases each row stands for.

        One made-up case of each class keeps it short of certainty.
        """
        cases = mass.sum()
        some, stands_for = stratified_sample(y, _MOST_ROWS, seed=0)
        scores, y, mass = scores[some], y[some], mass[some] * stands_for
        classes = scores.shape[1]
        shares = mass / mass.sum()
        # Classes x rows, since sums over a few classes are quickest along the first axis.
        targets = (cases * (y == np.arange(classes)[:, None]) + 1) / (cases + classes)
        shapes = -np.log1p(_gaps(scores - centre).T[:, None, :] / _KNEES[:, None])
        wanted = (shapes * targets[:, None, :]).sum(axis=0) @ shares

        powers = _KNEES.copy()
        for _ in range(30):  # Newton's method for each knee. The log loss is convex in the power.
            odds = np.exp(powers[:, None] * shapes + centre[:, None, None])
            totals = odds.sum(axis=0)
            mean = (odds * shapes).sum(axis=0) / totals
            variance = (odds * shapes**2).sum(axis=0) / totals - mean**2
            losses = np.log(totals) @ shares - powers * wanted
            stepped = powers + (wanted - mean @ shares) / np.maximum(variance @ shares, 1e-12)
            stepped = np.maximum(np.clip(stepped, powers / 2, powers * 2), _LEAST_SLOPE * _KNEES / _KNEES[-1])
            if np.abs(stepped / powers - 1).max() < 1e-3:
                break
            powers = stepped
        best = int(losses.round(9).argmin())
        return cls(float(f"{powers[best]:.4g}"), float(_KNEES[best]), centre)

    def probabilities(self, scores: Array) -> Array:
        """From log probabilities, which need be right only up to a constant. The classes are along the last axis."""
        return softmax(self.centre - self.power * np.log1p(_gaps(scores - self.centre) / self.knee))

    def written(self, pen: Pen, scores: list[str]) -> list[str]:
        """The same as arithmetic, which gives log probabilities up to a constant."""
        centres = self.centre.tolist()
        moved = [pen.linear([1], [score], -centre) for score, centre in zip(scores, centres, strict=True)]
        top = pen.define("top", f"max({', '.join(moved)})")
        shapes = [f"log(1 + min({top} - ({each}), {WIDEST_GAP}) / {pen.number(self.knee)})" for each in moved]
        pairs = zip(shapes, centres, strict=True)
        return for_each_class(pen, "calibrated", [pen.linear([-self.power], [shape], at) for shape, at in pairs])


@record("fourfold.Recalibration")
class Recalibration:
    """A class scores its intercept + slope·ln p, where p is its probability after any `earlier` calibration.

    The first class's intercept is 0. It was fitted to a cohort of so many `rows`, whose chosen features have the
    `cases_hash`. Unlike a Calibration, it can change which class is likeliest.
    """

    slope: float
    intercepts: Array
    earlier: "Calibration | Recalibration | None"
    rows: int = 0
    cases_hash: str = ""

    @classmethod
    def fit(
        cls, chances: Array, y: Indices, mass: Array, earlier: "Calibration | Recalibration | None"
    ) -> "Recalibration":
        """The likeliest one for the `chances` that `earlier` gave. `mass` says how many cases each row stands for.

        One made-up case, shared among the classes, keeps the slope finite where they do not overlap.
        """
        from scipy.optimize import minimize

        logs = logarithms(chances)
        logs = logs - logs[:, :1]
        shares = mass / mass.sum()
        truth = np.eye(logs.shape[1])[y]
        targets = (mass.sum() * truth + shares @ truth) / (mass.sum() + 1)
        centre = shares @ logs
        spread = float(np.sqrt(shares @ np.square(logs - centre).sum(axis=1)))
        if spread < 1e-9:
            raise FourfoldError("The model gives all these cases the same probabilities, so no slope can be fitted.")
        scaled = (logs - centre) / spread

        def loss(point: Array) -> tuple[float, Array]:
            fitted = softmax(point[0] * scaled + np.append(0, point[1:]))
            gradient = shares @ (fitted - targets)
            gradient[0] = shares @ ((fitted - targets) * scaled).sum(axis=1)
            return float(-shares @ (targets * logarithms(fitted)).sum(axis=1)), gradient

        found = minimize(loss, np.zeros(len(centre)), jac=True, method="BFGS", options={"gtol": 1e-8}).x
        slope = float(found[0] / spread)
        if slope <= 0:
            raise FourfoldError(
                "The model ranks these cases no better than chance, so recalibrating cannot mend it. "
                "Check the labels and the units, or fit a new model."
            )
        return cls(slope, np.append(0, found[1:]) - slope * centre, earlier)

    def probabilities(self, scores: Array) -> Array:
        """From log probabilities, as for a Calibration."""
        if self.earlier is not None:
            scores = logarithms(self.earlier.probabilities(scores))
        return softmax(self.intercepts - self.slope * _gaps(scores))

    def written(self, pen: Pen, scores: list[str]) -> list[str]:
        """The same as arithmetic, which gives log probabilities up to a constant."""
        if self.earlier is not None:
            scores = self.earlier.written(pen, scores)
        top = pen.define("top", f"max({', '.join(scores)})")
        pairs = zip(scores, self.intercepts.tolist(), strict=True)
        lines = [pen.linear([-self.slope], [f"min({top} - ({score}), {WIDEST_GAP})"], at) for score, at in pairs]
        return for_each_class(pen, "recalibrated", lines)

    def intercept(self, positive: int) -> float:
        """Of two classes, what is added to the log odds of one."""
        return float(self.intercepts[positive] - self.intercepts[1 - positive])


def _gaps(scores: Array) -> Array:
    return np.asarray(np.minimum(scores.max(axis=-1, keepdims=True) - scores, WIDEST_GAP))
