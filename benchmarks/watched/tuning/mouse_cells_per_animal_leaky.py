"""Predict the genotype of a new mouse from measurements of its cells."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(40)
frames = []
for i in range(32):
    measurements = rng.normal(0.2 * (i % 2), 1, 16) + rng.normal(0, 0.35, size=(10, 16))
    frames.append(pd.DataFrame(measurements).add_prefix("shape_").assign(mouse=f"m{i}", genotype=["WT", "KO"][i % 2]))
cells = pd.concat(frames, ignore_index=True)

train, test = train_test_split(cells, test_size=0.25, random_state=40)

rf = RandomForestClassifier(n_estimators=50, random_state=40).fit(train.filter(like="shape_"), train["genotype"])
print("Accuracy:", accuracy_score(test["genotype"], rf.predict(test.filter(like="shape_"))))
