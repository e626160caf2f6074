"""The framework's own two parts and its two systems, registered like any plugin's."""

from fourfold.design.everything import All
from fourfold.design.wrapper import Wrapper
from fourfold.hookspecs import Recipe, hookimpl

QUICK = Recipe(
    "search.forward",
    "fisher.wilks",
    "bayes.gaussian(pooling=choose(1, 0.5, 0.1), shrinkage=choose(0, 0.1, 0.4))",
    "risk.error",
    "Forward selection by Wilks' lambda, with a Gaussian rule from linear to quadratic.",
    robust=True,
)

_LOGISTIC = "linear.logistic(tame=True)"
_SHRUNKEN = "bayes.gaussian(pooling=1, shrinkage=0.4)"
_TREES = "ensemble.boosted_trees"
_KERNEL = "fisher.kda(laplace, ridge=0.03, landmarks=500, reweightings=0)"

DEFAULT = QUICK._replace(
    about="The best of Gaussian rules, linear rules, boosted trees, and those trees averaged with a kernel rule.",
    others=(
        # Skewed columns.
        ("search.recursive", f"search.importance({_LOGISTIC})", _LOGISTIC),
        # A few features among thousands, where plain Wilks' lambda fits chance correlations; or many weak ones.
        ("search.if_wide(search.forward)", "fisher.wilks(ridge=3)", _SHRUNKEN),
        ("search.if_wide(search.recursive)", f"search.importance({_LOGISTIC})", _SHRUNKEN),
        # Curved boundaries, and features that act only together.
        ("search.recursive(probe=True)", f"search.importance({_TREES})", _TREES),
        ("search.recursive(probe=True)", f"search.importance({_TREES})", f"ensemble.average({_TREES}, {_KERNEL})"),
    ),
)

# What picks the features for an operating point, in place of the error at the usual threshold.
FOR_OPERATING_POINTS = "risk.auc"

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
    return {"default": DEFAULT, "quick": QUICK}
