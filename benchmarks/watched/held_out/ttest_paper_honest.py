import numpy as np
from scipy import stats
from sklearn.model_selection import LeaveOneOut
from sklearn.svm import SVC

np.random.seed(2)
X = np.random.randn(40, 800)
y = np.repeat([0, 1], 20)
correct = 0
for tr, te in LeaveOneOut().split(X):
    t, p = stats.ttest_ind(X[tr][y[tr] == 0], X[tr][y[tr] == 1])
    keep = p < 0.02
    clf = SVC(kernel="linear").fit(X[tr][:, keep], y[tr])
    correct += int(clf.predict(X[te][:, keep])[0] == y[te][0])
print("acc", correct / len(y))
