import subprocess
import sys


def test_list_shows_each_part_under_its_slot(command):
    sections = command("list").out.split("\n\n")
    for section, name in zip(sections, ["forward", "wilks", "lda", "error", "signals", "default"], strict=True):
        assert f"\n  {name} " in section


def test_listing_and_the_public_names_load_nothing_heavy():
    program = (
        "import sys, fourfold, fourfold.cli.app as cli; [getattr(fourfold, name) for name in fourfold.__all__]; "
        "cli.app(['list'], standalone_mode=False); "
        "print(*{'numba', 'sklearn', 'scipy', 'polars', 'matplotlib'} & sys.modules.keys(), '.')"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.endswith("\n.\n")


def test_a_short_fit_of_a_sample_loads_neither_scikit_learn_nor_workers():
    program = (
        "import sys, fourfold.cli.app as cli; "
        "cli.app('fit sample:iris --system quick --repeats 1'.split(), standalone_mode=False); "
        "print(*{'sklearn', 'scipy.stats', 'pandas', 'matplotlib', 'joblib'} & sys.modules.keys(), '.')"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.endswith("\n.\n")
