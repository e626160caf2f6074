"""Sums of trees, packed to three bytes for a split.

Each input is first replaced by its rank among the thresholds that it is compared with. A split then holds an input, a
rank, and the number of leaves on its lower side, which says how far to skip for the other. A tree starts with its
number of splits.
"""

import itertools
from collections import defaultdict

from fourfold.export import Choice, Expression
from fourfold_export.c.lowering import TreeSums
from fourfold_export.c.source import Source, whole_type

_RANKS = """\
{rank_type} ranks[{width}]; /* For each input: with a missing value ranked lowest, and with it ranked highest. */
const {in_flash} {real} *cuts = {cuts};
const {in_flash} {node_type} *next = {nodes};
const {in_flash} {real} *leaves = {leaves};
for (int i = 0; i < {inputs}; i++) {{
    {real} value = {value};
    unsigned count = {counts}[i], low = 0, high = count;
    while (low < high) {{
        unsigned middle = (low + high) / 2;
        if (cuts[middle] < value) low = middle + 1; else high = middle;
    }}
    ranks[2 * i] = ({rank_type}) low;
    ranks[2 * i + 1] = ({rank_type}) (value == value ? low : count);
    cuts += count;
}}
for (int i = 0; i < {groups}; i++) {{
    {real} sum = 0;
    for (unsigned trees = {sizes}[i]; trees; trees--) {{
        unsigned splits = *next++;
        const {in_flash} {node_type} *split = next;
        const {in_flash} {real} *leaf = leaves;
        next += 3 * splits;
        leaves += splits + 1;
        while (splits) {{
            unsigned lower = split[2];
            if (ranks[split[0]] > split[1]) {{
                split += 3 * lower;
                leaf += lower;
                splits -= lower;
            }} else {{
                split += 3;
                splits = lower - 1;
            }}
        }}
        sum += *leaf;
    }}
    {output} = sum;
}}"""


def tree_sums(step: TreeSums, output: str, source: Source) -> str:
    trees = [_flattened(tree) for tree in itertools.chain(*step.groups.values())]
    thresholds: dict[Expression, set[float]] = defaultdict(set)
    for split, _ in itertools.chain(*(splits for splits, _ in trees)):
        assert isinstance(split.right, float)
        thresholds[split.left].add(split.right)
    inputs = step.inputs or (0.0,)
    cuts = [sorted(thresholds[each]) for each in inputs]
    codes = {
        (each, cut): (2 * place, rank)
        for place, (each, own) in enumerate(zip(inputs, cuts, strict=True))
        for rank, cut in enumerate(own)
    }
    nodes = []
    for splits, _ in trees:
        nodes.append(len(splits))
        for split, lower in splits:
            place, rank = codes[split.left, split.right]  # type: ignore[index]
            nodes += [place + (split.relation == "<="), rank, lower]  # A missing value fails either comparison.
    table, node_type = source.wholes(nodes)
    rank_type, size = whole_type(max(map(len, cuts)))
    source.spare_bytes = max(source.spare_bytes, 2 * len(inputs) * size)
    return _RANKS.format(
        in_flash=source.in_flash,
        real=source.real,
        rank_type=rank_type,
        node_type=node_type,
        width=2 * len(inputs),
        inputs=len(inputs),
        value=source.entry(inputs),
        cuts=source.reals(itertools.chain(*cuts)),
        counts=source.wholes(list(map(len, cuts)))[0],
        nodes=table,
        leaves=source.reals(leaf for _, leaves in trees for leaf in leaves),
        groups=len(step.groups),
        sizes=source.wholes(list(map(len, step.groups.values())))[0],
        output=output,
    )


def _flattened(tree: Expression) -> tuple[list[tuple[Choice, int]], list[float]]:
    """Its splits, each with the number of leaves on its lower side, and its leaves. The lower side comes first."""
    if not isinstance(tree, Choice):
        assert isinstance(tree, float)
        return [], [tree]
    sides = (tree.then, tree.otherwise) if tree.relation == "<=" else (tree.otherwise, tree.then)
    (lower_splits, lower_leaves), (upper_splits, upper_leaves) = map(_flattened, sides)
    return [(tree, len(lower_leaves)), *lower_splits, *upper_splits], lower_leaves + upper_leaves
