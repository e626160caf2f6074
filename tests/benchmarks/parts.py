"""Each part's growth at ten times the rows, and the columns: `python -m tests.benchmarks.parts [NAME]`.

A search chooses 4 features by wilks, a criterion serves forward to 4, and a discriminant fits all and decides them.
"""

import warnings

import fourfold as ff
from fourfold.registry import registry
from fourfold.slots import SLOTS
from tests.benchmarks.scale import extra_bytes, synthetic
from tests.benchmarks.timing import heading, row, seconds, shown, wanted

SHAPES = [(1000, 20), (10_000, 20), (1000, 200)]
TEXTS = {
    "budget": "budget(4)",
    "all": "all",
    "stepwise": "stepwise",
    "canonical": "canonical",
    "exhaustive": "exhaustive(size=2)",
}


def work(slot, name, shape):
    (X, y), slots = synthetic(*shape), {"extraction": "forward(size=4)", "discriminant": "lda", slot: name}
    costs = {"costs": [1] * shape[1]} if name in ("budget", "expenses") else {}
    if slot == "extraction":
        system = ff.System(**slots | {slot: TEXTS.get(name, name)})
        system = system if name in TEXTS else system.sized(4)
    else:
        system = ff.System(
            **slots
            | {
                "extraction": {"feature_criterion": "forward(size=4)", "discriminant": "all"}.get(
                    slot, "forward(max_size=4)"
                )
            }
        )
    return lambda: system.fit(X, y, **costs).predict(X)


def measure(slot, name):
    work(slot, name, SHAPES[0])()
    times = [seconds(work(slot, name, shape), 0.3)[0] for shape in SHAPES]
    memory = [extra_bytes(work(slot, name, shape)) for shape in SHAPES]
    grown = [f"{each[at] / each[0]:.1f}x" for at in (1, 2) for each in (times, memory)]
    row(f"{SLOTS[slot].letter} `{name}`", shown(times[0]), *grown)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    heading("part", "at 1000 x 20", "rows: time", "memory", "columns: time", "memory", peers=())
    for slot in SLOTS:
        for offer in registry().offers[slot]:
            if offer.source == "fourfold" and wanted(offer.name):
                measure(slot, offer.name)
