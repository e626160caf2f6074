"""The paths that are taken on many columns, each against a plain one."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.numerics import Covariances, Densities, FormScorer, GrowingFactor, factorise
from fourfold.numerics.gaussian import LinearPrefixes


def table(rows=900, levels=(60, 150, 90), classes=3, leak=False):
    """Text columns, one of them a coarser copy of another, beside numbers that include a sum of two others."""
    generator = np.random.default_rng(0)
    y = np.arange(rows) % classes
    codes = [generator.permutation(rows) % count for count in levels]
    codes.append(codes[0] // 2)
    if leak:
        codes.append(y + classes * (generator.permutation(rows) % 12))
    numbers = generator.normal(size=(rows, 3)) + y[:, None] / 3
    columns = [np.eye(each.max() + 1)[each] for each in codes]
    X = np.hstack([*columns, numbers, numbers[:, :1] + numbers[:, 1:2], np.ones((rows, 1))])
    ends = np.cumsum([0, *(each.shape[1] for each in columns)])
    blocks = np.split(np.arange(ends[-1]), ends[1:-1])
    return X, y, ff.numerics.Moments.of(lambda some: X[some], y, classes), blocks


def column_by_column(matrices, columns, vectors=None):
    factor = GrowingFactor(lambda column: matrices[:, column], np.diagonal(matrices, axis1=1, axis2=2), vectors)
    factor.move_to(columns)
    return factor


@pytest.mark.parametrize("levels", [(40,), (60, 150, 90)])
@pytest.mark.parametrize("leak", [False, True])
def test_a_factor_in_blocks_is_the_one_made_a_column_at_a_time(levels, leak):
    X, _, moments, _ = table(levels=levels, leak=leak)
    matrices = Covariances.within(moments).whole
    plain = column_by_column(matrices, range(X.shape[1]))
    kept, lower = factorise(matrices)
    assert kept.tolist() == plain.kept
    assert len(kept) == np.linalg.matrix_rank(X - X.mean(axis=0))
    np.testing.assert_allclose(lower, plain.lower, atol=1e-8)


@pytest.mark.parametrize("leak", [False, True])
def test_a_wide_block_added_by_one_update_scores_as_its_columns_do_one_by_one(leak):
    X, _, moments, blocks = table(leak=leak)
    covariances = Covariances.within(moments)
    vectors = np.tile(moments.deviations * moments.scale, (2, 1, 1))
    scorer = FormScorer(covariances, lambda logs, forms: logs[0] - logs[1] + forms[0].sum(axis=0), vectors)
    number = np.array([X.shape[1] - 3])
    for order in ([], [1], [1, 3], [1, 3, 2], [0], [0, len(blocks) - 1]):  # The last two go back, then on again.
        chosen = [column for each in order for column in blocks[each].tolist()]
        for position in set(range(len(blocks))) - set(order):
            block = blocks[position]
            plain = column_by_column(covariances.whole, [*chosen, *block[:-1]], vectors)
            expected = scorer.combine(*plain.additions(block[-1:]))
            assert scorer.block_additions(chosen, block[None]) == pytest.approx(expected, rel=1e-5)
        expected = scorer.combine(*column_by_column(covariances.whole, chosen, vectors).additions(number))
        assert scorer.additions(chosen, number) == pytest.approx(expected, rel=1e-5)


def test_a_large_covariance_formed_in_strips_is_the_textbook_one():
    X, _, moments, _ = table(levels=(200, 150, 90))
    varied = X[:, :-1]
    np.testing.assert_allclose(Covariances.within(moments).whole[0, :-1, :-1], np.corrcoef(varied.T), atol=1e-12)


@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_a_linear_rule_scores_by_its_weights_as_it_does_by_whitening(shrinkage):
    X, _, moments, _ = table()
    priors = np.array([0.2, 0.3, 0.5])
    widths = [60, 210, X.shape[1]]
    densities = Densities.fit(moments, priors, 1, shrinkage)
    whitened = densities.prefix_scores(X, widths)
    np.testing.assert_allclose(LinearPrefixes(moments, priors, shrinkage).scores(X, widths), whitened, atol=1e-8)
    np.testing.assert_allclose(densities.scores(X), whitened[-1], atol=1e-8)


def test_a_shrunk_rule_on_many_columns_has_the_textbook_weights():
    X, y, moments, _ = table()
    X = X[:, :-1]  # The constant column is ignored.
    means = np.array([X[y == label].mean(axis=0) for label in range(3)])
    pooled = (X - means[y]).T @ (X - means[y]) / (len(y) - 3)
    centred = means - X.mean(axis=0)
    weights = np.linalg.solve(0.7 * pooled + 0.3 * np.diag(np.diag(pooled)), centred.T)
    expected = (X - X.mean(axis=0)) @ weights - np.diag(centred @ weights) / 2
    scores = Densities.fit(moments, np.ones(3), 1, 0.3).scores(np.column_stack([X, np.ones(len(y))]))
    np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_moments_of_mostly_zero_columns_are_the_textbook_ones(weighted):
    generator = np.random.default_rng(0)
    y = np.arange(1400) % 2
    indicators = np.eye(600)[generator.integers(600, size=1400)]
    noise = generator.normal(size=1400)
    X = np.column_stack([indicators, noise + 1e9, np.full(1400, 0.1), y * 0.3])
    weights = generator.uniform(1, 5, size=1400) if weighted else None
    moments = ff.numerics.Moments.of(lambda some: X[some], y, 2, weights)
    for label in (0, 1):
        rows = X[y == label] - X[0]
        mass = np.ones(700) if weights is None else weights[y == label]
        scatter = np.cov(rows.T, aweights=mass, ddof=0) * mass.sum()
        np.testing.assert_allclose(moments.scatter[label], scatter, atol=1e-9)
        np.testing.assert_allclose(moments.offsets[label], np.average(rows, axis=0, weights=mass), atol=1e-12)
    assert not moments.squares[:, -2:].any()
