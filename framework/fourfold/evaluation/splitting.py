"""How the rows behind a result were split."""

from typing import Literal

import attrs


@attrs.frozen
class Splitting:
    """`count` is the number of splits in one repeat. `grouped` says that whole groups were held out."""

    scheme: Literal["folds", "leave_one_out", "time", "train", "test"]
    count: int = 1
    repeats: int = 1
    grouped: bool = False
