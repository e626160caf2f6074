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

_PATH = "search.sparsely(search.forward(max_size=227))"
_TREES = "ensemble.boosted_trees(rounds=70, rate=0.09, leaves=8, columns=0.5, ridge=1, scaled=True)"
_KERNEL = "fisher.kda(laplace, ridge=0.03, landmarks=500, reweightings=0)"
_KERNEL_IF_MANY_ROWS = _KERNEL.replace(")", ", fewest_rows=250)")

DEFAULT = Recipe(
    f"search.if_narrow({_PATH})",
    "phi.additive_fit",
    f"[linear.additive, bayes.gaussian(pooling=1, shrinkage=0.1), {_TREES}, {_KERNEL}]",
    "risk.thrifty",
    "A curve for each of a few features, or its blend with trees and a kernel rule where that is clearly better.",
    robust=True,
    others=(
        # Features that act only together.
        (
            "search.if_narrow(search.sparsely(search.recursive(probe=True)))",
            f"search.importance({_TREES})",
            f"[{_TREES}, {_KERNEL}]",
        ),
        # Too few rows to learn a curve from.
        (
            f"search.if_wide({_PATH})",
            "phi.additive_fit",
            f"[linear.logistic(tame=True), bayes.gaussian(pooling=1, shrinkage=0.4), {_KERNEL_IF_MANY_ROWS}]",
        ),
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
