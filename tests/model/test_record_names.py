import ast
from pathlib import Path

import attrs

import fourfold as ff
from fourfold.model import model_file
from fourfold.records import declared

ROOT = Path(__file__).resolve().parents[2]


def test_every_bundled_record_has_an_explicit_name_of_its_own():
    names = []
    for file in [*(ROOT / "framework").rglob("*.py"), *(ROOT / "plugins").rglob("*.py")]:
        classes = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ClassDef)]
        for decorator in (each for node in classes for each in node.decorator_list):
            name, _, argument = ast.unparse(decorator).partition("(")
            if name.rpartition(".")[2] == "record":
                assert argument.startswith("'fourfold"), f"{file}, line {decorator.lineno}"
                names.append(argument)
    assert names
    assert len(set(names)) == len(names)


def test_a_class_that_was_renamed_and_moved_still_loads(tmp_path):
    @ff.record("example.Cut")
    class Cut:
        level: float

    model_file.write(Cut(2.5), tmp_path / "model")
    del declared["example.Cut"]

    @ff.record("example.Cut")
    class Threshold:
        __module__ = "example.elsewhere"
        height: float = attrs.field(metadata={"saved_as": "level"})

    try:
        loaded = model_file.read(tmp_path / "model")
    finally:
        del declared["example.Cut"]
    assert type(loaded) is Threshold
    assert loaded.height == 2.5
