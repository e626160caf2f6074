"""The one algorithm that designs every system.

1. Propose. Each search runs on all the rows. A candidate is one of its steps with one of its discriminants.
2. Judge. In each inner fold the searches run again, and each candidate is fitted and scored on the held-out rows.
3. Pick. The cheapest candidate that is about as good as the best wins.
4. Fit. Its discriminant is fitted to its step, on all the rows.

Folds choose different features, so a candidate is known across them by its step's key, such as a size.
"""

import attrs

from fourfold import progress
from fourfold.data.splits import inner_splits
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.model.candidate import Candidate
from fourfold.plugin.capabilities import GivesVerdict
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.extractors import extracted
from fourfold.plugin.rules import fitted
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import text_of
from fourfold.selection.judging import HeldOut, Judgement, judge_fold
from fourfold.selection.pick import pick
from fourfold.selection.plan import Plan
from fourfold.selection.proposals import CandidateKey, Proposals, propose
from fourfold.selection.search import fixed_size
from fourfold.workers import one_thread, run_all


@attrs.frozen(eq=False)
class Design:
    """What the algorithm found: every candidate, and the extractor and the rule of the one that it `picked`."""

    training: TrainingSet
    candidates: tuple[Candidate, ...]
    keys: tuple[CandidateKey, ...]
    judgement: Judgement
    picked: int
    extractor: Extractor
    rule: DecisionRule
    remarks: tuple[str, ...]

    def held_out(self, position: int) -> HeldOut | None:
        """The scores that one of the `candidates` gave to rows that it had not seen. None if no folds were run."""
        return self.judgement.held_out(self.keys[position])


def design(plan: Plan, training: TrainingSet, jobs: int = 1) -> Design:
    data = training.view
    tasks = progress.Tasks(_expected_searches(plan))
    with one_thread():
        with tasks.next():
            proposals = propose(plan, data)
        keys = proposals.candidate_keys()

        judgement = Judgement([])
        if len(keys) > 1 or isinstance(plan.criterion, GivesVerdict):
            splits = inner_splits(data, plan.criterion.cv)
            folds = [(plan, training, train, test, frozenset(keys)) for train, test in splits]
            with tasks.rest():
                judgement = Judgement(list(run_all(judge_fold, folds, jobs)))

        # Where the rows allow no test at all, the first candidate is as good a guess as any.
        keys = [key for key in keys if key in judgement.estimates] or keys[:1]
        candidates = _described(keys, proposals, judgement, data)
        picked = pick(candidates, cheapest=Tags.of(plan.criterion).pick == "cheapest")

        step = proposals.step(keys[picked])
        with tasks.rest():
            rule = fitted(proposals.discriminant(keys[picked]), extracted(data, step.extractor))

    remarks = [step.remark]
    if isinstance(plan.criterion, GivesVerdict) and (loss := candidates[picked].estimate) is not None:
        remarks.append(plan.criterion.verdict(loss))
    return Design(
        training, candidates, tuple(keys), judgement, picked, step.extractor, rule, tuple(filter(None, remarks))
    )


def _described(
    keys: list[CandidateKey], proposals: Proposals, judgement: Judgement, data: DataView
) -> tuple[Candidate, ...]:
    searches = proposals.plan.searches
    extractions = [text_of(search.extraction) for search in searches]
    criteria = [text_of(search.feature_criterion) for search in searches]
    discriminants = [[text_of(each) for each in search.discriminants] for search in searches]
    needs = {}
    for search, steps in enumerate(proposals.steps):
        for step in steps.values():
            features = data.space.features_of(step.extractor.columns)
            needs[search, step.key] = tuple(data.features[each] for each in features), data.price(features)

    candidates = []
    for key in keys:
        step = proposals.step(key)
        names, price = needs[key.search, key.step]
        estimate = judgement.estimates.get(key)
        candidates.append(
            Candidate(
                extraction=extractions[key.search],
                feature_criterion=criteria[key.search],
                discriminant=discriminants[key.search][key.discriminant],
                key=step.key if isinstance(step.key, int) else str(step.key),
                features=names,
                width=step.extractor.width,
                price=price,
                score=None if step.score is None else float(step.score),
                estimate=None if estimate is None else estimate.loss,
                standard_error=None if estimate is None else estimate.standard_error,
                proven=step.proven,
                evaluations=step.evaluations,
            )
        )
    return tuple(candidates)


def _expected_searches(plan: Plan) -> int:
    """How many times the searches are likely to run. With one candidate, the final fit counts as the second."""
    search, *others = plan.searches
    if not others and len(search.discriminants) == 1 and fixed_size(search.extraction):
        return 2
    folds = plan.criterion.cv
    return 1 + (folds if isinstance(folds, int) else 9)
