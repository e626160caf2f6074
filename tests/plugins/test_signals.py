"""The receptors for signals and spectra: each feature is what its name says."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import savgol_filter
from scipy.stats import zscore

import fourfold as ff
from fourfold.plugin.pen import EXACT, FUNCTIONS
from fourfold_signals import Signals, Spectrum

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X = np.random.default_rng(0).normal(size=(12, 2, 64)).cumsum(axis=2)
Y = np.arange(12) % 2
CASES = ff.Recordings(X, ["a", "b"], rate=32)
FIXED, UNLEARNED = Signals().candidates(CASES.shape)
SHAPES = UNLEARNED.learned(X, Y, 0)
(BANDS,) = Spectrum().candidates(ff.Recordings(X[:, :1], axis=900 + 2 * np.arange(64)).shape)
FILTERED = X[:, 0, :-8] * 2 + X[:, 0, 1:-7] * 2 + X[:, 0, 2:-6] * 2 - sliding_window_view(X[:, 0, 3:], 6, 1).sum(2)


def feature(bank, name, samples=X):
    return bank.compute(samples)[:, bank.names.index(name)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a: mean", X[:, 0].mean(axis=1)),
        ("b: deviation, samples 32 to 63", X[:, 1, 32:].std(axis=1)),
        ("a: minimum, samples 16 to 47", X[:, 0, 16:48].min(axis=1)),
        ("b: maximum of the curvature", np.diff(X[:, 1], 2).max(axis=1)),
        ("a: mean of the slope", ((X[:, 0, 5:] - X[:, 0, :-5]) / 5).mean(axis=1)),
        ("a: energy at 1 Hz", np.abs(np.fft.fft(X[:, 0])[:, 2]) / 64),
        ("a: correlation with b", [np.corrcoef(case)[0, 1] for case in X]),
    ],
)
def test_a_feature_of_a_signal_is_what_its_name_says(name, expected):
    assert feature(FIXED, name) == pytest.approx(expected)


def test_a_filter_gives_the_share_of_its_output_above_a_level():
    (bank,) = Signals(filters=10_000, shapes=0).candidates(CASES.shape)
    rms = np.sqrt(np.square(FILTERED).mean(axis=1, keepdims=True))
    assert feature(bank, "a: filter +++------ at spacing 1, rms") == pytest.approx(rms[:, 0])
    share = feature(bank, "a: filter +++------ at spacing 1, share above 0.7 rms")
    assert share == pytest.approx(np.mean(0.7 * rms < FILTERED, axis=1))


def test_a_shape_gives_the_least_distance_and_is_no_piece_of_a_training_case():
    windows = sliding_window_view(X[:, 0], 11, axis=1)
    plain = "a: least distance to shape 2, of 11 samples"
    scaled = "a: least distance to shape 1, of 11 samples, at any scale"
    distances = np.square(windows - SHAPES.weights[SHAPES.names.index(plain)]).sum(axis=2)
    assert feature(SHAPES, plain) == pytest.approx(distances.min(axis=1))
    pattern = SHAPES.weights[SHAPES.names.index(scaled)]
    best = [max(np.corrcoef(window, pattern)[0, 1] for window in case) for case in windows]
    assert feature(SHAPES, scaled) == pytest.approx(1 - np.array(best))
    assert SHAPES.compute(X).min() > 1e-6


def test_a_band_of_a_spectrum_is_named_by_its_wavelengths():
    spectra = X[:, :1]
    assert feature(BANDS, "signal: level from 900 to 906", spectra) == pytest.approx(X[:, 0, :4].mean(axis=1))
    slopes = savgol_filter(zscore(X[:, 0], axis=1), 7, 2, deriv=1)[:, 13]
    assert feature(BANDS, "signal: slope from 920 to 932, corrected for scatter", spectra) == pytest.approx(slopes)


@pytest.mark.parametrize("bank", [FIXED, SHAPES, BANDS], ids=["fixed", "shapes", "bands"])
def test_some_features_alone_and_their_formula_give_what_the_whole_bank_does(bank):
    some = sorted({*np.random.default_rng(0).choice(len(bank.names), 60).tolist(), len(bank.names) - 1})
    expected = bank.compute(X)[:, some]
    assert bank.only(some).compute(X).tolist() == expected.tolist()
    pen = ff.Pen(EXACT, [0, 1])
    written = bank.only(some).formula(pen, [[f"s{channel}_{at}" for at in range(64)] for channel in range(2)])
    names = {name: getattr(math, name) for name in FUNCTIONS}
    names |= {f"s{channel}_{at}": value for (channel, at), value in np.ndenumerate(X[0])}
    exec("\n".join([*pen.lines, f"found = [{', '.join(written)}]"]), names)
    assert names["found"] == pytest.approx(expected[0])


@pytest.mark.parametrize("length", [4, 7, 15, 33])
def test_short_or_flat_signals_have_finite_features(length):
    samples = np.concatenate([X[:, :, :length], np.full((2, 2, length), 0.1)])
    assert np.isfinite(ff.System("individual(size=2)").fit(samples, np.arange(14) % 2).transform(samples)).all()


def test_the_default_finds_a_tone_that_no_single_sample_shows():
    generator = np.random.default_rng(0)

    def tones(y):
        waves = np.sin(np.arange(64) * np.pi / 4 + generator.uniform(0, 2 * np.pi, (len(y), 1, 1)))
        return generator.normal(size=waves.shape) + 1.5 * y[:, None, None] * waves

    y = np.arange(40) % 2
    assert (ff.System().fit(tones(y), y, size=2).predict(tones(y)) == y).mean() > 0.9


def test_columns_that_are_named_by_wavelength_get_the_receptor_for_spectra():
    frame = pd.DataFrame(X[:, 0] + 20 * np.outer(Y, np.arange(64) == 30), columns=map(str, range(1100, 1228, 2)))
    recognizer = ff.System("individual(size=1)").fit(frame, Y, signals={"nir": "1*"})
    assert recognizer.schema.reception.text.startswith("signals.spectrum(")
    assert recognizer.features[0].startswith("nir: ")
