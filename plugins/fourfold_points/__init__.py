"""Points scores: a few conditions, each worth some whole points, and a table from the total to the risk."""

from fourfold import Recipe, hookimpl
from fourfold_points.best_conditions import BestConditions
from fourfold_points.points import Points

__all__ = ["BestConditions", "Points"]


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [BestConditions]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [Points]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    about = "A points score of up to ten conditions, to add up by hand. It is for two classes."
    scorecard = Recipe("points.conditions", None, "points.points(conditions=30)", "risk.thrifty", about, robust=True)
    return {"scorecard": scorecard}
