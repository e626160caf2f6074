"""The hyperplane that gets the most rows right."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, settings
from fourfold_perceptron.pairs import Pair, Pairs, PairwiseRule

_BIG = 1000
_QUICK = {
    # The solver's own heuristics take most of its time on problems this small.
    **{f"mip_heuristic_run_{each}": False for each in ("rins", "rens", "feasibility_jump", "root_reduced_cost")},
    "mip_allow_cut_separation_at_nodes": False,
    "mip_detect_symmetry": False,
    "mip_pscost_minreliable": 0,
    "presolve": False,
}
_SOLVING = threading.Lock()


@attrs.frozen
class MaxCorrect:
    """The hyperplane with the fewest training errors: the least Σz, with yᵢ(w'xᵢ + c) + 1000·zᵢ ≥ 1 and each z 0 or 1.

    That problem is hard, so the answer is not proven the best. It starts from least squares without the worst rows. An
    integer program, of at most `nodes` nodes, then settles the `rows` nearest the boundary. With no more rows than that
    in two classes, it is the whole problem. Errors are counted afresh, by weight and loss, and the hyperplane is set
    midway between the rows that it gets right. Each pair of classes gets one, on standardised columns.
    """

    name: ClassVar[str] = "max_correct"
    honours: ClassVar[set[str]] = {"weights", "priors", "loss"}
    nodes: int = settings.whole(30)
    rows: int = settings.whole(20)

    def fit(self, data: DataView) -> PairwiseRule:
        pairs = Pairs.of(data)
        return PairwiseRule(*pairs.hyperplanes([self._hyperplane(pair) for pair in pairs]))

    def _hyperplane(self, pair: Pair) -> Array:
        if (w := _separating(pair)) is not None:
            return w
        w = _trimmed(pair)
        if pair.loss(w) > pair.stakes.min():  # Else it errs on one lightest row, and no hyperplane does better.
            w = min(w, self._solved(pair, w), key=lambda each: round(pair.loss(each), 6))
        right = pair.Y @ w > 0
        centred = _separating(pair.take(right)) if right.any() else None
        return w if centred is None else centred

    def _solved(self, pair: Pair, start: Array) -> Array:
        """The rows nearest the boundary may go either way. Of the others, the nearest that are right must stay so."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import csc_array, eye_array, hstack

        margins = pair.Y @ start
        width = len(start)
        order = np.argsort(np.abs(margins / (np.abs(margins).max() or 1)).round(7), kind="stable")
        free = order[: self.rows]
        others = order[self.rows :]
        rows = np.concatenate([free, others[margins[others] > 0][: 60 + 4 * width]])
        # Rounding gives the solver the same problem whatever the units, and so the same one of its many answers.
        matrix = hstack([csc_array(pair.Y[rows].round(4)), _BIG * eye_array(len(rows), len(free))])
        whole = np.arange(width + len(free)) >= width
        # SciPy passes these on to HiGHS, but its type stubs know only its own options.
        options: Any = {"node_limit": self.nodes, **_QUICK}
        with _silence():
            found = milp(
                np.concatenate([np.zeros(width), pair.stakes[free].round(6)]),
                integrality=whole.astype(int),
                bounds=Bounds(np.where(whole, 0, -np.inf), np.where(whole, 1, np.inf)),
                constraints=LinearConstraint(matrix, 1),
                options=options,
            )
        return start if found.x is None else np.asarray(found.x[:width])


@contextmanager
def _silence() -> Iterator[None]:
    """SciPy warns of the options that it passes on, and HiGHS has a stray printf that no option turns off."""
    with _SOLVING, warnings.catch_warnings(action="ignore"), ExitStack() as undo:
        with suppress(OSError):  # There is no standard output.
            output = os.dup(1)
            undo.callback(os.close, output)
            nowhere = os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, nowhere)
            undo.callback(os.dup2, output, 1)
            os.dup2(nowhere, 1)
        yield


def _separating(pair: Pair) -> Array | None:
    with suppress(RuntimeError):
        if (w := pair.widest()) is not None and not pair.loss(w):
            return w
    return None


def _trimmed(pair: Pair) -> Array:
    """The best hyperplane met while giving up, round by round, the worst third of the rows that are still wrong."""
    constant = np.eye(pair.Y.shape[1])[-1]
    met: list[Array] = [constant, -constant]
    left = pair
    for _ in range(12):
        met.append(left.ho_kashyap(40))
        margins = left.Y @ met[-1]
        wrong = margins[margins < 0]
        if not len(wrong):
            break
        left = left.take(margins > np.sort(wrong)[len(wrong) // 3] * (1 - 1e-6))
    return min(met, key=lambda each: round(pair.loss(each), 6))
