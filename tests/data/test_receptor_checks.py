"""The bundled receptors keep the contract, and the checks catch one that does not."""

import attrs
import pytest

from fourfold.testing import ConformanceError, check_part, parametrize_with_checks


@parametrize_with_checks(["signals(depth=2, filters=8, shapes=6)", "spectrum", "images", "images(centre=True)"])
def test_a_bundled_receptor_keeps_the_contract(check):
    check()


@attrs.frozen
class Faulty:
    """It is its own bank."""

    name = "faulty"
    fault: str = ""
    names: tuple = ()
    needs = ((0,),)

    def candidates(self, shape):
        return [Faulty(self.fault, ("mean" if self.fault == "feature_names" else f"{shape.channels[0]}: mean",))]

    def compute(self, samples):
        values = samples[:, -1 if self.fault == "unneeded_channels" else 0, :1]
        return values - values.mean() if self.fault == "cases_alone" else values

    def only(self, features):
        return self


@pytest.mark.parametrize("fault", ["feature_names", "cases_alone", "unneeded_channels", "saving"])
def test_a_fault_fails_the_check_that_is_named_for_it(fault):
    with pytest.raises(ConformanceError, match=f"fails the check {fault}"):
        check_part(Faulty(fault))
