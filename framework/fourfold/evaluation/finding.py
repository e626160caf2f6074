"""The main job: the measurements needed, a rule, and how often it will be wrong."""

import os
from functools import cached_property
from typing import Any, Unpack

import attrs
import numpy as np

import fourfold
from fourfold import progress
from fourfold.data.dataset import Dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling, Split
from fourfold.data.training import TrainingSet
from fourfold.design.menu import Everything, OfSize
from fourfold.design.recognizers import with_finishing_touches
from fourfold.design.search import All
from fourfold.design.stand_ins import find_stand_ins
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.calls import share_decided
from fourfold.evaluation.closeness import difference
from fourfold.evaluation.evaluate import check_system
from fourfold.evaluation.extras import Extras
from fourfold.evaluation.influence import auc_gain, log_loss_gain
from fourfold.evaluation.menu import Menu, MenuRow, recommends, with_other_sizes
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Figure
from fourfold.evaluation.validation import Validation
from fourfold.evaluation.waiting import Workload
from fourfold.model.batch import Batch
from fourfold.model.provenance import MeasuredError
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.contracts import Discriminant
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags
from fourfold.workers import check_jobs, spread_over


@attrs.frozen(eq=False, repr=False, slots=False)
class Finding:
    """What `study` returns: what to measure, the rule, and how often it will be wrong.

    Attributes:
        data: The table, with its facts.
        recognizer: The recognizer, designed on all the rows.
        result: The held-out result of the system.
        unselected: The result of the same system with every feature. It is None if the system selects nothing anyway.
        sizes: The menu, from the fewest features to all. Each is a `MenuRow`, from the same splits, and one may be
            `recommended`. With costs the rows go by `price`. With a test table the splits are 5 folds of the training
            table, so that choosing a row does not use up the test rows.
        required_only: The result with the required features alone. It is None unless others were chosen too.
        menu_result: The result of the system on the splits of the menu. Without a test table it is `result`.
        any_rule: With `readable`, the result of the system when it may take any rule, if it has others.

    Example:
        >>> import fourfold as ff
        >>> finding = ff.study(ff.System("forward(size=2)", "wilks", "lda"), ff.read_table("sample:iris"), repeats=1)
        >>> finding.result.measurements, finding.unselected.measurements
        (2.0, 4.0)
    """

    data: Dataset
    recognizer: Recognizer
    result: Result
    unselected: Result | None
    sizes: tuple[MenuRow, ...]
    required_only: Result | None
    menu_result: Result
    any_rule: Result | None
    _discriminant: Discriminant
    _trained: float

    def __repr__(self) -> str:
        return f"<Finding: {self.recognizer!r}, {self.result!r}>"

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.finding_html(self)

    @property
    def shares(self) -> dict[str, float]:
        """The share of the folds that chose each of the recognizer's features, the firmest first."""
        chosen = set(self.recognizer.sensors)
        return {name: share for name, share in self.result.frequencies.items() if name in chosen}

    @property
    def unstable(self) -> list[str]:
        """The chosen features that most folds did not choose, if they are at least half of those that were free."""
        shaky = [name for name, share in self.shares.items() if share < 0.5]
        free = len(self.shares) - len(self.data.required)
        return shaky if 2 * len(shaky) >= free else []

    @cached_property
    def stand_ins(self) -> dict[str, list[str]]:
        """For up to 12 of the chosen features, the others that could replace it at about the same error."""
        recognizer = self.recognizer
        if not isinstance(recognizer.extractor, Subset) or not recognizer.features:
            return {}
        view = TrainingSet(self.data, robust=recognizer.robust).view
        rivals = [name for name, share in self.result.frequencies.items() if share]
        criterion = recognizer.system.discriminant_criterion
        return find_stand_ins(view, self._discriminant, criterion, list(self.shares), rivals)

    @property
    def is_readable(self) -> bool:
        """Whether a person can read the recognizer's rule."""
        return not Tags.of(self._discriminant).opaque

    @property
    def cost_of_readable(self) -> Figure | None:
        """How much higher the error, or the loss, is than with any rule, with a paired interval."""
        if self.any_rule is None or self.result.optimistic:
            return None
        return difference(self.result, self.any_rule, self._trained)

    @property
    def gain_over_required(self) -> Figure | None:
        """How much lower the error, or the loss, is than with the required features alone, with a paired interval."""
        if self.required_only is None or self.result.optimistic:
            return None
        return difference(self.required_only, self.result, self._trained)

    @property
    def auc_gain_over_required(self) -> Figure | None:
        """How much higher the AUC is than with the required features alone, with a paired interval."""
        if self.required_only is None or self.result.optimistic:
            return None
        return auc_gain(self.result.held_out, self.required_only.held_out, self.result.cases)

    @property
    def log_loss_gain_over_required(self) -> Figure | None:
        """How much lower the log loss is, likewise."""
        if self.required_only is None or self.result.optimistic:
            return None
        return log_loss_gain(self.result.held_out, self.required_only.held_out, self.result.cases)


def study(
    system: System,
    X: Any,
    y: Any = None,
    *,
    size: int | None = None,
    within: float | None = None,
    at_most: float | None = None,
    calibrate: bool | None = None,
    readable: bool = False,
    cv: Resampling = 5,
    repeats: int | None = None,
    test: Any = None,
    seed: int | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    checks: bool = True,
    prevalence: float | None = None,
    by: Any = None,
    permutations: int | None = None,
    learning_curve: bool = False,
    predictions: str | os.PathLike[str] | None = None,
    **facts: Unpack[Facts],
) -> Finding:
    """Design a recognizer, measure its error, and measure that of other sizes on the same splits.

    Args:
        system: The system to test.
        X: A Dataset, or else an array, a list of rows or a data frame.
        y: The class of each row, unless X is a Dataset.
        size: Take exactly this many features.
        within: Take the fewest features whose error is within this much of the best.
        at_most: Take the fewest features whose error is at most this.
        calibrate: Whether to calibrate the probabilities. Left out, it is done unless there is only one candidate.
        readable: Whether to allow only the rules that a person can read.
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, a scikit-learn splitter,
            or a list or generator of (train, test) positions.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        test: A Dataset or a pair (X, y). The system is then designed once, and tested on this table only. The menu
            still comes from folds of the training table.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        scheduler: The address of a Dask cluster to run the folds on.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        prevalence: The share of the `positive` class at which to give `predictive_values`.
        by: A column, or a value for each tested row, for whose `subgroups` to give the main figures.
        permutations: How many times to run the whole design on shuffled labels, for a p-value.
        learning_curve: Whether to measure the error with a quarter and a half of the training rows too.
        predictions: A CSV file to write each row's held-out class and probabilities to.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> finding = ff.study(ff.System("forward(size=2)", "wilks", "lda"), ff.read_table("sample:iris"), repeats=1)
        >>> finding.recognizer.features
        ['sepal width (cm)', 'petal length (cm)']
    """
    unrestricted = check_system(system).asked_for(size=size, within=within, at_most=at_most, calibrate=calibrate)
    of_any_size = system.asked_for(calibrate=calibrate, readable=readable)
    system = unrestricted.asked_for(readable=readable)
    data = system.dataset(X, y, facts).seeded(seed)
    system = system.ready_for(data)
    validation = Validation(cv, repeats, test, check_jobs(jobs))
    extras = Extras(checks, prevalence, permutations, learning_curve, predictions, by)
    extras.check(data, validation)
    if test is not None:
        validation.cases(data)  # Its faults are found before the work.
    # A size that was picked by its error on the test rows would have used them up, so the menu always comes from folds.
    folds = validation if test is None else Validation(5, 1, None, validation.jobs)
    pairs = validation.splits(data) if test is None else _splits_for_menu(folds, data)
    with progress.watching(), spread_over(validation.jobs, scheduler):
        progress.advise(Workload(data, validation, size).advice)
        required = OfSize(len(data.required))
        menu = Menu.of(system, data, folds, pairs, [required], is_the_test=test is None)
        if size is None:
            menu = menu.recommending()
        found = menu.design
        recognizer = with_finishing_touches(system.recognizer(found), found)
        if test is None and menu.result is not None:
            result, results = menu.result, menu.results
        else:
            result, results = validation.on_test_table(system, data, [Everything(), required], found)
        if result.kind == "folds":
            result = attrs.evolve(result, final_decided=share_decided(found))

        # A system with a fixed size, or a projection, has not scored these among its candidates.
        unselected = required_only = None
        whole = _whole(data)
        plain = system if whole is data else unrestricted.asked_for(readable=readable).ready_for(whole)
        with progress.afterwards("Rating other sizes"):
            if system.extraction != All() and len(data.features) > 1:
                unselected = results.get(Everything()) or validation.run(plain.with_all_features(), whole)
            if 0 < len(data.required) < len(recognizer.sensors) and _selects(system, recognizer):
                required_only = results.get(required) or validation.run(plain.sized(required.size), whole)
            sizes = menu.rows()
            if size is not None and recommends(system):
                others = Menu.of(of_any_size.ready_for(data), data, folds, pairs, [], is_the_test=False)
                sizes = with_other_sizes(sizes, others.rows())
            any_rule = None
            if readable and unrestricted.ready_for(data) != system:
                any_rule = validation.run(unrestricted.ready_for(data), data)
        result = extras.added_to(result, system, data, validation)
    trained = float(np.mean([len(train) for train, _ in pairs])) if test is None else len(data)
    return Finding(
        data=data,
        recognizer=_with_error(recognizer, result, data),
        result=result,
        unselected=unselected,
        sizes=tuple(sizes),
        required_only=required_only,
        menu_result=result if test is None else menu.result or result,
        any_rule=any_rule,
        discriminant=found.picked.part,
        trained=trained,
    )


def _splits_for_menu(folds: Validation, data: Dataset) -> list[Split]:
    """A table that cannot be split, such as one of a single subject, can still be tested on another. It has no menu."""
    try:
        return folds.splits(data)
    except FourfoldError:
        return []


def _whole(data: Dataset) -> Dataset:
    """The systems that a finding is set beside measure everything that they choose, and may be of any size."""
    target = data.problem.target
    return data.with_facts(staged=False, flash=None) if target.staged or target.flash else data


def _with_error(recognizer: Recognizer, result: Result, data: Dataset) -> Recognizer:
    assert recognizer.provenance is not None
    recall = np.array([[share, *result.recall_intervals[label]] for label, share in result.recall.items()])
    measured = MeasuredError(result.error, result.interval, result.method, result.optimistic, result.auc, recall)
    provenance = attrs.evolve(recognizer.provenance, measured=measured)  # type: ignore[misc]
    rated = attrs.evolve(recognizer, provenance=provenance)  # type: ignore[misc]
    column = next((each.batch for each in result.cautions if each.batch is not None), None)
    return rated if column is None else _with_batch(rated, column, data)


def _with_batch(recognizer: Recognizer, column: str, data: Dataset) -> Recognizer:
    """It then marks the cases of a new batch, unless the codes of the known ones would take it past its flash."""
    marking = attrs.evolve(recognizer, batch=Batch.of(data, column))  # type: ignore[misc]
    if (limit := data.problem.target.flash) is None or marking.flash <= limit:
        return marking
    note = f'It does not mark a case with a new "{column}". That would take {marking.flash:,} bytes of flash.'
    return attrs.evolve(recognizer, notes=(*recognizer.notes, note))  # type: ignore[misc]


def _selects(system: System, recognizer: Recognizer) -> bool:
    return isinstance(recognizer.extractor, Subset) and system.takes_a_size
