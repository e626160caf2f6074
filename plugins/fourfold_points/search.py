"""The search for the few conditions whose logistic regression fits best."""

from collections.abc import Iterator

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold.numerics import stratified_sample
from fourfold_points.conditions import Conditions, round_thresholds

RIDGE = 3.0
"""The prior spread of a condition's log odds is about 0.6, so one that few rows meet cannot look decisive."""

_MOST_ROWS = 20_000
_MOST_CELLS = 10_000_000
_FEWEST_CANDIDATES = 1000
_MOST_SWEEPS = 2


@attrs.frozen
class _Fit:
    """The regression on some candidates. Its first weight is the intercept."""

    chosen: tuple[int, ...]
    design: Array
    weights: Array
    chances: Array
    loss: float


class Search:
    """Conditions are added one at a time, and then each is exchanged for a better one if there is any.

    Candidates are ranked by the score test, which allows for those that are chosen and needs no fit.
    """

    def __init__(self, data: DataView) -> None:
        self._data = data
        rows, stands_for = stratified_sample(data.y, _MOST_ROWS, data.seed)
        X = data.X if len(rows) == len(data) else data.space.read(rows)
        self._y = data.y[rows].astype(float)
        self._mass = data.mass[rows] * stands_for / stands_for.min() * data.cases / len(data)
        self._columns, self._thresholds = self._screened(X, *round_thresholds(X))
        self._met = np.asarray(X.T[self._columns] >= self._thresholds[:, None], dtype=np.float32)
        self._features = data.space.owners[self._columns]
        self._required = [each for each in data.required if each in self._features]

    def path(self, most: int, by_price: bool = False) -> Iterator[Conditions]:
        """Sets of more and more conditions. Each has one on every required feature, and the first has just those."""
        fit = self._fitted((), np.zeros(1))
        while len(fit.chosen) < min(max(most, len(self._required)), len(self._columns)):
            fit = self._grown(fit, by_price)
            if len(fit.chosen) >= len(self._required):
                fit = fit if by_price else self._exchanged(fit)
                chosen = list(fit.chosen)
                yield Conditions.on(self._data, self._columns[chosen], self._thresholds[chosen])

    def _grown(self, fit: _Fit, by_price: bool) -> _Fit:
        gains, _ = self._gains(fit)
        if by_price:
            have = self._features[list(fit.chosen)].tolist()
            features = range(len(self._data.features))
            extra = np.array([self._data.price(list({*have, each})) for each in features])
            extra -= self._data.price(list(set(have)))
            # Another condition on what is measured already is not quite free, or nothing else would ever be taken.
            gains /= np.maximum(extra, extra[extra > 0].min(initial=np.inf) / 2 if extra.any() else 1)[self._features]
        best = int(np.argmax(self._among_allowed(gains, fit.chosen)))
        return self._fitted((*fit.chosen, best), np.append(fit.weights, 0))

    def _exchanged(self, fit: _Fit) -> _Fit:
        for _ in range(_MOST_SWEEPS * len(fit.chosen)):
            _, exchanges = self._gains(fit)
            for place, gains in enumerate(exchanges):
                gains[:] = self._among_allowed(gains, fit.chosen[:place] + fit.chosen[place + 1 :])
            exchanges[:, list(fit.chosen)] = -np.inf
            place, other = divmod(int(np.argmax(exchanges)), exchanges.shape[1])
            if exchanges[place, other] < 1e-3:
                break
            tried = self._fitted((*fit.chosen[:place], other, *fit.chosen[place + 1 :]), fit.weights)
            if tried.loss > fit.loss - 1e-6:
                break
            fit = tried
        return fit

    def _among_allowed(self, gains: Array, chosen: tuple[int, ...]) -> Array:
        """While a required feature has no condition, the next must be on one."""
        gains = gains.astype(np.float32).astype(float)  # Equal conditions tie, however they were rounded.
        gains[list(chosen)] = -np.inf
        if lacking := set(self._required).difference(self._features[list(chosen)].tolist()):
            gains[~np.isin(self._features, list(lacking))] = -np.inf
        return gains

    def _gains(self, fit: _Fit) -> tuple[Array, Array]:
        """Twice the loss that each candidate would save: if added, and (chosen x candidates) in place of a chosen one.

        Both come from the quadratic model of the loss about the fit.
        """
        curvature = self._mass * fit.chances * (1 - fit.chances)
        weighed = fit.design * curvature
        sums = (np.vstack([weighed, self._mass * (self._y - fit.chances)]).astype(np.float32) @ self._met.T).astype(
            float
        )
        cross, slopes = sums[:-1], sums[-1]
        inverse = np.linalg.inv(weighed @ fit.design.T + _penalty(len(weighed)))
        explained = inverse @ cross
        left = np.maximum(cross[0] - (cross * explained).sum(axis=0), 0) + RIDGE
        variances = np.diagonal(inverse)[1:, None]
        own = fit.weights[1:, None]
        freed = (slopes + explained[1:] * own / variances) ** 2 / (left + explained[1:] ** 2 / variances)
        return slopes**2 / left, freed - own**2 / variances

    def _fitted(self, chosen: tuple[int, ...], start: Array) -> _Fit:
        design = np.vstack([np.ones(len(self._y)), self._met[list(chosen)]])
        weights, chances, loss = logistic(design, self._y, self._mass, start)
        return _Fit(chosen, design, weights, chances, loss)

    def _screened(self, X: Array, columns: Indices, thresholds: Array) -> tuple[Indices, Array]:
        """Of too many candidates, those that are best alone, and those on required features."""
        most = max(_FEWEST_CANDIDATES, min(_MOST_CELLS // len(X), 5 * _FEWEST_CANDIDATES))
        if len(columns) <= most:
            return columns, thresholds
        shares = self._mass / self._mass.sum()
        sums = np.vstack([shares, shares * (self._y - shares @ self._y)])
        blocks = np.array_split(np.arange(len(columns)), -(-len(columns) // _FEWEST_CANDIDATES))
        met, slopes = np.hstack([sums @ (X[:, columns[block]] >= thresholds[block]) for block in blocks])
        merits = slopes**2 / (met * (1 - met) + 1 / len(X))
        merits[np.isin(self._data.space.owners[columns], self._data.required)] = np.inf
        kept = np.sort(np.argsort(-merits, kind="stable")[:most])
        return columns[kept], thresholds[kept]


def logistic(design: Array, y: Array, mass: Array, start: Array) -> tuple[Array, Array, float]:
    """By Newton's method: the weights, each row's chance and the loss. `design` is terms x rows, with ones first."""
    weights = start
    penalty = _penalty(len(design))
    for _ in range(50):
        chances = 0.5 + np.tanh(weights @ design / 2) / 2
        gradient = design @ (mass * (y - chances)) - penalty @ weights
        step = np.linalg.solve((design * (mass * chances * (1 - chances))) @ design.T + penalty, gradient)
        weights = weights + step / max(1, np.abs(step).max() / 2)
        if step @ gradient < 1e-2:
            break
    odds = weights @ design
    loss = mass @ (np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))) - y * odds) + weights @ penalty @ weights / 2
    return weights, 0.5 + np.tanh(odds / 2) / 2, float(loss)


def _penalty(terms: int) -> Array:
    penalty = RIDGE * np.eye(terms)
    penalty[0, 0] = 1e-6
    return penalty
