"""Discriminants that estimate each class's density and apply Bayes' rule."""

from fourfold import Recipe, hookimpl
from fourfold_bayes.anderson_bahadur import AndersonBahadur
from fourfold_bayes.gaussian import Gaussian
from fourfold_bayes.naive_bayes import NaiveBayes
from fourfold_bayes.parzen import Parzen
from fourfold_bayes.qda import Qda
from fourfold_bayes.sequential import Sequential

__all__ = ["AndersonBahadur", "Gaussian", "NaiveBayes", "Parzen", "Qda", "Sequential"]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [Gaussian, Qda, NaiveBayes, Parzen, AndersonBahadur, Sequential]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    return {
        "marill_green": Recipe(
            "search.backward",
            "divergence.divergence",
            "bayes.gaussian",
            "risk.error",
            "Drop the features that least part Gaussian classes: after Marill and Green (1963). It wants more rows in "
            "each class than features.",
            most_features=100,
        ),
        "lewis": Recipe(
            "search.individual",
            "entropy.information(joint=False)",
            "bayes.naive_bayes",
            "risk.error",
            "The features that each tell most, taken as independent: after Lewis (1962).",
        ),
        "pudil": Recipe(
            "search.floating(max_size=20)",
            "divergence.bhattacharyya",
            "bayes.gaussian",
            "risk.error",
            "A floating search for Gaussian classes that overlap least: after Pudil. It keeps at most 20 features.",
        ),
    }
