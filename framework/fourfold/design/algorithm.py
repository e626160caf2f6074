"""The one algorithm that designs every system.

1. Probe. A search is left out if it does not suit the table, or is costly and looks unable to win.
2. Propose. Each search runs on all the rows. A candidate is one of its steps with one of its discriminants.
3. Judge. In each inner fold the searches run again, and each candidate is fitted and scored on the held-out rows.
4. Pick. The cheapest candidate that is about as good as the best wins.
5. Fit. Its discriminant is fitted to its step, on all the rows. Its held-out scores set the calibration and any
   threshold.
6. Stage, if that is asked for. Its discriminant is fitted to fewer of its features too, for the easy cases.

Folds choose different features, so a candidate is known across them by its step's key, such as a size.
"""

from collections.abc import Sequence

import attrs

from fourfold import progress
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.design.deciding import learn_decision
from fourfold.design.everything import All
from fourfold.design.judgement import HeldOut, Judgement, judge
from fourfold.design.pick import Contender, pick
from fourfold.design.plan import Plan
from fourfold.design.probe import has_probes, probe_effort, suited_to, worth_running
from fourfold.design.proposals import CandidateKey, Proposals, propose
from fourfold.design.sampling import Sample
from fourfold.design.search import fixed_size
from fourfold.design.staging import Rung, Staging
from fourfold.design.usage import mean_price
from fourfold.model.candidate import Candidate
from fourfold.model.decision import Decision
from fourfold.plugin.capabilities import GivesVerdict
from fourfold.plugin.compatibility import honours
from fourfold.plugin.contracts import DecisionRule, Discriminant, DiscriminantCriterion, Extractor
from fourfold.plugin.fits import fitted_or_known, with_known_fits
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import text_of
from fourfold.workers import one_thread


@attrs.frozen(eq=False)
class Field:
    """All the candidates of a design, judged. `keys` has an entry for each.

    `calibrates` says whether a candidate's probabilities are to be calibrated on its held-out scores.
    """

    training: TrainingSet
    proposals: Proposals
    judgement: Judgement
    keys: tuple[CandidateKey, ...]
    candidates: tuple[Candidate, ...]
    calibrates: bool

    def discriminant(self, position: int) -> Discriminant:
        return self.proposals.discriminant(self.keys[position])

    def extractor(self, position: int) -> Extractor:
        return self.proposals.step(self.keys[position]).extractor

    def held_out(self, position: int) -> HeldOut | None:
        """The scores that a candidate gave to rows that it had not seen. None if no folds were run."""
        return self.judgement.held_out(self.keys[position])

    def pick(self, among: Sequence[int]) -> int:
        """The position of the one that the criterion picks among some candidates."""
        searches = self.proposals.plan.searches
        opaque = [[Tags.of(each).opaque for each in search.discriminants] for search in searches]
        contenders = [
            Contender(self.candidates[at], opaque[self.keys[at].search][self.keys[at].discriminant]) for at in among
        ]
        return among[pick(contenders, self.proposals.plan.criterion, self.training.view)]

    def fit(self, position: int) -> "Design":
        """The design that ends in one of the candidates."""
        with one_thread():
            view = with_known_fits(self.training.view, self.extractor(position))
            rule = fitted_or_known(self.discriminant(position), view)
            target = self.training.data.problem.target
            soft = "probabilities" in Tags.of(self.discriminant(position)).offers
            decision = learn_decision(self.training.view, self.held_out(position), target, soft, self.calibrates)
        return Design(self, position, rule, decision)


@attrs.frozen(eq=False)
class Design:
    """What was found: the `field` of candidates, the position of the one `picked`, and how it decides.

    `rungs` are its stages before the last. It is None unless stages were asked for.
    """

    field: Field
    picked: int
    rule: DecisionRule
    decision: Decision
    rungs: tuple[Rung, ...] | None = None

    @property
    def discriminant(self) -> Discriminant:
        return self.field.discriminant(self.picked)

    @property
    def extractor(self) -> Extractor:
        return self.field.extractor(self.picked)

    @property
    def remarks(self) -> tuple[str, ...]:
        """What the search and the criterion have to say of the pick."""
        field = self.field
        criterion = field.proposals.plan.criterion
        remarks = [field.proposals.step(field.keys[self.picked]).remark]
        if isinstance(criterion, GivesVerdict) and (loss := field.candidates[self.picked].estimate) is not None:
            remarks.append(criterion.verdict(loss))
        return tuple(filter(None, remarks))


@attrs.frozen(eq=False)
class Draft:
    """A design that has proposed its candidates, and has yet to judge them in the folds of its `sample`."""

    sample: Sample
    proposals: Proposals

    @classmethod
    def of(cls, plan: Plan, sample: Sample, jobs: int) -> "Draft":
        plan = suited_to(plan, sample.training.view)
        probe = probe_effort(sample.training.view) if has_probes(plan) else 0
        tasks = progress.Tasks(probe + 1)
        with one_thread():
            if has_probes(plan):
                with tasks.next(probe):
                    plan = worth_running(plan, sample.splits, jobs)
            with tasks.rest():
                return cls(sample, propose(plan, sample.searched))

    @property
    def needs_judging(self) -> bool:
        criterion = self.proposals.plan.criterion
        return len(self.proposals.candidate_keys()) > 1 or _needs_folds(criterion, self.sample.training)

    def finished(self, jobs: int) -> Design:
        sample = self.sample
        training = sample.training
        plan = self.proposals.plan
        tasks = progress.Tasks(1 + 5 * self.needs_judging)
        with one_thread():
            judgement = Judgement()
            calibrates = False
            if self.needs_judging:
                calibrates = Tags.of(plan.criterion).calibrate is not False and not sample.tests_on_itself
                with tasks.next(5):
                    judgement = judge(plan, sample.splits, jobs)
                for split in sample.splits:
                    split.forget_fits()

            # Where the rows allow no test at all, the first candidate is as good a guess as any.
            keys = self.proposals.candidate_keys()
            keys = [key for key in keys if key in judgement.estimates] or keys[:1]
            candidates = _described(keys, self.proposals, judgement, training.view)
            field = Field(training, self.proposals, judgement, tuple(keys), candidates, calibrates)
            with tasks.rest():
                found = field.fit(field.pick(range(len(keys))))
                return _in_stages(found, sample.searched, jobs) if training.data.problem.target.staged else found


def sample_for(plan: Plan, training: TrainingSet) -> Sample:
    takes_weights = all(honours(team, "weights") for team in plan.teams())
    return Sample(training, plan.criterion.cv, has_probes(plan), takes_weights)


def design(plan: Plan, sample: Sample, jobs: int = 1) -> Design:
    tasks = progress.Tasks(expected_searches(plan) + has_probes(plan))
    with tasks.next(1 + has_probes(plan)):
        draft = Draft.of(plan, sample, jobs)
    with tasks.rest():
        return draft.finished(jobs)


def needs_judging(plan: Plan, sample: Sample) -> bool:
    """Whether a design will run its inner folds. Where the plan does not say, its search is run to see."""
    search, *others = plan.searches
    if others or len(search.discriminants) > 1 or _needs_folds(plan.criterion, sample.training):
        return True
    if fixed_size(search.extraction) or search.extraction == All():
        return False
    with progress.quietly():
        return Draft.of(plan, sample, jobs=1).needs_judging


def _in_stages(found: Design, searched: DataView, jobs: int) -> Design:
    field = found.field
    held_out = field.held_out(found.picked)
    if held_out is None:
        return attrs.evolve(found, rungs=())
    key = field.keys[found.picked]
    plan = field.proposals.plan
    ordering = plan.searches[key.search].feature_criterion
    staging = Staging(field.training, searched, ordering, found.discriminant, plan.criterion, field.calibrates)
    rungs = staging.early_rungs(found.extractor, found.decision, held_out, field.judgement.choices(key), jobs)
    return attrs.evolve(found, rungs=rungs)


def _needs_folds(criterion: DiscriminantCriterion, training: TrainingSet) -> bool:
    """Whether even a lone candidate must be judged: for a verdict, a calibration, a threshold or stages."""
    tags = Tags.of(criterion)
    gives_verdict = isinstance(criterion, GivesVerdict) and tags.has_target
    target = training.data.problem.target
    return gives_verdict or bool(tags.calibrate) or target.shapes_the_decision or target.staged


def _described(
    keys: list[CandidateKey], proposals: Proposals, judgement: Judgement, data: DataView
) -> tuple[Candidate, ...]:
    searches = proposals.plan.searches
    extractions = [text_of(search.extraction) for search in searches]
    criteria = [text_of(search.feature_criterion) for search in searches]
    discriminants = [[text_of(each) for each in search.discriminants] for search in searches]
    names = {}
    for search, steps in enumerate(proposals.steps):
        for step in steps.values():
            features = data.space.features_of(step.extractor.columns)
            names[search, step.key] = tuple(data.features[each] for each in features)

    candidates = []
    for key in keys:
        step = proposals.step(key)
        estimate = judgement.estimates.get(key)
        candidates.append(
            Candidate(
                extraction=extractions[key.search],
                feature_criterion=criteria[key.search],
                discriminant=discriminants[key.search][key.discriminant],
                key=step.key if isinstance(step.key, int) else str(step.key),
                features=names[key.search, key.step],
                width=step.extractor.width,
                price=mean_price(proposals.discriminant(key), step.extractor, data),
                score=None if step.score is None else float(step.score),
                estimate=None if estimate is None else estimate.loss,
                standard_error=None if estimate is None else estimate.standard_error,
                proven=step.proven,
                evaluations=step.evaluations,
            )
        )
    return tuple(candidates)


def expected_searches(plan: Plan) -> int:
    """How many times the searches are likely to run. With one candidate, the final fit counts as the second."""
    search, *others = plan.searches
    if not others and len(search.discriminants) == 1 and fixed_size(search.extraction):
        return 2
    folds = plan.criterion.cv
    return 1 + (folds if isinstance(folds, int) else 9)
