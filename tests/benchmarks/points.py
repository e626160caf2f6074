"""Points scores beside imodels' FastRiskScore, on the same splits. `python -m tests.benchmarks.points`"""

import numpy as np
import pandas as pd
from imodels import FastRiskScoreClassifier
from scipy.stats import gmean
from sklearn.metrics import roc_auc_score

import fourfold as ff
from fourfold.data.training import TrainingSet
from tests.benchmarks.real_tables import TWO_CLASSES, table
from tests.benchmarks.timing import heading, row, seconds, shown


def rated(name, conditions):
    """The AUC and the seconds of one fit, for us and for the peer. Both get the same encoded columns."""
    data, splits = table(name)
    ours = ff.System(discriminant=f"points(conditions={conditions})").discriminant
    found = []
    for train, test in splits:
        training = TrainingSet(data, train)
        view = training.view
        new = training.encoded(data.row_facts.take(test, None))
        own_time, rule = seconds(lambda: ours.fit(view), patience=0.02, most=2)  # noqa: B023
        frame = pd.DataFrame(view.X).add_prefix("x")
        peer = FastRiskScoreClassifier(k=conditions)
        peers_time, _ = seconds(lambda: peer.fit(frame, view.y), patience=0.1, most=2)  # noqa: B023
        chances = rule.probabilities(new.X), peer.predict_proba(pd.DataFrame(new.X).add_prefix("x"))
        found.append([*(roc_auc_score(new.y, each[:, 1]) for each in chances), own_time, peers_time])
    return np.mean(found, axis=0)


if __name__ == "__main__":
    rated("compas", 2)  # The peer compiles.
    heading("conditions", "AUC", "FastRiskScore's", "tables won", "time", "FastRiskScore's", peers=("imodels",))
    for conditions in (5, 10):
        own, theirs, *times = np.transpose([rated(name, conditions) for name in TWO_CLASSES])
        won = f"{(own > theirs).sum()} of {len(own)}"
        row(conditions, f"{own.mean():.3f}", f"{theirs.mean():.3f}", won, *(shown(gmean(each)) for each in times))
