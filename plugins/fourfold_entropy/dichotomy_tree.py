"""A tree of Zagoruiko's dichotomies."""

import itertools
from collections.abc import Iterator, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, Mask, Pen, record, settings

_PAST_MIDPOINT = 0.5 + 1e-6
"""A value on the midpoint goes left, however that rounds."""
_DEEPEST_EXPRESSION = 40


@attrs.frozen
class DichotomyTree:
    """A list of plain rules: cut each cell where (R₀ − R′) / R₀ is largest, until the cells are pure or small.

    R counts the pairs of rows from different classes that share a cell, R₀ before the cut and R′ after it. Text is cut
    into one level and the rest. A tie goes to the column that parts most pairs in the whole table, and a cut that
    changes no decision is undone. A leaf's probabilities are its class shares, with one more row shared out as in
    the cell that it was cut from. After Zagoruiko.

    `small` is the most rows of a cell that is left uncut. `depth` limits the number of cuts on the way to a leaf.
    `pruning` charges each leaf of n rows pruning·√n mistakes beyond those that it makes, and a branch is cut back to a
    leaf unless it then costs less. At 0 nothing is pruned.
    """

    name: ClassVar[str] = "dichotomy_tree"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    small: int = settings.whole(4)
    depth: int | None = settings.whole(None)
    pruning: float = settings.number(1, 0)

    def fit(self, data: DataView) -> "TreeRule":
        columns, lows, highs, shares, weights = map(np.concatenate, zip(*self._levels(data), strict=True))
        lefts = 2 * np.cumsum(columns >= 0) - 1
        # The decision that all the leaves under a node share, or −1.
        decisions = (shares @ data.loss).round(12).argmin(axis=1).tolist()
        costs = self._leaf_costs(data, weights, decisions)
        for node in np.flatnonzero(columns >= 0)[::-1].tolist():
            left, right = decisions[lefts[node] : lefts[node] + 2]
            branch = costs[lefts[node]] + costs[lefts[node] + 1]
            if left == right == decisions[node] or (self.pruning and costs[node] <= branch * (1 + 1e-9)):
                columns[node] = -1
            else:
                decisions[node] = -1
                costs[node] = branch
        return TreeRule(columns, lows, highs, lefts, shares, data.space.indicators)

    def _leaf_costs(self, data: DataView, weights: Array, decisions: list[int]) -> list[float]:
        """What each cell would cost as a leaf, in mistakes of the average loss."""
        cases = weights * data.cases / len(data)
        regret = np.maximum(data.loss - np.diagonal(data.loss)[:, None], 0)
        regret = regret / (data.priors @ regret.sum(axis=1) / max(len(regret) - 1, 1) or 1)
        mistakes = (cases * regret.T[decisions]).sum(axis=1)
        # Dear mistakes vary more. Under the 0/1 loss this is the square root of the number of cases.
        spread = np.sqrt(cases @ regret.max(axis=1) ** 2)
        costs: list[float] = (mistakes + self.pruning * spread).tolist()
        return costs

    def _levels(self, data: DataView) -> Iterator[tuple[Indices, Array, Array, Array, Array]]:
        """For the cells of each level: the column cut, or −1; the values beside the cut; class shares and weights."""
        from fourfold_entropy import cuts

        orders, ranks = _ranked(data.X)
        classes = len(data.classes)
        y = np.array(data.y, dtype=np.intp)
        mass = np.array(data.mass)
        cells = np.zeros(len(data), dtype=np.intp)
        above = data.priors[None]
        columns = np.arange(len(orders))
        for level in itertools.count():
            rows = np.flatnonzero(cells >= 0)
            count = len(above)
            weights = np.bincount(cells[rows] * classes + y[rows], mass[rows], count * classes).reshape(count, classes)
            table = np.column_stack([weights, weights.sum(axis=1)])
            shares = (weights + above) / (table[:, -1:] + 1)
            if not level:
                gains = cuts.gains(orders, ranks, y, mass, cells, table, columns)
                columns = np.argsort(-(gains / len(data) ** 2).round(12), kind="stable")
            large = np.bincount(cells[rows], minlength=count) > self.small
            divisible = large & (np.count_nonzero(weights, axis=1) > 1) & (level != self.depth)
            cells[rows[~divisible[cells[rows]]]] = -1
            chosen, lasts = cuts.best_columns(orders, ranks, y, mass, cells, table, columns)
            rows = np.flatnonzero((cells >= 0) & (chosen[cells] >= 0))
            parents = cells[rows]
            lows = np.full(count, -np.inf)
            highs = np.full(count, np.inf)
            values = data.X[rows, chosen[parents]]
            right = ranks[chosen[parents], rows] > lasts[parents]
            np.maximum.at(lows, parents[~right], values[~right])
            np.minimum.at(highs, parents[right], values[right])
            yield chosen, lows, highs, shares, np.asarray(weights, dtype=float)
            if not len(rows):
                return
            cells[:] = -1
            above = shares[chosen >= 0].repeat(2, axis=0)
            cells[rows] = 2 * (np.cumsum(chosen >= 0) - 1)[parents] + right


@record("fourfold_entropy.TreeRule")
class TreeRule:
    """Node i cuts `columns[i]` midway between `lows[i]` and `highs[i]`, or is a leaf if that column is −1.

    Its children are `lefts[i]` and the node after. `text` marks the columns that are indicators.
    """

    columns: Indices
    lows: Array
    highs: Array
    lefts: Indices
    shares: Array
    text: Mask

    def scores(self, X: Array) -> Array:
        nodes = np.zeros(len(X), dtype=np.intp)
        rows = np.arange(len(X))
        rows = rows[self.columns[nodes] >= 0]
        while len(rows):
            at = nodes[rows]
            right = X[rows, self.columns[at]] - self.lows[at] > _PAST_MIDPOINT * (self.highs[at] - self.lows[at])
            nodes[rows] = self.lefts[at] + right
            rows = rows[self.columns[nodes[rows]] >= 0]
        return self.shares[nodes]

    def probabilities(self, X: Array) -> Array:
        return self.scores(X)

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """For exports: the tree finds the number of a leaf, and each class looks up its log probability there."""
        nodes = [0]
        for node in nodes:  # The list grows as it is read. It leaves out the nodes under a cut that was undone.
            if self.columns[node] >= 0:
                nodes += [int(self.lefts[node]), int(self.lefts[node]) + 1]
        leaves = [node for node in nodes if self.columns[node] < 0]
        texts = {node: str(number) for number, node in enumerate(leaves)}
        depths = dict.fromkeys(leaves, 0)
        for node in reversed([node for node in nodes if node not in texts]):
            left = int(self.lefts[node])
            low = self.lows[node]
            high = self.highs[node]
            cut = min(low + _PAST_MIDPOINT * (high - low), np.nextafter(high, low))
            texts[node] = pen.where(inputs[self.columns[node]], ">", cut, texts.pop(left + 1), texts.pop(left))
            depths[node] = (1 + max(depths[left], depths[left + 1])) % _DEEPEST_EXPRESSION
            if not depths[node]:
                texts[node] = pen.define(f"branch{node}", texts[node])
        leaf = pen.define("leaf", texts[0])
        logarithms = np.log(np.maximum(self.shares[leaves], np.finfo(float).tiny))
        return [_looked_up(pen, leaf, each, 0) for each in logarithms.T]

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """One rule for each leaf, with the likeliest class and its probability."""
        waiting: list[tuple[int, dict[int, tuple[str, str]]]] = [(0, {})]
        lines = []
        while waiting:
            node, bounds = waiting.pop()
            if (column := int(self.columns[node])) < 0:
                terms = " and ".join(_condition(names[each], self.text[each], *bounds[each]) for each in bounds)
                lines.append(
                    f"{terms or 'always'}: {classes[self.shares[node].argmax()]}, {self.shares[node].max():.2f}"
                )
                continue
            low, high = bounds.get(column, ("", ""))
            cut = self._midpoint(node)
            left = int(self.lefts[node])
            waiting += [(left + 1, bounds | {column: (cut, high)}), (left, bounds | {column: (low, cut)})]
        return lines

    def _midpoint(self, node: int) -> str:
        """In the fewest digits that move it by less than a hundredth of the distance between the two values."""
        low = float(self.lows[node])
        span = float(self.highs[node] - self.lows[node])
        rounded = (float(f"{low + span / 2:.{digits}g}") for digits in range(1, 18))
        near = (each for each in rounded if abs(each - low - span / 2) < span / 100)
        return repr(next(near, low)).removesuffix(".0")


def _looked_up(pen: Pen, position: str, values: Array, first: int) -> str:
    """values[position − first], by bisection."""
    if len(values) == 1:
        return pen.number(values[0])
    half = len(values) // 2
    lower = _looked_up(pen, position, values[:half], first)
    return pen.where(position, "<=", first + half - 1, lower, _looked_up(pen, position, values[half:], first + half))


def _condition(name: str, text: bool, low: str, high: str) -> str:
    if text:
        return name.replace("=", " is " if low else " is not ", 1)
    if low and high:
        return f"{low} < {name} <= {high}"
    return f"{name} > {low}" if low else f"{name} <= {high}"


def _ranked(X: Array) -> tuple[Indices, Indices]:
    """For each column, the order of the rows and each row's rank. Equal values share a rank."""
    columns = np.ascontiguousarray(X.T)
    orders = np.argsort(columns, axis=1)
    ranks = np.zeros(columns.shape, dtype=np.intp)
    rises = np.diff(np.take_along_axis(columns, orders, axis=1), axis=1) > 0
    np.put_along_axis(ranks, orders[:, 1:], np.cumsum(rises, axis=1), axis=1)
    return orders, ranks
