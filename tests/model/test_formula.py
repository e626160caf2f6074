import pickle

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.tables import blobs, mixed, singular

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
FRAME, LABELS = mixed()
X, y = blobs(150, 4)
TABLES = {
    "text and gaps": (FRAME, LABELS),
    "odd units": (pd.DataFrame((X + np.array([0, 1e9, 0, 0])) * [1e-9, 1, 1e9, 1]).add_prefix("c"), y),
    "singular": (pd.DataFrame(singular()[0]).add_prefix("c"), singular()[1]),
    "wide": (pd.DataFrame(blobs(20, 24)[0]).add_prefix("c"), blobs(20, 24)[1]),
}
SYSTEMS = [
    ("forward(size=3)", "lda"),
    ("all", "qda"),
    ("all", "gaussian(0.5, 0.1)"),
    ("all", "naive_bayes"),
    ("phi_terms(search=forward(size=6))", "phi"),
    ("phi_terms(3, legendre, forward(size=6))", "phi(adjust=True)"),
    ("phi_terms(2, fourier, forward(size=4))", "qda"),
]


def by_the_text(text, frame):
    program, decided = compile(text, "formula", "exec"), []
    for row in frame.astype(object).where(frame.notna(), None).to_dict("records"):
        exec(program, values := {"row": row})
        decided.append(values["predicted"])
    return decided


@pytest.mark.parametrize("facts", [{}, {"priors": [1, 3, 9], "loss": [[0, 1, 4], [2, 0, 1], [7, 3, 0]]}], ids=list)
@pytest.mark.parametrize(("t", "u"), SYSTEMS)
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_the_training_rows_as_the_rule_does(table, t, u, facts):
    frame, labels = TABLES[table]
    recognizer = ff.System(t, None, u).fit(frame, labels, **facts)
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()


def test_digits_are_few_unless_a_row_lies_near_a_boundary():
    near = np.array([[-2], [-1], [1], [2], [0.1 - 1e-8], [0.1 + 1e-8]]) + np.array([[0.1]] * 4 + [[0]] * 2) + np.pi
    easy, hard = (ff.System("all", None, "lda").fit(rows, [0, 0, 1, 1, 0, 1][: len(rows)]) for rows in (near[:4], near))
    assert by_the_text(hard.formula(), pd.DataFrame({"x1": near[:, 0]})) == [0, 0, 1, 1, 0, 1]
    assert easy.formula() == easy.formula(digits=4) or easy.formula() == easy.formula(digits=5)
    assert hard.digits > 7


def test_a_new_category_is_read_as_predict_reads_it():
    recognizer, new = ff.System("all", None, "lda").fit(FRAME, LABELS), FRAME.assign(colour="blue", soil=None)
    assert by_the_text(recognizer.formula(), new) == recognizer.predict(new).tolist()


def test_odd_names_and_labels_stay_text():
    frame = pd.DataFrame(X, columns=['a"] + 1/0 #', "max", "2 µm²", "lambda"]).assign(
        **{"max ": np.where(y, "it's", '"')}
    )
    labels = np.array(["'", "\\", "a + (b\x1b"])[y]
    recognizer = ff.System("all", None, "phi(adjust=True)").fit(frame, labels)
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()
    assert "\x1b" not in recognizer.formula()


def test_thousands_of_terms_can_still_be_run():
    frame = pd.DataFrame(blobs(12, 4000)[0]).add_prefix("c")
    recognizer = ff.System("all", None, "lda(0.5)").fit(frame, np.arange(12) % 2)
    assert by_the_text(recognizer.formula(), frame[:3]) == recognizer.predict(frame[:3]).tolist()


def test_explain_prints_the_formula_of_a_saved_model(command, tmp_path):
    recognizer = ff.System.named("quick").fit(FRAME, LABELS)
    recognizer.save(tmp_path / "model")
    out = command("explain", "model").out
    assert out.endswith(recognizer.formula() + "\n")
    assert by_the_text(out, FRAME) == recognizer.predict(FRAME).tolist()


@pytest.mark.parametrize(
    ("u", "width", "message"), [("sklearn", 3, "has no formula"), ("gaussian(0.5, 0.5)", 400, "too long")]
)
def test_a_rule_with_no_formula_to_print_says_so(u, width, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, u).fit(*blobs(30, width)).formula()


def test_a_pickled_recognizer_holds_no_training_rows():
    table, labels = blobs(5000, 20)
    assert len(pickle.dumps(ff.System("all", None, "lda").fit(table, labels))) < table.nbytes / 20


def test_cells_may_be_booleans_codes_and_nans_as_pandas_gives_them():
    frame = pd.DataFrame(
        {
            "flag": (y == 1) ^ (X[:, 0] > 2),
            "code": pd.Categorical(np.where(X[:, 1] > 2, np.nan, 10.0 * (y > 0))),
            "x": X[:, 2],
        }
    )
    frame.loc[::7, "x"] = np.nan
    recognizer = ff.System("all", None, "lda").fit(frame, y)
    for row, expected in zip(frame.to_dict("records"), recognizer.predict(frame), strict=True):
        exec(recognizer.formula(), values := {"row": row})
        assert values["predicted"] == expected


@pytest.mark.parametrize("u", ["kda", "kda(kernel=laplace)", "kda(kernel=polynomial)", "qda"])
def test_the_digits_of_a_large_rule_are_the_fewest_at_which_its_text_agrees(u):
    cases, labels = blobs(60, 15)
    frame = pd.DataFrame(cases + 20).add_prefix("c")
    recognizer = ff.System("all", None, u).fit(frame, labels)

    def agrees(digits):
        program = compile(recognizer.formula(digits), "formula", "exec")
        chances = []
        for row in frame.to_dict("records"):
            exec(program, values := {"row": row})
            chances.append(list(values["chance"].values()))
        found = np.array(chances)
        expected = recognizer.predict_proba(frame)
        return np.abs(found - expected).max() < 1e-3 and (found.argmax(axis=1) == expected.argmax(axis=1)).all()

    assert recognizer.digits == next(digits for digits in range(4, 18) if agrees(digits))
