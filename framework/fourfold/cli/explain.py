"""fourfold explain"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument

from fourfold.cli.options import Plugins


def explain(
    subject: Annotated[
        str, Argument(metavar="PART_OR_MODEL", help="A part, a named system, or a file from fit --out.")
    ],
    plugins: Plugins = None,
) -> None:
    """Show the formula, settings and needs of a part, or the rule of a model."""
    from fourfold.cli.inputs import load_plugins
    from fourfold.model.recognizer import load
    from fourfold.report.explanation import explain_model, explain_name

    load_plugins(plugins)
    is_file = os.path.isfile(subject)  # noqa: PTH113 - Unlike Path's, it takes a text that is too long for a name.
    print(explain_model(load(Path(subject))) if is_file else explain_name(subject))
