"""A part under test, and one way to ask a part of any slot for its answer."""

from collections.abc import Callable
from typing import Any, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.dataset import Dataset
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision
from fourfold.plugin.contracts import SLOTS, Slot, Step
from fourfold.plugin.extractors import extracted
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import one_part, parts_of, text_of
from fourfold.selection.system import System


class Breach(Exception):
    """What a check found."""


def expect(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def alike(first: Any, second: Any, tolerance: float = 1e-6) -> bool:
    first, second = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    return first.shape == second.shape and np.allclose(first, second, tolerance, tolerance, equal_nan=True)


@attrs.frozen
class Subject:
    given: Any
    slot: Slot

    @classmethod
    def all_of(cls, given: Any) -> list["Subject"]:
        """A part in each slot whose contract it keeps. Text may name a part in more than one."""
        subjects, refusals = [], []
        for slot in SLOTS.values():
            try:
                subjects += [cls(part, slot) for part in parts_of(given, slot.name)]
            except FourfoldError as error:
                refusals.append(error)
        if not subjects and isinstance(given, str):
            raise min(refusals, key=lambda error: str(error).startswith("There is no"))
        if not subjects:
            raise FourfoldError(
                f"{given!r} is not a part. Make its class with @attrs.frozen, and give it `name: ClassVar[str]`, "
                "a default for each setting that you leave out, and one of the methods propose, bind, fit or losses."
            )
        return subjects

    @property
    def text(self) -> str:
        return text_of(self.given)

    @property
    def system(self) -> System:
        """The part among bundled ones that fit nearly any."""
        return System(**{"discriminant": "fisher.lda", self.slot.name: self.given})

    @property
    def part(self) -> Any:
        """The part as a system would use it."""
        return next(self.system.plan.teams())[self.slot.name]

    def has(self, kind: str, trait: str) -> bool:
        return trait in getattr(Tags.of(self.given), kind)

    def data(self, X: Array, y: Any, **facts: Any) -> Dataset:
        costs = {"costs": 1 + np.arange(X.shape[1]) % 3} if self.has("needs", "costs") else {}
        return Dataset(X, y, **costs, **({"groups": False} | facts))

    def steps(self, data: DataView) -> list[Step]:
        return list(self.part.propose(data, one_part("fisher.wilks", "feature_criterion")))

    def answer(self, data: DataView) -> Array:
        """What the part makes of some data, as a row of numbers."""
        match self.slot.letter:
            case "t":
                spaces = [extracted(data, step.extractor).standardised() for step in self.steps(data)]
                return np.concatenate([np.abs(space).ravel() for space in spaces])
            case "b":
                scorer = self.part.bind(data)
                return np.array([scorer.score(columns) for columns in subsets(data)], dtype=float)
            case "u":
                rule = self.part.fit(data)
                soft = hasattr(rule, "probabilities")
                return np.ravel(rule.probabilities(data.X) if soft else np.argmax(rule.scores(data.X), axis=1))
        return np.ravel(self.part.losses(outcome_on(data), data)).astype(float)

    def decisions(self, data: DataView, X: Array) -> Array:
        """A discriminant's decisions, under the loss of the data."""
        decided = Decision.for_problem(data).on_rule(self.part.fit(data), X).decisions[0]
        return np.asarray(decided, dtype=float)


Check: TypeAlias = Callable[[Subject], None]


def subsets(data: DataView) -> list[tuple[int, ...]]:
    width = len(data.column_names)
    return [(0,), (width - 1,), (0, 1), tuple(range(0, width, 2)), tuple(range(width))]


def outcome_on(data: DataView) -> Outcome:
    """Three candidates, from nearly always right to guessing."""
    truth, generator = np.eye(len(data.classes))[data.y], np.random.default_rng(0)
    guesses = generator.dirichlet(np.ones(len(data.classes)), (3, len(data)))
    skill = np.array([0.6, 0.2, 0.0])[:, None, None]
    return Decision().on_probabilities(skill * truth + (1 - skill) * guesses).priced([1, 1, 1])
