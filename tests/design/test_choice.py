"""The discriminant criterion makes the choice, from the candidates' held-out scores."""

import attrs
import numpy as np
import pytest

import fourfold as ff
from fourfold import progress
from tests.tables import blobs, mixed


@attrs.frozen
class Mixing(ff.Judge):
    """Takes the candidates of the widest step, with the weights 1, 3, 5 and so on."""

    name = "mixing"

    def losses(self, outcome, test):
        return 1 - outcome.probabilities[:, np.arange(len(test)), test.y]

    def choose(self, candidates, data):
        widest = [each for each in candidates if each.width == max(other.width for other in candidates)]
        return ff.Selection(*widest, weights=1 + 2 * np.arange(len(widest)))


BLENDED = ff.System("forward(max_size=2)", "wilks", ["lda", "qda"], Mixing(calibrate=False))


def test_a_selection_of_several_gives_the_weighted_mean_of_their_probabilities():
    X, y = blobs()
    recognizer = BLENDED.fit(X, y)
    lda, qda = (ff.System("forward(size=2)", "wilks", u).fit(X, y).predict_proba(X) for u in ("lda", "qda"))
    assert recognizer.predict_proba(X) == pytest.approx(0.25 * lda + 0.75 * qda)
    assert recognizer.picked.discriminant == "blend(0.25 * lda, 0.75 * qda)"
    # This loss is linear in the probabilities.
    members = [each.estimate for each in recognizer.path[:-1] if each.key == 2]
    assert recognizer.picked.estimate == pytest.approx(np.dot([0.25, 0.75], members))


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize("facts", [{}, {"use_blanks": True}, {"staged": True}], ids=str)
def test_a_blend_is_saved_printed_and_rated_like_any_rule(facts, tmp_path):
    table, y = mixed()
    finding = ff.study(BLENDED.replace(discriminant=["lda", "logistic"]), table, y, repeats=1, checks=False, **facts)
    finding.recognizer.save(tmp_path / "model")
    loaded = ff.load(tmp_path / "model")
    assert [each.held_out for each in finding.recognizer.path] == [None] * 5
    assert finding.result.error < 0.25
    predicted = []
    for row in table.to_dict("records"):
        exec(loaded.formula(), names := {"row": row})
        predicted.append(names["predicted"])
    assert predicted == finding.recognizer.predict(table).tolist()


def test_a_criterion_with_only_losses_takes_the_usual_rule():
    @attrs.frozen
    class Bare:
        name = "bare"
        cv = 5
        decisions_only = True

        def losses(self, outcome, test):
            return outcome.decisions != test.y

    bare, usual = (ff.System("forward", "wilks", "lda", a).fit(*blobs()) for a in (Bare(), "error"))
    assert bare.features == usual.features


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (lambda candidates: candidates[0], "must return a Selection"),
        (lambda candidates: ff.Selection(candidates[0], candidates[-1]), "the same features"),
        (lambda candidates: ff.Selection(*candidates[:2], weights=[1, -1]), "a weight of at least 0"),
    ],
)
def test_a_faulty_choice_is_refused(choice, message):
    @attrs.frozen
    class Faulty(Mixing):
        def choose(self, candidates, data):
            return choice(candidates)

    with pytest.raises(ff.FourfoldError, match=message):
        BLENDED.replace(discriminant_criterion=Faulty()).fit(*blobs())


def test_progress_is_the_share_of_the_jobs_that_has_finished():
    """One search on all the rows, five on the outer folds' and ten on the inner ones', and five outer designs."""
    shown = []
    with progress.watching(shown.append):
        ff.study(ff.System("forward", "wilks", "lda"), *blobs(150, 4), repeats=1, checks=False)
    done = [each.done for each in shown if each.stage is None]
    assert done == sorted(done, key=lambda share: round(share, 9))
    assert {round(21 * share, 6) for share in done} >= set(range(1, 22))
