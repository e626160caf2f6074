"""`predict` reads a long file in blocks, and says what it would have said of the file read whole."""

import gzip
import sys
import threading
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.cli import feedback
from fourfold.io import TableFile
from fourfold.model import assessing
from fourfold_formats import separated

HEADER = "id,size,colour,spare"


def rows(count=1500):
    random = np.random.default_rng(0)
    return [f"r{row},{random.normal():.3f},{random.choice(['red', 'blue'])},{row % 7}" for row in range(count)]


def text(changes=None, header=HEADER):
    """The changes go by line number, and the header is line 1."""
    lines = [header, *rows()]
    for number, line in (changes or {}).items():
        lines[number - 1] = line
    return "\n".join(lines) + "\n"


FILES = {
    "plain": text(),
    "no final break": text().rstrip(),
    "windows": "\ufeff" + text().replace("\n", "\r\n") + "\x1a",
    "doubts": text({700: "a,,red,1", 900: "b,1e4,green,1", 1200: "c,,,1", 1400: "d,-1e4,red,1"}),
    "limits": text({400: "a,<0.1,red,1", 1300: "b,<0.2,red,1"}),
    "empty lines": text({252: "", 600: ",,,", 601: "", 1100: " "}) + "\n" * 5000,
    "joined files": "Title\n" + text({800: "Title", 801: HEADER, 1300: "Title", 1301: HEADER}),
    "comments": "# A comment\n" * 300 + text(),
    "quotes": text({line: f'"a\n{line}, ""b""\n;",0.5,"red",1' for line in range(500, 900)}),
    "inches": text({600: 'a5",0.5,red,1'}),
    "decimal commas": text().replace(",", ";").replace(".", ","),
    "spaces": text().replace(",", "  "),
    "no header": "\n".join(",".join(row.split(",")[1:3]) for row in rows()),
    "row names": text(header="size,colour,spare"),
}
FAULTS = {
    "cell": text({1400: "a,oops,red,1"}),
    "width": text({1400: "a,1,red,1,2", 1410: "a,1"}),
    "quote": text({1400: 'a,"1"x,red,1'}),
}


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    cells = [row.split(",") for row in rows(100)]
    X = pl.DataFrame({"size": [float(row[1]) for row in cells], "colour": [row[2] for row in cells]})
    ff.System("all", None, "lda").fit(X, (X["size"] > 0).to_list()).save(tmp_path / "model")
    monkeypatch.setattr(separated, "CHARACTERS_AT_ONCE", 3000)
    monkeypatch.setattr(assessing, "MOST_ROWS", 400)


@pytest.fixture
def both_ways(command, monkeypatch):
    """Runs predict in blocks and then on the file read whole."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(TableFile, "text", lambda _: pytest.fail("The file was read whole."))
            in_blocks = command("predict", "model", *arguments)
        with monkeypatch.context() as patch:
            patch.setattr(separated, "CHARACTERS_AT_ONCE", 10**9)
            patch.setattr(assessing, "MOST_ROWS", 10**6)
            return in_blocks, command("predict", "model", *arguments)

    return run


@pytest.mark.parametrize("name", FILES)
def test_text_in_blocks_gives_the_rows_and_notes_of_the_whole(both_ways, name):
    Path("new.csv").write_bytes(FILES[name].encode())
    in_blocks, whole = both_ways("new.csv", "--why")
    assert whole.code == 0, whole.err
    assert in_blocks.err == whole.err
    assert in_blocks.out.splitlines() == whole.out.splitlines()


def test_notes_count_over_a_gzipped_file_and_give_its_lines(both_ways):
    Path("new.gz").write_bytes(gzip.compress(FILES["doubts"].encode()))
    in_blocks, whole = both_ways("new.gz", "--skip", "3,1000")
    assert in_blocks == whole
    assert "Filled 2 missing values" in in_blocks.err
    assert "measured for 1 case (line 1200)" in in_blocks.err
    assert len(in_blocks.out.splitlines()) == 1499


def test_parquet_in_blocks_gives_the_rows_and_notes_of_the_whole(both_ways):
    pl.read_csv(FILES["doubts"].encode()).write_parquet("new.parquet", row_group_size=333)
    in_blocks, whole = both_ways("new.parquet")
    assert in_blocks == whole
    assert "measured for 1 case (line 1199)" in in_blocks.err


@pytest.mark.parametrize("name", FAULTS)
def test_a_late_fault_is_named_by_its_line_and_leaves_the_old_output(both_ways, name):
    Path("new.csv").write_text(FAULTS[name])
    Path("out.csv").write_text("old")
    in_blocks, whole = both_ways("new.csv", "--out", "out.csv")
    assert in_blocks == whole
    assert in_blocks.code == 2
    assert "line 1400" in in_blocks.err.lower()
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["model", "new.csv", "out.csv"]


def test_a_terminal_is_shown_the_progress(command, monkeypatch):
    Path("new.csv").write_text(text())
    monkeypatch.setattr(feedback, "_PATIENCE", 0)
    monkeypatch.setattr(threading.Timer, "cancel", lambda timer: None)  # The bar starts, however quick the work is.
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Predicting" in command("predict", "model", "new.csv", "--out", "out.csv").err


def with_a_lone_thousands_mark(line):
    lines = ["size;colour;spare", *["1.234;red;1"] * 1500]
    lines[line - 1] = "1.234;red;1.000,5"
    Path("new.csv").write_text("\n".join(lines))


@pytest.mark.parametrize("line", [3, 206, 230, 253, 1499])
def test_a_lone_cell_in_the_first_block_shows_the_thousands_mark_for_all(both_ways, line):
    with_a_lone_thousands_mark(line)
    in_blocks, whole = both_ways("new.csv")
    assert in_blocks == whole
    assert len(set(in_blocks.out.splitlines()[1:])) == 1


def test_a_mark_that_only_a_later_block_shows_is_asked_for(command):
    Path("new.csv").write_text("size;colour;spare\n" + "1.234;red;1\n" * 800 + "1.234;red;1.000,5\n" * 700)
    refused = command("predict", "model", "new.csv", "--out", "out.csv")
    assert (refused.code, Path("out.csv").exists()) == (2, False)
    assert "Say which is the decimal mark" in refused.err
    assert len(command("predict", "model", "new.csv", "--decimal", ",").out.splitlines()) == 1501


def test_a_column_that_fills_late_changes_no_prediction(both_ways):
    Path("new.csv").write_text(text().replace("\n", ",\n").replace(",\nr1400,", ",x\nr1400,"))
    in_blocks, whole = both_ways("new.csv")
    assert (in_blocks.code, in_blocks.out) == (0, whole.out)


@pytest.mark.parametrize("title", ["Title", "Title,,,"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_title_stays_with_its_repeated_header_wherever_a_block_ends(both_ways, title, count):
    Path("new.csv").write_text("".join(f"{title}\n{HEADER}\n" + f"{row}\n" * count + "\n" for row in rows(600)))
    in_blocks, whole = both_ways("new.csv")
    assert in_blocks == whole
    assert len(in_blocks.out.splitlines()) == 1 + 600 * count


def test_a_late_byte_of_another_encoding_is_named_by_its_line(both_ways):
    Path("new.csv").write_bytes(text({1400: "é,1,red,1"}).encode("cp1252"))
    assert all("Line 1400 is not utf-8" in run.err for run in both_ways("new.csv"))


def test_a_long_table_with_a_column_for_each_case_is_read_whole(command):
    others = "".join(f"gene{number},1.5,2.5\n" for number in range(1000))
    Path("new.csv").write_text(f"id,a,b\nsize,-3.5,3.5\ncolour,red,red\n{others}")
    ran = command("predict", "model", "new.csv", "--labels-only")
    assert ran.out.split()[1:] == ["a,False", "b,True"], ran.err


def test_a_decimal_point_that_an_earlier_block_has_shown_holds_for_the_later_ones(both_ways):
    Path("train.csv").write_text("size;class\n" + "2,5;no\n1.200,5;yes\n3,5;no\n1.300,5;yes\n" * 3)
    ff.System("all", None, "lda").fit(ff.read_table("train.csv")).save("model")
    Path("new.csv").write_text("size\n2.5\n" + "1.234\n" * 1500)
    in_blocks, whole = both_ways("new.csv", "--labels-only")
    assert in_blocks == whole
    assert in_blocks.out.split() == ["predicted", *["no"] * 1501]
