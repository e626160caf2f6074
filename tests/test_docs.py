"""Every code block of the README and the docs runs, page by page in an empty folder, and so does every example.

A block whose first line is `# file: NAME` is written to that file. One that makes a venv is run by .ci/run instead.
To save starting Python for each, plain `fourfold` commands run in this process. The README's run in a real shell, and
so do those of a page that loads plugins, since they must find the parts by themselves.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PLAIN_COMMANDS = re.compile(r"(fourfold [\w .,:=/-]+\n)+")
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(python|sh)\n", p.read_text())], ids=lambda p: p.name
)
def test_the_code_of_a_page_runs(page, command, own_registry):
    names = {"__name__": "__main__"}
    blocks = BLOCK.findall(page.read_text())
    needs_shell = page == PAGES[0] or any("plugin" in code for _, code in blocks)
    for language, code in blocks:
        if named := re.match(r"# file: (\S+)\n", code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code[named.end() :])
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh" and PLAIN_COMMANDS.fullmatch(code) and not needs_shell:
            for line in code.splitlines():
                ran = command(*shlex.split(line)[1:])
                assert ran.code == 0, f"{line}\n{ran.out}\n{ran.err}"
        elif language == "sh" and "venv" not in code:
            ran = subprocess.run(["bash", "-ec", code], env=ENVIRONMENT, capture_output=True, text=True)
            assert ran.returncode == 0, f"{code}\n{ran.stdout}\n{ran.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_what_the_main_job_prints_on_one_screen(command):
    shown = next(code for language, code in BLOCK.findall(PAGES[0].read_text()) if language == "text")
    printed = command("fit", "sample:breast_cancer").out.splitlines()
    assert len(printed) <= 45
    assert [line for line in shown.splitlines() if line not in printed] == []


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.name)
def test_an_example_runs(script, tmp_path):
    ran = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout
