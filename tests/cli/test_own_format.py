"""A reader that is given with --plugin serves every command that reads a table."""

from pathlib import Path

from tests.io.test_reader_hook import CASES, KINDS, reader_in_the_manual


def test_every_command_reads_a_plugins_format(command, own_registry):
    Path("json_lines.py").write_text(reader_in_the_manual())
    Path("cases").write_text(CASES)
    plugin = ("--plugin", "json_lines.py")
    quick = ("--system", "quick", "--repeats", "1", "--jobs", "1")
    for arguments in (
        ("fit", "cases", "--test", "cases", "--out", "model", *quick),
        ("score", "model", "cases"),
        ("compare", "cases", *quick),
    ):
        ran = command(*arguments, *plugin)
        assert ran.code == 0, ran.err
    assert command("predict", "model", "cases", "--labels-only", *plugin).out.split() == ["predicted", *KINDS]
