"""What measuring in stages saves, with the default system: `python -m tests.benchmarks.stages`."""

import numpy as np
from joblib import Parallel, delayed

import fourfold as ff
from fourfold.evaluation.fold_result import run_fold
from tests.benchmarks.real_tables import NARROW, table


def figures(name):
    """The measurements chosen, the share of them that a case takes, and the errors with all of them and in stages."""
    data, splits = table(name)
    data = data.with_facts(staged=True)
    each = []
    for train, test in splits:
        trial = run_fold(ff.System(), data, train, test)
        errors = [np.mean(one.decisions != data.y[test]) for one in (trial.unstaged, trial)]
        each.append([len(trial.features), trial.measured.mean() / len(trial.features), *errors])
    return np.mean(each, axis=0)


def main():
    rows = Parallel(n_jobs=-1)(delayed(figures)(name) for name in NARROW)
    print("| table | chosen | taken by a case | error with all chosen | error in stages |\n|---|---|---|---|---|")
    for name, (chosen, share, whole, staged) in zip([*NARROW, "**mean**"], [*rows, np.mean(rows, axis=0)], strict=True):
        print(f"| {name} | {chosen:.1f} | {share:.0%} | {whole:.1%} | {staged:.1%} |")


if __name__ == "__main__":
    main()
