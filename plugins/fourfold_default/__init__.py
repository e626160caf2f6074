"""The systems `default` and `quick`, and the two parts that the framework defines itself.

Its entry point is called `fourfold`, so their full names are `fourfold.default`, `fourfold.all` and so on.
"""

from fourfold import All, Recipe, Wrapper, hookimpl

QUICK = Recipe(
    "search.forward",
    "fisher.wilks",
    "bayes.gaussian(pooling=choose(1, 0.5, 0.1), shrinkage=choose(0, 0.1, 0.4))",
    "risk.error",
    "Forward selection by Wilks' lambda, with a Gaussian rule from linear to quadratic.",
    robust=True,
    for_operating_points="risk.auc",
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


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [All]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [Wrapper]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    return {"default": DEFAULT, "quick": QUICK}
