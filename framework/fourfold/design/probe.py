"""Skipping the costly searches that cannot win.

The probe fits every discriminant of a plan once in each inner fold, on all the features. It does not depend on the
size that is asked for, so a system with a fixed size skips the same searches as one without.
"""

import math

from fourfold.design.evaluator import exceeds
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Plan, Search, distinct
from fourfold.design.search import All
from fourfold.design.store import Store


def probe_of(plan: Plan) -> Plan:
    """Every discriminant of a plan, on all the features."""
    discriminants = distinct(each for search in plan.searches for each in search.discriminants)
    return Plan((Search(All(), plan.searches[0].feature_criterion, tuple(discriminants)),), plan.criterion)


def worth_running(plan: Plan, folds: InnerFolds, store: Store) -> Plan:
    """The plan without each costly search whose discriminants do worse than those of the other searches."""
    if not plan.has_probes:
        return plan
    probe = probe_of(plan)
    (scores,) = store.held_out_scores(probe, folds, more_to_come=True)

    def loss_of(search: Search) -> float:
        keys = [("all", probe.searches[0].discriminants.index(each)) for each in search.discriminants]
        return min(scores[key].loss if key in scores else math.inf for key in keys)

    to_match = min(loss_of(search) for search in plan.searches if not search.is_costly)
    # A tie is enough. These rules gain most from dropping features and from more rows, and the probe shows neither.
    kept = [search for search in plan.searches if not search.is_costly or not exceeds(loss_of(search), to_match)]
    return Plan(tuple(kept), plan.criterion)
