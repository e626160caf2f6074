"""Linear models with a penalty."""

from fourfold import hookimpl
from fourfold_linear.additive import Additive
from fourfold_linear.lasso import Lasso
from fourfold_linear.logistic import Logistic

__all__ = ["Additive", "Lasso", "Logistic"]


@hookimpl
def fourfold_extraction_rules() -> list[type]:
    return [Lasso]


@hookimpl
def fourfold_discriminants() -> list[type]:
    return [Logistic, Additive]
