"""The table of subcommands."""

from typing import Annotated

import typer

from fourfold.cli.compare import compare
from fourfold.cli.explain import explain
from fourfold.cli.export import export
from fourfold.cli.fit import fit
from fourfold.cli.new_plugin import new_plugin
from fourfold.cli.options import Plugins
from fourfold.cli.predict import predict
from fourfold.cli.score import score


def list_parts(plugins: Plugins = None) -> None:
    """Show the installed parts and named systems."""
    from fourfold.cli.listing import print_parts
    from fourfold.registry import load_plugin

    for file in plugins or ():
        load_plugin(file)
    print_parts()


app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(fit)
app.command()(predict)
app.command()(score)
app.command()(export)
app.command()(compare)
app.command("list")(list_parts)
app.command()(explain)
app.command()(new_plugin)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"fourfold {version('fourfold')}")
        raise typer.Exit


@app.callback()
def fourfold(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """From a labelled table to the few measurements needed, a rule, and how often it will be wrong.

    Try: fourfold fit sample:breast_cancer
    """
