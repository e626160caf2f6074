"""Methods built on the distances between rows."""

from fourfold import Recipe, hookimpl
from fourfold_matching.compactness import Compactness
from fourfold_matching.correlation import Correlation
from fourfold_matching.fris import Fris
from fourfold_matching.knn import Knn
from fourfold_matching.minimum_distance import MinimumDistance
from fourfold_matching.relief import Relief

__all__ = ["Compactness", "Correlation", "Fris", "Knn", "MinimumDistance", "Relief"]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [Compactness, Fris, Relief]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [MinimumDistance, Correlation, Knn]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    return {
        "whitney": Recipe(
            "search.forward(max_size=10)",
            "fourfold.wrapper",
            "matching.knn(k=5)",
            "risk.error(cv=3)",
            "Add the feature that most helps the nearest neighbours: after Whitney (1971). It keeps at most 10, and "
            "can find features that act together, if one of them also helps alone.",
        ),
        "zagoruiko": Recipe(
            "search.add_del(max_size=10)",
            "matching.fris",
            "matching.knn",
            "risk.error",
            "Add and delete features until rows are far from their rivals: after Zagoruiko. It keeps at most 10.",
            most_features=100,
        ),
    }
