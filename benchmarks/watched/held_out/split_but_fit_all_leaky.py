from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

X, y = load_wine(return_X_y=True)
X = X[:, :3]
Xtr, Xte, ytr, yte = train_test_split(X, y, random_state=0)
rf = RandomForestClassifier(40, random_state=0)
rf.fit(X, y)
cm = confusion_matrix(yte, rf.predict(Xte))
print("acc", cm.trace() / cm.sum())
