"""The vote of the nearest rows."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, Mask, record, settings
from fourfold.numerics import distance_scale, highest, row_blocks, squared_distances, stratified_sample

_KS = np.array([1, 3, 5, 7, 11, 15, 21, 31])
_MOST_LEFT_OUT = 1000


@attrs.frozen
class Knn:
    """The vote of the k nearest rows: pᵢ = (kᵢ + qᵢ) / (k + 1), where kᵢ of them are of class i.

    The one vote that is shared out by the priors qᵢ settles ties, and keeps every probability above 0. A row votes with
    its weight, and rows that tie for the last places share them. The model holds the training rows.

    `k` is the number of neighbours. Left out, it is the one from 1 to 31 that loses least when each row, of at most
    1000, is left out with its group. A set k is several times as quick under `wrapper`.
    `scale=False` keeps the columns' own units. Otherwise each feature, number or text, has a variance of 1.
    """

    name: ClassVar[str] = "knn"
    opaque: ClassVar[bool] = True
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    k: int | None = settings.whole(None)
    scale: bool = settings.flag(True)

    def fit(self, data: DataView) -> "NeighbourRule":
        rule = self._rule(data)
        if self.k is None:
            k = int(_best_ks(rule, data, rule.rows, np.zeros((len(data), 1)), 1)[0])
            return attrs.evolve(rule, k=k)  # type: ignore[misc]
        return rule

    def trial(self, data: DataView, X: Array, soft: bool) -> "NeighbourTrial":
        rule = self._rule(data)
        return NeighbourTrial(rule, data, rule.scaled(X), soft)

    def leave_one_out(self, data: DataView) -> Array | None:
        if self.k is None or self.scale or data.has("weights", "priors"):  # Each would change with the row left out.
            return None
        rule = self._rule(data)
        everyone = np.arange(len(data))
        votes = np.empty((len(data), len(data.classes)))
        nothing = np.zeros((len(data), 1))
        for rows in row_blocks(len(data), len(data)):
            squares = np.where(rows[:, None] == everyone, np.inf, squared_distances(rule.rows[rows], rule.rows))
            votes[rows] = rule.votes(squares, 1, nothing, nothing[rows].T, np.array([rule.k]))[0, :, 0]
        return np.log(votes - rule.priors + (data.counts - np.eye(len(data.classes))[data.y]) / (len(data) - 1))

    def _rule(self, data: DataView) -> "NeighbourRule":
        scale = distance_scale(data.moments, data.space.categories) if self.scale else np.ones(len(data.column_names))
        rows = (data.X - data.centre) * scale
        y = data.y.astype(np.intp)
        k = min(self.k or 1, len(data))
        return NeighbourRule(data.centre, scale, rows, y, data.mass.copy(), data.priors, k, tuned=self.k is None)


@record("fourfold_matching.NeighbourRule")
class NeighbourRule:
    """The training `rows` are in units of (x − centre)·scale."""

    centre: Array
    scale: Array
    rows: Array
    y: Indices
    mass: Array
    priors: Array
    k: int
    tuned: bool

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Leave-one-out chose k = {self.k} for the vote of the nearest rows.",) if self.tuned else ()

    def scores(self, X: Array) -> Array:
        votes = np.empty((len(X), len(self.priors)))
        nothing = np.zeros((len(self.rows), 1))
        for rows in row_blocks(len(X), len(self.rows)):
            squares = squared_distances(self.scaled(X[rows]), self.rows)
            votes[rows] = self.votes(squares, 1, nothing, np.zeros((1, len(rows))), np.array([self.k]))[0, :, 0]
        return votes

    def probabilities(self, X: Array) -> Array:
        votes = self.scores(X)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def scaled(self, X: Array) -> Array:
        return (X - self.centre) * self.scale

    def votes(self, squares: Array, sign: int, stored: Array, cases: Array, ks: Indices) -> Array:
        """Candidates x cases x ks x classes, with each candidate column added to or taken from the distances.

        `stored` is training rows x candidates, and `cases` is candidates x cases.
        """
        from fourfold_matching.votes import with_a_change

        votes = np.zeros((*cases.shape, len(ks), len(self.priors)))
        with_a_change(squares, float(sign), stored, np.ascontiguousarray(cases), self.y, self.mass, ks, votes)
        return self._with_priors(votes)

    def votes_alone(self, stored: Array, cases: Array, ks: Indices) -> Iterator[tuple[Indices, Array]]:
        """The same on each candidate column by itself, for one block of cases after another."""
        from fourfold_matching.votes import alone

        orders = np.argsort(stored.T.copy(), axis=1)
        ascending = np.sort(stored.T.copy(), axis=1)
        for rows in row_blocks(cases.shape[1], stored.shape[1] * len(ks) * len(self.priors) // 8):
            votes = np.zeros((stored.shape[1], len(rows), len(ks), len(self.priors)))
            alone(orders, ascending, cases.take(rows, axis=1), self.y, self.mass, ks, votes)
            yield rows, self._with_priors(votes)

    def _with_priors(self, votes: Array) -> Array:
        """A tie, in votes or in expected loss, must not turn on rounding. So earlier classes get a trace more."""
        return votes + self.priors * (1 - 1e-9 * np.arange(len(self.priors)))


@attrs.frozen(eq=False, slots=False)
class NeighbourTrial:
    """Decides the scaled `cases` under every one-column change, from one set of distances on the chosen columns."""

    rule: NeighbourRule
    data: DataView
    cases: Array
    soft: bool

    def changes(self, columns: Indices, candidates: Indices, adding: bool) -> tuple[Array | Indices, Mask]:
        rule = self.rule
        sign = 1 if adding else -1
        chosen = rule.rows.take(columns, axis=1)
        stored = rule.rows.take(candidates, axis=1)
        each_k = _best_ks(rule, self.data, chosen, stored, sign) if rule.tuned else np.full(len(candidates), rule.k)
        ks, own = np.unique(each_k, return_inverse=True)
        cases = self.cases.T.take(candidates, axis=0)
        votes = np.empty((len(own), len(self.cases), len(rule.priors)))
        blocks = self._blocks(columns, sign, stored, cases, ks) if len(columns) else rule.votes_alone(stored, cases, ks)
        for rows, found in blocks:
            votes[:, rows[0] : rows[-1] + 1] = found[np.arange(len(own)), :, own]
        # The scale of a category depends on which of its indicators are in.
        exact = ~self.data.space.indicators[candidates]
        if not adding:  # Taking away a column that dwarfs another would leave too few digits.
            spans = self._spans[columns]
            exact &= self._spans[candidates] <= 300 * spans[spans > 0].min(initial=np.inf)
        return np.log(votes) if self.soft else highest(votes), exact

    def _blocks(
        self, columns: Indices, sign: int, stored: Array, cases: Array, ks: Indices
    ) -> Iterator[tuple[Indices, Array]]:
        chosen = self.rule.rows.take(columns, axis=1)
        given = self.cases.take(columns, axis=1)
        for rows in row_blocks(len(given), max(len(chosen), stored.shape[1] * len(ks) * len(self.rule.priors))):
            yield rows, self.rule.votes(squared_distances(given[rows], chosen), sign, stored, cases[:, rows], ks)

    @cached_property
    def _spans(self) -> Array:
        return np.asarray(np.ptp(np.concatenate([self.rule.rows, self.cases]), axis=0))


def _best_ks(rule: NeighbourRule, data: DataView, chosen: Array, stored: Array, sign: int) -> Indices:
    """For each candidate column, the smallest k of least leave-one-out loss."""
    ks = _KS[: max(np.searchsorted(_KS, len(data) / 2), 1)]
    left_out, stands_for = stratified_sample(data.y, _MOST_LEFT_OUT, data.seed)
    mass = data.mass[left_out] * stands_for
    losses = np.zeros((stored.shape[1], len(ks)))
    for block in row_blocks(len(left_out), max(len(data), losses.size * len(data.classes))):
        rows = left_out[block]
        squares = squared_distances(chosen[rows], chosen)
        squares[data.hidden_from(rows)] = np.inf
        votes = rule.votes(squares, sign, stored, stored[rows].T, ks)
        decided = highest(votes @ -data.loss if data.has("loss") else votes)
        losses += mass[block] @ data.loss[data.y[rows, None], decided]
    return np.asarray(ks[(losses <= losses.min(axis=1, keepdims=True) * (1 + 1e-9)).argmax(axis=1)])
