"""The one algorithm that designs every system. `fit`, `evaluate`, `study` and `compare` all call `design`."""

from fourfold.design.candidates import candidates_of, chosen_among, is_contested
from fourfold.design.flash import within_flash
from fourfold.design.found import Design, rule_and_decision
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Plan
from fourfold.design.probe import worth_running
from fourfold.design.stages import stages_of
from fourfold.design.store import Store
from fourfold.workers import one_thread


def design(plan: Plan, folds: InnerFolds, store: Store) -> Design:
    """Design a recognizer on the rows of `folds`. The store computes each search once for each set of training rows."""
    data = folds.training.view
    with one_thread():
        # Leave out the searches that do not suit the table, and the costly ones that look unable to win.
        plan = worth_running(plan.suited_to(data), folds, store)
        # Each search proposes feature spaces on all the rows. A candidate is one of those with a discriminant.
        steps = store.steps(plan, folds)
        # In each inner fold the searches run again, and each candidate is fitted and scored on the held-out rows.
        scores = store.held_out_scores(plan, folds) if is_contested(plan, steps, folds) else None
        candidates = candidates_of(plan, steps, scores, data)
        # The discriminant criterion chooses. Its choice is fitted to all the rows, and calibrated on its scores.
        picked = chosen_among(candidates, plan.criterion, data)
        rule, decision = rule_and_decision(picked, folds)
        # If they are asked for, its discriminant is fitted to fewer of its features too, for the easy cases.
        stages = stages_of(picked, decision, plan, folds, store.jobs) if folds.target.staged else None
        found = Design(plan, folds, steps, candidates, picked, rule, decision, stages)
        # If that is too large for a limit on flash, the criterion chooses again among the candidates that fit.
        return found if folds.target.flash is None else within_flash(found)
