"""The receptors on real recordings and images. `python -m tests.benchmarks.receptors [signals] [others] [speed]`"""

import sys
import warnings

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import gmean

import fourfold as ff
from tests.benchmarks.kernel import optdigits
from tests.benchmarks.timing import SHARED, compiled_seconds, heading, row, shown

SETS = [
    *["CricketX", "Strawberry", "Beef", "Coffee", "ECG200", "ECGFiveDays", "Ham", "Lightning7", "Meat", "MoteStrain"],
    *["OliveOil", "PowerCons", "SonyAIBORobotSurface1", "TwoLeadECG", "Wine"],
]


def side(name, which):
    rows = np.loadtxt(SHARED / f"bench/signals/{name}_{which}.tsv.gz")
    return rows[:, None, 1:], rows[:, 0].astype(int)


def rated(name):
    """The share right with 22 features, at the chosen size and with all the candidates; and that size."""
    warnings.simplefilter("ignore")
    data = ff.Dataset(*side(name, "TRAIN"), groups=False)
    new, truth = side(name, "TEST")
    wide = ff.System("all", None, "gaussian(pooling=1, shrinkage=0.4)")
    models = ff.System().fit(data, size=22), ff.System().fit(data), wide.fit(data)
    return *(np.mean(each.predict(new) == truth) for each in models), len(models[1].features)


def signals():
    heading("set", "22 features", "the default's size", "that size", "all the candidates")
    found = dict(zip(SETS, Parallel(-1, batch_size=1)(map(delayed(rated), SETS)), strict=True))
    found = dict(sorted(found.items()))
    figures = np.array(list(found.values()))
    found["mean, and the median size"] = *figures[:, :3].mean(axis=0), np.median(figures[:, 3])
    for name, (fixed, chosen, every, size) in found.items():
        row(name, f"{fixed:.1%}", f"{chosen:.1%}", f"{size:.0f}", f"{every:.1%}")


def others():
    heading("work", "wrong")
    X, y, new, truth = optdigits(SHARED)
    digits = ff.System().fit(X, y, image=(32, 32), size=32, jobs=-1)
    row("digits, 32 features", f"{np.mean(digits.predict(new) != truth):.1%}")
    file = SHARED / "bench/signals/watch_raw.csv.gz"
    watch = ff.read_table(file, window=128, step=128, recording="recording", groups="subject")
    row("watch, 16 features", f"{ff.evaluate(ff.System(), watch, size=16, repeats=1, checks=False, jobs=-1).error:.1%}")


def speed():
    from aeon.classification.convolution_based import MiniRocketClassifier

    heading("set", "one case", "MiniRocket's", "one design", "MiniRocket's fit", peers=("aeon",))
    times = []
    for name in ("ECG200", "Lightning7", "PowerCons", "Ham"):
        X, y = side(name, "TRAIN")
        fit, ours = compiled_seconds(lambda: ff.System().fit(X, y, size=22, groups=False), patience=0)  # noqa: B023
        peers_fit, peer = compiled_seconds(lambda: MiniRocketClassifier().fit(X, y), patience=0)  # noqa: B023
        one = [compiled_seconds(lambda: each.predict(X[:1]), patience=0.1)[0] for each in (ours, peer)]  # noqa: B023
        times.append([*one, fit, peers_fit])
        row(name, *map(shown, times[-1]))
    row("geometric mean", *map(shown, gmean(times)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"signals": signals, "others": others, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
