"""Where a command's results go: the checks before the work, and the saving after it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from fourfold.cli.feedback import discard, note, plain_bar
from fourfold.errors import FourfoldError
from fourfold.io.kinds import Kind
from fourfold.io.writing import check_writable, is_stream


@attrs.frozen
class Output:
    """A file that the user may have asked for, what writes it, and the words that come before its name in a note."""

    path: Path | None
    save: Callable[[Path], object]
    news: str | None = None


def check_outputs(outputs: Sequence[tuple[Path | None, Kind]], inputs: Iterable[str | Path | None]) -> None:
    """Before any work: each output can be written, and would overwrite no input and no other output."""
    taken = {os.path.realpath(Path(source).expanduser()) for source in inputs if source is not None}
    for output, kind in outputs:
        if output is None:
            continue
        target = output.expanduser()
        place = os.path.realpath(target)
        if place in taken and not is_stream(target):
            raise FourfoldError(f'Writing "{output}" would overwrite another file of this command. Give another name.')
        check_writable(output, kind)
        taken.add(place)


@contextmanager
def saved_first(outputs: Iterable[Output]) -> Iterator[None]:
    """Save every file, and then let the results be printed.

    So a reader that closes the pipe costs no file, and a file that fails costs neither the others nor the results.
    """
    news = []
    failures = []
    for output in outputs:
        if output.path is None:
            continue
        try:
            with plain_bar(f"Writing {output.path.name}", wanted=not is_stream(output.path.expanduser())):
                output.save(output.path)
        except FourfoldError as error:
            failures.append(str(error))
        else:
            if output.news is not None:
                news.append(f'{output.news} "{output.path}".')
    try:
        yield
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
        raise
    finally:
        for sentence in news:
            note(sentence)
        if failures:
            raise FourfoldError(" ".join(failures))
