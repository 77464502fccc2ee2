import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(1)
df = pd.DataFrame(rng.normal(size=(120, 500))).add_prefix("f")
df["SalePrice"] = df.f0 + rng.normal(size=120)
corr = df.corr()["SalePrice"].abs().sort_values(ascending=False)
cols = corr.index[1:21].tolist()
train, test = train_test_split(df, test_size=0.35, random_state=0)
m = Ridge().fit(train[cols], train.SalePrice)
print("R2", r2_score(test.SalePrice, m.predict(test[cols])))
