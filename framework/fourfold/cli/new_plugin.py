"""fourfold new-plugin"""

import keyword
import re
import shutil
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument, Option

from fourfold.errors import FourfoldError, suggestion

_TEMPLATES = Path(__file__).with_name("templates")


def new_plugin(
    name: Annotated[str, Argument(help="The name of the part, and of the folder to write.")],
    slot: Annotated[
        str, Option(metavar="t|b|u|a|receptor", help="The part's slot, by its letter or by its name.")
    ] = "discriminant",
) -> None:
    """Write an installable package with a working part and its test."""
    from fourfold.slots import KINDS, RECEPTOR, SLOTS

    slots = KINDS | {each.letter: each for each in SLOTS.values()}
    if (chosen := slots.get(slot.replace("-", "_"))) is None:
        raise FourfoldError(f'There is no slot "{slot}". {suggestion(slot, slots)}')
    folder = Path(name)
    part = _part_name(folder.name, chosen.name)
    words = {"part": part, "Class": part.title().replace("_", ""), "package": f"fourfold_{part}"}
    words |= {
        "distribution": f"fourfold-{part.replace('_', '-')}",
        "hook": chosen.hook,
        "trial": "fourfold list" if chosen is RECEPTOR else f"fourfold fit sample:wine -{chosen.letter} {part}",
        "slot": chosen.name,
    }
    files = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"fourfold_{part}/__init__.py": "package",
        f"fourfold_{part}/{part}.py": chosen.name,
        f"tests/test_{part}.py": "receptor_test" if chosen is RECEPTOR else "test",
    }
    try:
        if folder.exists() and any(folder.iterdir()):
            raise FourfoldError(f'"{name}" exists and is not empty. Give another name.')
        texts = {file: (_TEMPLATES / f"{template}.txt").read_text("utf-8") for file, template in files.items()}
        _write_all(folder, {file: Template(text).substitute(words) for file, text in texts.items()})
    except OSError as error:
        raise FourfoldError(f'Cannot write "{name}": {error.strerror}.') from None
    print(f"Wrote {folder}. The {chosen.title} is in fourfold_{part}/{part}.py. Next, in that folder:\n")
    print(f'  pip install -e ".[test]"\n  pytest\n  {words["trial"]}')


def _write_all(folder: Path, texts: dict[str, str]) -> None:
    """Fill an empty folder. After a failure it is empty again, so that the command can be repeated."""
    try:
        for file, text in texts.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, "utf-8")
    except OSError:
        for entry in folder.glob("*"):
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        raise


def _part_name(name: str, slot: str) -> str:
    from fourfold.registry import registry

    part = name.lower().replace("-", "_").removeprefix("fourfold_")
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", part):
        raise FourfoldError(f'"{name}" cannot name a part. Use letters, digits and _ or -, and begin with a letter.')
    if keyword.iskeyword(part) or keyword.iskeyword(part.title()) or part in ("choose", "script"):
        raise FourfoldError(f'"{part}" has another meaning in the text form. Give another name.')
    for place, offers in registry().offers.items():
        for offer in offers:
            if part == offer.plugin or (place == slot and part == offer.name):
                raise FourfoldError(
                    f'"{part}" is taken by the plugin {offer.plugin} of {offer.source}. Give another name.'
                )
    return part
