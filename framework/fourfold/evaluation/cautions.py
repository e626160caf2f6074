"""The checks for when one figure would mislead. Each gives a second figure to read beside it."""

from collections.abc import Iterator

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.roles import DATE
from fourfold.evaluation import traits
from fourfold.evaluation.caution import Caution, Leak
from fourfold.evaluation.guesses import batch_effect, undone_guesses
from fourfold.evaluation.joint_leak import telling_combination
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation
from fourfold.selection.system import System


def with_cautions(result: Result, system: System, data: Dataset, validation: Validation) -> Result:
    if result.kind == "train":
        return result
    checks = _Checks(result, system, data, validation)
    with progress.afterwards("Checking whether the error may mislead"):
        found = (*checks.rare_class(), *checks.drift(), *batch_effect(system, data, validation), *checks.leak())
        guesses = tuple(undone_guesses(system, data, validation))
    return attrs.evolve(result, cautions=result.cautions + found, guesses=guesses)


@attrs.frozen
class _Checks:
    result: Result
    system: System
    data: Dataset
    validation: Validation

    def rare_class(self) -> Iterator[Caution]:
        data = self.data
        if data.has("loss") or data.problem.target.measure:
            return
        if not (missed := traits.missed_rare_classes(data, self.result.recall)):
            return

        other, refusal = self.validation.second_result(self.system, data, loss="balanced")
        recognizer = self.system.fit(data.with_facts(loss="balanced"), jobs=self.validation.jobs) if other else None
        recall = {label: self.result.recall[label] for label in missed}
        yield Caution("rare", tuple(missed), other, refusal, figures=recall, recognizer=recognizer)

    def drift(self) -> Iterator[Caution]:
        data = self.data
        validation = self.validation
        if data.has("time") or validation.test is not None or not isinstance(validation.cv, int | str):
            return
        if data.row_facts.case_counts is not None:  # The cases of a table of counts are in no order.
            return
        if (correlation := traits.resemblance(data, self.result.column_frequencies)) is None:
            return
        in_blocks = Validation(traits.blocks(data), jobs=validation.jobs)
        other, refusal = in_blocks.second_result(self.system, data)
        date = next((name for name, why in data.ignored.items() if why == DATE), None)
        yield Caution("drift", (), other, refusal, figures={"correlation": correlation}, date_column=date)

    def leak(self) -> Iterator[Caution]:
        data = self.data
        missing = traits.telling_missing_values(data)
        alone = [name for name in traits.telling_columns(data, self.result.column_frequencies) if name not in missing]
        if not (alone or missing or self._telling_combinations([])):
            return
        # A suspect that stands in for another is not in use until that one has gone.
        unused = traits.telling_columns(data, dict.fromkeys(data.variables, 1))
        alone += [name for name in unused if name not in alone + missing]
        leaks = [Leak("alone", (name,)) for name in alone]
        leaks += [Leak("missing", (name,)) for name in missing]
        leaks += [Leak("together", tuple(names)) for names in self._telling_combinations(alone + missing)]
        suspects = tuple(name for leak in leaks for name in leak.features)
        other, refusal = self._without(suspects)
        yield Caution("leak", suspects, other, refusal, leaks=tuple(leaks))

    def _without(self, names: tuple[str, ...]) -> tuple[Result | None, str | None]:
        """The second result, without some features. If they are all that there is, it has no refusal either."""
        if len(names) >= len(self.data.variables):
            return None, None
        table = self.data.problem.table
        dropped = {table.names.index(name) for name in names}

        def columns(fact: str) -> set[int]:
            return set(column_list(table, self.data.problem.facts.get(fact), ""))

        return self.validation.second_result(
            self.system,
            self.data,
            ignore=sorted(columns("ignore") | dropped),
            keep=sorted(columns("keep") - dropped),
            require=sorted(columns("require") - dropped),
        )

    def _telling_combinations(self, suspects: list[str]) -> list[list[str]]:
        """The sets of other features that give the class together. Behind a suspect, they need not be in use."""
        found: list[list[str]] = []
        usage = self.result.column_frequencies
        while len(found) < 5:
            if suspects:
                usage = {name: 1.0 for name in usage if name not in suspects}
            if not (suspects := telling_combination(self.data, usage, self.result.error)):
                break
            found.append(suspects)
        return found
