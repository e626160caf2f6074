"""Discriminants that join many rules into one."""

from fourfold import hookimpl
from fourfold_ensemble.average import Average
from fourfold_ensemble.boosted_trees import BoostedTrees

__all__ = ["Average", "BoostedTrees"]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [BoostedTrees, Average]
