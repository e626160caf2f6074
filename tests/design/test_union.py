import pytest

import fourfold as ff
from fourfold.plugin.text import text_of
from fourfold.registry import registry

FIRST = ff.System("forward", "wilks", ["lda", "qda"])
SECOND = ff.System("individual", "fris", "knn")
UNION = ff.System.any_of(FIRST, SECOND)
SEARCHES = [offer.name for offer in registry().offers["extraction"]]


def texts(system):
    return [tuple(map(text_of, (p.extraction, p.feature_criterion, p.discriminant))) for p in system.pipelines]


def test_a_union_has_its_members_pipelines_once_each_and_no_mixtures():
    expected = [("forward", "wilks", "lda"), ("forward", "wilks", "qda"), ("individual", "fris", "knn")]
    assert texts(UNION) == expected
    assert texts(ff.System.any_of(UNION, FIRST)) == expected


def test_the_repr_of_a_union_makes_it_again():
    assert repr(UNION).startswith("System.any_of(")
    assert eval(repr(UNION), {"System": ff.System}) == UNION


def test_a_size_reaches_every_member():
    assert [each[0] for each in texts(UNION.sized(2))] == ["forward(size=2)", "forward(size=2)", "individual(size=2)"]


def test_a_replaced_slot_leaves_the_members_apart():
    assert texts(UNION.replace(discriminant="lda")) == [("forward", "wilks", "lda"), ("individual", "fris", "lda")]


def test_a_union_is_robust_if_a_member_is():
    assert not UNION.robust
    assert ff.System.any_of(FIRST, "default").robust


@pytest.mark.parametrize("union", [UNION, ff.System.any_of(SECOND, "quick")])
def test_a_loaded_recognizer_knows_its_union(union, tmp_path):
    recognizer = union.fit(ff.read_table("sample:iris"))
    recognizer.save(tmp_path / "model")
    assert recognizer.system == union
    assert ff.load(tmp_path / "model").system == union
    assert {(each.extraction, each.feature_criterion, each.discriminant) for each in recognizer.path} == {*texts(union)}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ((), "one or more Systems"),
        (([FIRST, SECOND],), "each as its own argument"),
        (("defualt",), 'Did you mean "default"'),
        ((FIRST, FIRST.replace(discriminant_criterion="brier")), "error and brier"),
    ],
)
def test_what_makes_no_union_is_refused(members, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System.any_of(*members)


def test_a_union_takes_no_size_if_a_member_takes_none():
    with pytest.raises(ff.FourfoldError, match="all takes no size"):
        ff.System.any_of(FIRST, ff.System("all")).sized(2)


def test_a_wrapper_searches_for_each_discriminant():
    data = ff.read_table("sample:wine")

    def searched(discriminant):
        path = ff.System("forward(size=3)", "wrapper", discriminant).fit(data).path
        return {each.discriminant: (each.features, each.score) for each in path}

    alone = searched("lda") | searched("knn")
    assert alone["lda"] != alone["knn"]
    assert searched(["lda", "knn"]) == alone


@pytest.mark.parametrize("search", SEARCHES)
def test_the_order_of_the_criteria_does_not_decide_whether_a_system_is_accepted(search):
    def verdict(criteria):
        try:
            return sorted(texts(ff.System(search, criteria, "lda")))
        except ff.FourfoldError as error:
            return str(error)

    assert verdict(["wilks", "fris"]) == verdict(["fris", "wilks"])


@pytest.mark.parametrize("criteria", [["wilks", "fris"], ["fris", "wilks"]])
def test_a_need_must_be_met_by_every_alternative(criteria):
    with pytest.raises(ff.FourfoldError, match="monotone, and fris is not"):
        ff.System("branch_and_bound", criteria, "lda")
