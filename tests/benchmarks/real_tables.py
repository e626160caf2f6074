"""The real tables of the benchmarks, with their splits."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

import fourfold as ff
from tests.benchmarks.timing import SHARED

NARROW = [
    *["chess", "german", "letter", "phoneme", "saheart", "spambase", "tic_tac_toe", "wisconsin", "dermatology"],
    *["spectfheart", "page_blocks", "car", "glass", "ionosphere", "sonar", "vehicle", "satellite", "pima", "madelon"],
]
WIDE = ["colon", "prostate_ge", "warpar10p", "lymphoma"]
TWO_CLASSES = [
    *["card_default", "compas", "framingham", "gallstones", "heloc", "horse_colic", "infarction"],
    *["marketing_campaign", "nasa_pc4", "online_shoppers", "polish_bankruptcy", "qsar_biodeg", "sick"],
]
MODERN = [
    *TWO_CLASSES,
    *["anneal", "authorship", "eucalyptus", "fetal_health", "mice_protein", "soybean", "steel_faults"],
    "student_dropout",
]
VERY_WIDE = [
    *["allaml", "arcene", "breast_gravier", "colon", "glioma", "leukaemia_bcrabl", "lung_gordon", "lymphoma"],
    *["methylation_tissue", "prostate_ge", "sarcoma_nakayama", "srbct_khan", "tumours_su", "yale"],
]


def table(name):
    """A table with its splits. One of over 1300 rows trains on 800 and tests on up to 3000, twice."""
    warnings.simplefilter("ignore")
    file = next(file for folder in ("bench", "data") for file in (SHARED / folder).rglob(f"{name}.csv*"))
    categorical = ["capillary_refill_time"] if name == "horse_colic" else None
    data = ff.read_table(file, groups=False, use_blanks=name in MODERN, categorical=categorical)
    rows = np.flatnonzero(np.bincount(data.y)[data.y] >= (10 if name in MODERN else 0))
    if len(rows) <= 1300:
        splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    elif name == "madelon":
        splitter = StratifiedShuffleSplit(1, train_size=2000, test_size=600, random_state=0)
    else:
        splitter = StratifiedShuffleSplit(2, train_size=800, test_size=min(3000, len(rows) - 800), random_state=0)
    return data, [(np.sort(rows[train]), np.sort(rows[test])) for train, test in splitter.split(rows, data.y[rows])]
