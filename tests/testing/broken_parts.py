"""Parts that each break one rule of the contracts, under the name of the check that must catch them."""

from types import SimpleNamespace

import attrs
import numpy as np
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier

import fourfold as ff
from fourfold_bayes import Qda
from fourfold_fisher import Lda, Wilks
from fourfold_risk import Brier, Error
from fourfold_sklearn import Sklearn

FORWARD = ff.System("forward").extraction


def part(base=object, decorate=attrs.frozen, **members):
    """An instance of a new class, with the members given."""
    return decorate(type("Broken", (base,), {"name": "broken", "__doc__": "Broken.", **members}))()


def nearest_mean(data, spread=None):
    spread = data.spread if spread is None else spread
    means = (data.moments.means - data.centre) / spread
    return ff.LinearRule(data.centre, means / spread, -(means**2).sum(axis=1) / 2)


def discriminant(fit=nearest_mean, **members):
    return part(fit=lambda self, data: fit(data), **members)


def criterion(score, **members):
    return part(bind=lambda self, data: SimpleNamespace(score=lambda columns: score(data, list(columns))), **members)


def wilks(data, columns):
    return Wilks().bind(data).score(columns)


def unweighted(data):
    """The rows without any fact. Left to itself, a Dataset would find the groups again."""
    return ff.Dataset(data.X, data.y, groups=False).view


def jittered(data):
    return attrs.evolve(nearest_mean(data), offsets=np.random.default_rng().normal(size=len(data.classes)))


def scribbling(data):
    data.moments.offsets[:] *= 1.01
    return nearest_mean(data)


def inverting(data, columns):
    return np.log(np.linalg.det(np.cov(data.X[data.y == 0][:, columns].T).reshape(len(columns), -1)) ** -1)


def nearest_neighbour(data, columns):
    Z = data.standardised()[:, columns]
    distances = np.linalg.norm(Z[:, None] - Z, axis=2) + 1e9 * np.eye(len(Z))
    return (data.y[distances.argmin(axis=1)] == data.y).mean()


def tuned_without_groups(data):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 15]}, cv=KFold(10, shuffle=True, random_state=0))
    return Sklearn(search).fit(unweighted(data))


def stale_batches(self, data):
    return SimpleNamespace(score=Wilks().bind(data).score, additions=lambda columns, some: np.zeros(len(some)))


@ff.record
class Boastful(ff.Subset):
    def leads(self, other):
        return True


class Uncentred(ff.LinearRule):
    def formula(self, pen, inputs):
        return pen.linears(self.weights, inputs, self.offsets)


def steps(*extractors):
    return lambda self, data, criterion: [ff.Step(key, each) for key, each in enumerate(extractors)]


def unweighted_search(self, data, criterion):
    return FORWARD.propose(unweighted(data), criterion)


@ff.record
class Nameless(ff.Projection):
    def naems(self, inputs):
        return inputs


class Mute(ff.LinearRule):
    def sentence(self, names, classes):
        return names


def misspelled_batches(self, data):
    return SimpleNamespace(score=Wilks().bind(data).score, addition=None)


def best_alone(self, evaluator, sizes):
    ranking = sorted(range(len(evaluator.data.features)), key=lambda feature: -evaluator.score([feature]))
    return [evaluator.step(tuple(ranking[:size])) for size in sizes]


BROKEN = [
    ("spelling", discriminant(honors={"weights"})),
    ("spelling", discriminant(leave_one_outt=lambda self, data: None)),
    ("spelling", part(Brier, decision_only=True, verdikt=lambda self, loss: None)),
    ("spelling", part(bind=misspelled_batches)),
    ("spelling", part(propose=steps(Nameless((0,), np.zeros(1), np.eye(1))))),
    ("spelling", discriminant(lambda data: Mute(**vars(nearest_mean(data))))),
    ("require", part(ff.SubsetSearch, search=best_alone)),
    ("declaration", discriminant(decorate=attrs.define)),
    ("declaration", discriminant(honours="weights")),
    ("shapes", discriminant(lambda data: SimpleNamespace(scores=lambda X: X[:, 0]))),
    ("shapes", discriminant(Lda().fit)),
    ("shapes", criterion(lambda data, columns: -wilks(data, columns))),
    ("shapes", part(propose=lambda self, data, criterion: [ff.Step(len(data), ff.Subset((0,)))])),
    ("shapes", part(ff.Judge, losses=lambda self, outcome, test: (outcome.decisions != test.y).mean(axis=1))),
    ("shapes", part(ff.Judge, losses=lambda self, outcome, test: -outcome.probabilities[:, :, 0])),
    ("shapes", part(propose=lambda self, data, criterion: [ff.Step(1, ff.Subset([4]))])),
    (
        "shapes",
        part(
            propose=lambda self, data, b: [ff.Step(s.extractor.columns, s.extractor) for s in FORWARD.propose(data, b)]
        ),
    ),
    ("declaration", discriminant(offers={"probability"})),
    ("dependent_columns", discriminant(lambda data: nearest_mean(data, data.X.std(axis=0)))),
    ("loss", part(Error, losses=lambda self, outcome, test: test.loss[outcome.decisions, test.y])),
    ("same_seed", discriminant(jittered)),
    ("inputs_unchanged", discriminant(scribbling)),
    ("inputs_unchanged", criterion(lambda data, columns: data.X.sort())),
    ("text_form", discriminant(kernel=attrs.field(default=attrs.Factory(object)))),
    ("text_form", discriminant(width=attrs.field(default=1, converter=lambda width: 2 * width))),
    ("saving", discriminant(lambda data: SimpleNamespace(scores=nearest_mean(data).scores))),
    ("formula", discriminant(lambda data: Uncentred(**vars(nearest_mean(data))))),
    ("units", discriminant(lambda data: nearest_mean(data, spread=1))),
    ("units", criterion(lambda data, columns: np.ptp(data.moments.means[:, columns], axis=0).sum())),
    ("dependent_columns", criterion(inverting)),
    ("monotone", criterion(lambda data, columns: wilks(data, columns) / len(columns), offers={"monotone"})),
    ("batch_scores", part(bind=stale_batches)),
    ("quadratic_form", part(bind=lambda self, data: attrs.evolve(Wilks().bind(data), rising=data.X[:1]))),
    ("prefixes", part(Qda, prefixes=lambda self, data: Lda().prefixes(data))),
    ("prefixes", part(propose=steps(Boastful((1,)), Boastful((0, 1))))),
    ("trial", part(Qda, trial=lambda self, *given: Lda().trial(*given))),
    ("leave_one_out", part(Qda, leave_one_out=lambda self, data: self.fit(data).scores(data.X))),
    ("decisions_only", part(Error, losses=lambda self, outcome, test: outcome.decisions + (outcome.estimates is None))),
    ("weights", discriminant(lambda data: nearest_mean(unweighted(data)), honours={"weights"})),
    ("weights", criterion(lambda data, columns: wilks(unweighted(data), columns), honours={"weights"})),
    ("weights", part(propose=unweighted_search, honours={"weights"})),
    ("priors", discriminant(honours={"priors"})),
    ("loss", discriminant(honours={"loss"})),
    ("loss", part(Error, losses=lambda self, outcome, test: outcome.decisions != test.y)),
    ("groups", criterion(nearest_neighbour)),
    ("groups", discriminant(tuned_without_groups, offers={"probabilities"})),
]
