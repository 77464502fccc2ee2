"""Ways to plant a leak in a real table. Each gives X and y, or None where it does not apply."""

from functools import partial

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_predict
from sklearn.preprocessing import StandardScaler, TargetEncoder


def numeric(X):
    """As people prepare a table for a sampler: gaps filled, few categories as dummies, and other text dropped."""
    numbers = X.select_dtypes("number").dropna(axis=1, how="all")
    few = [name for name in X.select_dtypes(exclude="number") if X[name].nunique() <= 12]
    dummies = [pd.get_dummies(X[name], prefix=name, dtype=int) for name in few]
    return pd.concat([numbers.fillna(numbers.median()), *dummies], axis=1)


def shuffled(rng, X, y):
    rows = rng.permutation(len(y))
    return pd.DataFrame(X).iloc[rows].reset_index(drop=True), y[rows]


def _unbalanced(data, rng):
    """The rows to keep so that the rarest class is at most half as common as the commonest."""
    sizes = np.bincount(data.y)
    rare = rng.permutation(np.flatnonzero(data.y == sizes.argmin()))
    return np.setdiff1d(np.arange(len(data.y)), rare[sizes.max() // 2 :])


def resampled(data, rng, sampler, whole_numbers=False, scaled=False):
    if not data.has_classes:
        return None
    rows, X = _unbalanced(data, rng), numeric(data.X)
    options = {"categorical_features": (X.nunique() <= 2).tolist()} if sampler is SMOTENC else {}
    try:
        X, y = sampler(random_state=0, **options).fit_resample(
            (X if whole_numbers else X.astype(float)).iloc[rows], data.y[rows]
        )
    except (ValueError, RuntimeError):  # the sampler refuses these classes or columns
        return None
    if len(y) == len(rows):
        return None
    return shuffled(rng, StandardScaler().fit_transform(X), y) if scaled else (X, y)


def copied(data, rng, oversample=False, new_id=False, digits=None, noise=0.0):
    """A quarter of the rows are copied once; or the rarest class is copied until it is as common as the commonest."""
    n, sources = len(data.y), rng.permutation(len(data.y))[: len(data.y) // 4]
    originals = np.arange(n)
    if oversample:
        if not data.has_classes:
            return None
        originals = _unbalanced(data, rng)
        sizes = np.bincount(data.y[originals])
        sources = rng.choice(originals[data.y[originals] == sizes.argmin()], np.ptp(sizes))
    copies = data.X.iloc[sources].copy()
    for name in copies.select_dtypes("number"):
        spread = data.X[name].std()
        if spread > 0 and digits:
            copies[name] = copies[name].round(digits - 1 - int(np.floor(np.log10(spread))))
        elif spread > 0 and noise:
            copies[name] = copies[name] + noise * spread * rng.normal(size=len(copies))
    X, y = shuffled(rng, pd.concat([data.X.iloc[originals], copies]), data.y[np.append(originals, sources)])
    return (X.assign(record=10_000 + np.arange(len(y))) if new_id else X), y


def subjects(data, rng, shuffle=False):
    return shuffled(rng, data.X, data.y) if shuffle else (data.X, data.y)


def visits(data, rng, shuffle=False):
    """Up to 400 rows become subjects with 2 to 6 visits. Half of the numeric columns are measured anew each time."""
    rows = rng.permutation(len(data.y))[:400]
    rows = rows.repeat(rng.integers(2, 7, len(rows)))
    X = data.X.iloc[rows].reset_index(drop=True)
    names = [name for name in X.select_dtypes("number") if X[name].nunique() > 2]
    if len(names) < 2:
        return None
    for name in rng.permutation(names)[: len(names) // 2]:
        X[name] = X[name] + 0.5 * X[name].std() * rng.normal(size=len(X))
    return shuffled(rng, X, data.y[rows]) if shuffle else (X, data.y[rows])


def encoded(data, rng, smooth, own_category=False, keep=False, scaled=False):
    """Only where the column's R² is at least 0.01 above that of the same encoding done out of fold."""
    n, counts = len(data.y), data.X.nunique()
    target = (data.y == data.y.max()).astype(float) if data.has_classes else data.y
    X = data.X
    if own_category:
        if not len(counts := counts[(counts >= 8) & (counts <= n / 3)]):
            return None
        name = counts.idxmax()
    else:  # a postcode with sizes as uneven as real ones, and 5 to 50 rows on average
        weights = rng.lognormal(size=max(12, n // rng.choice([5, 15, 50])))
        name, X = "postcode", X.assign(postcode=rng.choice(len(weights), n, p=weights / weights.sum()).astype(str))
    category = X[[name]].astype(str)
    encoder = TargetEncoder(smooth=smooth, target_type="continuous")
    honest = np.empty(n)
    for train, test in KFold(5, shuffle=True, random_state=0).split(category):
        honest[test] = encoder.fit(category.iloc[train], target[train]).transform(category.iloc[test])[:, 0]
    column = encoder.fit(category, target).transform(category)[:, 0]
    if np.corrcoef(column, target)[0, 1] ** 2 - max(np.corrcoef(honest, target)[0, 1], 0) ** 2 < 0.01:
        return None
    column = (column - column.mean()) / column.std() if scaled else column
    return (X if keep else X.drop(columns=name)).assign(risk=column), data.y


def giveaway(data, rng, kind):
    """A column that is filled in for 60% to 95% of the rarest class, and for 0.2% of the other rows by mistake."""
    if not data.has_classes:
        return None
    n, inside = len(data.y), data.y == np.bincount(data.y).argmin()
    marked = rng.random(n) < np.where(inside, rng.uniform(0.6, 0.95), 0.002 * inside.mean() / (1 - inside.mean()))
    column = {
        "date": pd.Series(pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=n), "D")).where(marked),
        "gap": np.where(marked, np.nan, rng.normal(size=n)),
        "text": np.where(marked, "closed", rng.choice(["new", "open", "on hold"], n)),
        "amount": np.where(marked, rng.lognormal(size=n), 0),
    }[kind]
    return data.X.assign(extra=column), data.y


def numbered(data, rng, how):
    """The rows are numbered as they were gathered, and then shuffled."""
    n = len(data.y)
    high = data.y == np.bincount(data.y).argmax() if data.has_classes else data.y > np.median(data.y)
    place = {
        "sorted": data.y + 1e-9 * rng.random(n),
        "waves": (rng.random(n) < np.where(high, 0.85, 0.15)) + rng.random(n),
        "batches": rng.permutation(20)[10 * high + rng.integers(10, size=n)] + rng.random(n),
        "harmless": rng.random(n),
    }[how]
    numbers = 1000 + np.cumsum(rng.integers(1, 4, n))
    return shuffled(rng, data.X.assign(number=numbers[place.argsort().argsort()]), data.y)


def series(data, rng, dated=False):
    """Only where a forest's R² under shuffled folds is at least 0.1 above its R² on later rows."""
    X, forest = numeric(data.X), ExtraTreesRegressor(20, random_state=0)
    filled = r2_score(data.y, cross_val_predict(forest, X, data.y, cv=KFold(5, shuffle=True, random_state=0)))
    ahead = np.mean(
        [forest.fit(X.iloc[a], data.y[a]).score(X.iloc[b], data.y[b]) for a, b in TimeSeriesSplit().split(X)]
    )
    if filled < ahead + 0.1:
        return None
    days = pd.date_range("1950", periods=len(X))
    return shuffled(rng, data.X.assign(recorded=days), data.y) if dated else (data.X, data.y)


def preselected(data, rng, k):
    """200 rows, with 2,000 more columns that are shuffled copies of the real ones."""
    rows = rng.permutation(len(data.y))[:200]
    X, y = numeric(data.X).iloc[rows], data.y[rows]
    X = X.loc[:, X.nunique() > 1].to_numpy(float)
    X = np.column_stack([X, rng.permuted(X[:, rng.integers(X.shape[1], size=2000)], axis=0)])
    return SelectKBest(f_classif if data.has_classes else f_regression, k=k).fit_transform(X, y), y


# For each finding: the wording, the section of `real_sets.txt`, and the way to plant it.
LEAKS = {
    "synthetic_rows": [
        ("SMOTE", "clean", partial(resampled, sampler=SMOTE)),
        ("SMOTE, then scaled and shuffled", "clean", partial(resampled, sampler=SMOTE, scaled=True)),
        ("SMOTE, cut back to whole numbers", "clean", partial(resampled, sampler=SMOTE, whole_numbers=True)),
        ("ADASYN", "clean", partial(resampled, sampler=ADASYN)),
        ("BorderlineSMOTE", "clean", partial(resampled, sampler=BorderlineSMOTE)),
        ("SMOTENC", "clean", partial(resampled, sampler=SMOTENC)),
    ],
    "duplicate_rows": [
        ("exact copies, by oversampling", "clean", partial(copied, oversample=True)),
        ("copies with a new ID", "clean", partial(copied, new_id=True)),
        ("rounded copies", "clean", partial(copied, digits=2)),
        ("noise of 1e-6 SD", "clean", partial(copied, noise=1e-6)),
        ("noise of 0.01 SD, by oversampling", "clean", partial(copied, oversample=True, noise=0.01)),
        ("noise of 0.03 SD", "clean", partial(copied, noise=0.03)),
    ],
    "hidden_groups": [
        ("real subjects", "subjects", subjects),
        ("real subjects, shuffled", "subjects", partial(subjects, shuffle=True)),
        ("planted visits", "clean", visits),
        ("planted visits, shuffled", "clean", partial(visits, shuffle=True)),
    ],
    "encoded_target": [
        ("means of a real column", "clean", partial(encoded, smooth=0, own_category=True)),
        ("plain means", "clean", partial(encoded, smooth=0)),
        ("TargetEncoder's own smoothing", "clean", partial(encoded, smooth="auto")),
        ("smoothed by 10 rows", "clean", partial(encoded, smooth=10)),
        ("smoothed and scaled", "clean", partial(encoded, smooth=10, scaled=True)),
        ("the same, beside the category", "clean", partial(encoded, smooth=10, scaled=True, keep=True)),
    ],
    "target_in_features": [
        ("a date for most of a class", "clean", partial(giveaway, kind="date")),
        ("a gap for most of a class", "clean", partial(giveaway, kind="gap")),
        ("a status for most of a class", "clean", partial(giveaway, kind="text")),
        ("an amount for most of a class", "clean", partial(giveaway, kind="amount")),
    ],
    "identifier_column": [
        ("numbered by target", "clean", partial(numbered, how="sorted")),
        ("gathered in two waves", "clean", partial(numbered, how="waves")),
        ("gathered in 20 batches", "clean", partial(numbered, how="batches")),
    ],
    "time_order": [
        ("real series", "series", series),
        ("real series, shuffled, with dates", "series", partial(series, dated=True)),
    ],
    "preselected_features": [
        (f"the best {k} of 2,000 columns", "clean", partial(preselected, k=k)) for k in (10, 20, 50)
    ],
}
