"""The checks on where results will go."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from fourfold.errors import FourfoldError


def check_outputs(outputs: Sequence[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Before any work: each output can be written, and would overwrite no input and no other output."""
    taken = {Path(source).expanduser().resolve() for source in inputs if source is not None}
    for output in filter(None, outputs):
        target = output.expanduser().resolve()
        if target in taken:
            raise FourfoldError(f'Writing "{output}" would overwrite another file of this command. Give another name.')
        if target.is_dir():
            raise FourfoldError(f'Cannot write "{output}": it is a folder. Name a file.')
        if not target.exists() and not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise FourfoldError(f'Cannot write "{output}": its folder does not exist, or cannot be written to.')
        taken.add(target)
