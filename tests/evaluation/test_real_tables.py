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
    "horse_colic": {"categorical": "capillary_refill_time"},  # Two of its cells are words.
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
COPIED_COLUMNS = {"colon": 9, "prostate_ge": 2, "mice_protein": 1}

# The copies are rows that agree in five or more finely measured columns. The repeats in wisconsin, telugu_vowel,
# house_votes, letter, page_blocks and compas are coincidences among coarse values.
GROUPS = {
    "deterding_vowel": 15,
    "glass": 213,
    "phoneme": 5349,
    "spambase": 4205,
    "BreastTissue": 94,
    "fetal_health": 2111,  # Two records stand twice, with different classes.
}
# Only the speakers change the answer.
GUESSES = {"deterding_vowel": ["subject"]}

RARE_OUTCOMES = [
    *("glass", "page_blocks", "spectfheart", "telugu_vowel", "processed", "card_default", "framingham", "infarction"),
    *("marketing_campaign", "nasa_pc4", "online_shoppers", "polish_bankruptcy", "sick"),
]
CAUTIONS = {name: ["rare"] for name in RARE_OUTCOMES} | {
    "sonar": ["drift"],  # The returns are in order of their angle.
    "Algerian_forest_fires_dataset_UPDATE": ["leak"],  # Two indices of fire danger each give the class.
    "eucalyptus": ["batch"],  # "Abbrev" names the site of the trial.
    "infarction": ["rare", "blanks"],  # Those who died lack more of their tests.
    "polish_bankruptcy": ["rare", "blanks"],  # So do the firms that failed.
}

# The columns with values far from the rest. None holds a code for a missing value.
FAR = {"anneal": 1, "eucalyptus": 2, "gallstones": 1, "qsar_biodeg": 1, "steel_faults": 2}

# The 15 rows of each mouse in mice_protein have lost their id, and are too far apart to be known for replicates.
PLAIN = [
    *("heart_cleveland", "house_votes", "madelon", "penguins", "pima", "vehicle", "car", "chess", "dermatology"),
    *("german", "letter", "lymphoma", "saheart", "tic_tac_toe", "warpar10p", "wisconsin", "Raisin_Dataset"),
    *("column3C", "seeds_dataset", "wine_italy", "satellite", "Fish", "anneal", "authorship", "compas", "gallstones"),
    *("heloc", "horse_colic", "qsar_biodeg", "soybean", "steel_faults", "student_dropout"),
]
NAMES = sorted({*PLAIN, *SET_ASIDE, *COPIED_COLUMNS, *GROUPS, *CAUTIONS})


@pytest.fixture(scope="module")
def files(shared):
    paths = [*(shared / "data").rglob("*.*"), *(shared / "bench" / "tables").iterdir()]
    found = {file.name.partition(".")[0]: file for file in paths}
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
    assert len(data) == len(data.survey.table)
    assert (None if data.groups is None else len(set(data.groups.tolist()))) == GROUPS.get(name)
    assert [guess.kind for guess in finding.result.guesses] == GUESSES.get(name, [])
    assert [caution.kind for caution in finding.result.cautions] == CAUTIONS.get(name, [])
    assert len(finding.recognizer.notes) == FAR.get(name, 0)
    assert not any("missing" in note for note in finding.recognizer.notes)
