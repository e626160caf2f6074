"""Searches over subsets of the features."""

from fourfold import hookimpl
from fourfold_search.add_del import AddDel
from fourfold_search.backward import Backward
from fourfold_search.branch_and_bound import BranchAndBound
from fourfold_search.budget import Budget
from fourfold_search.exhaustive import Exhaustive
from fourfold_search.floating import Floating
from fourfold_search.forward import Forward
from fourfold_search.if_wide import IfNarrow, IfWide
from fourfold_search.importance import Importance
from fourfold_search.individual import Individual
from fourfold_search.oscillating import Oscillating
from fourfold_search.recursive import Recursive
from fourfold_search.single_pass import SinglePass
from fourfold_search.spa import Spa
from fourfold_search.sparsely import Sparsely

__all__ = [
    "AddDel",
    "Backward",
    "BranchAndBound",
    "Budget",
    "Exhaustive",
    "Floating",
    "Forward",
    "IfNarrow",
    "IfWide",
    "Importance",
    "Individual",
    "Oscillating",
    "Recursive",
    "SinglePass",
    "Spa",
    "Sparsely",
]


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [
        Individual,
        Forward,
        Backward,
        Recursive,
        Floating,
        AddDel,
        Oscillating,
        SinglePass,
        Spa,
        Exhaustive,
        BranchAndBound,
        Budget,
        IfWide,
        IfNarrow,
        Sparsely,
    ]


@hookimpl
def fourfold_feature_criteria() -> list[type]:
    return [Importance]
