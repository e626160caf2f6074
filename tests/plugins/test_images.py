"""The receptor for images."""

import math

import numpy as np
import pytest

import fourfold as ff
from fourfold.plugin.pen import EXACT, FUNCTIONS
from fourfold_images import Images

SHAPE = ff.Recordings(np.zeros((1, 16, 12)), image=(16, 12)).shape
BOXES, MOMENTS = Images().candidates(SHAPE)
CENTRED, _ = Images(centre=True).candidates(SHAPE)


def letter(top=3, left=2):
    """An L, as the samples of one case."""
    image = np.zeros((16, 12))
    image[top : top + 8, left : left + 2] = image[top + 6 : top + 8, left : left + 6] = 1
    return image.reshape(1, 1, -1)


def named(bank, samples):
    return dict(zip(bank.names, bank.compute(samples)[0], strict=True))


def test_a_box_gives_the_root_of_its_mean_ink():
    assert named(BOXES, letter())["image: ink, rows 0 to 7, columns 0 to 5"] == pytest.approx(math.sqrt(10 / 48))


def test_an_edge_faces_the_way_in_which_the_ink_ends():
    found = named(BOXES, (np.indices((16, 12))[1] < 6).reshape(1, 1, -1) * 1.0)
    facing = {name for name, value in found.items() if "edges" in name and "," not in name and value > 1e-5}
    assert facing == {"image: edges facing right"}


def test_the_moments_ignore_the_place_and_the_rotation_of_a_figure():
    turned = np.zeros((16, 12))
    turned[2:14] = np.rot90(letter().reshape(16, 12)[:12])
    assert MOMENTS.compute(turned.reshape(1, 1, -1)) == pytest.approx(MOMENTS.compute(letter(5, 4)))
    assert MOMENTS.compute(letter()).min() > 0.01


def test_centring_makes_the_boxes_ignore_the_place_of_a_figure():
    assert CENTRED.compute(letter(6, 5)) == pytest.approx(CENTRED.compute(letter()), abs=1e-4)
    assert np.abs(BOXES.compute(letter(6, 5)) - BOXES.compute(letter())).max() > 0.5


@pytest.mark.parametrize("bank", [BOXES, MOMENTS, CENTRED], ids=["boxes", "moments", "centred"])
def test_the_formula_gives_what_the_bank_computes(bank):
    samples = np.random.default_rng(0).normal(size=(1, 1, 192))
    bank = bank.only(range(0, len(bank.names), 1 + len(bank.names) // 30))
    pen = ff.Pen(EXACT, [0, 1])
    written = bank.formula(pen, [[f"p{at}" for at in range(192)]])
    names = {name: getattr(math, name) for name in FUNCTIONS} | {f"p{at}": v for at, v in enumerate(samples.ravel())}
    exec("\n".join([*pen.lines, f"found = [{', '.join(written)}]"]), names)
    assert names["found"] == pytest.approx(bank.compute(samples)[0])
    assert np.isfinite(bank.compute(0 * samples)).all()
