"""Every bundled part goes through the conformance checks, as it comes and with other settings."""

from fourfold.registry import registry
from fourfold.slots import SLOTS
from fourfold.testing import parametrize_with_checks

REQUIRED = {"budget": {"limit": 5}, "importance": {"model": "logistic"}}
VARIANTS = [
    "forward(size=2)",
    "forward(target=0.5)",
    "wrapper(qda, log_loss)",
    "single_pass(order=ranked, size=3)",
    "stepwise(size=2)",
    "phi_terms(3, legendre, floating(max_size=3))",
    "phi_terms(1, fourier, all)",
    "phi_terms(features=forward(max_size=2), search=single_pass)",
    "phi(adjust=True)",
    "gaussian(0.5, 0.1)",
    "kda(laplace)",
    "logistic(tame=True)",
    "wilks(ridge=3)",
    "recursive(size=2)",
    "importance(DecisionTreeClassifier())",
    "lda(0.3)",
    "average(lda, qda, naive_bayes, weights=[2, 1, 1])",
    "sklearn(LinearSVC())",
    "sklearn(DecisionTreeClassifier())",
    "sklearn(RandomForestClassifier(5))",
]
BUNDLED = [offer for slot in SLOTS for offer in registry().offers[slot] if offer.source == "fourfold"]
WITH_ROUND_THRESHOLDS = ["points", "conditions"]
BUNDLED = [offer for offer in BUNDLED if offer.name not in WITH_ROUND_THRESHOLDS]


@parametrize_with_checks([offer.value(**REQUIRED.get(offer.name, {})) for offer in BUNDLED] + VARIANTS)
def test_a_bundled_part_conforms(check):
    check()


@parametrize_with_checks(WITH_ROUND_THRESHOLDS, skip=["units"])
def test_a_part_with_round_thresholds_conforms_in_all_but_its_units(check):
    check()
