"""Operating points, no call, unusual cases and single cases: `python -m tests.benchmarks.decisions [NAME ...]`."""

import sys
import timeit
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import fourfold as ff
from tests.benchmarks.real_tables import NARROW, WIDE, table
from tests.benchmarks.timing import SHARED, heading, row
from tests.simulations import sample

QUICK = ff.System.named("quick")


def on_fresh_rows(seed, system, apart, facts):
    """The specificity, the sensitivity, the share decided and the error among those, after a design on 300 rows."""
    generator = np.random.default_rng(seed)
    X, y, _ = sample(generator, 300, apart)
    new, truth, _ = sample(generator, 5000, apart)
    decided = ff.System.named(system).fit(X, y, positive=1, seed=seed, **facts).predict(new)
    called = np.not_equal(decided, None)
    wrong = np.count_nonzero(called & (decided != truth)) / max(called.sum(), 1)
    return np.mean(decided[truth == 0] == 0), np.mean(decided[truth == 1] == 1), called.mean(), wrong


def targets():
    heading("system", "runs", "asked for", "mean on fresh rows", "share decided", peers=())
    cases = [("specificity", 0.95, 0.8), ("sensitivity", 0.9, 0.8), ("abstain", 0.02, 1.5)]
    for system, runs in ("quick", 100), ("default", 40):
        for name, share, apart in cases:
            tasks = (delayed(on_fresh_rows)(seed, system, apart, {name: share}) for seed in range(runs))
            specificity, sensitivity, decided, error = np.mean(Parallel(-1)(tasks), axis=0)
            found = {"specificity": specificity, "sensitivity": sensitivity, "abstain": error}[name]
            row(system, runs, f"{name} {share:g}", f"{found:.1%}", f"{decided:.0%}")


def marked(name, system):
    data, splits = table(name)
    cells = data.problem.table
    statuses = [
        system.fit(cells.take(train), data.y[train], groups=False).assess(cells.take(test)).status
        for train, test in splits
    ]
    return np.mean(np.concatenate(statuses) == "unusual")


def unusual():
    heading("cases", "features", "marked unusual", peers=())
    for features, system in ("those of `quick`", QUICK), ("all", ff.System("all", None, "lda(shrinkage=0.5)")):
        shares = dict(
            zip(NARROW + WIDE, Parallel(-1)(delayed(marked)(name, system) for name in NARROW + WIDE), strict=True)
        )
        worst = max(shares, key=shares.get)
        row(
            "held-out rows of the 23 tables",
            features,
            f"{np.mean([*shares.values()]):.2%}; most {shares[worst]:.1%} ({worst})",
        )

    data, [(train, test), _] = table("satellite")
    recognizer = QUICK.fit(data.X[train], data.y[train], groups=False)
    shares = []
    for column in recognizer.support:
        broken = data.X[test].copy()
        broken[:, column] = 0
        shares.append(np.mean(recognizer.assess(broken).status == "unusual"))
    row(
        "satellite, with one chosen column zeroed",
        "those of `quick`",
        f"{np.mean(shares):.1%}; least {min(shares):.1%}",
    )

    data, [(train, test), *_] = table("prostate_ge")
    recognizer = QUICK.fit(data.X[train], data.y[train], groups=False, size=10)
    row(
        "prostate_ge, with its logarithms undone",
        "10",
        f"{np.mean(recognizer.assess(10 ** data.X[test]).status == 'unusual'):.1%}",
    )


def one_case():
    heading("rule, on 10 of 30 features", "a dict", "a Series", peers=("pandas",))
    data = ff.read_table("sample:breast_cancer")
    case = dict(zip(data.features, data.X[1].tolist(), strict=True))
    forms = case, pd.Series(case)
    for u in "lda", "logistic(tame=True)", "qda":
        recognizer = ff.System("forward(size=10)", "wilks", u).fit(data, calibrate=True)
        times = [min(timeit.repeat(partial(recognizer.predict, each), number=200)) / 200 for each in forms]
        row(u, *(f"{1e6 * time:.0f} µs" for time in times))


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit("This needs the tables of ../shared/data.")
    for section in targets, unusual, one_case:
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
