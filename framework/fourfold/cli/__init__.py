"""The `fourfold` command. Each subcommand has a file, and imports the heavy modules only when it runs."""

import atexit
import errno
import gc
import io
import sys
import warnings

from fourfold.cli.interrupts import run_until_interrupted


def main() -> None:
    """Bad input exits 2 with one plain message, and an interruption leaves no traceback."""
    atexit.register(gc.freeze)  # Python would search every module for garbage as it exits.
    run_until_interrupted(_run)


def _run() -> None:
    from fourfold.cli.feedback import as_flag, discard, note, show_warning
    from fourfold.errors import FourfoldError
    from fourfold.options import spelled_by

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = show_warning
    try:
        try:
            with spelled_by(as_flag):
                _dispatch()
        finally:
            if sys.stdout is not None:
                sys.stdout.flush()
    except BrokenPipeError:  # The reader has gone, as `head` does.
        discard(sys.stdout)
        sys.exit(1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        discard(sys.stdout)
        note(f"Cannot write {error.filename or 'the output'}: {error.strerror}.", "Error")
        sys.exit(2)
    except FourfoldError as error:
        note(str(error), "Error")
        sys.exit(2)
    except MemoryError as error:
        note(f"There is not enough memory. {error}", "Error")
        sys.exit(2)


def _dispatch() -> None:
    if sys.argv[1:] == ["list"]:  # There is nothing to parse, and the parser would take a third of the time.
        from fourfold.cli.listing import print_parts

        print_parts()
        sys.exit(0)
    from fourfold.cli.app import app

    app(prog_name="fourfold")
