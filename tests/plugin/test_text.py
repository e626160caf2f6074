import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold

import fourfold as ff
from fourfold.plugin.text import parts_of, text_of
from fourfold.registry import registry
from fourfold.slots import SLOTS
from fourfold_bayes import Gaussian, Qda
from fourfold_fisher import Lda
from fourfold_risk import Error
from fourfold_search import Forward


@pytest.mark.parametrize(
    ("text", "slot", "parts"),
    [
        ("forward(size=5)", "extraction", [Forward(size=5)]),
        (" search.forward ", "extraction", [Forward()]),
        ("gaussian(0.5, shrinkage=choose(0, 0.1))", "discriminant", [Gaussian(0.5, 0), Gaussian(0.5, 0.1)]),
        ("choose(lda, qda)", "discriminant", [Lda(), Qda()]),
        ("[lda(shrinkage=choose(0, 1)), qda]", "discriminant", [Lda(0), Lda(1), Qda()]),
        ("wrapper(choose(qda, lda(0.5)))", "feature_criterion", [ff.Wrapper(Qda()), ff.Wrapper(Lda(0.5))]),
        ("error(cv=loo, pick='best')", "discriminant_criterion", [Error(cv="loo", pick="best")]),
    ],
)
def test_text_stands_for_parts_and_is_written_back(text, slot, parts):
    assert list(parts_of(text, slot)) == parts
    assert list(parts_of(text_of(parts), slot)) == parts
    assert list(parts_of(text_of(parts, full=True), slot)) == parts


def test_a_splitter_is_written_and_read_back():
    (part,) = parts_of(text_of(Error(cv=KFold(3, shuffle=True, random_state=1))), "discriminant_criterion")
    assert vars(part.cv) == {"n_splits": 3, "shuffle": True, "random_state": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forwrd", 'Did you mean "forward"'),
        ("forward(sise=3)", 'Did you mean "size"'),
        ("forward(size=0)", "size is 0, and must be a whole number from 1 up"),
        ("forward(size=2, max_size=3)", "not both"),
        ("forward(size=", "Cannot read"),
        ("lda", "so give it as discriminant"),
        ("forward(size=__import__('os').getpid())", "a part is written with names"),
        ("forward(size=1 + 1)", "a part is written with names"),
        ("choose()", "nothing to choose from"),
        ("forward(size=" + "[" * 30 + "]" * 30 + ")", "nested more than 20 deep"),
        ("forward(size=[" + "choose(1, 2)," * 40 + "])", "more than 10,000 alternatives"),
        ("x" * 100_001, "the limit is 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_text_is_refused_with_the_cause(text, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(text)


def calls(slot):
    values = st.sampled_from(
        [
            "0",
            "1",
            "3",
            "-1",
            "0.5",
            "1e999",
            "10**9",
            "True",
            "None",
            "''",
            "loo",
            "lda",
            "forward",
            "[]",
            "[1,2]",
            "[[0],[a]]",
            "{1:2}",
            "f(x)",
        ]
    )
    values |= st.just("9" * 400) | st.builds("choose({}, {})".format, values, values)

    def of(offer):
        names = st.sampled_from(["", *(f"{field.name}=" for field in offer.value.__attrs_attrs__)])
        return st.lists(st.tuples(names, values).map("".join), max_size=3).map(lambda s: f"{offer.name}({','.join(s)})")

    return st.sampled_from(registry().offers[slot]).flatmap(of)


@pytest.mark.parametrize("slot", SLOTS)
@settings(max_examples=300)
@given(data=st.data())
def test_any_text_yields_parts_or_our_own_error(slot, data):
    text = data.draw(calls(slot) | st.text("forward()[],=.'\\ 1\n\0é", max_size=12) | st.text(max_size=8))
    try:
        parts = parts_of(text, slot)
    except ff.FourfoldError:
        return
    assert all(SLOTS[slot].holds(part) for part in parts)
