"""Finding what plugins offer. A broken plugin costs only its own."""

import importlib.util
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import attrs
import pluggy

from fourfold import hookspecs
from fourfold.errors import FourfoldError, FourfoldWarning, listing, suggestion
from fourfold.options import option
from fourfold.records import SCRIPT
from fourfold.slots import KINDS

SYSTEMS = "system"
"""Named systems are looked up like one more kind of part."""

_BY_NAME: dict[str, tuple[Callable[[object], bool], str]] = {
    "fourfold_writers": (lambda value: callable(value), "functions, by language"),
    "fourfold_checks": (lambda value: isinstance(value, hookspecs.Check), "Checks, by name"),
    "fourfold_readers": (lambda value: isinstance(value, hookspecs.Reader), "Readers, by format"),
    "fourfold_metrics": (lambda value: isinstance(value, hookspecs.Metric), "Metrics, by name"),
}
"""The hooks that return a dict, each with a test of its values and the words for them."""


@attrs.frozen
class Offer:
    """A class of parts, a Recipe or the like, with the plugin that offers it and the distribution that it is from."""

    name: str
    value: Any
    plugin: str
    source: str

    @property
    def full_name(self) -> str:
        return f"{self.plugin}.{self.name}"


class Registry:
    """The `offers` for each slot, those `by_hook` of the other hooks, and in `faults` a sentence for each fault."""

    def __init__(self) -> None:
        self.offers: dict[str, list[Offer]] = {slot: [] for slot in (*KINDS, SYSTEMS)}
        self.by_hook: dict[str, list[Offer]] = {hook: [] for hook in _BY_NAME}
        self.faults: list[str] = []
        self._manager = pluggy.PluginManager("fourfold")
        self._manager.add_hookspecs(hookspecs)

    def add(self, load: Callable[[], object], plugin: str, source: str) -> None:
        """Take what a plugin offers, and report what is wrong with it."""
        plugin = "".join(letter if letter.isalnum() else "_" for letter in plugin)
        origin = f'The plugin "{plugin}" from {source}'
        try:
            module = load()
            if self._manager.is_registered(module):
                return
            while self._manager.has_plugin(plugin):
                plugin += "_"
            self._manager.register(module, plugin)
        except (Exception, SystemExit) as error:
            self._report(f"{origin} failed to load. {type(error).__name__}: {error}")
            return
        slots = {slot.hook: slot.name for slot in KINDS.values()} | {"fourfold_systems": SYSTEMS}
        known = [*slots, *_BY_NAME]
        if not (hooks := self._manager.get_hookcallers(module)):
            self._report(f"{origin} offers nothing. Mark its hooks with @fourfold.hookimpl.")
        for hook in hooks or ():
            if hook.name not in known:
                self._report(f"{origin} has the unknown hook {hook.name}. {suggestion(hook.name, known)}")
                continue
            others = [other for other in self._manager.get_plugins() if other is not module]
            try:
                returned = self._manager.subset_hook_caller(hook.name, others)()
                if hook.name in _BY_NAME:
                    self._take_named(hook.name, returned[0] if returned else None, plugin, source, origin)
                elif not returned or isinstance(returned[0], type):
                    self._report(f"{origin} must return a list of classes, or a dict of systems, from {hook.name}.")
                else:
                    self._take(slots[hook.name], returned[0], plugin, source, origin)
            except Exception as error:
                self._report(f"{origin} failed in {hook.name}. {type(error).__name__}: {error}")

    def find(self, slot: str, name: str) -> Offer:
        """The offer called `name` or `plugin.name`."""
        wanted = name.removeprefix("fourfold_") if "." in name else name
        found = [offer for offer in self.offers[slot] if wanted == offer.name or offer.full_name in (wanted, name)]
        title = KINDS[slot].title if slot in KINDS else "named system"
        if len(found) > 1:
            sources = " and by ".join(offer.source for offer in found)
            choices = " or ".join(offer.full_name for offer in found)
            raise FourfoldError(f'The {title} "{name}" is offered by {sources}. Write {choices}.')
        if found:
            return found[0]
        advice = suggestion(name, (offer.name for offer in self.offers[slot]))
        for other in KINDS.values():
            if any(offer.name == name for offer in self.offers[other.name]):
                advice = f"It is a part for another slot, so give it as {option(other.name)}. {advice}"
        raise FourfoldError(" ".join([f'There is no {title} called "{name}". {advice}', *self.faults]))

    def name_of(self, cls: Any, full: bool = False) -> str:
        """What finds this class again: its name, with its plugin's if asked for or if the name is shared."""
        for offers in self.offers.values():
            namesakes = [offer for offer in offers if offer.name == cls.name]
            for offer in namesakes:
                if offer.value is cls:
                    return offer.full_name if full or len(namesakes) > 1 else offer.name
        return f"script.{cls.name}" if full else str(cls.name)

    def add_loose(self, cls: Any) -> None:
        """Offer a class that is in no plugin. It replaces an earlier one of its name, as when a cell is run again."""
        slots = [slot.name for slot in KINDS.values() if isinstance(cls, type) and slot.holds(cls)]
        if not slots or not cls.name.isidentifier():
            raise FourfoldError(f"{cls!r} is not a class of parts: {_WHAT_A_PART_IS} of its slot.")
        for slot in slots:
            offer = Offer(cls.name, cls, "script", "this program")
            self.offers[slot] = [other for other in self.offers[slot] if other.full_name != offer.full_name] + [offer]

    @contextmanager
    def lending(self, cls: type) -> Iterator[None]:
        """Let the text form name a class for a while, in place of any other of its name."""
        before = self.offers
        if all(offer.value is not cls for offers in before.values() for offer in offers):
            name = getattr(cls, "name", None)
            self.offers = {slot: [offer for offer in offers if offer.name != name] for slot, offers in before.items()}
            self.add_loose(cls)
        try:
            yield
        finally:
            self.offers = before

    def _take(self, slot: str, returned: Any, plugin: str, source: str, origin: str) -> None:
        named: list[tuple[str, Any]] = []
        if slot == SYSTEMS:
            named += [(str(name), hookspecs.Recipe(*recipe)) for name, recipe in returned.items()]
        else:
            for cls in returned:
                if KINDS[slot].holds(cls) and cls.name.isidentifier() and isinstance(cls, type):
                    named.append((cls.name, cls))  # type: ignore[attr-defined]
                else:
                    self._report(
                        f"{origin} returned {cls!r}, which is not a class of parts for the slot {slot}: "
                        f"{_WHAT_A_PART_IS} {KINDS[slot].method}."
                    )
        for name, value in named:
            rivals = [offer for offer in self.offers[slot] if offer.name == name]
            if any(offer.plugin == plugin for offer in rivals):
                self._report(f'{origin} offers "{name}" twice. The first is used.')
            elif all(offer.value is not value for offer in rivals):
                self.offers[slot].append(Offer(name, value, plugin, source))

    def _take_named(self, hook: str, returned: object, plugin: str, source: str, origin: str) -> None:
        accepts, words = _BY_NAME[hook]
        if isinstance(returned, Mapping) and all(map(accepts, returned.values())):
            self.by_hook[hook] += [Offer(str(name), value, plugin, source) for name, value in returned.items()]
        else:
            self._report(f"{origin} must return a dict of {words}, from {hook}.")

    def shared_names(self) -> list[str]:
        """A sentence for each name that several plugins offer in one slot."""
        sentences = []
        for offers in self.offers.values():
            for name in dict.fromkeys(offer.name for offer in offers):
                if len(rivals := [offer for offer in offers if offer.name == name]) > 1:
                    sentences.append(
                        f'"{name}" is offered by {listing(offer.source for offer in rivals)}. '
                        f"To use it, write {' or '.join(offer.full_name for offer in rivals)}."
                    )
        return sentences

    def _report(self, fault: str) -> None:
        self.faults.append(fault if fault.endswith((".", "?")) else fault + ".")
        warnings.warn(self.faults[-1], FourfoldWarning, stacklevel=2)


_WHAT_A_PART_IS = "that is a frozen attrs class with a one-word `name` and the method"


@cache
def registry() -> Registry:
    """The framework's own parts, and those of every installed plugin."""
    made = Registry()
    found = entry_points(group="fourfold")
    names = {dist: dist.name for dist in {point.dist for point in found} if dist}  # Each reads a file.
    points = [(names[point.dist] if point.dist else point.value, point) for point in found]
    # Of two plugins with one name, the one that came with the framework keeps it.
    for source, point in sorted(
        points, key=lambda pair: (pair[0] != "fourfold", pair[1].name != "fourfold", pair[1].name, pair[0])
    ):
        made.add(point.load, point.name, source)
    return made


def register(*classes: type) -> None:
    """Let the text form name these classes of parts, which are in no installed plugin.

    Args:
        *classes: Classes of parts. Each replaces an earlier registered class of its name.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Diagonal(ff.GaussianFamily):
        ...     name = "diagonal"
        ...     blend = (1.0, 1.0)
        >>> ff.register(Diagonal)
        >>> ff.System(discriminant="diagonal").discriminant
        Diagonal()
    """
    for cls in classes:
        registry().add_loose(cls)


def load_plugin(path: str | Path) -> None:
    """Run a Python file, and offer what its hooks return or, if it has none, the parts that it defines.

    Args:
        path: The file. It is run as code, so load only one that you trust.

    Example:
        >>> import fourfold as ff
        >>> from pathlib import Path
        >>> _ = Path("mine.py").write_text(
        ...     "import fourfold as ff\\n"
        ...     "@ff.hookimpl\\n"
        ...     "def fourfold_systems():\\n"
        ...     "    return {'pair': ff.Recipe('forward(size=2)', 'wilks', 'lda')}\\n"
        ... )
        >>> ff.load_plugin("mine.py")
        >>> ff.System.named("pair")
        System('forward(size=2)', 'wilks', 'lda', 'error')
    """
    file = Path(path).expanduser()
    spec = importlib.util.spec_from_file_location(f"{SCRIPT}{file.stem.replace('.', '_')}", file)
    if spec is None or spec.loader is None or not file.is_file():
        raise FourfoldError(f'The plugin "{path}" is not a Python file that exists.')
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    sys.path.append(str(file.resolve().parent))  # It may import the files beside it.
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise FourfoldError(f'The plugin "{path}" failed to load. {type(error).__name__}: {error}') from error
    finally:  # Out of sys.modules, its parts travel to worker processes by value.
        del sys.modules[spec.name]
    values = list(vars(module).values())
    if any(callable(value) and hasattr(value, "fourfold_impl") for value in values):
        registry().add(lambda: module, file.stem, str(path))
        return
    own = [value for value in values if isinstance(value, type) and value.__module__ == module.__name__]
    if not (classes := [cls for cls in own if any(slot.holds(cls) for slot in KINDS.values())]):
        raise FourfoldError(f'The plugin "{path}" has no hook and no class of parts: {_WHAT_A_PART_IS} of its slot.')
    register(*classes)
