"""Prices, sensors, `require`, `ignore` and a limit, all on the channels of raw cases."""

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
Y = np.arange(60) % 2
# gyro_x tells most, gyro_y less, and acc nothing.
SAMPLES = np.random.default_rng(0).normal(size=(60, 3, 16)) + Y[:, None, None] * np.array([0, 1.5, 0.8])[:, None]
CASES = ff.Recordings(SAMPLES, ["acc", "gyro_x", "gyro_y"])
RECEPTOR = "signals(depth=1, filters=0, shapes=0)"
SYSTEM = ff.System("forward(size=3)", "wilks", "lda", receptor=RECEPTOR)


def price(facts, *starts):
    data = SYSTEM.dataset(CASES, Y, facts)
    return data.price([at for at, name in enumerate(data.features) if name.startswith(starts)])


def test_a_channel_is_paid_for_once_and_a_correlation_pays_for_both():
    facts = {"costs": {"acc": 1, "gyro_*": 5}}
    assert price(facts, "gyro_y: mean") == 5
    assert price(facts, "acc: correlation with gyro_x") == 6
    assert price(facts, "") == 11


def test_a_sensor_is_paid_for_once_for_all_its_channels():
    assert price({"sensors": {"gyro": "gyro_*"}, "costs": {"acc": 1, "gyro": 5}}, "") == 6


def test_a_required_channel_is_used_and_an_ignored_one_is_not():
    assert SYSTEM.sized(1).fit(CASES, Y, require="acc").channels == ["acc"]
    assert ff.System("all", receptor=RECEPTOR).fit(CASES, Y, ignore="gyro_x").channels == ["acc", "gyro_y"]


@pytest.mark.parametrize("extraction", ["forward", "all", "karhunen_loeve"])
def test_every_kind_of_system_keeps_to_the_best_channels(extraction):
    system = ff.System(extraction, None, "lda", receptor=RECEPTOR)
    finding = ff.study(system, CASES, Y, most_channels=1, repeats=1, checks=False)
    assert finding.recognizer.channels == ["gyro_x"]
    assert np.mean(finding.recognizer.predict(SAMPLES[:, 1:2]) == Y) > 0.9
    assert all(name.startswith("gyro_x") for trial in finding.result.trials for name in trial.features)


def test_stand_ins_keep_to_the_chosen_channel_when_the_folds_chose_others():
    noise = np.random.default_rng(0).normal(size=(60, 12, 16))
    finding = ff.study(SYSTEM, noise, Y, most_channels=1, repeats=1, checks=False)
    (channel,) = finding.recognizer.channels
    assert any(not trial.features[0].startswith(f"{channel}:") for trial in finding.result.trials)
    assert set(finding.stand_ins) == set(finding.recognizer.features)
    assert all(name.startswith(f"{channel}:") for names in finding.stand_ins.values() for name in names)


def test_the_channels_are_chosen_without_the_test_rows():
    noise = np.random.default_rng(0).normal(size=(60, 12, 16))
    result = ff.evaluate(SYSTEM, noise, Y, most_channels=1, repeats=1)
    assert len({trial.features[0].split(":")[0] for trial in result.trials}) > 1


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"costs": {"acc": 1}}, 'No cost is given for "gyro_x"'),
        ({"costs": {"ac": 1}}, 'no channel "ac"'),
        ({"costs": {"acc: *": 1}}, "Put the cost on the channel"),
        ({"require": "gyro_*", "most_channels": 1}, "are required"),
        ({"require": "acc", "ignore": "acc"}, "both required and ignored"),
        ({"most_channels": 0}, "at least 1"),
    ],
)
def test_a_fact_that_cannot_be_honoured_is_refused(facts, message):
    with pytest.raises(ff.FourfoldError, match=message):
        SYSTEM.fit(CASES, Y, **facts)


def test_the_facts_on_channels_outlast_a_change_of_receptor():
    data = ff.Dataset(CASES, Y, ignore="gyro_x", require="acc")
    assert SYSTEM.fit(data).channels == ["acc", "gyro_y"]
