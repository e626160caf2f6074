"""What the fuzzy classifier learns: one relation, or one for each of several groups of features."""

from collections.abc import Sequence

import numpy as np

from fourfold import Array, Indices, record
from fourfold.numerics import row_blocks, softmax
from fourfold_fuzzy.cover import Cover, Firing
from fourfold_fuzzy.groups import MOST_FIRING
from fourfold_fuzzy.summary import ShortRule, summary_sentences

MOST_LISTED = 25
"""Up to this many rules are printed in full."""
_SMOOTHING = 0.01
"""Added to outputs before they are multiplied, so that none has a veto."""


class _ByMembership:
    """A rule that decides for the class of the greatest membership."""

    cover: Cover
    priors: Array

    def memberships(self, X: Array) -> Array:
        raise NotImplementedError

    def scores(self, X: Array) -> Array:
        """The memberships, with a trace of the priors to settle ties."""
        return self.memberships(X).round(9) + 1e-6 * self.priors

    def probabilities(self, X: Array) -> Array:
        scores = self.scores(X)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))

    def word_values(self) -> dict[str, dict[str, float]]:
        """A new case may give the word of a set in place of a number."""
        return self.cover.word_values()


@record("fourfold_fuzzy.FuzzyRule")
class FuzzyRule(_ByMembership):
    """`singles` is the relation of every feature's own sets. `relation` is that of the `cells` of the grid that were
    seen, with a total activation of `support`; an older model of many features has none. `share` of the rows taught it.
    `summary` is what is printed in place of the rules, if they are many.
    """

    cover: Cover
    kind: int
    priors: Array
    singles: Array
    cells: Indices
    relation: Array
    support: Array
    share: float
    summary: tuple[ShortRule, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        grid = f"The fuzzy relation has {len(self.cells):,} rules, one for each cell that the training rows reach."
        singly = "With so many features, each has its own fuzzy rules, and their outputs are multiplied."
        return _with_sampling(grid if len(self.cells) else singly, self.share)

    def memberships(self, X: Array) -> Array:
        """Rows x classes, each from 0 to 1. From a recognizer: `rule.memberships(recognizer.transform(cases))`."""
        outputs = np.empty((len(X), len(self.priors)))
        on_grid = len(self.cells) > 0
        for rows in row_blocks(len(X), MOST_FIRING if on_grid else X.shape[1] * len(self.priors)):
            outputs[rows] = self._jointly(X[rows]) if on_grid else self._singly(X[rows])
        return outputs

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Where the sets peak, then the summary, or else the rules that the most rows activate."""
        if self.summary:
            return summary_sentences(self.summary, self.cover, len(self.cells), names, classes)
        lines = self.cover.legend(names, range(len(self.cover.blocks)))
        rules = self.all_rules(names, classes)
        if not len(self.cells):
            lines.append("Each feature gives each class a degree by these rules. Multiply them, and the class's prior.")
            return lines + rules
        lines += rules[:MOST_LISTED]
        if len(rules) > MOST_LISTED:
            share = np.sort(self.support)[:-MOST_LISTED].sum() / self.support.sum()
            lines.append(f"Rarer rules, not shown: {len(rules) - MOST_LISTED:,}, with {share:.1%} of the activation.")
        return lines

    def all_rules(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Every rule with its strongest classes, those that the most rows activate first."""
        phrases = self.cover.phrases(names)
        if not len(self.cells):
            return [f"{phrase}: {_verdict(each, classes)}" for phrase, each in zip(phrases, self.singles, strict=True)]
        order = np.argsort(-self.support, kind="stable")
        return [
            f"{' and '.join(phrases[each] for each in sets)}: {_verdict(strengths, classes)}"
            for sets, strengths in zip(self.cover.sets_of(self.cells[order]), self.relation[order], strict=True)
        ]

    def _jointly(self, X: Array) -> Array:
        firing = self.cover.jointly(X, product=self.kind in (2, 4))
        cells, own = np.unique(firing.cells, return_inverse=True)
        places = np.minimum(np.searchsorted(self.cells, cells), len(self.cells) - 1)
        relation = self.relation[places]
        unseen = self.cells[places] != cells
        relation[unseen] = self._multiplied(self.singles[self.cover.sets_of(cells[unseen])])
        return self._composed(firing._replace(cells=own), relation)

    def _singly(self, X: Array) -> Array:
        outputs = self._composed(self.cover.singly(X), self.singles)
        return self._multiplied(outputs.reshape(len(X), -1, len(self.priors)))

    def _composed(self, firing: Firing, relation: Array) -> Array:
        from fourfold_fuzzy.relation import compose

        return compose(firing.starts, firing.cells, firing.degrees, relation, self.kind < 3)

    def _multiplied(self, outputs: Array) -> Array:
        """From cases x features x classes: the product over the features, and the prior, scaled to add up to 1."""
        return softmax(np.log(outputs + _SMOOTHING).sum(axis=1) + np.log(self.priors))


@record("fourfold_fuzzy.GroupedRule")
class GroupedRule(_ByMembership):
    """The geometric mean of the outputs of some `members`, each of which reads a few of the `cover`'s variables."""

    cover: Cover
    priors: Array
    members: tuple[FuzzyRule, ...]
    summary: tuple[ShortRule, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        groups = (
            f"The features form {len(self.members):,} groups of {len(self.members[0].cover.blocks)}, each with a "
            f"fuzzy relation. They have {self._rule_count:,} rules in all, and their outputs are averaged."
        )
        return _with_sampling(groups, self.members[0].share)

    def memberships(self, X: Array) -> Array:
        """Rows x classes, each from 0 to 1. From a recognizer: `rule.memberships(recognizer.transform(cases))`."""
        logs = sum(np.log(member.memberships(X) + _SMOOTHING) for member in self.members)
        return np.asarray(np.clip(np.exp(logs / len(self.members)) - _SMOOTHING, 0, 1))

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Where the sets peak, then the summary."""
        return summary_sentences(self.summary, self.cover, self._rule_count, names, classes)

    def all_rules(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Every rule with its strongest classes, group by group."""
        return [rule for member in self.members for rule in member.all_rules(names, classes)]

    @property
    def _rule_count(self) -> int:
        return sum(len(member.cells) for member in self.members)


def _verdict(strengths: Array, classes: Sequence[str]) -> str:
    order = np.argsort(-strengths, kind="stable")
    shown = [each for each in order if strengths[each] >= max(strengths.max() / 2, 0.1)] or order[:1]
    return "; ".join(f"{classes[each]}, {strengths[each]:.2f}" for each in shown)


def _with_sampling(note: str, share: float) -> tuple[str, ...]:
    if share < 1:
        return note, f"To bound the memory, it learned from a random {share:.0%} of the rows."
    return (note,)
