"""The sample tables: scikit-learn's copies, read from its files because importing it takes a second."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fourfold.arrays import Labels
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, suggestion

PREFIX = "sample:"
CLASS_COLUMN = "class"

_IRIS = tuple(f"{part} {extent} (cm)" for part in ("sepal", "petal") for extent in ("length", "width"))
_WINE = (
    *("alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids"),
    *("nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue", "od280/od315_of_diluted_wines", "proline"),
)
_NUCLEUS = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points"),
    *("symmetry", "fractal dimension"),
)
_BREAST_CANCER = tuple(form.format(trait) for form in ("mean {}", "{} error", "worst {}") for trait in _NUCLEUS)
_DIGITS = tuple(f"pixel_{row}_{column}" for row in range(8) for column in range(8))

SAMPLES = {
    "iris": ("iris.csv", _IRIS),
    "wine": ("wine_data.csv", _WINE),
    "breast_cancer": ("breast_cancer.csv", _BREAST_CANCER),
    "digits": ("digits.csv.gz", _DIGITS),
}


def is_sample(source: object) -> bool:
    return str(source).startswith(PREFIX)


def read_sample(source: object, label: str | None = None) -> tuple[Table, Labels]:
    """The features and labels of a source such as `sample:iris`."""
    name = str(source).removeprefix(PREFIX)
    if name not in SAMPLES:
        raise FourfoldError(f'There is no sample "{name}". {suggestion(name, SAMPLES)}')
    if label not in (None, CLASS_COLUMN):
        raise FourfoldError(f'The class column of {source} is "{CLASS_COLUMN}", not "{label}". Leave out --class.')
    file, features = SAMPLES[name]
    package = find_spec("sklearn")
    if package is None or package.origin is None:
        raise FourfoldError("The samples come with scikit-learn, which is not installed.")
    path = Path(package.origin).parent / "datasets" / "data" / file
    if name == "digits":
        cells, classes = np.loadtxt(path, delimiter=","), list("0123456789")
    else:
        # The first line holds the table's shape and then the names of the classes.
        heading, *rows = path.read_text(encoding="utf-8").splitlines()
        cells, classes = np.loadtxt(rows, delimiter=","), heading.split(",")[2:]
    return Table(features, np.ascontiguousarray(cells[:, :-1])), np.array(classes)[cells[:, -1].astype(np.intp)]
