"""Discriminants that join many rules into one."""

from fourfold import hookimpl
from fourfold_ensemble.average import Average
from fourfold_ensemble.boosted_trees import BoostedTrees
from fourfold_ensemble.log_average import AverageRule

__all__ = ["Average", "AverageRule", "BoostedTrees"]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [BoostedTrees, Average]
