"""Methods built on the scatter within and between classes."""

from fourfold import Recipe, hookimpl
from fourfold_fisher.canonical import Canonical
from fourfold_fisher.fisher import Fisher
from fourfold_fisher.kda import Kda
from fourfold_fisher.kernel_canonical import KernelCanonical
from fourfold_fisher.lda import Lda
from fourfold_fisher.stepwise import Stepwise
from fourfold_fisher.wilks import Wilks

__all__ = ["Canonical", "Fisher", "Kda", "KernelCanonical", "Lda", "Stepwise", "Wilks"]


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [Stepwise, Canonical, KernelCanonical]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [Wilks, Fisher]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [Lda, Kda]


@hookimpl
def fourfold_systems() -> dict[str, Recipe]:
    return {
        "stepwise_lda": Recipe(
            "fisher.stepwise",
            "fisher.wilks",
            "fisher.lda",
            "risk.error",
            "Stepwise discriminant analysis: partial F tests on Wilks' Λ, then Fisher's linear rule.",
        ),
        "kernel_digits": Recipe(
            "fourfold.all",
            "fisher.wilks",
            "fisher.kda",
            "risk.error",
            "A Gaussian kernel on every pixel: kernel discriminant analysis, as in Accord.NET's handwriting sample.",
        ),
    }
