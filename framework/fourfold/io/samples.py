"""The tables that need no file: the samples, which come with scikit-learn, and the synthetic ones."""

import numpy as np

from fourfold.arrays import Labels
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, suggestion
from fourfold.io.synthetic import is_synthetic, synthetic
from fourfold.options import option

PREFIX = "sample:"
CLASS_COLUMN = "class"
SAMPLES = ("iris", "wine", "breast_cancer", "digits")


def is_sample(source: object) -> bool:
    return str(source).startswith(PREFIX) or is_synthetic(source)


def relevant_in(source: object) -> tuple[tuple[str, ...], ...]:
    """The relevant features of a sample, each with its copies, if they are known."""
    return synthetic(source).relevant_sets if is_synthetic(source) else ()


def read_sample(source: object, label: str | None = None) -> tuple[Table, Labels]:
    """The features and labels of a source such as `sample:iris` or `synthetic:xor`."""
    if label not in (None, CLASS_COLUMN):
        raise FourfoldError(
            f'The class column of {source} is "{CLASS_COLUMN}", not "{label}". Leave out {option("label", label)}.'
        )
    if is_synthetic(source):
        return synthetic(source).draw()
    name = str(source).removeprefix(PREFIX)
    if name not in SAMPLES:
        raise FourfoldError(f'There is no sample "{name}". {suggestion(name, SAMPLES)}')
    from sklearn import datasets  # It is slow to import.

    loaders = (datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits)
    sample = loaders[SAMPLES.index(name)]()
    features = tuple(str(feature) for feature in sample.feature_names)
    classes = np.array([str(each) for each in sample.target_names])
    return Table(features, np.ascontiguousarray(sample.data, dtype=float)), classes[sample.target]
