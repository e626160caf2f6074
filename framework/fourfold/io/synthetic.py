"""Made-up tables whose relevant features are known, such as `synthetic:xor(noise=50)`."""

from collections.abc import Callable

import attrs
import numpy as np

from fourfold.arrays import Array, Labels, Mask
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, suggestion

PREFIX = "synthetic:"

_MOST_CELLS = 10**8
_LEAST = {"rows": 10, "relevant": 1, "copies": 0, "noise": 0, "seed": 0}
_SPREAD_OF_A_COPY = 0.1


def _odd_parity(signals: Array) -> Mask:
    return np.asarray((signals > 0).sum(axis=1) % 2 == 1)


def _positive_sum(signals: Array) -> Mask:
    return np.asarray(signals.sum(axis=1) > 0)


@attrs.frozen
class Synthetic:
    """The `rule` gives the class from the `relevant` features, and a share `flip` of the rows gets the other class.

    Each relevant feature has some near `copies`. Every column is standard normal, so only the class tells them apart.
    """

    rule: Callable[[Array], Mask]
    relevant: int
    copies: int = 0
    noise: int = 20
    rows: int = 400
    flip: float = 0.0
    seed: int = 0

    @property
    def relevant_sets(self) -> tuple[tuple[str, ...], ...]:
        """The name of each relevant feature, and those of its copies."""
        return tuple(
            (f"relevant_{number}", *(f"copy_{copy}_of_{number}" for copy in range(1, self.copies + 1)))
            for number in range(1, self.relevant + 1)
        )

    def draw(self) -> tuple[Table, Labels]:
        random = np.random.RandomState(self.seed)  # Its stream is the same in every version of NumPy.
        signals = random.standard_normal((self.rows, self.relevant))
        classes = self.rule(signals) ^ (random.random_sample(self.rows) < self.flip)
        columns = []
        for signal in signals.T:
            errors = _SPREAD_OF_A_COPY * random.standard_normal((self.copies, self.rows))
            columns += [signal, *((signal + errors) / np.hypot(1, _SPREAD_OF_A_COPY))]
        columns += list(random.standard_normal((self.noise, self.rows)))
        names = [name for names in self.relevant_sets for name in names]
        names += [f"noise_{number}" for number in range(1, self.noise + 1)]
        # A search that breaks ties by position must gain nothing by it.
        order = random.permutation(len(names)).tolist()
        table = Table(tuple(names[at] for at in order), np.column_stack([columns[at] for at in order]))
        return table, np.where(classes, "yes", "no")


_KINDS = {
    "xor": Synthetic(_odd_parity, relevant=2),
    "linear": Synthetic(_positive_sum, relevant=5),
    "redundant": Synthetic(_positive_sum, relevant=3, copies=2),
}


def is_synthetic(source: object) -> bool:
    return str(source).startswith(PREFIX)


def synthetic(source: object) -> Synthetic:
    """What a source such as `synthetic:xor(noise=50)` stands for."""
    kind, bracket, inside = str(source).removeprefix(PREFIX).strip().partition("(")
    if kind not in _KINDS:
        raise FourfoldError(f'There is no synthetic table "{kind}". {suggestion(kind, _KINDS)}')
    pairs = [piece.partition("=") for piece in inside.removesuffix(")").split(",") if piece.strip()]
    if (bracket and not inside.endswith(")")) or not all(equals for _, equals, _ in pairs):
        raise FourfoldError(f'Cannot read "{source}". Write it as {PREFIX}{kind}(noise=50, rows=200).')
    settings = {name.strip(): _value(name.strip(), text.strip()) for name, _, text in pairs}
    if len(settings) < len(pairs):
        raise FourfoldError(f'"{source}" gives the same setting twice.')
    made = attrs.evolve(_KINDS[kind], **settings)  # type: ignore[arg-type]
    cells = made.rows * (made.relevant * (1 + made.copies) + made.noise)
    if cells > _MOST_CELLS:
        raise FourfoldError(f'"{source}" would have {cells:,} cells, and the limit is {_MOST_CELLS:,}.')
    return made


def _value(name: str, text: str) -> float:
    if name == "flip":
        if not text.replace(".", "", 1).isdecimal() or float(text) > 0.5:
            raise FourfoldError(f"In a synthetic table, flip is {text}, and must be a share from 0 to 0.5.")
        return float(text)
    if name not in _LEAST:
        raise FourfoldError(f'A synthetic table has no setting "{name}". {suggestion(name, [*_LEAST, "flip"])}')
    if not text.isdecimal() or not _LEAST[name] <= int(text) < 2**32:
        raise FourfoldError(
            f"In a synthetic table, {name} is {text}, and must be a whole number from {_LEAST[name]} to {2**32 - 1}."
        )
    return int(text)
