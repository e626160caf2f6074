"""A few short rules that imitate a fuzzy relation, for a person to read."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from fourfold import Array, Mask, record
from fourfold_fuzzy.cover import Cover

MOST_RULES = 12
_MOST_CONDITIONS = 4
_LEAST_SHARE = 0.01

_Allowed: TypeAlias = dict[int, tuple[int, ...]]


@record("fourfold_fuzzy.ShortRule")
class ShortRule:
    """It holds for a row if, for each variable in `allowed`, the row's strongest set is one of those listed.

    That is a `share` of the rows. The relation gives them the class `label` to a mean `degree`, and ranks that class
    first for the part `agreement` of them.
    """

    allowed: _Allowed
    label: int
    degree: float
    share: float
    agreement: float


def short_rules(cover: Cover, X: Array, scores: Array, weights: Array) -> tuple[ShortRule, ...]:
    """The leaves of a small tree that is grown on the rows' strongest sets, to imitate their highest `scores`."""
    from sklearn.tree import DecisionTreeClassifier

    strongest = cover.strongest(X)
    decided = scores.argmax(axis=1)
    # A number is cut between neighbouring sets, and a category into one level and the rest.
    questions: list[tuple[int, int | None]] = []
    for variable, crisp in enumerate(cover.crisp):
        levels = range(cover.counts[variable]) if crisp else [None]
        questions += [(variable, level) for level in levels]
    answers = [strongest[:, each] if level is None else strongest[:, each] == level for each, level in questions]
    learner = DecisionTreeClassifier(
        max_leaf_nodes=MOST_RULES, max_depth=_MOST_CONDITIONS, min_weight_fraction_leaf=_LEAST_SHARE, random_state=0
    )
    tree = learner.fit(np.column_stack(answers), decided, sample_weight=weights).tree_

    def rule_of(allowed: _Allowed, rows: Mask) -> ShortRule:
        votes = np.bincount(decided[rows], weights[rows])
        label = int(votes.argmax())
        degree = float(np.average(scores[rows, label], weights=weights[rows]))
        return ShortRule(allowed, label, degree, float(votes.sum() / weights.sum()), float(votes[label] / votes.sum()))

    def leaves(node: int, allowed: _Allowed, rows: Mask) -> list[ShortRule]:
        if tree.children_left[node] < 0:
            return [rule_of(allowed, rows)]
        variable, level = questions[tree.feature[node]]
        sets = np.array(allowed.get(variable, range(cover.counts[variable])))
        left = sets <= tree.threshold[node] if level is None else sets != level
        rules = []
        for child, own in ((tree.children_left[node], sets[left]), (tree.children_right[node], sets[~left])):
            narrowed = allowed | {variable: tuple(own.tolist())}
            rules += leaves(child, narrowed, rows & np.isin(strongest[:, variable], own))
        if len({rule.label for rule in rules}) == 1:
            return [rule_of(allowed, rows)]
        return rules

    rules = leaves(0, {}, np.ones(len(X), dtype=bool))
    return tuple(sorted(rules, key=lambda rule: (rule.label, -rule.share)))


def summary_sentences(
    rules: Sequence[ShortRule], cover: Cover, total: int, names: Sequence[str], classes: Sequence[str]
) -> list[str]:
    """Where the sets lie, the short rules, and what they leave out of the `total` rules."""
    used = sorted({variable for rule in rules for variable in rule.allowed})
    lines = cover.legend(names, used)
    lines.append(f"A summary of the model's {total:,} rules. Read each value as the word that fits it best.")
    for rule in rules:
        conditions = " and ".join(cover.phrase(names, variable, sets) for variable, sets in rule.allowed.items())
        lines.append(
            f"{conditions or 'Any case'}: {classes[rule.label]}, {rule.degree:.2f} "
            f"({rule.share:.0%} of the rows; the model agrees on {_percent(rule.agreement)})"
        )
    agreement = sum(rule.share * rule.agreement for rule in rules)
    lines.append(
        f"The summary names the model's strongest class for {_percent(agreement)} of the training rows. "
        "Predictions come from all the rules, not from the summary."
    )
    if len(used) < len(cover.blocks):
        lines.append(f"It leaves out {len(cover.blocks) - len(used):,} of the model's {len(cover.blocks):,} features.")
    labels = {rule.label for rule in rules}
    if unnamed := [name for label, name in enumerate(classes) if label not in labels]:
        lines.append(f"It has no rule for: {', '.join(unnamed)}.")
    return lines


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(100 * share + 1e-9)}%"
