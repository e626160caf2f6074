"""The tables that need no file: the samples, which come with scikit-learn, and the synthetic ones."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fourfold.arrays import Labels
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, suggestion
from fourfold.io.synthetic import is_synthetic, synthetic
from fourfold.options import option

PREFIX = "sample:"
CLASS_COLUMN = "class"


class _Sample(NamedTuple):
    """A file of numbers, whose last column is the position of the class. It does not hold the names."""

    file: str
    features: tuple[str, ...]
    classes: tuple[str, ...]
    has_header: bool = True


_OF_A_WINE = (
    "alcohol",
    "malic_acid",
    "ash",
    "alcalinity_of_ash",
    "magnesium",
    "total_phenols",
    "flavanoids",
    "nonflavanoid_phenols",
    "proanthocyanins",
    "color_intensity",
    "hue",
    "od280/od315_of_diluted_wines",
    "proline",
)
_OF_A_NUCLEUS = (
    "radius",
    "texture",
    "perimeter",
    "area",
    "smoothness",
    "compactness",
    "concavity",
    "concave points",
    "symmetry",
    "fractal dimension",
)
_SAMPLES = {
    "iris": _Sample(
        "iris.csv",
        ("sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)"),
        ("setosa", "versicolor", "virginica"),
    ),
    "wine": _Sample("wine_data.csv", _OF_A_WINE, ("class_0", "class_1", "class_2")),
    "breast_cancer": _Sample(
        "breast_cancer.csv",
        tuple(form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _OF_A_NUCLEUS),
        ("malignant", "benign"),
    ),
    "digits": _Sample(
        "digits.csv.gz",
        tuple(f"pixel_{row}_{column}" for row in range(8) for column in range(8)),
        tuple("0123456789"),
        has_header=False,
    ),
}
SAMPLES = tuple(_SAMPLES)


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
    return _read(_SAMPLES[name])


def _read(sample: _Sample) -> tuple[Table, Labels]:
    """From scikit-learn's own file, because importing scikit-learn takes longer than many a fit."""
    package = find_spec("sklearn")
    assert package is not None
    assert package.origin is not None
    file = Path(package.origin).parent / "datasets" / "data" / sample.file
    cells = np.loadtxt(file, delimiter=",", skiprows=int(sample.has_header))
    labels = np.array(sample.classes)[cells[:, -1].astype(int)]
    return Table(sample.features, np.ascontiguousarray(cells[:, :-1])), labels
