"""Skipping the searches that do not suit a table, and the costly ones that cannot win.

The probe fits every discriminant of a plan once in each inner fold, on all the features. It does not depend on the
size that is asked for, so a system with a fixed size skips the same searches as one without.
"""

import math
from collections.abc import Sequence

import attrs

from fourfold.data.view import DataView
from fourfold.design.evaluator import exceeds
from fourfold.design.everything import All
from fourfold.design.judgement import judge
from fourfold.design.judging import InnerSplit
from fourfold.design.pipeline import distinct
from fourfold.design.plan import Plan, Search
from fourfold.design.proposals import CandidateKey
from fourfold.plugin.capabilities import SuitsSomeTables
from fourfold.plugin.tags import Tags


def suited_to(plan: Plan, data: DataView) -> Plan:
    """The plan without the pipelines that do not suit some rows, unless that is all of them."""

    def suits(part: object) -> bool:
        return not isinstance(part, SuitsSomeTables) or part.suits(data)

    suited = [
        attrs.evolve(search, discriminants=discriminants)
        for search in plan.searches
        if suits(search.extraction) and (discriminants := tuple(filter(suits, search.discriminants)))
    ]
    return Plan(tuple(suited), plan.criterion) if suited else plan


def has_probes(plan: Plan) -> bool:
    """Whether some searches ask for a probe, and some do not."""
    return len({Tags.of(search.extraction).probe for search in plan.searches}) > 1


def probe_effort(data: DataView) -> int:
    """The probe's time beside the searches', for the progress bar. It fits every feature, so a wide table has more."""
    return 3 if len(data.features) > len(data) else 1


def probe_of(plan: Plan) -> Search:
    """Every discriminant of a plan, on all the features."""
    discriminants = distinct(each for search in plan.searches for each in search.discriminants)
    return Search(All(), plan.searches[0].feature_criterion, tuple(discriminants))


def worth_running(plan: Plan, splits: Sequence[InnerSplit], jobs: int) -> Plan:
    """The plan without each costly search whose discriminants do worse than those of the other searches."""
    probe = probe_of(plan)
    discriminants = probe.discriminants
    keys = [CandidateKey(0, "all", position) for position in range(len(discriminants))]
    estimates = judge(Plan((probe,), plan.criterion), splits, jobs).estimates
    own = [estimates[key].loss if key in estimates else math.inf for key in keys]
    losses = [min(own[discriminants.index(each)] for each in search.discriminants) for search in plan.searches]
    costly = [Tags.of(search.extraction).probe for search in plan.searches]
    to_match = min(loss for loss, is_costly in zip(losses, costly, strict=True) if not is_costly)
    # A tie is enough. These rules gain most from dropping features and from more rows, and the probe shows neither.
    kept = [
        search
        for search, loss, is_costly in zip(plan.searches, losses, costly, strict=True)
        if not is_costly or not exceeds(loss, to_match)
    ]
    return Plan(tuple(kept), plan.criterion)
