import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

SYSTEM = ff.System("all", None, "lda")
OPTIONS = ["-t", "all", "-u", "lda", "--missing", "-999", "--missing", "n.d."]


def tables(seed=0, rows=80):
    """A table with missing values, the same with codes in their place, and the labels."""
    generator = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    blank = pd.DataFrame(
        {
            "size": (generator.normal(size=rows) + 2 * y).round(2),
            "score": generator.integers(1, 6, rows) + 1.0 * y,
            "colour": generator.choice(["red", "blue"], rows),
        }
    )
    coded = blank.astype(object)
    for column, codes in {"size": [-999, -999.0], "score": ["n.d.", "-999.0"], "colour": ["n.d.", "-999"]}.items():
        chosen = generator.choice(rows, 10, replace=False)
        blank.loc[chosen, column] = None
        coded.loc[chosen, column] = codes * 5
    return blank, coded, y


BLANK, CODED, Y = tables()
EXPECTED = ff.Dataset(BLANK, Y)


def write(path):
    frame = CODED.assign(label=Y)
    text = frame.to_csv(index=False)
    if path.suffix == ".csv":
        path.write_text(text)
    elif path.suffix == ".parquet":
        pl.read_csv(text.encode(), infer_schema_length=None).write_parquet(path)
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        kinds = {"size": "numeric", "score": "numeric", "colour": "{red,blue,n.d.,-999}", "label": "{0,1}"}
        head = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
        path.write_text(f"@relation r\n{head}@data\n" + text.partition("\n")[2])


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "arff"])
def test_a_declared_code_is_an_empty_cell_in_every_format(tmp_path, suffix):
    write(path := tmp_path / f"table.{suffix}")
    data = ff.read_table(path, missing=["-999.0", "n.d."])
    assert data.column_names == EXPECTED.column_names
    assert np.array_equal(data.X, EXPECTED.X)


@pytest.mark.parametrize("X", [CODED, CODED.astype(str), CODED.to_numpy(), CODED.to_numpy().tolist()])
def test_a_declared_code_is_an_empty_cell_in_python(X):
    assert np.array_equal(ff.Dataset(X, Y, missing=[-999, "n.d."]).X, EXPECTED.X)


@pytest.mark.parametrize("code", ["99,9", "99.9"])
def test_a_code_is_read_among_decimal_commas(tmp_path, code):
    (path := tmp_path / "table.csv").write_text("size;class\n1,5;a\n99,9;b\n2,5;a\n4,5;b\n")
    assert ff.read_table(path, missing=code).X[:, 0].tolist() == [1.5, 2.5, 2.5, 4.5]


def test_a_code_matches_in_single_precision_and_the_array_is_left_alone():
    X = np.array([[1.5], [99.9], [2.5], [4.5]])
    for given in (X, X.astype(np.float32)):
        assert ff.Dataset(given, [0, 1, 0, 1], missing=99.9).X[:, 0].tolist() == [1.5, 2.5, 2.5, 4.5]
    assert X[1, 0] == 99.9


def test_a_code_is_not_looked_for_among_the_classes_or_groups():
    frame = pd.DataFrame({"size": np.linspace(0, 1, 12), "site": [1, 2, 99] * 4})
    data = ff.Dataset(frame, [0, 99] * 6, groups="site", missing=99)
    assert (data.classes.tolist(), np.bincount(data.groups).tolist()) == ([0, 99], [4, 4, 4])


def test_a_saved_model_and_its_formula_keep_the_codes(tmp_path):
    SYSTEM.fit(ff.Dataset(CODED, Y, missing="n.d."), missing=-999).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    blank, coded, _ = tables(seed=1)
    expected = SYSTEM.fit(BLANK, Y).predict_proba(blank)
    for cases in (coded, coded.astype(str), coded.to_numpy()):
        assert recognizer.predict_proba(cases) == pytest.approx(expected)
    formula = recognizer.formula()
    for row, chances in zip(coded.to_dict("records"), expected, strict=True):
        names = {"row": row}
        exec(formula, names)
        assert names["chance"][1] == pytest.approx(chances[1], abs=2e-3)


def test_predict_and_test_read_the_codes_of_the_training_table(command):
    blank, coded, y = tables(seed=1)
    write(Path("table.csv"))
    coded.assign(label=y).to_csv("new.csv", index=False)
    expected = SYSTEM.fit(BLANK, Y)
    found = json.loads(
        command("fit", "table.csv", "--system", "quick", *OPTIONS, "--test", "new.csv", "--out", "model", "--json").out
    )
    assert found["error"] == pytest.approx((expected.predict(blank) != y).mean())
    written = pd.read_csv(io.StringIO(command("predict", "model", "new.csv").out))
    assert written["p_1"].to_numpy() == pytest.approx(expected.predict_proba(blank)[:, 1])


def test_a_toml_table_declares_codes_and_a_toml_system_may_be_robust(command):
    write(Path("table.csv"))
    Path("study.toml").write_text(
        '[systems.mine]\nt = "all"\nu = "lda"\nrobust = true\n'
        '[tables.coded]\npath = "table.csv"\nmissing = [-999, "n.d."]\n'
    )
    results = json.loads(command("compare", "--system", "study.toml", "--repeats", 1, "--json").out)["results"]
    errors = {row["system"]: row["error"] for row in results}
    assert errors["mine"] == pytest.approx(ff.evaluate(SYSTEM, BLANK, Y, repeats=1).error)


def test_an_undeclared_word_among_numbers_points_to_the_option(tmp_path):
    write(path := tmp_path / "scale.csv")
    [note] = [note for note in ff.read_table(path).notes if "among its numbers" in note]
    assert note.startswith('"score" has "n.d."')
    assert 'missing="n.d."' in note

    measured = BLANK.assign(size=["n.d.", *BLANK["size"][1:]], label=Y)
    measured.to_csv(path := tmp_path / "measurements.csv", index=False)
    with pytest.raises(ff.FourfoldError, match=r'"size".*"n\.d\.".*missing='):
        ff.read_table(path)


def test_a_categorical_column_stays_categorical_without_its_code():
    frame = pd.DataFrame({"grade": pd.Categorical(["1", "2", "n.d."] * 4)})
    data = ff.Dataset(frame, [0, 1] * 6, missing="n.d.")
    assert data.problem.table.levels == {"grade": ("1", "2")}


def test_a_code_is_a_number_or_a_word():
    with pytest.raises(ff.FourfoldError, match="a number or a word, not None"):
        ff.Dataset(BLANK, Y, missing=[None])
