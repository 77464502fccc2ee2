"""Technical replicates of each mouse."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import (
    KFold,
    cross_val_score,
)

rng = np.random.default_rng(13)
mouse = np.repeat(np.arange(40), 5)
df = pd.DataFrame(rng.normal(size=(40, 25))[mouse] + rng.normal(0, 0.3, (200, 25))).add_prefix("m")
df["mouse_id"] = [f"M{i}" for i in mouse]
df["treated"] = mouse % 2
X = df.filter(regex=r"^m\d")
model = RandomForestClassifier(30, random_state=0)
print(cross_val_score(model, X, df.treated, cv=KFold(5, shuffle=True, random_state=0)).mean())
