import attrs
import pytest

import fourfold as ff
from tests.spies import Counting, Watching
from tests.tables import blobs

X, y = blobs()


@pytest.mark.parametrize("slots", [{"discriminant": Watching()}, {"feature_criterion": ff.Wrapper(Watching())}])
def test_a_mismatch_names_both_parts_and_what_would_fit(slots):
    with pytest.raises(
        ff.FourfoldError, match=r"log_loss needs .* probabilities, and watching is not .* would fit: .*lda"
    ):
        ff.System(**slots, discriminant_criterion="log_loss")


@pytest.mark.parametrize("facts", [{"weights": 1 + y}, {"priors": [1, 2, 3]}, {"loss": "balanced"}], ids=list)
def test_a_fact_that_a_part_does_not_honour_is_refused_by_name(facts):
    with pytest.raises(ff.FourfoldError, match=f"watching.* cannot honour the {next(iter(facts))}"):
        ff.System(discriminant=Watching()).fit(X, y, **facts)


def test_a_criterion_must_honour_weights_only_if_it_is_asked():
    assert len(ff.System("all", Counting()).fit(X, y, weights=1 + y).features) == 6
    with pytest.raises(ff.FourfoldError, match=r"counting.* cannot honour the weights"):
        ff.System("forward", Counting()).fit(X, y, weights=1 + y)


def test_a_search_that_drops_a_required_feature_is_refused():
    @attrs.frozen
    class First:
        name = "first"

        def propose(self, data, criterion):
            yield ff.Step(1, ff.Subset((0,)))

    with pytest.raises(ff.FourfoldError, match='first cannot honour require: it left out "x3"'):
        ff.System(First()).fit(X, y, require=2)
