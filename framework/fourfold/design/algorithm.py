"""The one algorithm that designs every system.

1. The rows are encoded once (by the Dataset), and the inner folds share that. A robust system first
   learns the limits of gross values from them.
2. On the training side of each of a's splits, t runs with b, and each u is fitted to each step and judged.
3. The cheapest candidate that is about as good as the best is picked. Folds are matched by the steps' keys.
4. u is fitted to that step, as t makes it on all the rows.

The search of step 4 runs first, because it says which keys matter and whether there is any choice to make.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import attrs

from fourfold import progress
from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.data.gross_notes import gross_notes
from fourfold.data.splits import inner_splits
from fourfold.design.path import Candidate, pick
from fourfold.design.recognizer import Recognizer
from fourfold.design.tally import Units, estimates
from fourfold.errors import FourfoldError, listing
from fourfold.parts.contracts import SLOTS, Step
from fourfold.parts.extractors import Subset, extracted
from fourfold.parts.folds import Fold
from fourfold.parts.rules import fitted
from fourfold.parts.text import text_of
from fourfold.workers import one_thread, run_all


@attrs.frozen
class Plan:
    """A system's alternatives: the pairs of t and b to run, the alternatives of u, and a."""

    system: Any
    searches: tuple[tuple[Any, Any], ...]
    discriminants: tuple[Any, ...]
    criterion: Any

    def teams(self) -> Iterator[dict[str, Any]]:
        """Enough 4-tuples that every pair of t and b, and every u, is in one."""
        for t, b in self.searches:
            yield dict(zip(SLOTS, (t, b, self.discriminants[0], self.criterion), strict=True))
        for u in self.discriminants[1:]:
            yield dict(zip(SLOTS, (*self.searches[0], u, self.criterion), strict=True))


def design(plan: Plan, data: Dataset, jobs: int = 1) -> Recognizer:
    a = plan.criterion
    if plan.system.robust:
        data = data.without_gross_values()
    progress.advise(_advice(plan))
    with one_thread():
        with progress.stretch(0, share := _share_of_one_search(plan)):
            steps = _propose(plan, data)
        judged: dict[Hashable, tuple[float, float]] = {}
        if len(steps) * len(plan.discriminants) > 1 or hasattr(a, "verdict"):
            tasks = [(plan, data, train, test, frozenset(steps)) for train, test in inner_splits(data, a.cv)]
            with progress.stretch(share, 0.9 - share):
                judged = estimates([sums for sums in run_all(_judge, tasks, jobs) if sums])
        choices = [(request, u) for request in steps for u in range(len(plan.discriminants))]
        # Where the rows allow no test at all, the first candidate is as good a guess as any.
        choices = [choice for choice in choices if choice in judged] or choices[:1]
        path = _path(plan, data, steps, choices, judged)
        picked = pick(path, cheapest=getattr(a, "pick", "cheapest") == "cheapest")
        request, u = choices[picked]
        with progress.stretch(0.9, 0.1) if judged else progress.stretch(0.5, 0.5):
            rule = fitted(plan.discriminants[u], extracted(data, steps[request].extractor))
    notes = _remarks(a, steps[request], path[picked])
    if data.is_whole:  # Nobody reads the notes of a fold.
        notes += tuple(gross_notes(data.problem.table, data.far_values, plan.system.robust))
    return Recognizer.of(plan.system, data, steps[request].extractor, rule, path, picked, notes)


def _propose(plan: Plan, data: Dataset) -> dict[tuple[int, Hashable], Step]:
    """Every step, under the position of its search and its key. A step that b scores as NaN ranks last: it is out."""
    steps = {}
    for position, (t, b) in enumerate(progress.track(plan.searches, len(plan.searches))):
        proposed = list(t.propose(data, b))
        if not proposed:
            raise FourfoldError(f"{t.name} proposed no feature space.")
        if len({step.key for step in proposed}) < len(proposed):
            raise FourfoldError(f"{t.name} gave two steps the same key. Each must have its own.")
        scored = [step.score for step in proposed if step.score is not None]
        if scored and all(map(math.isnan, scored)):
            raise FourfoldError(f"{b.name} gave NaN for every subset that {t.name} proposed, so none can be ranked.")
        for step in proposed:
            if data.required and (lost := set(data.required).difference(data.features_of(step.extractor.columns))):
                names = listing(data.features[feature] for feature in sorted(lost))
                raise FourfoldError(f"{t.name} cannot honour require: it left out {names}.")
            if step.score is None or not math.isnan(step.score):
                steps[position, step.key] = step
    # Where prices are weighed against losses, and the size is open, measuring nothing may cost least.
    if (
        "costs" in getattr(plan.criterion, "needs", ())
        and not data.required
        and len({s.extractor.width for s in steps.values()}) > 1
    ):
        steps[0, "nothing"] = Step("nothing", Subset(()))
    return steps


def _judge(
    plan: Plan, data: Dataset, train: Indices, test: Indices, wanted: frozenset[Hashable]
) -> dict[Hashable, Array]:
    """One split's sums of losses, for each step that is wanted and each u."""
    with one_thread():
        fold = Fold(data, train, test, plan.criterion)
        if len(fold.train.classes) < 2:  # Every candidate would decide alike.
            return {}
        with progress.stretch(0, 0.7):
            steps = {request: step for request, step in _propose(plan, fold.train).items() if request in wanted}
        requests, units, sums = list(steps), Units(fold.test, fold.mass), dict[Hashable, Array]()
        with progress.stretch(0.7, 0.3):
            for u, batch, losses in fold.losses(plan.discriminants, [step.extractor for step in steps.values()]):
                sums.update(zip([(requests[each], u) for each in batch], units.sums(losses), strict=True))
                progress.reach(len(sums) / (len(steps) * len(plan.discriminants)))
        return sums


def _path(
    plan: Plan,
    data: Dataset,
    steps: dict[tuple[int, Hashable], Step],
    choices: Sequence[tuple[tuple[int, Hashable], int]],
    judged: dict[Hashable, tuple[float, float]],
) -> tuple[Candidate, ...]:
    searches = [(text_of(t), text_of(b)) for t, b in plan.searches]
    discriminants = [text_of(u) for u in plan.discriminants]
    needed = {request: data.features_of(step.extractor.columns) for request, step in steps.items()}
    names = {request: tuple(data.features[each] for each in features) for request, features in needed.items()}
    prices = {request: data.price(features) for request, features in needed.items()}
    path = []
    for request, u in choices:
        step, (estimate, error) = steps[request], judged.get((request, u), (None, None))
        path.append(
            Candidate(
                *searches[request[0]],
                discriminants[u],
                key=step.key if isinstance(step.key, int) else str(step.key),
                features=names[request],
                width=step.extractor.width,
                price=prices[request],
                score=None if step.score is None else float(step.score),
                estimate=estimate,
                standard_error=error,
                proven=step.proven,
                evaluations=step.evaluations,
            )
        )
    return tuple(path)


def _remarks(a: Any, step: Step, picked: Candidate) -> tuple[str, ...]:
    remarks = [a.verdict(picked.estimate)] if hasattr(a, "verdict") and picked.estimate is not None else []
    if picked.proven is False:
        remarks.append("These measurements are the best that the search found. They are not proven the best.")
    return tuple(remark for remark in (step.remark, *remarks) if remark)


def _share_of_one_search(plan: Plan) -> float:
    """How much of the work the search on all rows is likely to be."""
    if len(plan.searches) == len(plan.discriminants) == 1 and getattr(plan.searches[0][0], "size", None):
        return 0.5
    return 1 / (plan.criterion.cv + 1 if isinstance(plan.criterion.cv, int) else 10)


def _advice(plan: Plan) -> str:
    if all((t.name, b.name) == ("forward", "wilks") or t.name == "all" for t, b in plan.searches):
        return "Fewer folds or repeats, a set size, or lda as the discriminant would be quicker."
    return "The search forward with the criterion wilks and the discriminant lda would be far quicker."
