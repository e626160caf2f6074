"""What is guessed, set aside and cautioned on every real table. Each entry was checked against the table by eye."""

import pytest

import fourfold as ff

SYSTEM = ff.System.named("quick").replace(
    extraction="forward(max_size=12)",
    discriminant="gaussian(pooling=choose(1, 0.3))",
    discriminant_criterion="error(cv=3)",
)
OPTIONS = {
    "vins": {"label": "Label"},
    "breast_cancer_kaggle": {"label": "diagnosis"},
    "Fish": {"label": "Species"},
    "Algerian_forest_fires_dataset_UPDATE": {"ignore": ["DC", "FWI"]},  # One line runs these two cells together.
}

# Columns that copy another are left out of this, and counted below.
SET_ASIDE = {
    "deterding_vowel": {"speaker": "the group"},
    "ionosphere": {"V2": "constant"},
    "Algerian_forest_fires_dataset_UPDATE": {"year": "constant", "DC": "ignored", "FWI": "ignored"},
    "BreastTissue": {"(row names)": "an id"},
    "breast_cancer_kaggle": {"id": "an id"},
    "vins": {"(row names)": "an id"},
}
COPIED_COLUMNS = {"colon": 9, "prostate_ge": 2}

# The copies are rows that agree in five or more finely measured columns. The repeats in wisconsin, telugu_vowel,
# house_votes, letter and page_blocks are coincidences among coarse values.
GUESSES = {
    "deterding_vowel": ["subject"],
    "glass": ["copies"],
    "phoneme": ["copies"],
    "spambase": ["copies"],
    "BreastTissue": ["copies"],
    "breast_cancer_kaggle": ["id"],
}
GROUPS = {"deterding_vowel": 15, "glass": 213, "phoneme": 5349, "spambase": 4203, "BreastTissue": 94}

CAUTIONS = {
    "glass": ["rare"],
    "page_blocks": ["rare"],
    "spectfheart": ["rare"],
    "processed": ["rare"],  # The worst grade of heart disease has 13 rows.
    "satellite": ["drift"],  # Neighbouring rows are overlapping patches of one image.
    "sonar": ["drift"],  # The returns are in order of their angle.
    "telugu_vowel": ["rare", "drift"],  # Each vowel's rows are in runs of like values.
    "Fish": ["drift"],  # Each species is sorted by length.
    "Algerian_forest_fires_dataset_UPDATE": ["leak"],  # Two indices of fire danger each give the class.
}

PLAIN = [
    *("heart_cleveland", "house_votes", "madelon", "penguins", "pima", "vehicle", "car", "chess", "dermatology"),
    *("german", "letter", "lymphoma", "saheart", "tic_tac_toe", "warpar10p", "wisconsin", "Raisin_Dataset"),
    *("column3C", "seeds_dataset", "wine_italy"),
]
NAMES = sorted({*PLAIN, *SET_ASIDE, *COPIED_COLUMNS, *GUESSES, *CAUTIONS})


@pytest.fixture(scope="module")
def files(shared):
    found = {file.name.partition(".")[0]: file for file in (shared / "data").rglob("*.*")}
    return {
        name: file for name, file in found.items() if name not in ("README", "heart_cleveland_costs", "optdigits-tra")
    }


def test_every_real_table_is_listed(files):
    assert sorted(files) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_each_rule_is_quiet_unless_the_table_has_its_trait(files, name):
    data = ff.read_table(files[name], **OPTIONS.get(name, {}))
    finding = ff.study(SYSTEM, data, repeats=1)
    set_aside = {column: why for column, why in data.ignored.items() if not why.startswith("a copy of")}
    assert set_aside == SET_ASIDE.get(name, {})
    assert len(data.ignored) - len(set_aside) == COPIED_COLUMNS.get(name, 0)
    assert (None if data.groups is None else len(set(data.groups.tolist()))) == GROUPS.get(name)
    assert [guess.kind for guess in finding.result.guesses] == GUESSES.get(name, [])
    assert [caution.kind for caution in finding.result.cautions] == CAUTIONS.get(name, [])
    assert finding.recognizer.notes == ()  # No value is gross.
