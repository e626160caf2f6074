"""The framework's own two parts and its default system, registered like any plugin's."""

from fourfold.hookspecs import Recipe, hookimpl
from fourfold.selection.everything import All
from fourfold.selection.wrapper import Wrapper

DEFAULT = Recipe(
    "search.forward",
    "fisher.wilks",
    "bayes.gaussian(pooling=choose(1, 0.5, 0.1), shrinkage=choose(0, 0.1, 0.4))",
    "risk.error",
    "Forward selection by Wilks' lambda, with a Gaussian rule from linear to quadratic.",
    robust=True,
)

# What `compare` sets beside the default when it is given no system.
USUAL_SYSTEMS = ("fourfold.default", "fisher.stepwise_lda", "bayes.lewis", "matching.whitney")
USUAL_ON_NARROW_TABLES = ("bayes.marill_green",)
USUAL_CRITERIA = ("fisher.wilks", "divergence.bhattacharyya", "entropy.mrmr", "matching.fris", "fourfold.wrapper")


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [All]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [Wrapper]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    return {"default": DEFAULT}
