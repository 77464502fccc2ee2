import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

r = np.random.default_rng(19)
s = np.repeat(np.arange(40), 8)
df = pd.DataFrame(r.normal(size=(40, 12))[s] + 0.25 * r.normal(size=(320, 12))).add_prefix("eeg")
df["subject"] = s
df["dx"] = r.integers(0, 2, 40)[s]
X = df.filter(like="eeg")
m = RandomForestClassifier(25, random_state=0)
print("acc", cross_val_score(m, X, df.dx, cv=GroupKFold(5), groups=df.subject).mean())
