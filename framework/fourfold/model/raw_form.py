"""The start of the form of a recognizer that takes raw cases: from their samples to the receptor's features."""

from collections.abc import Mapping

import numpy as np

from fourfold.arrays import Array
from fourfold.data.reception import Reception
from fourfold.data.recordings import Recordings
from fourfold.errors import FourfoldError
from fourfold.form.expressions import Variable
from fourfold.form.form import Form, Input
from fourfold.form.parsing import FormPen

_CASES = 8


def sample_inputs(reception: Reception) -> tuple[Input, ...]:
    """Each sample of each channel that is needed."""
    if reception.shape.varies:
        raise FourfoldError("Its cases differ in length, and an export takes a set number of samples.")
    places = range(reception.shape.length)
    return tuple(Input(f"{channel}[{at}]", None, {}) for channel in reception.channels for at in places)


def written_features(pen: FormPen, reception: Reception) -> tuple[list[str], dict[str, str]]:
    """Declare those inputs. Return their names, and a name for each feature."""
    shape = reception.shape
    samples = [
        [pen.declare("sample") if channel in reception.channels else "0" for _ in range(shape.length)]
        for channel in shape.channels
    ]
    expressions = []
    for bank in reception.banks:
        if not hasattr(bank, "formula"):
            raise FourfoldError(f"The receptor {reception.text} has no formula.")
        expressions += bank.formula(pen, samples)
    features = {name: pen.define(name, each) for name, each in zip(reception.names, expressions, strict=True)}
    return [each for own in samples for each in own if each != "0"], features


def made_up_samples(size: tuple[int, int, int]) -> Array:
    """Cases x channels x samples of noise that drifts."""
    generator = np.random.default_rng(0)
    return np.asarray(generator.normal(size=size) + 0.2 * generator.normal(size=size).cumsum(axis=2))


def check_features(form: Form, reception: Reception, variables: Mapping[str, Variable]) -> None:
    """Refuse a form unless these of its variables are the receptor's features, for some made-up cases."""
    samples = made_up_samples((_CASES, len(reception.channels), reception.shape.length))
    others = np.zeros((_CASES, len(form.inputs) - samples[0].size))
    values = form.run(np.hstack([others, samples.reshape(_CASES, -1)]))
    expected = reception.compute(Recordings(samples, reception.channels, image=reception.shape.image))
    for name, true in zip(reception.names, expected.T, strict=True):
        if not np.allclose(values[variables[name].index], true, atol=1e-6):
            raise FourfoldError(
                f'The formula of the receptor {reception.text} is wrong, so it cannot be exported: for "{name}" it '
                "does not write what compute works out."
            )
