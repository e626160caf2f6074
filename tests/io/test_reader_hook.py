"""A stranger's reader serves wherever a table is read."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import fourfold as ff
from fourfold.io import Column, Columns, Grid, Layout
from fourfold.io.opening import read_blocks
from fourfold.registry import registry

pytestmark = pytest.mark.usefixtures("own_registry")

MANUAL = Path(__file__).parents[2] / "docs" / "tables.md"
KINDS = ["small", "large"] * 15
CASES = "".join(json.dumps({"size": row / 10 + 9 * (row % 2), "class": kind}) + "\n" for row, kind in enumerate(KINDS))


def reader_in_the_manual():
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if "fourfold_readers" in block)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("json_lines.py").write_text(reader_in_the_manual())
    Path("cases").write_text(CASES)


def offer(read, read_blocks=None):
    """Let a reader take any file."""

    class Plugin:
        @ff.hookimpl
        def fourfold_readers(self):
            return {"mine": ff.Reader(lambda file: True, read, read_blocks)}

    registry().add(Plugin, "mine", "this test")


def test_the_reader_in_the_manual_takes_a_file_that_was_refused_and_leaves_the_others():
    with pytest.raises(ff.FourfoldError, match="It holds JSON"):
        ff.read_table("cases")
    ff.load_plugin("json_lines.py")
    Path("packed").write_bytes(gzip.compress(CASES.encode()))
    pl.read_ndjson(CASES.encode()).write_csv("plain")
    for name in ("cases", "packed", "plain"):
        assert ff.read_table(name).labels.tolist() == KINDS


def test_a_reader_may_declare_roles():
    declared = [Column("kind", "text", "class"), Column("a", "number"), Column("b", "number", "aside")]
    cells = [pl.Series(KINDS), pl.Series(range(30)) / 7, pl.Series(range(30)) / 3]
    offer(lambda file: Columns(declared, cells, pl.Series(range(1, 31)).to_numpy()))
    data = ff.read_table("cases")
    assert (data.label, data.features) == ("kind", ("a",))


def test_the_table_is_found_in_a_readers_bare_cells():
    frame = pl.DataFrame([["Title", " a ", "1,5", "2,5", "3", "4"], [None, "class", "p", "q", "p", "q"]])
    offer(lambda file: Grid.of(frame))
    data = ff.read_table("cases")
    assert data.features == ("a",)
    assert 'Skipped line 1, above the table: "Title".' in data.notes


def test_frames_in_blocks_are_numbered_on():
    offer(None, lambda file, rows: ((pl.DataFrame({"a": [1.5] * rows}), share) for share in (0.5, 1)))
    assert [sheet.lines.tolist() for sheet, _ in read_blocks("cases", Layout(), ["a"], 2)] == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("read", "message"),
    [(lambda file: 1 / 0, 'reader of "mine" failed. ZeroDivisionError'), (lambda file: [], "must return .* not list")],
)
def test_a_faulty_reader_is_reported_with_the_file(read, message):
    offer(read)
    with pytest.raises(ff.FourfoldError, match=f'Cannot read "cases".*{message}'):
        ff.read_table("cases")


def test_offering_the_bundled_readers_loads_nothing_heavy():
    code = "import sys, fourfold_formats; fourfold_formats.fourfold_readers(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "polars", "fastexcel", "pyreadstat"}.intersection(loaded)
