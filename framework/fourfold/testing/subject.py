"""A part under test, and one way to ask a part of any slot for its answer."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.data.view import DataView
from fourfold.design.system import System, alternatives_in
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision
from fourfold.plugin.capabilities import ChecksTable, GivesProbabilities
from fourfold.plugin.contracts import (
    DecisionRule,
    Discriminant,
    DiscriminantCriterion,
    ExtractionRule,
    FeatureCriterion,
    Part,
    Scorer,
    Step,
)
from fourfold.plugin.extractors import extracted
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import parts_of, text_of
from fourfold.slots import KINDS, SLOTS, Slot
from fourfold.testing import tables


class Breach(Exception):
    """What a check found."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def alike(first: ArrayLike, second: ArrayLike, tolerance: float = 1e-6) -> bool:
    first = np.asarray(first, dtype=float)
    second = np.asarray(second, dtype=float)
    return first.shape == second.shape and np.allclose(first, second, tolerance, tolerance, equal_nan=True)


@attrs.frozen
class Subject:
    """A part as it was `given`, in one of the slots whose contract it keeps."""

    given: Part
    slot: Slot

    @classmethod
    def all_of(cls, given: object) -> list["Subject"]:
        """A part in each slot whose contract it keeps. Text may name a part in more than one."""
        subjects: list[Subject] = []
        refusals: list[FourfoldError] = []
        for slot in KINDS.values():
            try:
                subjects += [cls(part, slot) for part in parts_of(given, slot.name)]
            except FourfoldError as error:
                refusals.append(error)
        if not subjects and isinstance(given, str):
            raise min(refusals, key=lambda error: str(error).startswith("There is no"))
        if not subjects:
            raise FourfoldError(
                f"{given!r} is not a part. Make its class with @attrs.frozen, and give it `name: ClassVar[str]`, "
                "a default for each setting that you leave out, and one of the methods propose, bind, fit, losses "
                "or candidates."
            )
        return subjects

    @property
    def text(self) -> str:
        return text_of(self.given)

    @cached_property
    def system(self) -> System:
        """The part among those of the default system, with the first alternative in each other slot."""
        parts = {slot: alternatives_in(None, slot)[0] for slot in SLOTS} | {self.slot.name: self.given}
        return System(**parts, robust=False)

    @cached_property
    def part(self) -> Part:
        """The part as a system would use it."""
        return next(self.system.plan.teams())[self.slot.name]

    @property
    def tags(self) -> Tags:
        return Tags.of(self.given)

    def offers(self, ability: str) -> bool:
        return ability in self.tags.offers

    @cached_property
    def is_for_two_classes(self) -> bool:
        """Whether its `check` takes a table of two classes, and refuses one of three."""

        def takes(classes: int) -> bool:
            try:
                if isinstance(self.given, ChecksTable):
                    self.given.check(Dataset(*tables.ordinary(classes=classes), groups=False).view)
            except FourfoldError:
                return False
            return True

        return takes(2) and not takes(3)

    def dataset(self, X: Array, y: Indices, **facts: Any) -> Dataset:
        """A table with just these facts, and costs if the part needs them. Classes are joined if it takes only two."""
        if self.is_for_two_classes:
            y = np.minimum(y, 1)
            sized = {fact: np.asarray(facts[fact]) for fact in ("priors", "loss") if np.ndim(facts.get(fact, 0))}
            facts |= {fact: each[(slice(2),) * each.ndim] for fact, each in sized.items()}
        facts.setdefault("groups", False)
        if "costs" in self.tags.needs:
            facts["costs"] = 1 + np.arange(X.shape[1]) % 3
        return Dataset(X, y, **facts)

    def data(self, X: Array, y: Indices, **facts: Any) -> DataView:
        """What a system would show its parts of that table."""
        return self.dataset(X, y, **facts).view

    def steps(self, data: DataView) -> list[Step]:
        criterion = cast(FeatureCriterion, alternatives_in(None, "feature_criterion")[0])
        proposed = cast(ExtractionRule, self.part).propose(data, criterion)
        expect(isinstance(proposed, Iterable), f"`propose` returned {proposed!r}. It must yield fourfold.Step objects.")
        steps = list(proposed)
        for step in steps:
            expect(isinstance(step, Step), f"`propose` gave {step!r}. It must yield fourfold.Step objects.")
            expect(
                {"columns", "width", "transform"} <= set(dir(step.extractor)),
                f"The extractor of its step {step.key} is {step.extractor!r}, which lacks `columns`, `width` or "
                "`transform`. To keep some columns, give fourfold.Subset(columns).",
            )
        return steps

    def bind(self, data: DataView) -> Scorer:
        return cast(FeatureCriterion, self.part).bind(data)

    def fit(self, data: DataView) -> DecisionRule:
        return cast(Discriminant, self.part).fit(data)

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        return cast(DiscriminantCriterion, self.part).losses(outcome, test)

    def answer(self, data: DataView) -> Array:
        """What the part makes of some data, as a row of numbers."""
        match self.slot.letter:
            case "t":
                spaces = [extracted(data, step.extractor).standardised() for step in self.steps(data)]
                return np.concatenate([np.abs(space).ravel() for space in spaces])
            case "b":
                scorer = self.bind(data)
                return np.array([scorer.score(columns) for columns in subsets(data)], dtype=float)
            case "u":
                rule = self.fit(data)
                if isinstance(rule, GivesProbabilities):
                    return np.ravel(rule.probabilities(data.X))
                return np.asarray(np.argmax(rule.scores(data.X), axis=1), dtype=float)
        return np.ravel(self.losses(outcome_on(data), data)).astype(float)

    def decisions(self, data: DataView, X: Array) -> Array:
        """A discriminant's decisions, under the loss of the data."""
        decided = Decision.for_problem(data).on_rule(self.fit(data), X).decisions[0]
        return np.asarray(decided, dtype=float)


Check: TypeAlias = Callable[[Subject], None]


def subsets(data: DataView) -> list[tuple[int, ...]]:
    width = len(data.column_names)
    return [(0,), (width - 1,), (0, 1), tuple(range(0, width, 2)), tuple(range(width))]


def outcome_on(data: DataView) -> Outcome:
    """Three candidates, from nearly always right to guessing."""
    truth = np.eye(len(data.classes))[data.y]
    generator = np.random.default_rng(0)
    guesses = generator.dirichlet(np.ones(len(data.classes)), (3, len(data)))
    skill = np.array([0.6, 0.2, 0.0])[:, None, None]
    return Decision().on_probabilities(skill * truth + (1 - skill) * guesses).priced([1, 1, 1])
