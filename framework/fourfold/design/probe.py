"""Skipping the costly searches and rules that cannot win.

The probe fits every discriminant of a plan once in each inner fold, on all the features. It does not depend on the
size that is asked for, so a system with a fixed size skips the same searches as one without.
"""

import math

import attrs

from fourfold.design.evaluator import exceeds
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Plan, Search, distinct
from fourfold.design.search import All
from fourfold.design.store import Store
from fourfold.plugin.tags import Tags


def probe_of(plan: Plan) -> Plan:
    """Every discriminant of a plan, on all the features."""
    discriminants = distinct(each for search in plan.searches for each in search.discriminants)
    return Plan((Search(All(), plan.searches[0].feature_criterion, tuple(discriminants)),), plan.criterion)


def worth_running(plan: Plan, folds: InnerFolds, store: Store) -> Plan:
    """The plan without each costly search whose discriminants do worse than the others.

    A sample of a large table rules out no search, since it shows too little of what such a rule learns from all of it.

    The other searches lose their opaque discriminants that the criterion does not put on its `shortlist`.
    Under a limit on flash they keep them, since the better ones may not fit.
    """
    if not plan.has_probes:
        return plan
    probe = probe_of(plan)
    (by_key,) = store.held_out_scores(probe, folds, more_to_come=True)
    parts = probe.searches[0].discriminants
    scored = [(part, by_key["all", place]) for place, part in enumerate(parts) if ("all", place) in by_key]
    unwanted = []
    if scored and hasattr(plan.criterion, "shortlist") and folds.target.flash is None:
        wanted = plan.criterion.shortlist([scores for _, scores in scored], folds.training.view)
        unwanted = [part for (part, _), on in zip(scored, wanted, strict=True) if not on and Tags.of(part).opaque]
    cheap = [part for search in plan.searches if not search.is_costly for part in search.discriminants]
    kept = []
    for search in plan.searches:
        own = search.discriminants
        if not search.is_costly:
            kept.append(attrs.evolve(search, discriminants=tuple(part for part in own if part not in unwanted) or own))
            continue
        loss = min((scores.loss for part, scores in scored if part in own), default=math.inf)
        rivals = [scores.loss for part, scores in scored if part in cheap and part not in own]
        # A tie is enough. These rules gain most from dropping features and from more rows, and the probe shows neither.
        if folds.are_a_sample or not exceeds(loss, min(rivals, default=math.inf)):
            kept.append(search)
    return Plan(tuple(kept), plan.criterion)
