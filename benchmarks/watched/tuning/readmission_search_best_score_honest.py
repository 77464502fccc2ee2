"""Report how well a tuned decision tree predicts hospital readmission."""

from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier


def main():
    records, readmitted = make_classification(n_samples=130, n_features=18, flip_y=0.4, random_state=58)
    param_grid = {"max_depth": [2, 3, 5, 8], "min_samples_leaf": [1, 5, 15], "criterion": ["gini", "entropy"]}
    cv = StratifiedKFold(n_splits=3, shuffle=True, random_state=58)
    search = GridSearchCV(DecisionTreeClassifier(random_state=58), param_grid, cv=cv)
    accuracy = cross_val_score(search, records, readmitted, cv=cv).mean()
    print(f"Expected accuracy on new patients: {accuracy:.3f}")


if __name__ == "__main__":
    main()
