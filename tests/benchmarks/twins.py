"""Each discriminant's defaults beside its nearest twin in scikit-learn, on the narrow tables.

`python -m tests.benchmarks.twins [DISCRIMINANT ...]`
"""

import sys

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import fourfold as ff
from fourfold.model.decision import Decision
from tests.benchmarks.real_tables import NARROW, table
from tests.benchmarks.timing import SHARED, heading, row


def standardised(estimator):
    return make_pipeline(StandardScaler(), estimator)


class EqualPriors(BaseEstimator):
    """Linear discriminant analysis for a minimax rule to be set beside: it ignores the classes' shares too."""

    def fit(self, X, y):
        classes = len(np.unique(y))
        self.model_ = LinearDiscriminantAnalysis(priors=np.full(classes, 1 / classes)).fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class CorrelatedCentroid(BaseEstimator):
    """The nearest centroid by the correlation distance, which NearestCentroid does not offer."""

    def fit(self, X, y):
        centroids = NearestCentroid().fit(X, y)
        self.model_ = KNeighborsClassifier(1, metric="correlation").fit(centroids.centroids_, centroids.classes_)
        return self

    def predict(self, X):
        return self.model_.predict(X)


LDA = "LinearDiscriminantAnalysis", LinearDiscriminantAnalysis()
# Without a trace of shrinkage, scikit-learn refuses a class whose covariance is singular.
QDA = (
    "QuadraticDiscriminantAnalysis",
    standardised(QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=1e-6, tol=0)),
)
NEIGHBOURS = "KNeighborsClassifier", standardised(KNeighborsClassifier())
LINEAR_SVC = "LinearSVC", standardised(LinearSVC(random_state=0))
TWINS = {
    "lda": LDA,
    "qda": QDA,
    "gaussian": QDA,
    "sequential": QDA,
    "naive_bayes": ("GaussianNB", GaussianNB()),
    "anderson_bahadur": ("LinearDiscriminantAnalysis, equal priors", EqualPriors()),
    "anderson_bahadur(minimax=False)": LDA,
    "minimum_distance": ("NearestCentroid", standardised(NearestCentroid())),
    "correlation": ("NearestCentroid, by correlation", standardised(CorrelatedCentroid())),
    "knn": NEIGHBOURS,
    "parzen": ("KNeighborsClassifier, by distance", standardised(KNeighborsClassifier(weights="distance"))),
    "fuzzy": NEIGHBOURS,
    "phi": ("RidgeClassifier", standardised(RidgeClassifier())),
    "perceptron": ("Perceptron", standardised(Perceptron(random_state=0))),
    "ho_kashyap": LINEAR_SVC,
    "max_correct": LINEAR_SVC,
    "network": ("MLPClassifier", standardised(MLPClassifier(random_state=0))),
    "dichotomy_tree": ("DecisionTreeClassifier", DecisionTreeClassifier(random_state=0)),
    "logistic": ("LogisticRegression", standardised(LogisticRegression())),
    "kda": ("SVC", standardised(SVC())),
    "boosted_trees": ("HistGradientBoostingClassifier", HistGradientBoostingClassifier(random_state=0)),
}


def our_error(text, data, splits):
    discriminant = ff.System("all", None, text).discriminant
    wrong = []
    for train, test in splits:
        rule = discriminant.fit(data.view.take(train))
        wrong.append(Decision().classes(rule, data.X[test]) != data.y[test])
    return np.concatenate(wrong).mean()


def twin_error(twin, data, splits):
    wrong = []
    for train, test in splits:
        fitted = clone(twin).fit(data.X[train], data.y[train])
        wrong.append(fitted.predict(data.X[test]) != data.y[test])
    return np.concatenate(wrong).mean()


def rated(name, discriminants):
    """For each discriminant, its error on one table and its twin's."""
    data, splits = table(name)
    with threadpool_limits(1):
        return [(our_error(each, data, splits), twin_error(TWINS[each][1], data, splits)) for each in discriminants]


def main(discriminants):
    errors = np.array(Parallel(-1, batch_size=1)(delayed(rated)(name, discriminants) for name in NARROW))
    heading("discriminant", "twin", "error", "the twin's", "difference", "furthest behind")
    for discriminant, (ours, theirs) in zip(discriminants, errors.transpose(1, 2, 0), strict=True):
        behind = 100 * (ours - theirs)
        worst = f"{behind.max():+.1f} ({NARROW[behind.argmax()]})"
        means = f"{ours.mean():.1%}", f"{theirs.mean():.1%}", f"{behind.mean():+.1f}"
        row(f"`{discriminant}`", TWINS[discriminant][0], *means, worst)


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit("This needs the tables of ../shared/data.")
    if unknown := set(sys.argv[1:]) - set(TWINS):
        sys.exit(f"{min(unknown)} has no twin. These have one: {', '.join(TWINS)}.")
    main(sys.argv[1:] or list(TWINS))
