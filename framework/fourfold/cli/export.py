"""fourfold export"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fourfold.cli.options import Plugins


def export(
    model: Annotated[Path, Argument(help="A file from fit --out.")],
    to: Annotated[str, Option(metavar="LANGUAGE", help="c, sql, onnx, python, html, or one that a plugin adds.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    plugins: Plugins = None,
) -> None:
    """Write a model as C, SQL, ONNX, Python or a calculator page that runs without Fourfold."""
    from fourfold.cli.inputs import load_plugins
    from fourfold.cli.outputs import check_outputs
    from fourfold.errors import FourfoldError
    from fourfold.io import kinds
    from fourfold.io.writing import replacing
    from fourfold.model.recognizer import load

    check_outputs([(out, kinds.OTHER)], [model, *(plugins or ())])
    load_plugins(plugins)
    program = load(model).export(to)
    content = program.encode() if isinstance(program, str) else program
    if out is not None:
        with replacing(out) as file:
            file.write(content)
    elif isinstance(program, bytes) and sys.stdout.isatty():
        raise FourfoldError(f"{to} is not text, so it cannot be shown in a terminal. Give --out FILE.")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
