"""How often a whole comparison makes any false claim. Run it with `python -m tests.benchmarks.claims`."""

import numpy as np

from tests.simulations import false_claims

FIELDS = {
    "10 equal": [0.2] * 10,
    "2 equal": [0.2] * 2,
    "10 no better than the baseline": [0.5] * 10,
    "one best, 2 equal far behind": [0.05, 0.2, 0.2],
}


def main():
    print("| systems | tables | tested on | runs | a false difference | a false bound | either |")
    for tables, runs in ((1, 500), (30, 100)):
        for name, errors in FIELDS.items():
            for folds, method in ((5, "folds"), (1, "a test table"))[: 2 if tables == 1 else 1]:
                rates = np.mean([false_claims(seed, errors, tables, folds=folds) for seed in range(runs)], axis=0)
                cells = [name, str(tables), method, str(runs), *(f"{rate:.1%}" for rate in rates)]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
