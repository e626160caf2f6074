"""Φ-systems: discriminants that are linear in chosen functions of the features (Pitt and Womack; Ishaku)."""

from fourfold import Recipe, hookimpl
from fourfold_phi.additive_fit import AdditiveFit
from fourfold_phi.mean_square import MeanSquare, MeanSquareJudge
from fourfold_phi.phi import Phi
from fourfold_phi.phi_terms import PhiTerms

__all__ = ["AdditiveFit", "MeanSquare", "MeanSquareJudge", "Phi", "PhiTerms"]


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [PhiTerms]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [MeanSquare, AdditiveFit]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [Phi]


@hookimpl
def fourfold_discriminant_criteria() -> list[type]:
    return [MeanSquareJudge]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    every_subset = "features=search.exhaustive"
    one_pass = "search=search.single_pass(tolerance=0)"
    searches = {
        "ishaku_s1": (f"{every_subset}, search=fourfold.all", "Every subset of the features, each with all its terms"),
        "ishaku_s2": (f"degree=choose(1, 2, 3), {every_subset}, search=fourfold.all", "ishaku_s1 for each degree to 3"),
        "ishaku_s3": (f"{every_subset}, {one_pass}", "Every subset of the features, each with one pass over its terms"),
        "ishaku_s4": (one_pass, "One pass over the terms of all the features"),
    }
    rest = "phi.mean_square(constant=False)", "phi.phi(constant=False, adjust=True)", "phi.mean_square"
    return {
        name: Recipe(
            f"phi.phi_terms(scale=False, {settings})",
            *rest,
            f"{about}: after Ishaku, on raw columns.",
            most_features=8 if every_subset in settings else 30,
        )
        for name, (settings, about) in searches.items()
    }
