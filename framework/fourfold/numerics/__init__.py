"""The numerics that plugins share. Everything here works on plain arrays."""

from fourfold.numerics.axes import Axes, oriented
from fourfold.numerics.blending import blend_weights
from fourfold.numerics.cholesky import CEILING, DEPENDENT, FLOOR, GrowingFactor, factorise, invert_lower
from fourfold.numerics.covariances import Covariances, Factors, own_covariances
from fourfold.numerics.curves import Curves
from fourfold.numerics.forms import FormScorer, QuadraticForm
from fourfold.numerics.gaussian import Densities
from fourfold.numerics.minimax import Pencil, largest_separation
from fourfold.numerics.moments import Moments
from fourfold.numerics.neighbours import DistanceScorer, distance_scale, nearest, row_blocks, squared_distances
from fourfold.numerics.pairs import Pairs, contrasts
from fourfold.numerics.probabilities import auc_terms, chi_square_limit, highest, log_odds, softmax
from fourfold.numerics.sampling import stratified_sample
from fourfold.numerics.taming import Taming
from fourfold.numerics.variables import Variables

__all__ = [
    "CEILING",
    "DEPENDENT",
    "FLOOR",
    "Axes",
    "Covariances",
    "Curves",
    "Densities",
    "DistanceScorer",
    "Factors",
    "FormScorer",
    "GrowingFactor",
    "Moments",
    "Pairs",
    "Pencil",
    "QuadraticForm",
    "Taming",
    "Variables",
    "auc_terms",
    "blend_weights",
    "chi_square_limit",
    "contrasts",
    "distance_scale",
    "factorise",
    "highest",
    "invert_lower",
    "largest_separation",
    "log_odds",
    "nearest",
    "oriented",
    "own_covariances",
    "row_blocks",
    "softmax",
    "squared_distances",
    "stratified_sample",
]
