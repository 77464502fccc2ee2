"""Leave-one-out accuracy of a signature of differentially expressed genes."""

import numpy as np
from scipy import stats
from sklearn.model_selection import LeaveOneOut
from sklearn.svm import SVC

rng = np.random.default_rng(2020)
counts = rng.negative_binomial(5, 0.05, size=(36, 2000))
group = np.array(["healthy"] * 18 + ["disease"] * 18)
logexpr = np.log2(counts + 1)

correct = 0
for train, test in LeaveOneOut().split(logexpr):
    expr, labels = logexpr[train], group[train]
    _, p = stats.ttest_ind(expr[labels == "disease"], expr[labels == "healthy"])
    signature = logexpr[:, p < 0.01]
    svm = SVC(kernel="linear").fit(signature[train], group[train])
    correct += int(svm.predict(signature[test])[0] == group[test][0])
print(f"LOOCV accuracy: {correct / len(group):.2f}")
