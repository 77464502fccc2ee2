"""Predict strokes after upsampling the minority class."""

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample


def upsample(frame):
    majority, minority = frame[frame.stroke == 0], frame[frame.stroke == 1]
    return pd.concat([majority, resample(minority, replace=True, n_samples=len(majority), random_state=123)])


rng = np.random.default_rng(123)
df = pd.DataFrame(
    {"age": rng.integers(20, 90, 700), "glucose": rng.normal(105, 25, 700), "bmi": rng.normal(28, 5, 700)}
)
df["stroke"] = (rng.random(700) < df.age / 550).astype(int)
df.loc[rng.random(700) < 0.04, "bmi"] = np.nan

train, test = train_test_split(df, test_size=0.3, stratify=df.stroke, random_state=123)
train = upsample(train)
tree = DecisionTreeClassifier(random_state=123).fit(train.drop(columns="stroke"), train.stroke)
print("Balanced accuracy:", balanced_accuracy_score(test.stroke, tree.predict(test.drop(columns="stroke"))))
