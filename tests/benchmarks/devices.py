"""Single-precision C on a Cortex-M4F. Run as `python -m tests.benchmarks.devices [sizes] [forests] [raw]`."""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold

import fourfold as ff
from tests.benchmarks.real_tables import MODERN, table
from tests.benchmarks.timing import SHARED, heading, row
from tests.export.cortex import Board

RULES = [
    *["additive", "lda", "gaussian(0.5, 0.1)", "naive_bayes", "logistic(tame=True)", "minimum_distance", "network"],
    *["boosted_trees(rounds=30, leaves=8)", "boosted_trees(rounds=4, leaves=4)", "dichotomy_tree", "sequential"],
    *["kda(laplace, landmarks=50)", "kda(landmarks=30)", "average(additive, boosted_trees(rounds=9), weights=[1, 1])"],
]
TABLES = ["fetal_health", "online_shoppers", "qsar_biodeg", "satellite", "steel_faults"]
COUNTED = 100


def watch():
    file = SHARED / "bench/signals/watch_raw.csv.gz"
    return ff.read_table(file, window=128, step=128, recording="recording", groups="subject")


def assorted_models(count, seed):
    """Rules, tables, sizes and ways to decide, drawn at random. Every fifth takes raw cases."""
    generator = np.random.default_rng(seed)
    for number in range(count):
        rule = str(generator.choice(RULES))
        size = int(generator.choice([1, 2, 3, 4, 6, 8, 12, 20]))
        wishes = [{}, {}, {"calibrate": True}, {"loss": "balanced"}, {"abstain": 0.1}, {"staged": True}]
        facts = wishes[generator.integers(len(wishes))]
        receptor = None
        if number % 5:
            data, _ = table(str(generator.choice(MODERN)))
            cases = [data.take(np.sort(generator.permutation(len(data))[:500]))]
        else:
            receptor = str(generator.choice(["signals(filters=30, shapes=150)", "signals", "spectrum", "images"]))
            shape = (1, 144) if receptor == "images" else (generator.choice([1, 3]), generator.choice([40, 128]))
            X = generator.normal(size=(90, *shape)) + 3
            cases = [X, np.arange(90) % 3]
            facts = facts | ({"image": (12, 12)} if receptor == "images" else {})
            cases[0] = X.reshape(90, 12, 12) if receptor == "images" else X
        try:
            yield ff.System(f"forward(size={size})", "wilks", rule, robust=True, receptor=receptor).fit(*cases, **facts)
        except ff.FourfoldError:
            continue


def sizes(folder):
    heading("models", "estimate over flash: least", "median", "most", "stated over used stack: least", peers=())
    ratios = []
    failed = 0
    for recognizer in assorted_models(150, seed=1):
        try:
            text = recognizer.export("c", precision="single")
        except ff.FourfoldError as error:
            print(f"Refused, with {recognizer.features} and {len(recognizer.stages)} stages: {error}", file=sys.stderr)
            continue
        board = Board(text, folder)
        failed += board.call("fourfold_self_test") != 0
        stated = int(text.partition(" bytes of stack")[0].rpartition(" ")[2].replace(",", ""))
        ratios.append((recognizer.flash / board.flash, stated / board.stack))
    flash, stack = np.transpose(ratios)
    row(len(ratios), *(f"{each:.2f}" for each in (flash.min(), np.median(flash), flash.max(), stack.min())))
    print(f"\nThe self test failed for {failed}.")


def on_board(text, function, X, folder, second=0):
    """The decisions, the flash, and the mean instructions of a case."""
    board = Board(text, folder)
    decided = np.array([board.call(function, each.tobytes(), second) for each in X])
    board.count_instructions()
    for each in X[:COUNTED]:
        board.call(function, each.tobytes(), second)
    return decided, board.flash, board.instructions / COUNTED


def its_forest(X, y, new, folder):
    """emlearn at its best: inline trees on 16-bit features, without probabilities. Also the splits of a case."""
    with np.errstate():  # Importing it makes NumPy raise errors.
        import emlearn

    centre = np.median(X, axis=0)
    scale = 16000 / np.maximum(np.abs(X - centre).max(axis=0), 1e-12)
    whole, new = (np.clip((each - centre) * scale, -32000, 32000).astype(np.int16) for each in (X, new))
    forest = RandomForestClassifier(10, max_depth=8, random_state=0).fit(whole, y)
    text = emlearn.convert(forest, method="inline", dtype="int16_t").save(name="its", include_proba=False)
    splits = forest.decision_path(new[:COUNTED])[0].sum() / COUNTED - 10
    return *on_board(text, "its_predict", new, folder, second=X.shape[1]), splits


def splits_visited(trees, X):
    count = 0
    for case in X:
        for node in trees.roots:
            while (feature := trees.features[node]) >= 0:
                node = trees.children[node] + (case[trees.inputs[feature][0][0]] > trees.thresholds[node])
                count += 1
    return count / len(X)


def one_split(data, train, test, folder):
    """Both get the encoded features that the default chooses within 16K."""
    y, truth = data.y[train], data.y[test]
    received = data.problem.table.received
    sides = [data.take(rows) if received is None else received.cases.samples(128)[rows] for rows in (train, test)]
    labelled = [sides[0]] if received is None else [sides[0], y]
    schema = ff.System().fit(*labelled, flash="16K", groups=False if received is None else data.groups[train]).schema
    X, new = (np.nan_to_num(schema.read(side).encoded) for side in sides)
    decided, flash, instructions, splits = its_forest(X, y, new, folder)
    figures = [np.mean(decided != truth), flash, instructions]

    def ours(recognizer):
        cases = new[:, recognizer.support].astype(np.float32, order="C")
        return on_board(recognizer.export("c", precision="single"), "predict", cases, folder)

    for limit in (flash, flash // 2):
        try:
            decided, *own = ours(ff.System().fit(X, y, groups=False, flash=limit))
        except ff.FourfoldError:
            figures += [np.nan] * 3
            continue
        figures += [np.mean(decided != truth), *own]
    trees = ff.System("all", None, "boosted_trees").fit(X, y, groups=False)
    return [*figures, instructions / splits, ours(trees)[2] / splits_visited(trees.rule, new[:COUNTED])]


def forests(folder):
    columns = "emlearn", "within its flash", "within half", "instructions for a split: emlearn", "`boosted_trees`"
    heading("table", *columns, peers=("emlearn",))
    for name in ("watch_raw", *TABLES):
        if name == "watch_raw":
            data = watch()
            splits = GroupKFold(5).split(data.y, groups=data.groups)
        else:
            data, splits = table(name)
        means = np.mean([one_split(data, train, test, folder) for train, test in splits], axis=0)
        cells = [f"{error:.1%}, {flash / 1024:.1f} KB, {count:,.0f}" for error, flash, count in means[:9].reshape(3, 3)]
        row(name, *cells, *(f"{each:.1f}" for each in means[9:]))


def raw(folder):
    heading("error", "features", "estimate", "flash", "stack", "instructions", "changed decisions", peers=())
    data = watch()
    finding = ff.study(ff.System(), data, flash="16K", repeats=1, checks=False, jobs=-1)
    recognizer = finding.recognizer
    samples = data.problem.table.received.cases.samples(128)
    channels = [recognizer.schema.reception.shape.channels.index(each) for each in recognizer.channels]
    X = samples[:, channels].reshape(len(samples), -1).astype(np.float32)
    text = recognizer.export("c", precision="single")
    decided, flash, instructions = on_board(text, "predict", X, folder)
    board = Board(text, folder)
    board.call("fourfold_assess", X[0].tobytes())
    changed = f"{np.sum(recognizer.classes[decided] != recognizer.predict(data))} of {len(X)}"
    counts = len(recognizer.features), recognizer.flash, flash, board.stack, round(instructions)
    row(f"{finding.result.error:.1%}", *(f"{each:,}" for each in counts), changed)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"sizes": sizes, "forests": forests, "raw": raw}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
