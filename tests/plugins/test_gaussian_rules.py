import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import fourfold as ff
from tests.tables import blobs

X, y = blobs()
MASS = "R MASS errors, leave-one-out with the whole table's priors, and on the training rows"


def pooled(X, y):
    return sum(np.cov(X[y == i].T) * ((y == i).sum() - 1) for i in range(3)) / (len(y) - 3)


@pytest.mark.parametrize("name", ["iris", "sonar", "vehicle", "glass", "telugu_vowel"])
def test_lda_and_qda_make_the_errors_of_r_mass(reference, real, name):
    data = real(name).with_facts(priors=real(name).priors, groups=False)
    for u, expected in reference[MASS][name].items():
        errors = [ff.evaluate(ff.System("all", None, u), data, cv=cv).error * len(data) for cv in ("loo", "train")]
        assert errors == pytest.approx(expected)
        assert -ff.Wrapper(u, "error(cv=loo)").bind(data).score(range(len(data.features))) * len(data) == pytest.approx(
            expected[0]
        )


@pytest.mark.parametrize(
    ("shape", "pooling", "shrinkage"),
    [((120, 6), 0, 0), ((120, 6), 1, 0), ((120, 6), 0.3, 0.2), ((20, 40), 0.3, 0.2), ((20, 40), 1, 0.5)],
)
def test_gaussian_is_its_formula(shape, pooling, shrinkage):
    table, labels = blobs(*shape, apart=0.3)
    S, new = pooled(table, labels), blobs(*shape, seed=1, apart=0.3)[0]
    scores = []
    for i in range(3):
        C = (1 - shrinkage) * ((1 - pooling) * np.cov(table[labels == i].T) + pooling * S) + shrinkage * np.diag(
            np.diag(S)
        )
        scores.append(
            np.log((labels == i).mean()) + multivariate_normal(table[labels == i].mean(axis=0), C).logpdf(new)
        )
    recognizer = ff.System("all", None, f"gaussian({pooling}, {shrinkage})").fit(table, labels)
    assert recognizer.predict_proba(new) == pytest.approx(softmax(np.transpose(scores), axis=1), abs=1e-6)


def test_naive_bayes_is_its_formula():
    scores = [
        norm(X[y == i].mean(0), X[y == i].std(0, ddof=1)).logpdf(X).sum(1) + np.log((y == i).mean()) for i in range(3)
    ]
    probabilities = ff.System("all", None, "naive_bayes").fit(X, y).predict_proba(X)
    assert probabilities == pytest.approx(softmax(np.transpose(scores), axis=1), abs=1e-7)


def test_naive_bayes_gives_a_number_that_is_constant_in_a_class_a_share_of_its_total_variance():
    table = np.column_stack([X[:, 0], np.where(y == 0, 1, np.arange(120) % 2)])
    variances = np.stack([table[y == i].var(axis=0, ddof=1) for i in range(3)])
    variances[0, 1] = 0.5 * table[:, 1].var() / (y == 0).sum()
    scores = [
        norm(table[y == i].mean(axis=0), variances[i] ** 0.5).logpdf(table).sum(axis=1) + np.log((y == i).mean())
        for i in range(3)
    ]
    probabilities = ff.System("all", None, "naive_bayes(smoothing=0.5)").fit(table, y).predict_proba(table)
    assert probabilities == pytest.approx(softmax(np.transpose(scores), axis=1), abs=1e-6)


def test_lda_gives_classifying_functions_distances_and_canonical_variates():
    rule, inverse = ff.System("all", None, "lda").fit(X, y).rule, np.linalg.inv(pooled(X, y))
    means = np.stack([X[y == i].mean(axis=0) for i in range(3)])
    constants, weights = rule.classifying_functions()
    assert weights == pytest.approx(means @ inverse)
    assert constants == pytest.approx(np.log(np.bincount(y) / 120) - np.diag(means @ inverse @ means.T) / 2)
    assert rule.distances(X)[:, 1] == pytest.approx(np.diag((X - means[1]) @ inverse @ (X - means[1]).T))
    peer = LinearDiscriminantAnalysis().fit(X, y)
    assert rule.shares == pytest.approx(peer.explained_variance_ratio_)
    assert np.abs(np.corrcoef(rule.variates(X).T, peer.transform(X).T)[[0, 1], [2, 3]]) == pytest.approx([1, 1])
