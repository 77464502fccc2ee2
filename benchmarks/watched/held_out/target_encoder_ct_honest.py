import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import TargetEncoder

r = np.random.default_rng(21)
df = pd.DataFrame({"shop": r.integers(0, 200, 500).astype(str), "size": r.normal(size=500)})
y = df["size"] + r.normal(size=500) * 2
df.loc[::11, "size"] = np.nan
ct = ColumnTransformer([("te", TargetEncoder(smooth=1), ["shop"]), ("n", SimpleImputer(), ["size"])]).set_output(
    transform="pandas"
)
a, b, ya, yb = train_test_split(df, y, random_state=0)
ct.fit(a, ya)
print("r2", Ridge().fit(ct.transform(a), ya).score(ct.transform(b), yb))
