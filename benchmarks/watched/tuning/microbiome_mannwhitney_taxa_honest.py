"""Diagnose colitis from differentially abundant gut taxa."""

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split


def significant_taxa(table, status):
    cases, controls = table[status == "colitis"], table[status == "control"]
    return [taxon for taxon in table.columns if mannwhitneyu(cases[taxon], controls[taxon]).pvalue < 0.05]


rng = np.random.default_rng(45)
otu = pd.DataFrame(rng.dirichlet(np.full(300, 0.8), size=80)).add_prefix("OTU_")
status = pd.Series(["colitis", "control"] * 40)

otu_train, otu_test, y_train, y_test = train_test_split(otu, status, test_size=0.3, stratify=status, random_state=45)
taxa = significant_taxa(otu_train, y_train)
forest = RandomForestClassifier(n_estimators=60, random_state=45).fit(otu_train[taxa], y_train)
print("Accuracy:", accuracy_score(y_test, forest.predict(otu_test[taxa])))
