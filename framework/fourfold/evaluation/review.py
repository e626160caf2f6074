"""Putting a finished study to the checks, and measuring the other reading that each one offers."""

from collections.abc import Iterator
from functools import cached_property
from typing import Unpack

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.data.facts import Facts, column_list
from fourfold.data.splits import Resampling, Split
from fourfold.data.survey import Survey
from fourfold.data.training import TrainingSet
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.cases import copies_in
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.readings import TableReading, differences, may_differ
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.options import option
from fourfold.plugin.tags import Tags
from fourfold.registry import registry


@attrs.frozen(eq=False, slots=False)
class Review:
    """A finished study, as a check sees it.

    Attributes:
        system: The system that was tested.
        data: The table, with its facts. Its `survey` has the cells as they were given.
        result: The held-out result.
    """

    system: System
    data: Dataset
    result: Result
    _validation: Validation

    @property
    def used(self) -> dict[str, float]:
        """The share of the folds that chose each column that any did, commonest first."""
        return {name: share for name, share in self.result.column_frequencies.items() if share}

    @cached_property
    def survey(self) -> Survey:
        """That of the `data`, with any features that a receptor learns filled in from all the rows."""
        return attrs.evolve(self.data.survey, table=TrainingSet(self.data).problem.table)

    @cached_property
    def vouched_for(self) -> set[str]:
        """The columns that the user has said, by `keep`, are ordinary features."""
        problem = self.data.problem
        return {problem.table.names[each] for each in column_list(problem.table, problem.facts.get("keep"), "to keep")}

    @cached_property
    def unused_blanks(self) -> list[str]:
        """The columns of numbers whose blanks or codes go with a class, unless the rule may use those."""
        problem = self.data.problem
        if problem.target.use_blanks:
            return []
        return [problem.table.names[each] for each in TrainingSet(self.data, robust=self.system.robust).telling_blanks]

    @property
    def jobs(self) -> int:
        """The number of cores that a check may use."""
        return self._validation.jobs

    @cached_property
    def splits(self) -> list[Split]:
        """The training and test positions of each split. There are none if a separate table was tested."""
        return [] if self._validation.test is not None else self._validation.splits(self.data)

    @property
    def can_split_anew(self) -> bool:
        """Whether Fourfold made the splits. Those that the user gave are not questioned."""
        return self._validation.test is None and isinstance(self._validation.cv, int | str)

    @cached_property
    def independent_rows(self) -> Indices:
        """Shuffled rows that are each new evidence on the class: one of each set of copies, and one of each subject.

        A subject that holds several classes, as a site does, does not give a row's class. All its rows then count.
        """
        data = self.data
        generator = np.random.default_rng(0)
        rows = generator.permutation(len(data))
        units = data.groups
        if units is not None and data.problem.has_subjects:
            classes_in_each = np.bincount(np.unique(units * len(data.classes) + data.y) // len(data.classes))
            if (classes_in_each[units] > 1).mean() > 0.5:
                units = copies_in(data)
        return rows if units is None else generator.permutation(rows[np.unique(units[rows], return_index=True)[1]])

    def tried(self, cv: Resampling | None = None, **facts: Unpack[Facts]) -> Result:
        """The result of the whole design under another reading. It raises a FourfoldError if there can be none.

        Args:
            cv: Other splits.
            **facts: The facts to change, as in `Caution.otherwise`.
        """
        data, validation = self._reading(cv, facts)
        return validation.run(self.system, data)

    def decided_alike(self) -> Result | None:
        """The result if the same probabilities are decided with every class counting alike. That takes no fit.

        It is None unless the design chose its rule by a score of those probabilities, which a loss would hardly move.
        """
        trials = self.result.trials
        is_plain = all(each.discriminant and each.calls is None and each.measured is None for each in trials)
        if not is_plain or "probabilities" not in Tags.of(self.system.discriminant_criterion).needs:
            return None
        decided = [
            attrs.evolve(each, decisions=np.argmax(each.probabilities / self.data.priors, axis=1))  # type: ignore[misc, operator]
            for each in trials
        ]
        return attrs.evolve(self.result, trials=tuple(decided), cautions=())

    def weighed(self, caution: Caution) -> Iterator[Caution]:
        """The caution with the result of its other reading, unless the answer does not depend on the reading.

        Args:
            caution: What a check has found.
        """
        if caution.otherwise is None and caution.cv is None:
            yield caution
            return
        try:
            data, validation = reading = self._reading(caution.cv, caution.otherwise or {})
            doubted = list(map(str, caution.subjects))
            if self.splits and not may_differ(self.system, self.result, doubted, self._reading(None, {}), reading):
                return
            other = validation.run(self.system, data)
        except FourfoldError as error:
            yield attrs.evolve(caution, refusal=str(error))
            return
        differ = differences(self.result, other)
        if differ.error or differ.loss:
            yield attrs.evolve(caution, result=other)
        elif differ.auc:  # With a rare outcome, the error is the baseline's whatever the rule has learned.
            yield attrs.evolve(caution, result=other, first_auc=self.result.auc)

    def _reading(self, cv: Resampling | None, facts: Facts) -> TableReading:
        data = self.data.with_facts(**_with_the_others(facts, self.data)) if facts else self.data
        if not data.features:
            raise FourfoldError("Nothing is left to measure.")
        self.system.check(data)
        return data, self._validation if cv is None else Validation(cv, jobs=self.jobs)


def with_cautions(result: Result, system: System, data: Dataset, validation: Validation) -> Result:
    if result.kind == "train":
        return result
    review = Review(system, data, result, validation)
    checks = [offer.value.of_study for offer in registry().by_hook["fourfold_checks"] if offer.value.of_study]
    with progress.afterwards("Checking whether the error may mislead"):
        found = [weighed for check in checks for each in check(review) or () for weighed in review.weighed(each)]
        # A test table settles the split, and need not have the columns that a guess set aside.
        guesses = review.weighed(_without_guesses(data)) if data.problem.guesses and review.splits else ()
        return attrs.evolve(result, cautions=(*result.cautions, *found), guesses=tuple(guesses))


def _without_guesses(data: Dataset) -> Caution:
    guesses = data.problem.guesses
    weightiest = max(guesses, key=lambda guess: (guess.subject is not None, guess.left_out is not None))
    return Caution(
        weightiest.kind,
        weightiest.title,
        " ".join(guess.found for guess in guesses),
        weightiest.columns,
        otherwise={"groups": False},
        premise=f"If every row is an independent case ({option('groups', False)})",
    )


def _with_the_others(changes: Facts, data: Dataset) -> Facts:
    """Some changes, with those that follow: a column that leaves the features is neither kept nor required."""
    problem = data.problem

    def columns(given: object) -> set[int]:
        return set(column_list(problem.table, given, "in a caution"))

    ignored = columns(changes.get("ignore"))
    gone = set(ignored)
    if isinstance(groups := changes.get("groups"), str):
        gone |= columns(groups)
        # The earlier subject, and the ids within it, must not become features.
        ignored |= columns(problem.fact_columns.get("groups"))
        ignored |= columns([name for guess in problem.guesses for name in guess.columns])
    if not gone:
        return changes
    return changes | {
        "ignore": sorted(columns(problem.facts.get("ignore")) | ignored),
        "keep": sorted(columns(problem.facts.get("keep")) - gone),
        "require": [*sorted(columns(problem.facts.get("require")) - gone), *problem.channels.required_names],
    }
