"""The contract of a receptor: what is computed once, what is learned in each fold, and what a model takes."""

import attrs
import numpy as np
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
COMPUTED = []


@ff.record("tests.Means")
class Means:
    names: tuple[str, ...]
    needs: tuple[tuple[int, ...], ...]

    def compute(self, samples):
        COMPUTED.append((len(samples), len(self.names)))
        return samples[:, [own[0] for own in self.needs]].mean(axis=2)

    def only(self, features):
        return Means(*(tuple(each[at] for at in features) for each in (self.names, self.needs)))


@ff.record("tests.NearestClass")
class NearestClass:
    """The class of the nearest training case. It would be perfect on any case that it had learned from."""

    names: tuple[str, ...] = ("signal: class of the nearest case",)
    needs: tuple[tuple[int, ...], ...] = ((0,),)
    cases: np.ndarray | None = None
    y: np.ndarray | None = None

    def learned(self, samples, y, seed):
        return NearestClass(cases=samples[:, 0], y=y)

    def compute(self, samples):
        return self.y[np.square(samples[:, :1] - self.cases).sum(axis=2).argmin(axis=1), None] * 1.0

    def only(self, features):
        return self


@attrs.frozen
class Plain:
    name = "plain"
    learns: bool = False

    def candidates(self, shape):
        means = Means(tuple(f"{name}: mean" for name in shape.channels), tuple(zip(range(len(shape.channels)))))
        return [means, NearestClass()] if self.learns else [means]


def cases(count=60, seed=0):
    y = np.arange(count) % 2
    X = np.random.default_rng(seed).normal(size=(count, 3, 16))
    X[:, 1] += 2 * y[:, None]
    return X, y


SYSTEM = ff.System("forward(size=1)", "wilks", "lda", receptor=Plain())


def test_what_needs_no_learning_is_computed_once_for_all_the_folds():
    COMPUTED.clear()
    assert ff.evaluate(SYSTEM, *cases()).error == 0
    assert COMPUTED == [(60, 3)]


def test_what_a_receptor_learns_it_learns_without_the_test_rows():
    system = SYSTEM.replace(receptor=Plain(learns=True))
    noise = np.random.default_rng(0).normal(size=(200, 1, 16))
    finding = ff.study(system, noise, np.arange(200) % 2, checks=False)
    assert finding.recognizer.features == ["signal: class of the nearest case"]
    assert 0.4 < finding.result.error < 0.6
    assert finding.recognizer.predict(noise).tolist() == [0, 1] * 100


def test_a_saved_model_takes_raw_cases_and_computes_only_what_it_chose(tmp_path):
    X, y = cases()
    SYSTEM.fit(ff.Recordings(X, ["a", "b", "c"]), y).save(tmp_path / "model")
    model = ff.load(tmp_path / "model")
    new, truth = cases(10, seed=1)
    COMPUTED.clear()
    assert (model.features, model.channels) == (["b: mean"], ["b"])
    for given in (new, list(new), new[:, 1:2], ff.Recordings(new[:, ::-1][:, :2], ["c", "b"])):
        assert model.predict(given).tolist() == truth.tolist()
    assert set(COMPUTED) == {(10, 1)}
    assert [model.predict(each).item() for each in (new[1], {"b": new[1, 1]})] == [1, 1]


def test_columns_of_a_table_serve_as_samples_beside_its_other_features():
    X, y = cases()
    frame = pd.DataFrame(X[:, 0]).add_prefix("t").assign(age=y + X[:, 2, 0] / 10)
    model = SYSTEM.sized(2).fit(frame, y, signals={"ecg": "t*"})
    assert model.features == ["age", "ecg: mean"]
    assert model.predict(frame).tolist() == y.tolist()
    assert model.predict(frame.iloc[1].to_dict()).tolist() == [1]


def test_cases_of_different_lengths_are_stretched_and_their_length_is_a_candidate():
    y = np.arange(40) % 2
    generator = np.random.default_rng(0)
    X = [generator.normal(size=(1, 10 + 10 * label + generator.integers(4))) for label in y]
    model = SYSTEM.fit(X, y)
    assert model.features == ["length in samples"]
    assert model.predict(np.zeros((1, 1, 25))).tolist() == [1]


def test_a_separate_test_may_be_raw_cases_too():
    for test in (cases(20, seed=1), ff.Dataset(*cases(20, seed=1), receptor=Plain())):
        assert ff.evaluate(SYSTEM, *cases(), test=test).error == 0


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (np.zeros((2, 3, 12)), "case 0, counting from 0 is too short: it has 12 samples"),
        (np.zeros((2, 2, 16)), "Give the 3 that the model was fitted on, or just the 1 that it needs"),
        (ff.Recordings(np.zeros((1, 2, 16)), ["a", "c"]), 'needs the channel "b"'),
        (ff.Recordings(np.zeros((1, 4, 4)), image=(4, 4)), "takes signals, and there is a picture"),
        (ff.Recordings(np.zeros((1, 3, 16)), rate=100), "100 samples a second, and the model was fitted at 50"),
        (np.where(np.arange(2)[:, None, None], np.nan, np.zeros((2, 3, 16))), "case 1, counting from 0 has a sample"),
    ],
    ids=range(6),
)
def test_a_case_that_does_not_fit_the_model_is_named(new, message):
    X, y = cases()
    model = SYSTEM.fit(ff.Recordings(X, ["a", "b", "c"], rate=50), y)
    with pytest.raises(ff.FourfoldError, match=message):
        model.predict(new)
