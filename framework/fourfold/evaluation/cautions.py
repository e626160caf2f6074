"""The checks for when one figure would mislead. Each gives a second figure to read beside it."""

from collections.abc import Iterator
from typing import Any

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset
from fourfold.data.facts import column_list
from fourfold.data.roles import DATE
from fourfold.errors import FourfoldError, listing
from fourfold.evaluation import traits
from fourfold.evaluation.guesses import batch_effect, undone_guesses
from fourfold.evaluation.joint_leak import telling_combination
from fourfold.evaluation.protocol import Protocol
from fourfold.evaluation.result import Caution, Result
from fourfold.report.figures import percent, span
from fourfold.selection.system import System


def with_cautions(result: Result, system: System, data: Dataset, protocol: Protocol) -> Result:
    if result.kind == "train":
        return result
    checks = _Checks(result, system, data, protocol)
    with progress.afterwards():
        found = (*checks.rare_class(), *checks.drift(), *batch_effect(system, data, protocol), *checks.leak())
        guesses = tuple(undone_guesses(system, data, protocol))
    return attrs.evolve(result, cautions=result.cautions + found, guesses=guesses)


@attrs.frozen
class _Checks:
    result: Result
    system: System
    data: Dataset
    protocol: Protocol

    def rare_class(self) -> Iterator[Caution]:
        data = self.data
        if data.has("loss") or not (missed := traits.missed_rare_classes(data, self.result.recall)):
            return

        def found(result: Result) -> str:
            return " and ".join(f'{percent(result.recall[label])} of "{label}"' for label in missed[:5])

        message = f"The rule of least error finds {found(self.result)}, because a rare class is cheap to miss. "
        other, refusal = self._again(balanced := data.with_facts(loss="balanced"))
        message += (
            f"With --loss balanced it finds {found(other)}, and errs on {percent(other.error)}." if other else refusal
        )
        recognizer = self.system.fit(balanced, jobs=self.protocol.jobs) if other else None
        yield Caution("rare", "a rare class is mostly missed", message, tuple(missed), other, recognizer)

    def drift(self) -> Iterator[Caution]:
        data, protocol = self.data, self.protocol
        if data.has("time") or protocol.test is not None or not isinstance(protocol.cv, int | str):
            return
        if (correlation := traits.resemblance(data, self.result.frequencies)) is None:
            return
        other, refusal = self._again(data, Protocol(traits.blocks(data), jobs=protocol.jobs))
        dates = [name for name, why in data.ignored.items() if why == DATE]
        second = refusal or f"On unbroken blocks of rows the error is {_error(other)}."
        message = (
            f"Each row is much like the next of its class (correlation {correlation:.2f}), so shuffled folds may test "
            f"on near copies of training rows. {second} If the rows are in time order, give "
            f"--time{f' {listing(dates[:1])}' * bool(dates)}; if they come in batches, --group."
        )
        yield Caution("drift", "the rows may be in time order", message, (), other)

    def leak(self) -> Iterator[Caution]:
        data, table = self.data, self.data.problem.table
        gaps = traits.telling_gaps(data)
        alone = [name for name in traits.telling_columns(data, self.result.frequencies) if name not in gaps]
        if not (alone or gaps or self._telling_combinations([])):
            return
        # A suspect that stands in for another is not in use until that one has gone.
        unused = traits.telling_columns(data, dict.fromkeys(data.features, 1))
        alone += [name for name in unused if name not in alone + gaps]
        together = self._telling_combinations(alone + gaps)
        names = [*alone, *gaps, *(name for each in together for name in each)]
        findings = [f'"{name}" alone predicts the class almost perfectly.' for name in alone[:5]]
        findings += [f'The gaps in "{name}" predict the class.' for name in gaps[:5]]
        findings += [f"Together, {listing(each)} predict the class almost perfectly." for each in together]
        it, it_is = ("it", "it is") if len(names) == 1 else ("them", "they are")
        suspects = {table.names.index(name) for name in names}
        facts = {
            fact: set(column_list(table, data.problem.facts.get(fact), "")) for fact in ("ignore", "keep", "require")
        }
        changes: dict[str, Any] = {fact: sorted(columns - suspects) for fact, columns in facts.items()}
        other, refusal = None, f"Without {it} nothing is left to measure."
        if len(names) < len(data.features):
            other, refusal = self._again(data.with_facts(**changes | {"ignore": sorted(facts["ignore"] | suspects)}))
        message = (
            f"{' '.join(findings)} That is a possible leak: if {it_is} known only once the class is, leave {it} out "
            f"with --ignore. {refusal or f'Without {it} the error is {_error(other)}.'}"
        )
        yield Caution("leak", "a possible leak", message, tuple(names), other)

    def _telling_combinations(self, suspects: list[str]) -> list[list[str]]:
        """The sets of other features that give the class together. Behind a suspect, they need not be in use."""
        found: list[list[str]] = []
        usage = self.result.frequencies
        while len(found) < 5:
            if suspects:
                usage = {name: 1.0 for name in usage if name not in suspects}
            if not (suspects := telling_combination(self.data, usage, self.result.error)):
                break
            found.append(suspects)
        return found

    def _again(self, data: Dataset, protocol: Protocol | None = None) -> tuple[Result | None, str]:
        """The system's result on another form of the problem, or why there is none."""
        try:
            self.system.check(data)
            return (protocol or self.protocol).run(self.system, data), ""
        except FourfoldError as error:
            return None, f"No second figure can be given. {error}"


def _error(result: Result | None) -> str:
    return f"{percent(result.error)} ({span(result.interval)})" if result else ""
