import json

import pytest

import fourfold as ff

UNION = '[systems]\nmine = [{t="forward(size=1)", u="lda"}, {t="all", u="knn"}]\n'


def test_fit_takes_a_union_from_a_file_and_shows_each_member(command, tmp_path):
    (file := tmp_path / "union.toml").write_text(UNION)
    outputs = "--out", tmp_path / "model", "--report", tmp_path / "page.html"
    found = json.loads(command("fit", "sample:iris", "--system", file, "--repeats", "1", "--json", *outputs).out)
    pairs = [(each["extraction"], each["discriminant"]) for each in found["members"]]
    assert pairs == [("forward(size=1)", "lda"), ("all", "knn")]
    assert "each of these 2 pipelines" in (tmp_path / "page.html").read_text()
    assert "a union of 2 systems" in command("explain", tmp_path / "model").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UNION + 'other = "default"', "the file has 2"),
        ("[systems]\nmine = []", "empty list"),
        ("[systems]\nmine = [3]", "[systems.mine]"),
        ('systems = [{t="all"}]', "only names"),
        (UNION + '[grid]\nu = ["lda"]', "with compare"),
    ],
)
def test_fit_refuses_a_file_that_is_not_one_system(command, tmp_path, text, message):
    (file := tmp_path / "union.toml").write_text(text)
    code, _, err = command("fit", "sample:iris", "--system", file)
    assert code == 2
    assert message in err


def test_unions_of_the_same_parts_in_other_pairs_have_different_names():
    def union(first, second):
        return ff.System.any_of(ff.System("forward", "wilks", first), ff.System("all", "wilks", second))

    found = ff.compare([union("lda", "qda"), union("qda", "lda")], "sample:iris", cv=2, repeats=1, checks=False)
    assert list(found.systems)[:2] == [
        "(forward, wilks, lda) or (all, wilks, qda)",
        "(forward, wilks, qda) or (all, wilks, lda)",
    ]
