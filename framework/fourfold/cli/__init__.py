"""The `fourfold` command. Each subcommand has a file, and imports the heavy modules only when it runs."""

import errno
import io
import signal
import sys
import warnings


def main() -> None:
    """Bad input exits 2 with one plain message, and an interruption leaves no traceback."""
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    from fourfold.cli.feedback import discard, note, show_warning
    from fourfold.cli.flags import as_flag
    from fourfold.errors import FourfoldError
    from fourfold.options import spelled_by

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = show_warning
    try:
        from fourfold.cli.app import app

        try:
            with spelled_by(as_flag):
                app(prog_name="fourfold")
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
