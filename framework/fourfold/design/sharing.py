"""Sharing fits among the designs of one cross-validation.

The inner folds of each design are the other outer folds. So the design that is tested on fold i, and judges its
candidates on fold j, learns from the same rows as the design that is tested on j and judges on i. One search serves
both, and each is told only of the rows that it may know. Five folds then take 10 inner searches, and not 20.

This only fills in what each design would otherwise work out for itself, with the same result.
"""

from collections.abc import Sequence

from fourfold import progress
from fourfold.design.judging import Assignment, InnerSplit, carry_out
from fourfold.design.plan import Plan, Search
from fourfold.design.probe import has_probes, probe_effort, probe_of, suited_to, worth_running
from fourfold.design.sampling import Sample


def judge_together(plan: Plan, samples: Sequence[Sample], jobs: int) -> None:
    """Judge the candidates in the inner folds of all these designs."""
    whole = samples[0].training.data.view
    plans = [suited_to(plan, whole.take(sample.training.positions)) for sample in samples]
    probe = probe_effort(whole)
    tasks = progress.Tasks(probe + 5)
    if any(map(has_probes, plans)):
        with tasks.next(probe):
            _judge(samples, [[probe_of(each)] if has_probes(each) else [] for each in plans], plan, jobs)
        pairs = zip(plans, samples, strict=True)
        plans = [worth_running(each, sample.splits, jobs) if has_probes(each) else each for each, sample in pairs]
    with tasks.rest():
        _judge(samples, [each.searches for each in plans], plan, jobs)
    for sample in samples:
        for split in sample.splits:
            split.forget_fits()


def _judge(samples: Sequence[Sample], searches: Sequence[Sequence[Search]], plan: Plan, jobs: int) -> None:
    by_side: dict[bytes, list[tuple[InnerSplit, Sequence[Search]]]] = {}
    for sample, own in zip(samples, searches, strict=True):
        for split in sample.splits:
            by_side.setdefault(sample.training.positions[split.split[0]].tobytes(), []).append((split, own))
    carry_out([Assignment.of(wishes, plan.criterion) for wishes in by_side.values()], jobs)
