import sys
from importlib.resources import files
from string import Template

import pytest

import fourfold as ff
from fourfold.records import declared
from fourfold.registry import registry
from tests.tables import blobs

PART = """
import attrs, fourfold as ff
from fourfold_fisher import Lda

@attrs.frozen
class Mine(Lda):
    "Mine."
    name = {name!r}
"""
HOOK = "\n@ff.hookimpl\ndef {hook}():\n    return {value}\n"


@pytest.fixture
def install(tmp_path, monkeypatch, own_registry):
    """Puts a distribution named acme-tools on the path, whose plugin is this source."""

    def write(source):
        (tmp_path / "acme.py").write_text(source)
        (info := tmp_path / "acme_tools-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-tools\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[fourfold]\nacme = acme\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield write
    sys.modules.pop("acme", None)


def plugin(name="mine", hook="fourfold_discriminants", value="[Mine]"):
    return PART.format(name=name) + HOOK.format(hook=hook, value=value)


@pytest.mark.parametrize(
    ("source", "message", "survives"),
    [
        ("raise RuntimeError('no licence')", "failed to load. RuntimeError: no licence", False),
        ("import sys; sys.exit(3)", "failed to load. SystemExit", False),
        (plugin(value="[42, Mine]"), "returned 42, which is not a class of parts", True),
        (plugin(value="[Mine()]"), "which is not a class of parts", False),
        (plugin(value="1 / 0"), "failed in fourfold_discriminants. ZeroDivisionError", False),
        (plugin(hook="fourfold_feature_criteria"), "not a class of parts for the slot feature_criterion", False),
        (plugin(hook="fourfold_discriminant"), 'Did you mean "fourfold_discriminants"', False),
        (plugin(value="[Mine, Mine]"), 'offers "mine" twice', True),
        (plugin(value="None"), "must return a list of classes", False),
        (plugin().replace("@ff.hookimpl", ""), "offers nothing. Mark its hooks", False),
    ],
    ids=range(10),
)
def test_a_faulty_plugin_is_reported_by_its_distribution_and_all_else_works(
    install, command, source, message, survives
):
    install(source)
    code, out, err = command("list")
    assert (code, "  lda " in out, "  mine " in out) == (0, True, survives)
    assert "from acme-tools" in err
    assert message in err
    assert len(ff.System("all", None, "lda").fit(*blobs()).features) == 6


def test_a_name_offered_twice_is_an_error_only_when_used(install, command):
    install(plugin(name="gaussian"))
    assert '"gaussian" is offered by "fourfold" and "acme-tools"' in command("list").err
    assert ff.System(*ff.System.named("quick").texts(), robust=True) == ff.System.named("quick")
    with pytest.raises(ff.FourfoldError, match=r"acme-tools. Write bayes\.gaussian or acme\.gaussian"):
        ff.System(discriminant="gaussian")
    assert type(ff.System(discriminant="acme.gaussian").discriminant).__name__ == "Mine"


def test_a_plugin_may_name_whole_systems(install):
    install(plugin(hook="fourfold_systems", value="{'plain': ('all', 'wilks', 'lda', 'error')}"))
    assert ff.System.named("plain") == ff.System("all", "wilks", "lda", "error")


@pytest.mark.parametrize("hooks", [True, False], ids=["with hooks", "with only classes"])
def test_a_file_of_parts_serves_the_commands_and_their_workers(own_registry, command, tmp_path, hooks):
    template = files("fourfold.cli") / "templates" / "discriminant.txt"
    source = Template(template.read_text()).substitute(Class="Mine", part="mine", package="script")
    (tmp_path / "mine.py").write_text(source + hooks * HOOK.format(hook="fourfold_discriminants", value="[Mine]"))
    fitting = command("fit", "sample:iris", "--plugin", "mine.py", "-u", "mine(2)", "--jobs", 2, "--out", "model")
    assert "The rule is mine(power=2)" in fitting.out
    registry.cache_clear()
    del declared["script.MineRule"]
    assert "give its file with --plugin" in command("predict", "model", "sample:iris").err
    assert command("predict", "model", "sample:iris", "--plugin", "mine.py").out.startswith(
        "predicted,status\nsetosa,ok\n"
    )


@pytest.mark.parametrize(("source", "message"), [("x = (", "SyntaxError"), ("x = 1", "no hook and no class of parts")])
def test_a_file_that_is_no_plugin_is_refused(own_registry, command, tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    code, _, err = command("list", "--plugin", "mine.py")
    assert (code, message in err) == (2, True)
