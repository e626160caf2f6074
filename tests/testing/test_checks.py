from types import SimpleNamespace

import attrs
import pytest

import fourfold as ff
from fourfold.testing import CHECKS, ConformanceError, check_part, parametrize_with_checks
from tests.testing.broken_parts import BROKEN, criterion, discriminant, nearest_mean, wilks


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "part"), BROKEN, ids=[name for name, _ in BROKEN])
def test_a_broken_part_fails_its_check_and_is_told_what_to_change(name, part):
    with pytest.raises(ConformanceError, match=f"fails the check {name}") as failure:
        check_part(part, skip=CHECKS.keys() - {name})
    assert str(failure.value).endswith(" ".join(CHECKS[name].__doc__.split()))
    assert "It raised" not in str(failure.value) or name in ("shapes", "inputs_unchanged", "text_form", "saving")


def test_every_check_has_a_part_that_fails_it():
    assert {name for name, _ in BROKEN} == CHECKS.keys()


@pytest.mark.parametrize(
    "part", [discriminant(), criterion(wilks), "sklearn(KNeighborsClassifier(3))"], ids=["u", "b", "knn"]
)
def test_the_same_parts_pass_when_they_are_not_broken(part):
    assert check_part(part) is None


def test_a_setting_may_be_named_like_an_optional_method():
    assert check_part(discriminant(trials=attrs.field(default=3)), skip=CHECKS.keys() - {"spelling"}) is None


def test_the_checks_show_a_part_only_views():
    seen = set()

    def fit(data):
        seen.add(type(data))
        return nearest_mean(data)

    check_part(discriminant(fit))
    assert seen == {ff.DataView}


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("shapes", discriminant(lambda data: SimpleNamespace(scores=lambda X: X[:, 0]))),
        ("prefixes", discriminant(prefixes=lambda self, data: lambda X, widths: X[:3, :1])),
        ("declaration", discriminant(honours="weights")),
    ],
)
def test_one_fault_is_one_failure(name, part):
    with pytest.raises(ConformanceError, match=f"fails the check {name}") as failure:
        check_part(part)
    assert str(failure.value).count("fails the check") == 1

    outcomes = []
    for case in parametrize_with_checks([part]).args[1]:
        try:
            case.values[0]()
            outcomes.append("passed")
        except ConformanceError:
            outcomes.append("failed")
        except pytest.skip.Exception:
            outcomes.append("skipped")
    before = list(CHECKS).index(name)
    assert outcomes == ["passed"] * before + ["failed"] + ["skipped"] * (len(CHECKS) - before - 1)


def extraction(proposed):
    members = {"__doc__": "Fixed: the same steps on any rows.", "name": "fixed", "uses_criterion": False}
    return attrs.frozen(type("Fixed", (), {**members, "propose": lambda self, data, criterion: proposed}))()


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (extraction(None), "returned None. It must yield fourfold.Step"),
        (extraction([(0, 1)]), "gave (0, 1). It must yield fourfold.Step"),
        (extraction([ff.Step(1, [0])]), "give fourfold.Subset(columns)"),
        (extraction([ff.Step(1, ff.Subset([99]))]), "uses the columns {99}, but they run from 0 to 4"),
        (discriminant(lambda data: SimpleNamespace(scores=lambda X: X[:, :2].T)), "Its scores have shape (2, 60)"),
    ],
)
def test_a_wrong_shape_is_named_with_no_advice_for_another_slot(part, cause):
    with pytest.raises(ConformanceError) as failure:
        check_part(part)
    assert cause in str(failure.value)
    assert "list(columns)" not in str(failure.value)


def test_what_is_not_a_part_is_told_how_to_become_one():
    with pytest.raises(ff.FourfoldError, match=r"@attrs\.frozen"):
        check_part(object())
