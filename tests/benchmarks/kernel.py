"""kda's tuning against a grid search, its digits, and its memory: `python -m tests.benchmarks.kernel`.

Name any of tuning, digits and memory to run only those. Both sides tune 8 widths x 10 ridges on 1000 of scikit-learn's
digits, by squared residuals, and refit the best. kda leaves out each row in turn, and GridSearchCV has 5 folds. The
peer is timed as people write it, and with each width's kernel computed once beforehand.
"""

import gzip
import subprocess
import sys

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import minmax_scale

import fourfold as ff
from fourfold_fisher import Kda
from tests.benchmarks.timing import SHARED, compiled_seconds, heading, row, seconds, shown, table

WIDTHS, RIDGES = np.geomspace(0.8, 6.4, 8), np.geomspace(1e-4, 3, 10)
LARGE = """
import resource, sys, time
import numpy as np
import fourfold as ff

X = np.random.default_rng(0).normal(size=(60_000, 20))
y = np.digitize((X[:, :3] ** 2).sum(axis=1), [1.5, 3.5])
began = time.perf_counter()
recognizer = ff.System("all", None, "kda").fit(X[:50_000], y[:50_000])
took, wrong = time.perf_counter() - began, recognizer.predict(X) != y
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(took, peak, wrong[50_000:].mean())
"""


def optdigits(shared):
    """Records 1 to 500 to train on, and 1001 to 1500 to test on."""
    records = np.array(gzip.decompress((shared / "data/optdigits-tra.txt.gz").read_bytes()).split()).reshape(-1, 33)
    X, y = (
        np.frombuffer(b"".join(records[:, :32].ravel()), np.uint8).reshape(-1, 1024) - 48.0,
        records[:, 32].astype(int),
    )
    return X[:500], y[:500], X[1000:1500], y[1000:1500]


def ours(X, y):
    return ff.System("all", None, Kda(sigma=WIDTHS, ridge=RIDGES)).fit(X, y).rule.kernel.sigma


def theirs(X, Y):
    grid = {"gamma": 0.5 / WIDTHS**2, "alpha": RIDGES}
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid, scoring="neg_mean_squared_error").fit(X, Y)
    return (2 * search.best_params_["gamma"]) ** -0.5


def theirs_precomputed(X, Y):
    search = GridSearchCV(
        KernelRidge(kernel="precomputed"), {"alpha": RIDGES}, scoring="neg_mean_squared_error", refit=False
    )
    found = [(search.fit(rbf_kernel(X, gamma=0.5 / w**2), Y).best_score_, w, search.best_params_) for w in WIDTHS]
    _, width, settings = max(found)
    KernelRidge(kernel="rbf", gamma=0.5 / width**2, **settings).fit(X, Y)
    return width


if __name__ == "__main__":
    named = set(sys.argv[1:]) or {"tuning", "digits", "memory"}
    if "tuning" in named:
        X, y = (each[:1000] for each in table("digits"))
        time, width = compiled_seconds(lambda: ours(X, y))
        heading("the peer's kernel", "Fourfold", "GridSearchCV", "ratio", "widths picked")
        for kernel, peer in (("rbf", theirs), ("precomputed", theirs_precomputed)):
            their_time, their_width = seconds(lambda peer=peer: peer(minmax_scale(X), np.eye(10)[y] - 0.1))
            row(kernel, shown(time), shown(their_time), f"{their_time / time:.1f}x", f"{width:.2f}, {their_width:.2f}")
    if "digits" in named and SHARED.is_dir():
        X, y, new, truth = optdigits(SHARED)
        heading("optdigits", "right of 500")
        for u in ("kda", "kda(sigma=6.22, ridge=1e-4)", "kda(sigma=2, ridge=1e-4)"):
            row(u, (ff.System("all", None, u).fit(X, y).predict(new) == truth).sum())
    if "memory" in named:
        took, peak, error = map(float, subprocess.check_output([sys.executable, "-c", LARGE]).split())
        heading("rows x columns", "fit", "peak memory", "error")
        row("50,000 x 20", shown(took), f"{peak / 1e9:.2f} GB", f"{error:.1%}")
