"""The feature criterion that fits a curve to each number, by least squares."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, settings
from fourfold.numerics import Curves, stratified_sample

_MOST_CELLS = 2_000_000
_FEWEST_ROWS = 20_000
_USUAL_RIDGE = 3.0
_CHARGE = 2.0
_MOST_TERMS_FOR_GRAM = 2500


@attrs.frozen
class AdditiveFit:
    """How well a sum of curves fits the classes: n·ln(RSS₀/RSS) − 2·df, which is Akaike's criterion.

    Each feature brings the block of terms that the rule `additive` gives it. RSS is the sum of squares that ridge
    regression of the class indicators on those terms leaves, with its penalty. df adds up the effective degrees of
    freedom that each feature has alone. With a loss, each class is weighted by the mean cost of a mistake on it.

    Left out, the `ridge` is 3. On a table with more features than half its rows it is half the number of rows, and the
    curves have no steps: features that agree then count for more than one that fits by chance. It is worked out from
    the products of the terms, so a forward search costs little more than one fit.
    """

    name: ClassVar[str] = "additive_fit"
    title: ClassVar[str] = "the fit of a sum of curves"
    honours: ClassVar[set[str]] = {"weights"}
    ridge: float | None = settings.number(None, 0, above=True)

    def bind(self, data: DataView) -> "_Scorer":
        data = data.unrolled()
        is_wide = 2 * len(data.variables) > len(data)
        most = max(_FEWEST_ROWS, _MOST_CELLS // len(data.column_names))
        rows, stands_for = stratified_sample(data.y, most, data.seed)
        mass = data.mass[rows] * stands_for * _stakes(data.loss)[data.y[rows]]
        cases = min(data.cases, len(rows)) if len(rows) < len(data) else data.cases
        mass *= cases / mass.sum()
        if len(rows) < len(data):
            data = data.take(rows)
        curves = Curves.of(data.X, data.space.indicators, data.space.with_missing(), straight=is_wide)
        terms = _centred(curves.apply(data.with_missing()), mass)
        targets = _centred(np.eye(len(data.classes))[data.y], mass)
        ridge = self.ridge or (cases / 2 if is_wide else _USUAL_RIDGE)
        return _Scorer(data, np.ascontiguousarray(terms.T), curves.owners, targets, ridge, cases)


def _stakes(loss: Array) -> Array:
    regrets = (loss - loss.min(axis=1, keepdims=True)).sum(axis=1)
    return np.asarray(np.maximum(regrets / (regrets.max() or 1), 1e-9))


def _centred(values: Array, mass: Array) -> Array:
    values -= mass @ values / mass.sum()
    values *= np.sqrt(mass)[:, None]
    return values


@attrs.define
class _Path:
    """What is left once the terms of some `columns` have been regressed out, in that order.

    The first `rank` rows of `factor` are L⁻¹G, for the Cholesky factor L of the chosen terms and their products G with
    all the terms. `left` has each term's products with the residuals. `inner` has, for each group of features, the
    products of what is left of each feature's terms.
    """

    columns: tuple[int, ...]
    factor: Array
    rank: int
    left: Array
    inner: list[Array]
    residual: float
    scores: Array | None = None


class _Scorer:
    """`terms` is terms x rows, and `owners` has the column of each term."""

    empty = 0.0

    def __init__(self, data: DataView, terms: Array, owners: Indices, targets: Array, ridge: float, cases: float):
        self._space = data.space
        self._terms = terms
        self._owners = owners
        self._ridge = ridge
        self._cases = cases
        self._products = terms @ targets
        self._total = float(np.square(targets).sum())
        self._gram = terms @ terms.T if len(terms) <= _MOST_TERMS_FOR_GRAM else None
        self._path: _Path | None = None

    def score(self, columns: Sequence[int]) -> float:
        own = self._terms_of(columns)
        gram = self._terms[own] @ self._terms[own].T if self._gram is None else self._gram[np.ix_(own, own)]
        explained = self._products[own] * np.linalg.solve(gram + self._ridge * np.eye(len(own)), self._products[own])
        return float(self._fit(self._total - explained.sum()) - _CHARGE * self._freedom[list(columns)].sum())

    def chance(self, width: int) -> float:
        """A feature has been charged for its terms already."""
        return 0.0

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        return self.block_additions(columns, candidates[:, None])

    def block_additions(self, columns: Sequence[int], blocks: Indices) -> Array | None:
        features = self._feature_of[blocks]
        if not ((features == features[:, :1]).all() and (self._widths[features] == blocks.shape[1]).all()):
            return None
        return self._with_each_feature(tuple(columns))[features[:, 0]]

    def _with_each_feature(self, columns: tuple[int, ...]) -> Array:
        path = self._path_to(columns)
        if path.scores is None:
            gains = np.zeros(len(self._widths))
            for (features, terms), inner in zip(self._groups, path.inner, strict=True):
                left = path.left[terms]
                with np.errstate(all="ignore"):  # The features that are in the set have nothing left.
                    solved = left / inner if inner.shape[1] == 1 else np.linalg.solve(inner, left)
                gains[features] = (left * solved).sum(axis=(1, 2))
            freedom = self._freedom[list(columns)].sum() + np.bincount(self._feature_of, self._freedom)
            path.scores = self._fit(path.residual - gains) - _CHARGE * freedom
        return path.scores

    def _path_to(self, columns: tuple[int, ...]) -> _Path:
        """A forward search asks for one set after another, so the last path is carried on."""
        path = self._path
        if path is None or columns[: len(path.columns)] != path.columns:
            inner: list[Array] = [own + self._ridge * np.eye(own.shape[1]) for own in self._own_products]
            path = self._path = _Path((), np.empty((0, len(self._terms))), 0, self._products.copy(), inner, self._total)
        if len(columns) > len(path.columns):
            self._extend(path, self._terms_of(columns[len(path.columns) :]))
            path.columns = columns
        return path

    def _extend(self, path: _Path, new: Indices) -> None:
        known = path.factor[: path.rank]
        products = self._terms[new] @ self._terms.T if self._gram is None else self._gram[new]
        products -= known[:, new].T @ known
        inverse = np.linalg.inv(np.linalg.cholesky(products[:, new] + self._ridge * np.eye(len(new))))
        rows = inverse @ products
        explained = inverse @ path.left[new]
        path.left -= rows.T @ explained
        path.residual -= float(np.square(explained).sum())
        rows[:, new] = 0  # Nothing more is asked of these terms, and so their blocks stay positive definite.
        for (_, terms), inner in zip(self._groups, path.inner, strict=True):
            own = rows.T[terms]
            inner -= own @ own.transpose(0, 2, 1) if own.shape[1] > 1 else np.square(own).sum(axis=2, keepdims=True)
        if path.rank + len(new) > len(path.factor):
            path.factor = np.concatenate([known, np.empty((path.rank + len(new), len(self._terms)))])
        path.factor[path.rank : path.rank + len(new)] = rows
        path.rank += len(new)
        path.scores = None

    def _fit(self, residual: Array | float) -> Array:
        least = 1e-12 * self._total
        return np.asarray(self._cases * np.log((self._total or math.nan) / np.maximum(residual, least or 1e-300)))

    def _terms_of(self, columns: Sequence[int]) -> Indices:
        wanted = np.zeros(len(self._feature_of), dtype=bool)
        wanted[list(columns)] = True
        return np.flatnonzero(wanted[self._owners])

    @cached_property
    def _feature_of(self) -> Indices:
        """For each column. One that is derived from several features counts as a feature of its own."""
        features = self._space.owners.copy()
        features[list(self._space.derived)] = len(self._space.features) + np.arange(len(self._space.derived))
        return features

    @cached_property
    def _widths(self) -> Indices:
        return np.bincount(self._feature_of)

    @cached_property
    def _groups(self) -> list[tuple[Indices, Indices]]:
        """The features that have equally many terms, and their terms: features x terms."""
        features = self._feature_of[self._owners]
        order = np.argsort(features, kind="stable")
        counts = np.bincount(features)
        starts = np.cumsum(counts) - counts
        alike = [np.flatnonzero(counts == count) for count in np.unique(counts[counts > 0]).tolist()]
        return [(each, order[starts[each, None] + np.arange(counts[each[0]])]) for each in alike]

    @cached_property
    def _own_products(self) -> list[Array]:
        if self._gram is not None:
            return [self._gram[terms[:, :, None], terms[:, None, :]] for _, terms in self._groups]
        return [np.einsum("fin,fjn->fij", self._terms[terms], self._terms[terms]) for _, terms in self._groups]

    @cached_property
    def _freedom(self) -> Array:
        """For each column, its share of the effective degrees of freedom that its feature has alone."""
        shares = np.zeros(len(self._terms))
        for (_, terms), own in zip(self._groups, self._own_products, strict=True):
            inverse = np.linalg.inv(own + self._ridge * np.eye(own.shape[1]))
            shares[terms] = 1 - self._ridge * np.diagonal(inverse, axis1=1, axis2=2)
        return np.asarray(np.bincount(self._owners, shares))
