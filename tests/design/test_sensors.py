import itertools
import json

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.io.fact_files import read_costs_file
from fourfold.registry import registry

SENSORS = {"gyro": "gyro_*", "acc": "acc_*", "mag": "mag_*"}


def device(rows=240, seed=0):
    """gyro has six modest columns, acc has one stronger column, and mag tells nothing. They are interleaved."""
    generator = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    columns = {}
    for number in range(6):
        columns[f"gyro_{number}"] = generator.normal(size=rows) + 0.9 * y
        if number < 3:
            columns[f"acc_{number}"] = generator.normal(size=rows) + (1.3 * y if number == 0 else 0)
            columns[f"mag_{number}"] = generator.normal(size=rows)
    columns["mag_side"] = generator.choice(["north", "south", "east"], rows)
    columns["mag_mode"] = generator.choice(["on", "off"], rows)
    return pl.DataFrame(columns), y


def log_lambda(X, y):
    within = sum(np.atleast_2d(np.cov(X[y == label].T, bias=True)) * (y == label).sum() for label in np.unique(y))
    return np.linalg.slogdet(within)[1] - np.linalg.slogdet(np.atleast_2d(np.cov(X.T, bias=True)) * len(y))[1]


def names_in(slot):
    return [offer.name for offer in registry().offers[slot] if offer.full_name.split(".")[0] != "sklearn"]


SEARCHES = ["individual", "forward", "backward", "floating", "add_del", "spa", "exhaustive", "branch_and_bound"]


@pytest.mark.parametrize("search", [*SEARCHES, "recursive", "lasso", "stepwise"])
def test_every_search_takes_the_best_whole_sensor(search):
    X, y = device()
    recognizer = ff.System(search, "wilks", "lda").fit(X, y, sensors=SENSORS, size=1)
    assert recognizer.sensors == ["gyro"]
    assert recognizer.features == [f"gyro_{number}" for number in range(6)]


@pytest.mark.parametrize("criterion", names_in("feature_criterion"))
def test_every_criterion_ranks_sensors_that_hold_numbers_and_text(criterion):
    X, y = device(120)
    recognizer = ff.System("forward(size=2)", criterion, "logistic").fit(X, y, sensors=SENSORS)
    assert len(recognizer.sensors) == 2
    assert recognizer.features == [name for name in X.columns if name.split("_")[0] in recognizer.sensors]


@pytest.mark.parametrize("discriminant", sorted(set(names_in("discriminant")) - {"average", "sequential"}))
def test_grouping_the_columns_changes_no_rule_on_all_of_them(discriminant):
    X, y = device(80)
    system = ff.System("all", None, discriminant)
    assert (system.fit(X, y, sensors=SENSORS).predict(X) == system.fit(X, y).predict(X)).all()


def test_a_few_sensors_get_the_best_pair_although_it_lacks_the_best_one():
    generator = np.random.default_rng(0)
    y = np.arange(400) % 2
    shared = generator.normal(size=(400, 2)) * 3
    noise = generator.normal(size=(400, 6))
    X = np.hstack([shared + 0.4 * noise[:, :2] + y[:, None], shared + 0.4 * noise[:, 2:4], noise[:, 4:] + y[:, None]])
    sensors = {"p": [0, 1], "q": [2, 3], "r": [4, 5]}
    best = min(
        itertools.combinations(sensors, 2), key=lambda pair: log_lambda(X[:, sensors[pair[0]] + sensors[pair[1]]], y)
    )
    assert best == ("p", "q")
    assert ff.System.named("quick").fit(X, y, sensors=sensors, size=2).sensors == ["p", "q"]
    assert "r" in ff.System("forward(exact_for_sensors=False)").fit(X, y, sensors=sensors, size=2).sensors


@pytest.mark.parametrize("search", ["forward", "backward", "recursive", "exhaustive", "lasso"])
def test_a_derived_column_is_used_only_with_both_its_sensors(search, tmp_path):
    X, y = device()
    X = X.with_columns(angle=pl.Series(y + np.random.default_rng(1).normal(size=len(y)) / 5))
    sensors = SENSORS | {"acc": ["acc_*", "angle"], "mag": ["mag_*", "angle"]}
    system = ff.System(search, "wilks", "lda")
    assert "angle" not in system.fit(X, y, sensors=sensors, size=1).features
    if search != "lasso":
        pair = system.fit(X, y, sensors=sensors, size=2)
        assert pair.sensors == ["acc", "mag"]
        pair.save(tmp_path / "model")
        loaded = ff.load(tmp_path / "model")
        assert "angle" in loaded.sensor_columns["acc"]
        assert (loaded.predict(X) == y).mean() > 0.97


def test_sizes_the_menu_stability_prices_and_require_count_sensors():
    X, y = device()
    costs = {"gyro": 5, "acc": 2, "mag_*": 0.2}
    finding = ff.study(ff.System.named("quick"), X, y, sensors=SENSORS, costs=costs, require="mag", repeats=1)
    assert set(finding.result.frequencies) == set(SENSORS)
    assert finding.result.frequencies["mag"] == 1
    assert {row.features: row.price for row in finding.sizes} == {
        ("mag",): 1,
        ("acc", "mag"): 3,
        ("gyro", "acc", "mag"): 8,
    }


def test_a_copy_in_another_sensor_stays():
    X, y = device()
    X = X.with_columns(mag_copy=pl.col("acc_0"), acc_copy=pl.col("acc_0"))
    assert ff.Dataset(X, y, sensors=SENSORS).ignored == {"acc_copy": 'a copy of "acc_0"'}


def test_patterns_name_the_columns_of_other_facts():
    X, y = device()
    X = X.with_columns(**{"code [a]": pl.Series(np.arange(len(y)) % 3), "why?": pl.col("acc_0") ** 2})
    data = ff.Dataset(X, y, ignore=["mag_*", "why?"], require="acc_?", categorical="code [*")
    assert set(data.ignored) == {"mag_0", "mag_1", "mag_2", "mag_side", "mag_mode", "why?"}
    assert [data.features[feature] for feature in data.required] == ["acc_0", "acc_1", "acc_2"]
    assert data.space.kinds[-1] == "category"


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"sensors": {"gyro": "giro_*"}}, r'No column matches "giro_\*" for the sensor "gyro".*"gyro_0", "gyro_1"'),
        ({"ignore": "*_sdie"}, 'to ignore. The nearest names are "mag_side"'),
        ({"sensors": {"acc_0": "gyro_*"}}, "has the name of a column that it does not hold"),
        ({"sensors": {"all": "*", "gyro": "gyro_*"}}, 'sensor "gyro" belongs to "all" too'),
        ({"sensors": ["gyro_*"]}, "Give the sensors as a dict"),
        ({"sensors": SENSORS, "costs": {"gyro": 1, "acc": 1}}, 'No cost is given for "mag"'),
        ({"sensors": SENSORS, "costs": {"giro": 1}}, 'no sensor or column "giro".*Did you mean "gyro"'),
    ],
)
def test_a_faulty_sensor_is_refused_by_name(facts, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, "lda").fit(*device(), **facts)


def test_the_command_names_the_sensors(command, tmp_path):
    X, y = device()
    X.with_columns(label=y).write_csv(tmp_path / "device.csv")
    options = [word for name, pattern in SENSORS.items() for word in ("--sensor", f"{name}={pattern}")]
    options += ["--system", "quick", "--repeats", "1", "--size", "1", "--report", tmp_path / "page.html"]
    summary = json.loads(command("fit", tmp_path / "device.csv", *options, "--json").out)
    assert summary["sensors"] == ["gyro"]
    assert summary["frequencies"] == {"gyro": 1}
    assert "Measure 1 of the 3 sensors" in (tmp_path / "page.html").read_text()


@pytest.fixture
def priced_sensors(made_up):
    folder = made_up / "verdicts"
    return ff.read_table(folder / "sensors.csv", costs=read_costs_file(folder / "sensors_costs.csv"))


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_a_budget_with_priced_sensors_buys_what_brute_force_over_the_sensors_does(priced_sensors, limit):
    data = priced_sensors
    owners = np.array([name.split("_")[0] for name in data.features])
    subsets = itertools.combinations(np.unique(owners), limit)
    best = min(subsets, key=lambda subset: log_lambda(data.X[:, np.isin(owners, subset)], data.y))
    bought = ff.System(f"budget({limit})", "wilks", "lda").fit(data).features
    assert {name.split("_")[0] for name in bought} == set(best)


def test_the_price_menu_finds_the_group_of_many_modest_features(priced_sensors):
    first = ff.study(ff.System.named("quick"), priced_sensors, repeats=1, checks=False).sizes[0]
    assert (first.price, {name.split("_")[0] for name in first.features}) == (1, {"gyro"})
    assert first.error < 0.08
