"""The first estimate of a run against the time that it then took: `python -m tests.benchmarks.waiting`.

Each run has a process of its own, so that it imports and loads what a command would. `--cpu` counts CPU time, for a
machine that is busy with other work. Further arguments name tables, on which the default system then runs.
"""

import json
import subprocess
import sys
import time
import warnings

import fourfold as ff
from fourfold import progress
from tests.benchmarks.timing import SHARED, heading, row, shown

RUNS = [
    ("sonar.csv", "default", {}),
    ("suite/german.csv.gz", "default", {}),
    ("suite/prostate_ge.csv.gz", "default", {"repeats": 1}),
    ("madelon.csv.gz", "quick", {}),
    ("glass.csv", "exhaustive, wrapper, knn", {"repeats": 1}),
]


def system_of(text):
    if text == "default":
        return ff.System()
    return ff.System(*text.split(", ")) if "," in text else ff.System.named(text)


def measure(file, system, keywords, cpu):
    """When the first estimate came, the seconds that it gave, and when the folds and then the checks were done."""
    clock = time.process_time if cpu else time.monotonic
    data = ff.read_table(SHARED / "data" / file)
    began = clock()
    first = []
    folds_done = []

    def show(status):
        if status.stage is not None and not folds_done:
            folds_done.append(clock() - began)
        if status.stage is None and status.left is not None and not first:
            first.extend([clock() - began, status.left])

    with warnings.catch_warnings(action="ignore"), progress.watching(show, clock=clock):
        ff.study(system_of(system), data, **keywords)
    return first, folds_done[0], clock() - began


def main(arguments):
    cpu = "--cpu" in arguments
    names = [each for each in arguments if each != "--cpu"]
    runs = [(name, "default", {}) for name in names] or RUNS
    heading("table", "system", "first estimate after", "it says", "it then takes", "ratio", "the checks add", peers=())
    for run in runs:
        command = [sys.executable, "-m", "tests.benchmarks.waiting", "--one", json.dumps([*run, cpu])]
        first, folds_done, ended = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        table = run[0].rpartition("/")[2].partition(".")[0]
        if first:
            said, left = first
            took = folds_done - said
            row(table, run[1], shown(said), shown(left), shown(took), f"{left / took:.2f}", shown(ended - folds_done))
        else:
            row(table, run[1], "none", "", shown(folds_done), "", shown(ended - folds_done))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(*json.loads(sys.argv[2]))))
    else:
        main(sys.argv[1:])
