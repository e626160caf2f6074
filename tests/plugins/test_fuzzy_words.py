import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.sklearn import SystemClassifier
from fourfold_fuzzy import Fuzzy
from fourfold_fuzzy.shapes import DefinedSets

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
SHAPES = {"height": {"short": [140, 145, 155, 170], "medium": [155, 170, 185], "tall": 190}}
TEXT = f"fuzzy(shapes={SHAPES})"
PEAKS = {"short": 150.0, "medium": 170.0, "tall": 190.0}
HEIGHTS = np.linspace(145, 195, 45).round(1).tolist()
MIXED = pd.DataFrame({"height": HEIGHTS + list(PEAKS) * 3, "age": np.arange(54) * 7 % 54 + 0.5})
NUMBERS = MIXED.assign(height=HEIGHTS + list(PEAKS.values()) * 3)
LABELS = np.array(["S", "M", "L"])[np.digitize(NUMBERS.height, [160, 180])]
SYSTEM = ff.System("all", None, Fuzzy(shapes=SHAPES))


def sets_of(shapes, masking=0):
    return DefinedSets.of(Fuzzy(shapes={"x": shapes}).shapes[0][1], masking)


def test_memberships_follow_the_corners_and_a_peak_reaches_its_neighbours():
    found = sets_of(SHAPES["height"]).memberships(np.array([100, 150, 161, 180, 500.0]))
    assert found == pytest.approx(np.array([[1, 0, 0], [1, 0, 0], [0.6, 0.4, 0], [0, 1 / 3, 0.5], [0, 0, 1]]))


def test_a_value_in_no_set_joins_the_nearest():
    found = sets_of({"high": [8, 8, 9, 9], "low": [0, 1, 2]}).memberships(np.array([2, 4.9, 5.1, 8]))
    assert found.tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize("masking", [0, 0.5])
def test_evenly_spaced_peaks_are_the_automatic_sets(masking):
    data = ff.Dataset(NUMBERS, LABELS)
    own = Fuzzy(sets=3, masking=masking, shapes={"height": {"c": 195, "a": 145, "b": 170}}).fit(data)
    assert own.memberships(data.X) == pytest.approx(Fuzzy(sets=3, masking=masking).fit(data).memberships(data.X))


def test_a_value_may_be_in_many_sets():
    shapes = {"height": {word: [100, peak, 250] for word, peak in PEAKS.items()}}
    data = ff.Dataset(NUMBERS, LABELS)
    firing = Fuzzy(shapes=shapes).fit(data).cover.select([0]).jointly(np.array([[150.0, 0]]), product=True)
    assert sorted(firing.degrees) == pytest.approx([50 / 90, 50 / 70, 1])


def test_the_text_form_reads_back():
    assert ff.System("all", None, TEXT) == SYSTEM
    assert SYSTEM.texts()[2] == TEXT
    assert ff.System(*SYSTEM.texts(full=True)) == SYSTEM


@pytest.mark.parametrize(
    "given",
    [
        (MIXED, LABELS),
        (MIXED.astype({"height": str}), LABELS),
        (MIXED.astype({"height": "category"}), LABELS),
        (ff.Dataset(MIXED, LABELS, categorical="height"),),
    ],
)
def test_a_word_among_numbers_teaches_what_its_peak_would(given):
    assert SYSTEM.fit(*given).predict_proba(MIXED) == pytest.approx(SYSTEM.fit(NUMBERS, LABELS).predict_proba(NUMBERS))


def test_training_on_words_alone_serves_for_numbers():
    recognizer = SYSTEM.fit(pd.DataFrame({"height": list(PEAKS) * 6}), ["S", "M", "L"] * 6, groups=False)
    assert recognizer.predict([[151], [168], [199]]).tolist() == ["S", "M", "L"]
    assert "height is short at 145 to 155, medium at 170, tall at 190." in recognizer.formula()
    assert "height is tall: L, 1.00" in recognizer.formula()


def test_words_are_read_in_evaluating_comparing_and_scikit_learn():
    expected = ff.evaluate(SYSTEM, NUMBERS, LABELS, repeats=1).error
    assert ff.evaluate(SYSTEM, MIXED, LABELS, repeats=1).error == expected
    assert ff.evaluate(SYSTEM, NUMBERS, LABELS, test=(MIXED, LABELS)).error < 0.1
    comparison = ff.compare({"mine": SYSTEM}, {"t": ff.Dataset(MIXED, LABELS, categorical="height")}, repeats=1)
    assert pytest.approx(NUMBERS.to_numpy()) == comparison.tables["t"].X
    classifier = SystemClassifier("all", None, TEXT).fit(MIXED, LABELS)
    assert classifier.predict(MIXED[-3:]).tolist() == ["S", "M", "L"]


def test_a_saved_model_reads_the_words_of_its_automatic_sets(real, tmp_path):
    ff.System("all", None, "fuzzy(sets=3)").fit(real("iris").select([2, 3])).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    found = recognizer.transform([["small", 0.3], [5, "medium"], ["large", " large"]])
    assert found == pytest.approx(np.array([[1, 0.3], [5, 1.3], [6.9, 2.5]]))
    assert recognizer.predict(dict.fromkeys(recognizer.features, "small")).tolist() == ["setosa"]


def test_the_fact_words_serves_any_system():
    recognizer = ff.System("all", None, "lda").fit(MIXED, LABELS, words={"height": PEAKS})
    assert recognizer.transform(MIXED) == pytest.approx(NUMBERS.to_numpy())


def test_a_word_with_two_meanings_is_refused_only_if_training_has_it():
    system = ff.System("all", None, [Fuzzy(shapes=SHAPES), Fuzzy(shapes={"height": {"short": 160, "tall": 190}})])
    assert system.fit(NUMBERS, LABELS).predict({"height": "short", "age": 20}).tolist() == ["S"]
    with pytest.raises(ff.FourfoldError, match='"short"'):
        system.fit(MIXED, LABELS)


def test_an_unknown_word_is_named_with_the_known_ones():
    with pytest.raises(ff.FourfoldError, match=r'"huge" at row 0.*"short", "medium".*"tall"'):
        SYSTEM.fit(MIXED, LABELS).predict({"height": "huge", "age": 20})


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (3, "Write the sets by name"),
        ({"height": [1, 2]}, "Write the sets by name"),
        ({"height": {"a": 1}}, "from 2 to 100 sets"),
        ({"height": {"a": 1, "b": [3, 2, 4]}}, "ascending"),
        ({"height": {"a": 1, "b": float("nan")}}, "must be a number"),
        ({"height": {"a": 1, "b": [0, 1, 2]}}, "both peak at 1"),
        ({"height": {"a": 1, "7": 2}}, "spells no number"),
        ({"height": {"a": 1, "none": 2}}, "missing value"),
        ({"height": {"a": 1, "b": -9}}, "code for a missing value"),
        ({"heigth": {"a": 1, "b": 2}}, 'no column "heigth"'),
    ],
)
def test_wrong_shapes_are_named(shapes, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, Fuzzy(shapes=shapes)).fit(NUMBERS, LABELS, missing=-9)


def test_the_commands_read_words_from_files(command, tmp_path):
    table, study, model, new = (str(tmp_path / name) for name in ("t.csv", "s.toml", "m.fourfold", "new.csv"))
    MIXED.assign(label=LABELS).to_csv(table, index=False)
    (tmp_path / "s.toml").write_text(f'[systems.mine]\nt = "all"\nu = "{TEXT}"\n')
    assert command("fit", table, "-t", "all", "-u", TEXT, "--test", table).code == 0
    assert command("compare", table, "--system", study, "--repeats", "1").code == 0
    assert command("fit", table, "--system", study, "--repeats", "1", "--out", model).code == 0
    (tmp_path / "new.csv").write_text("height,age\ntall,20\n149.5,small\nmedium,\n")
    assert command("predict", model, new, "--labels-only").out.split()[1:] == ["L", "S", "M"]
    (tmp_path / "new.csv").write_text("height;age\n149,5;20,5\n190,5;20,5\n")
    assert command("predict", model, new, "--labels-only").out.split()[1:] == ["S", "L"]
    (tmp_path / "new.csv").write_text("height,age\ntall,20\nhuge,20\n")
    assert 'line 3 has "huge"' in command("predict", model, new).err
