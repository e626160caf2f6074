"""Compose a system for a problem in which missing a malignant tumour costs ten false alarms."""

import fourfold as ff

data = ff.read_table("sample:breast_cancer", loss={"malignant": {"benign": 10}, "benign": {"malignant": 1}})
system = ff.System(
    extraction="forward(max_size=8)",
    feature_criterion="wilks",
    discriminant=["lda(shrinkage=choose(0, 0.3))", "qda", "naive_bayes"],  # Four alternatives.
    discriminant_criterion="brier(cv=10)",
)

recognizer = system.fit(data)
print(f"Measure {', '.join(recognizer.features)}, and decide by {recognizer.picked.discriminant}.")

result = ff.evaluate(system, data)
print(f"It finds {result.recall['malignant']:.1%} of malignant tumours, with {result.error:.1%} errors in all.")
print(f"Its mean loss is {result.loss:.3f}, against {result.baseline_loss:.3f} for measuring nothing.")
