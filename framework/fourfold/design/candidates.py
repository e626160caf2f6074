"""The candidates of a design, and the one that its discriminant criterion makes of them."""

from collections.abc import Sequence

from fourfold.data.view import DataView
from fourfold.design.blend import blended
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.judge import cheapest_of_the_best, has_verdict
from fourfold.design.plan import Plan
from fourfold.design.scoring import SearchScores
from fourfold.design.search import All, fixed_size
from fourfold.design.steps import Steps
from fourfold.design.usage import mean_price
from fourfold.errors import FourfoldError
from fourfold.plugin.candidate import Candidate, Selection
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.plugin.text import text_of


def is_contested(plan: Plan, steps: Sequence[Steps] | None, folds: InnerFolds) -> bool:
    """Whether the inner folds are needed: to choose, or for a verdict, a calibration, a threshold or stages.

    Without the `steps`, it is whether they may be.
    """
    search, *others = plan.searches
    if steps is None:
        several_steps = not fixed_size(search.extraction) and search.extraction != All()
    else:
        several_steps = len(steps[0]) > 1
    target = folds.target
    for_one = has_verdict(plan.criterion) or getattr(plan.criterion, "calibrate", None) or target.shapes_the_decision
    return bool(others or len(search.discriminants) > 1 or several_steps or for_one or target.staged)


def candidates_of(
    plan: Plan, steps: Sequence[Steps], scores: Sequence[SearchScores] | None, data: DataView
) -> list[Candidate]:
    """Those that have scores. Where the rows allow no test at all, the first is as good a guess as any."""
    candidates: list[Candidate] = []
    for number, search in enumerate(plan.searches):
        extraction, criterion, *discriminants = map(
            text_of, (search.extraction, search.feature_criterion, *search.discriminants)
        )
        for key, step in steps[number].items():
            features = tuple(data.features[each] for each in data.space.features_of(step.extractor.columns))
            for place, part in enumerate(search.discriminants):
                held_out = scores[number].get((key, place)) if scores else None
                if held_out is None and candidates:
                    continue
                candidate = Candidate(
                    extraction=extraction,
                    feature_criterion=criterion,
                    discriminant=discriminants[place],
                    key=key if isinstance(key, int) else str(key),
                    features=features,
                    width=step.extractor.width,
                    price=mean_price(part, step.extractor, data),
                    score=None if step.score is None else float(step.score),
                    estimate=None if held_out is None else held_out.loss,
                    standard_error=None if held_out is None else held_out.standard_error,
                    proven=step.proven,
                    evaluations=step.evaluations,
                    held_out=held_out,
                    origin=(number, step, part),
                )
                candidates.append(candidate)
    return [each for each in candidates if each.held_out is not None] or candidates


def chosen_among(candidates: Sequence[Candidate], criterion: DiscriminantCriterion, data: DataView) -> Candidate:
    """The criterion's choice, as one candidate. A criterion with no `choose` of its own takes the usual rule."""
    if len(candidates) == 1:
        return candidates[0]
    choose = getattr(criterion, "choose", None)
    selection = cheapest_of_the_best(candidates, criterion, data) if choose is None else choose(candidates, data)
    if not isinstance(selection, Selection) or not all(any(a is b for b in candidates) for a in selection.members):
        raise FourfoldError(f"{criterion.name} must return a Selection of the candidates that `choose` was given.")
    return selection.members[0] if len(selection.members) == 1 else blended(selection, criterion, data)
