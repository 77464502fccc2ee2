import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold

r = np.random.default_rng(8)
df = pd.DataFrame(
    {"a": r.normal(size=500), "b": r.normal(size=500), "city": pd.Categorical(r.choice(list("ABCDE"), 500))}
)
y = pd.Series(np.exp(0.5 * df.a + r.normal(size=500) * 0.5))
df.loc[::9, "b"] = np.nan
oof = np.zeros(500)
for a, b in KFold(4, shuffle=True, random_state=0).split(df):
    a, v = a[:-70], a[-70:]
    m = lgb.LGBMRegressor(n_estimators=200, verbose=-1, n_jobs=1)
    m.fit(
        df.iloc[a],
        np.log1p(y.iloc[a]),
        eval_set=[(df.iloc[v], np.log1p(y.iloc[v]))],
        callbacks=[lgb.early_stopping(10, verbose=False)],
    )
    oof[b] = np.expm1(m.predict(df.iloc[b]))
print("mae", mean_absolute_error(y, oof))
