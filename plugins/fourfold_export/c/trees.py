"""Sums of trees, packed to four bytes for a split.

Each input is first replaced by its rank among the thresholds that it is compared with. A split holds an input, what
makes its rank overflow if it is above the threshold, and the two ways on. The overflow picks one without a branch. A
way is the number of a split of that tree or, past those, of a leaf.
"""

import itertools
from collections import defaultdict
from typing import NamedTuple

from fourfold.export import Choice, Expression
from fourfold_export.c.lowering import TreeSums
from fourfold_export.c.source import Source, whole_type

_RANKS = """\
{node_type} ranks[{width}]; /* For each input: with a missing value ranked lowest, and with it ranked highest. */
const {in_flash} {real} *cuts = {cuts};
const {in_flash} {node_type} *tree = {nodes};
const {in_flash} {size_type} *size = {sizes};
const {in_flash} {real} *leaves = {leaves};
for (int i = 0; i < {inputs}; i++) {{
    {real} value = {value};
    unsigned count = {counts}[i], low = 0, high = count;
    while (low < high) {{
        unsigned middle = (low + high) / 2;
        if (cuts[middle] < value) low = middle + 1; else high = middle;
    }}
    ranks[2 * i] = ({node_type}) low;
    ranks[2 * i + 1] = ({node_type}) (value == value ? low : count);
    cuts += count;
}}
const {node_type} *volatile held = ranks, *rank = held; /* So the compiler keeps its address in a register. */
for (int i = 0; i < {groups}; i++) {{
    {real} sum = 0;
    const {in_flash} {size_type} *end = size + {counts_of_trees}[i];
    do {{
        unsigned splits = *size++, way = 0;
        do {{
            const {in_flash} {node_type} *split = tree + 4 * way;
            way = (split + ((rank[split[0]] + ({wide}) split[1]) >> {bits}))[2];
        }} while (way < splits);
        sum += leaves[way - splits];
        tree += 4 * splits;
        leaves += splits + 1;
    }} while (size != end);
    {output} = sum;
}}"""


def tree_sums(step: TreeSums, output: str, source: Source) -> str:
    inputs = step.inputs or (0.0,)
    trees = [_flattened(tree, inputs[0]) for tree in itertools.chain(*step.groups.values())]
    thresholds: dict[Expression, set[float]] = defaultdict(set)
    for split in itertools.chain(*(splits for splits, _ in trees)):
        thresholds[split.tested].add(split.threshold)
    cuts = {each: sorted(thresholds[each]) for each in inputs}
    places = {each: 2 * place for place, each in enumerate(inputs)}
    ranks = {each: {cut: rank for rank, cut in enumerate(own)} for each, own in cuts.items()}
    sizes = [len(splits) for splits, _ in trees]
    node_type, size = whole_type(max(2 * len(inputs), 2 * max(sizes), *map(len, cuts.values())))
    nodes = [
        number
        for split in itertools.chain(*(splits for splits, _ in trees))
        for number in (
            places[split.tested] + split.missing_is_high,
            256**size - 1 - ranks[split.tested][split.threshold],
            *split.ways,
        )
    ]
    source.spare_bytes = max(source.spare_bytes, 2 * len(inputs) * size)
    size_table, size_type = source.wholes(sizes)
    return _RANKS.format(
        in_flash=source.in_flash,
        real=source.real,
        node_type=node_type,
        size_type=size_type,
        wide="unsigned" if size == 1 else "unsigned long long",
        bits=8 * size,
        width=2 * len(inputs),
        inputs=len(inputs),
        value=source.entry(inputs),
        cuts=source.reals(itertools.chain(*cuts.values())),
        counts=source.wholes(list(map(len, cuts.values())))[0],
        nodes=source.wholes(nodes)[0],
        sizes=size_table,
        leaves=source.reals(leaf for _, leaves in trees for leaf in leaves),
        groups=len(step.groups),
        counts_of_trees=source.wholes(list(map(len, step.groups.values())))[0],
        output=output,
    )


class _Split(NamedTuple):
    tested: Expression
    threshold: float
    missing_is_high: bool
    ways: list[int]


def _flattened(tree: Expression, anything: Expression) -> tuple[list[_Split], list[float]]:
    """Its splits and its leaves. A tree that is only a leaf gets a split that tests `anything`."""
    nodes = [tree if isinstance(tree, Choice) else Choice(anything, "<=", 0.0, tree, tree)]
    splits = []
    leaves: list[float] = []
    for node in nodes:  # The list grows as it is read.
        assert isinstance(node.right, float)
        at_most = node.relation == "<="  # A missing value fails either comparison.
        ways = []
        for side in (node.then, node.otherwise) if at_most else (node.otherwise, node.then):
            if isinstance(side, Choice):
                ways.append(len(nodes))
                nodes.append(side)
            else:
                assert isinstance(side, float)
                ways.append(~len(leaves))
                leaves.append(side)
        splits.append(_Split(node.left, node.right, at_most, ways))
    for split in splits:
        split.ways[:] = [way if way >= 0 else len(splits) + ~way for way in split.ways]
    return splits, leaves
