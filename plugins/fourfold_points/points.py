"""The points score."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, DecisionRule, Indices, LogLinearRule, Pen, record, settings
from fourfold.numerics import softmax
from fourfold_points.conditions import Conditions, check_two_classes, round_thresholds
from fourfold_points.integers import whole_points
from fourfold_points.search import Search


@attrs.frozen
class Points:
    """A few conditions such as "age 60 or over", each worth whole points, and a table from the total to the risk.

    It takes as many `conditions` as the columns offer, up to that setting, each worth at most `most` points either way.
    The thresholds are the roundest numbers between a column's quantiles. Conditions are added one at a time and then
    exchanged, by the score test of ridge logistic regression. The points are then changed one at a time, while the
    likelihood of a logistic curve of the total rises. After Liu and others (2022).

    It is for two classes. The points count toward the `positive` class, or else the second. Each required feature gets
    a condition. The system `scorecard` also picks the number of conditions, and measures only what they need.
    """

    name: ClassVar[str] = "points"
    title: ClassVar[str] = "a points score"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    conditions: int = settings.whole(5, 1, 30)
    most: int = settings.whole(5, 1, 100)

    def check(self, data: DataView) -> None:
        check_two_classes("A points score", data)

    def fit(self, data: DataView) -> DecisionRule:
        self.check(data)
        data = data.unrolled()
        if (conditions := self._conditions(data)) is None:
            return LogLinearRule(data.centre, np.zeros((2, len(data.centre))), np.log(data.priors))
        toward = 1 if data.positive is None else data.positive
        met = conditions.transform(data.X[:, conditions.columns])
        mass = data.mass * data.cases / len(data)
        return PointsRule(conditions, toward, *whole_points(met, (data.y == toward) * 1.0, mass, self.most))

    def _conditions(self, data: DataView) -> Conditions | None:
        """Where the columns offer no more than are wanted, as the terms of `conditions` do, all are taken."""
        if len(data.column_names) <= self.conditions:
            columns, thresholds = round_thresholds(data.X)
            if len(columns) <= self.conditions:
                return Conditions.on(data, columns, thresholds) if len(columns) else None
        return [None, *Search(data).path(self.conditions)][-1]


@record("fourfold_points.PointsRule")
class PointsRule:
    """The log odds of the class `toward` are slope·total + intercept, for the total of a row's `points`."""

    conditions: Conditions
    toward: int
    points: Indices
    slope: float
    intercept: float

    def scores(self, X: Array) -> Array:
        return self._scores_of(self.conditions.transform(X[:, self.conditions.columns]) @ self.points)

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        met = self.conditions.formula(pen, [inputs[column] for column in self.conditions.columns])
        odds = pen.linear([self.slope], [pen.define("points", pen.linear(self.points.tolist(), met))], self.intercept)
        return ["0", odds] if self.toward else [odds, "0"]

    def points_formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        met = self.conditions.formula(pen, [inputs[column] for column in self.conditions.columns])
        return [f"{points} * {each}" for points, each in zip(self.points.tolist(), met, strict=True)]

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        conditions = self.conditions.names([names[column] for column in self.conditions.columns])
        lines = [f'Add up the points of the conditions that hold. They count toward "{classes[self.toward]}".']
        for condition, points in zip(conditions, self.points.tolist(), strict=True):
            lines.append(f"  {condition}: {points} point{'' if abs(points) == 1 else 's'}")
        return lines

    def outcomes(self) -> tuple[list[str], Array]:
        totals = {0}
        for points in self.points.tolist():
            totals |= {total + points for total in totals}
        ordered = np.array(sorted(totals))
        return [f"A total of {total}" for total in ordered], softmax(self._scores_of(ordered * 1.0))

    def _scores_of(self, totals: Array) -> Array:
        scores = np.zeros((len(totals), 2))
        scores[:, self.toward] = self.slope * totals + self.intercept
        return scores
