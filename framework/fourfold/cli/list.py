"""fourfold list"""

from fourfold.cli.options import Plugins


def list_parts(plugins: Plugins = None) -> None:
    """Show the installed parts and named systems."""
    from fourfold.cli.listing import print_parts
    from fourfold.registry import load_plugin

    for file in plugins or ():
        load_plugin(file)
    print_parts()
