"""The System: some pipelines, and the criterion that picks among them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias, Unpack, cast

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.reception import Receptor
from fourfold.data.training import TrainingSet
from fourfold.data.words import agreed_words
from fourfold.design.algorithm import design
from fourfold.design.candidates import is_contested
from fourfold.design.found import Design
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Pipeline, Plan, distinct
from fourfold.design.recognizers import recognizer_of, with_finishing_touches
from fourfold.design.search import All, with_size
from fourfold.design.store import Store
from fourfold.errors import FourfoldError, suggestion
from fourfold.hookspecs import Recipe
from fourfold.model.recognizer import Recognizer
from fourfold.options import option
from fourfold.plugin.capabilities import ChecksTable, DefinesWords
from fourfold.plugin.compatibility import check_facts, check_needs
from fourfold.plugin.contracts import (
    Discriminant,
    DiscriminantCriterion,
    ExtractionRule,
    FeatureCriterion,
    Part,
)
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import inner_parts, one_part, parts_of, settings_of, text_of
from fourfold.registry import SYSTEMS, registry
from fourfold.slots import RECEPTOR, SLOTS
from fourfold.workers import check_jobs

Filling: TypeAlias = "Part | type | str | Sequence[Filling] | None"
"""What a slot may be given: a part, its class, its text form, a list of alternatives, or None for the default."""

_Product: TypeAlias = tuple[Sequence[Part], Sequence[Part], Sequence[Part]]


@attrs.frozen(init=False, repr=False, slots=False)
class System:
    """A way to design a recognizer: the 4-tuple of an extraction rule, a discriminant, and a criterion for each.

    Each slot takes a part or its text form. The first three also take a list of alternatives. The system then has a
    pipeline for every combination, and the discriminant criterion picks among them.

    With none of the first three it is the default system, which picks or blends additive, tree and kernel rules.
    Once any of them is given, the others are those of the system `quick`.

    Args:
        extraction: What proposes features, such as "forward".
        feature_criterion: What ranks them, such as "wilks".
        discriminant: What decides the class, such as "lda".
        discriminant_criterion: What picks the size and the settings, such as "error".
        robust: Whether typing errors are bounded, and codes such as -999 are read as missing. Left out, it is
            true exactly when none of the first three slots is given, so that named parts take the table as it is.
        receptor: What makes candidate features of raw cases, such as "spectrum". By default, their kind decides.

    Attributes:
        pipelines: Every combination of parts that it tries.

    Example:
        >>> import fourfold as ff
        >>> system = ff.System("forward(size=2)", "wilks", ["lda", "qda"])
        >>> system.fit(ff.read_table("sample:wine")).features
        ['flavanoids', 'color_intensity']
    """

    pipelines: tuple[Pipeline, ...]
    discriminant_criterion: DiscriminantCriterion
    robust: bool
    receptor: Receptor | None

    def __init__(
        self,
        extraction: Filling = None,
        feature_criterion: Filling = None,
        discriminant: Filling = None,
        discriminant_criterion: Filling = None,
        *,
        robust: bool | None = None,
        receptor: Filling = None,
    ) -> None:
        slots = extraction, feature_criterion, discriminant
        is_default = all(given is None for given in slots)
        products = _products_of(_recipe("default")) if is_default else [_product_of(*slots)]
        if is_default and discriminant_criterion is None:
            discriminant_criterion = _criterion_of("default")
        self._fill(_pipelines(products), discriminant_criterion, is_default if robust is None else robust, receptor)

    def _fill(self, pipelines: Iterable[Pipeline], criterion: Filling, robust: object, receptor: Filling) -> None:
        if robust not in (True, False):
            raise FourfoldError(f"robust is {robust!r}, and must be true or false.")
        (judge,) = alternatives_in(criterion, "discriminant_criterion")
        front = None if receptor is None else cast(Receptor, one_part(receptor, RECEPTOR.name))
        self.__attrs_init__(tuple(distinct(pipelines)), cast(DiscriminantCriterion, judge), bool(robust), front)
        for team in self.plan.teams():
            check_needs(team)

    @classmethod
    def _of(
        cls, pipelines: Iterable[Pipeline], criterion: Filling, robust: object, receptor: Filling = None
    ) -> "System":
        system = object.__new__(cls)
        system._fill(pipelines, criterion, robust, receptor)
        return system

    def __repr__(self) -> str:
        criterion = text_of(self.discriminant_criterion)
        options = ", robust=True" if self.robust else ""
        options += "" if self.receptor is None else f", receptor={text_of(self.receptor)!r}"
        members = [f"System({', '.join(map(repr, (*texts, criterion)))}{options})" for texts in self.members()]
        return members[0] if len(members) == 1 else f"System.any_of({', '.join(members)})"

    # Other systems

    @classmethod
    def named(cls, name: str) -> "System":
        """One of the systems that `fourfold list` shows.

        Args:
            name: Its name, such as "default".
        """
        recipe = registry().find(SYSTEMS, name).value
        if not recipe.others:
            return cls(*recipe[:4], robust=recipe.robust)
        return cls._of(_pipelines(_products_of(recipe)), recipe.discriminant_criterion, bool(recipe.robust))

    @classmethod
    def any_of(cls, *systems: "System | str") -> "System":
        """The union of some systems. It picks among all their pipelines, inside the folds.

        Args:
            *systems: Systems, or their names. They must share their discriminant criterion, except that the
                default's gives way to that of `quick`. The union is robust if any of them is.

        Example:
            >>> import fourfold as ff
            >>> union = ff.System.any_of(ff.System("forward", "wilks", "lda"), ff.System("all", None, "knn"))
            >>> len(union.pipelines)
            2
        """
        members = [cls.named(each) if isinstance(each, str) else each for each in systems]
        if not members or not all(isinstance(each, System) for each in members):
            raise FourfoldError("any_of takes one or more Systems, or names of systems, each as its own argument.")
        criteria = distinct(each.discriminant_criterion for each in members)
        if len(criteria) == 2 and _criterion_of("default") in criteria and _criterion_of("quick") in criteria:
            criteria = [_criterion_of("quick")]
        if len(criteria) > 1:
            raise FourfoldError(
                f"One criterion must pick among the systems, but they have {text_of(criteria[0])} and "
                f"{text_of(criteria[1])}. Give them the same discriminant_criterion."
            )
        pipelines = [pipeline for each in members for pipeline in each.pipelines]
        if len(receptors := distinct(each.receptor for each in members if each.receptor is not None)) > 1:
            raise FourfoldError(f"The systems of a union must share their receptor, and have {text_of(receptors)}.")
        return cls._of(pipelines, criteria[0], any(each.robust for each in members), next(iter(receptors), None))

    def replace(self, *, robust: bool | None = None, receptor: Filling = None, **slots: Filling) -> "System":
        """The same system with other parts in some slots, in every one of its pipelines.

        If one of the first three slots of the default system is replaced, the others are those of `quick`.

        Args:
            robust: Left out, the system stays as robust as it was.
            receptor: Left out, it stays as it was.
            **slots: What to put in each slot, under the slot's name.
        """
        if unknown := sorted(slots.keys() - SLOTS.keys()):
            raise FourfoldError(f'There is no slot "{unknown[0]}". {suggestion(unknown[0], SLOTS)}')

        def filled(slot: str, parts: Sequence[Part]) -> Sequence[Part]:
            return alternatives_in(slots[slot], slot) if slot in slots else parts

        products = self._products
        criterion = self.discriminant_criterion
        if slots.keys() - {"discriminant_criterion"} and self.pipelines == System().pipelines:
            products = _products_of(_recipe("quick"))
            criterion = _criterion_of("quick") if criterion == _criterion_of("default") else criterion
        products = [
            (filled("extraction", t), filled("feature_criterion", b), filled("discriminant", u)) for t, b, u in products
        ]
        robust = self.robust if robust is None else robust
        judge = slots.get("discriminant_criterion", criterion)
        return self._of(_pipelines(products), judge, robust, receptor or self.receptor)

    def sized(self, size: int) -> "System":
        """The same system, asked for exactly this many features.

        Args:
            size: The number of features.
        """
        pipelines = [attrs.evolve(each, extraction=with_size(each.extraction, size)) for each in self.pipelines]
        return self._of(pipelines, self.discriminant_criterion, self.robust, self.receptor)

    def asked_for(
        self,
        *,
        size: int | None = None,
        within: float | None = None,
        at_most: float | None = None,
        calibrate: bool | None = None,
        readable: bool = False,
    ) -> "System":
        """The same system, told how many features to take, in one of three ways, and what kind of rule to make.

        Args:
            size: Exactly this many.
            within: The fewest whose error is within this much of the best.
            at_most: The fewest whose error is at most this.
            calibrate: Whether to calibrate the probabilities. Left out, it is done unless there is only one candidate.
            readable: Whether to allow only the rules that a person can read.
        """
        wishes = {"size": size, "within": within, "at_most": at_most}
        given = [name for name, value in wishes.items() if value is not None]
        if len(given) > 1:
            raise FourfoldError(f"Give {option(given[0])} or {option(given[1])}, not both.")
        system = self if size is None else self.sized(size)
        if readable:
            system = system._with_readable_rules()
        settings = {"within": within, "at_most": at_most, "calibrate": calibrate}
        changes = {name: value for name, value in settings.items() if value is not None}
        if not changes:
            return system
        criterion = self.discriminant_criterion
        if changes.keys() & wishes.keys() and type(criterion) is type(_criterion_of("default")):
            # These wishes are for an error, which the criterion of `quick` counts.
            shared = {name: getattr(criterion, name) for name in ("cv", "pick", "calibrate")}
            criterion = attrs.evolve(_criterion_of("quick"), **shared)  # type: ignore[misc]
        if lacking := sorted(changes.keys() - {field.name for field in settings_of(type(criterion))}):
            raise FourfoldError(
                f"{option(lacking[0])} is a setting of the usual criterion, but {criterion.name} picks the size. "
                "Leave one of them out."
            )
        return system.replace(discriminant_criterion=attrs.evolve(criterion, **changes))  # type: ignore[misc]

    def _with_readable_rules(self) -> "System":
        pipelines = [each for each in self.pipelines if not Tags.of(each.discriminant).opaque]
        if not pipelines:
            raise FourfoldError(
                f"{option('readable')} allows only rules that a person can read, and {self.texts()[2]} gives none. "
                "Use a discriminant such as additive, logistic or lda."
            )
        criterion = self.discriminant_criterion
        if getattr(criterion, "blend", False):
            criterion = attrs.evolve(criterion, blend=False)  # type: ignore[misc]
        return self._of(pipelines, criterion, self.robust, self.receptor)

    def with_all_features(self) -> "System":
        """The same discriminants, with nothing selected or extracted."""
        pipelines = [attrs.evolve(each, extraction=All()) for each in self.pipelines]
        return self._of(pipelines, self.discriminant_criterion, self.robust, self.receptor)

    @property
    def takes_a_size(self) -> bool:
        """Whether `sized` works."""
        try:
            self.sized(1)
        except FourfoldError:
            return False
        return True

    # Its parts

    @property
    def extraction(self) -> ExtractionRule | tuple[ExtractionRule, ...]:
        """The extraction rule, or its alternatives."""
        parts = distinct(pipeline.extraction for pipeline in self.pipelines)
        return parts[0] if len(parts) == 1 else tuple(parts)

    @property
    def feature_criterion(self) -> FeatureCriterion | tuple[FeatureCriterion, ...]:
        """The feature criterion, or its alternatives."""
        parts = distinct(pipeline.feature_criterion for pipeline in self.pipelines)
        return parts[0] if len(parts) == 1 else tuple(parts)

    @property
    def discriminant(self) -> Discriminant | tuple[Discriminant, ...]:
        """The discriminant, or its alternatives."""
        parts = distinct(pipeline.discriminant for pipeline in self.pipelines)
        return parts[0] if len(parts) == 1 else tuple(parts)

    def texts(self, full: bool = False) -> tuple[str, ...]:
        """The text form of each slot. For a union, it lists every part that some pipeline has there.

        Args:
            full: Whether to spell out every plugin and setting.
        """
        slots = self.extraction, self.feature_criterion, self.discriminant, self.discriminant_criterion
        return tuple(text_of(parts, full) for parts in slots)

    def members(self, full: bool = False) -> tuple[tuple[str, ...], ...]:
        """The texts of the first three slots, for each of the systems of which this is the union.

        Args:
            full: Whether to spell out every plugin and setting.
        """
        return tuple(tuple(text_of(parts, full) for parts in product) for product in self._products)

    @cached_property
    def _products(self) -> list[_Product]:
        """The pipelines as one product of alternatives if they are one, and otherwise as one for each search."""
        whole = _product_around(self.pipelines)
        if len(self.pipelines) == math.prod(map(len, whole)) and tuple(_pipelines([whole])) == self.pipelines:
            return [whole]
        runs = itertools.groupby(self.pipelines, lambda pipeline: (pipeline.extraction, pipeline.feature_criterion))
        return [_product_around(list(run)) for _, run in runs]

    @cached_property
    def plan(self) -> Plan:
        """The searches that a design runs."""
        return Plan.of(self.pipelines, self.discriminant_criterion)

    # Designing

    @property
    def words(self) -> dict[str, dict[str, float]]:
        """The words that its parts define for numbers, by column. They join a table's fact `words`."""
        parts = distinct(part for team in self.plan.teams() for part in team.values())
        parts += [inner.part for part in parts for inner in inner_parts(part) if inner.part is not None]
        return agreed_words(part.word_values() for part in parts if isinstance(part, DefinesWords))

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        size: int | None = None,
        within: float | None = None,
        at_most: float | None = None,
        calibrate: bool | None = None,
        readable: bool = False,
        seed: int | None = None,
        jobs: int | None = 1,
        **facts: Unpack[Facts],
    ) -> Recognizer:
        """Design a recognizer. `evaluate` says how often it will be wrong.

        Args:
            X: A Dataset, or else an array, a list of rows or a data frame.
            y: The class of each row, unless X is a Dataset.
            size: Take exactly this many features.
            within: Take the fewest features whose error is within this much of the best.
            at_most: Take the fewest features whose error is at most this.
            calibrate: Whether to calibrate the probabilities. Left out, it is done unless there is only one candidate.
            readable: Whether to allow only the rules that a person can read.
            seed: The seed of every random choice. By default it is the Dataset's, which is 0 unless it was `seeded`.
            jobs: The number of cores to use, or -1 for all.
            **facts: The groups, the loss, the costs and so on. `Facts` lists them.
        """
        data = self.dataset(X, y, facts).seeded(seed)
        system = self.asked_for(size=size, within=within, at_most=at_most, calibrate=calibrate, readable=readable)
        system = system.ready_for(data)
        with progress.watching():
            found = system.design(TrainingSet(data), check_jobs(jobs))
            return with_finishing_touches(system.recognizer(found), found)

    def dataset(self, X: Any, y: Any, facts: Facts) -> Dataset:
        """What `fit` was given, read with this system's words and receptor."""
        if self.receptor is not None and not (isinstance(X, Dataset) and self._has_received(X)):
            facts = facts | {"receptor": self.receptor}
        return as_dataset(X, y, facts, self.words)

    def _has_received(self, data: Dataset) -> bool:
        received = data.problem.table.received
        return self.receptor is None or (received is not None and received.receptor == self.receptor)

    def ready_for(self, data: Dataset) -> "System":
        """The system as it will run on a table, checked.

        For a target of sensitivity or specificity, the criterion `error` gives way to the area under the ROC curve.
        The error at the usual threshold says little of a rule that will use another.
        Under a limit on flash, each discriminant is joined by the `smaller` ones that it offers.

        Args:
            data: The table, with its facts.
        """
        system = self
        for name in ("default", "quick") if data.problem.target.measure and self._gives_probabilities else ():
            if self.discriminant_criterion == _criterion_of(name) and (other := _recipe(name).for_operating_points):
                system = self.replace(discriminant_criterion=other)
        if data.problem.target.flash is not None:
            system = system._with_smaller_rules()
        system.check(data)
        return system

    def _with_smaller_rules(self) -> "System":
        pipelines = [
            attrs.evolve(each, discriminant=part)
            for each in self.pipelines
            for part in (each.discriminant, *getattr(each.discriminant, "smaller", list)())
        ]
        return self._of(pipelines, self.discriminant_criterion, self.robust, self.receptor)

    @property
    def _gives_probabilities(self) -> bool:
        return all("probabilities" in Tags.of(each.discriminant).offers for each in self.pipelines)

    def check(self, data: Dataset) -> None:
        """Refuse a table that some part cannot work on, before any work is done.

        Args:
            data: The table, with its facts.
        """
        if not self._has_received(data):
            raise FourfoldError(
                f"This table was not made by the receptor {text_of(self.receptor)}. Give that to the Dataset."
            )
        if data.problem.target.abstain is not None and not self._gives_probabilities:
            raise FourfoldError(
                f"{option('abstain')} needs probabilities, and not every discriminant of this system gives them. "
                "Use one that does."
            )
        for team in self.plan.teams():
            check_facts(team, data)
        for part in distinct(part for team in self.plan.teams() for part in team.values()):
            if isinstance(part, ChecksTable):
                part.check(data.view)

    def design(self, training: TrainingSet, jobs: int = 1, store: Store | None = None) -> Design:
        """Run the algorithm on some rows. The Design has every candidate, with its held-out scores."""
        training = attrs.evolve(training, robust=self.robust)
        return design(self.plan, InnerFolds(self.plan, training), store or Store(jobs, self.job_count(training)))

    def job_count(self, training: TrainingSet) -> int:
        """How many jobs a design on some rows may take: its own search, and one or two for each inner fold."""
        folds = InnerFolds(self.plan, training)
        if not is_contested(self.plan, None, folds) or len(training.row_facts.classes) < 2:
            return 1
        cv = self.discriminant_criterion.cv
        return 1 + (cv if isinstance(cv, int) else len(folds.folds)) * (1 + self.plan.has_probes)

    def recognizer(self, found: Design) -> Recognizer:
        """The Recognizer of the candidate that a Design picked."""
        texts, members = self._saved_texts
        made = recognizer_of(found, texts)
        return attrs.evolve(made, union=members if len(members) > 1 else (), system=self)  # type: ignore[misc]

    @cached_property
    def _saved_texts(self) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
        members = self.members(full=True)
        if len(members) > 1:
            return self.texts(full=True), members
        return (*members[0], text_of(self.discriminant_criterion, full=True)), members


def alternatives_in(given: Filling, slot: str) -> tuple[Part, ...]:
    """The parts that a slot holds when it is given this."""
    if given is None:
        given = _recipe("quick")[list(SLOTS).index(slot)]  # type: ignore[assignment]
    return (one_part(given, slot),) if slot == "discriminant_criterion" else parts_of(given, slot)


def _recipe(name: str) -> Recipe:
    """One of the two systems that fill the slots which a user leaves out."""
    return cast(Recipe, registry().find(SYSTEMS, f"fourfold.{name}").value)


def _criterion_of(name: str) -> DiscriminantCriterion:
    (criterion,) = alternatives_in(_recipe(name).discriminant_criterion, "discriminant_criterion")
    return cast(DiscriminantCriterion, criterion)


def _product_of(extraction: Filling, feature_criterion: Filling, discriminant: Filling) -> _Product:
    return (
        alternatives_in(extraction, "extraction"),
        alternatives_in(feature_criterion, "feature_criterion"),
        alternatives_in(discriminant, "discriminant"),
    )


def _products_of(recipe: Recipe) -> list[_Product]:
    return [_product_of(*texts) for texts in (recipe[:3], *recipe.others)]


def _pipelines(products: Iterable[_Product]) -> list[Pipeline]:
    return [
        Pipeline(cast(ExtractionRule, t), cast(FeatureCriterion, b), cast(Discriminant, u))
        for product in products
        for t, b, u in itertools.product(*product)
    ]


def _product_around(pipelines: Sequence[Pipeline]) -> _Product:
    """The smallest product that holds some pipelines."""
    return (
        distinct(pipeline.extraction for pipeline in pipelines),
        distinct(pipeline.feature_criterion for pipeline in pipelines),
        distinct(pipeline.discriminant for pipeline in pipelines),
    )
