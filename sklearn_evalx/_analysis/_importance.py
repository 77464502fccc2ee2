"""How much worse a measure gets when columns are permuted, and which columns that may mislead about."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import rankdata

from .._inference._method import Method, cited
from .._inference._results import Comparison
from .._inference._tests import no_test, t_test, test_after, within_span
from .._inputs._features import Feature
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._record._splits import Splits
from ._differences import weighted_score

ColumnSets = Mapping[object, tuple[int, ...]]  # by name, the positions of the columns that are permuted together
STRONG_CORRELATION = 0.7  # two columns then share half of their variance
_MOST_ROWS, _BLOCK = 2000, 512  # for the correlations

PERMUTATION = Method(
    "permutation_importance",
    "design",
    "A feature's importance is how much worse the measure gets when its values are permuted among each split's test "
    "rows ({}), on average over the permutations. We treat it as a difference between two models on the same rows.",
    cited("breiman_2001"),
)


def importance(intact: HeldOut, permuted: Sequence[HeldOut], name: str, measure: Measure, level: float) -> Comparison:
    """Test how much worse the measure is, on average, for the `permuted` predictions. Positive means worse."""
    weights = [measure.direction, *[-measure.direction / len(permuted)] * len(permuted)]
    loss = weighted_score([intact, *permuted], weights, name, measure)
    if loss.deviations is None or math.isnan((variance := loss.deviations.variance()).value):
        return no_test("none", level, loss.value)
    test = within_span(t_test(loss.value, variance, "t", level), measure.range[1] - measure.range[0])
    return test_after((PERMUTATION, *loss.methods), test)


def correlated_columns(features: Sequence[Feature], sets: ColumnSets) -> dict[object, tuple[object, float]]:
    """For each set that has one, the column outside it with the strongest rank correlation, and that correlation."""
    rows = np.unique(np.linspace(0, len(features[0].values) - 1, _MOST_ROWS).astype(int))
    ranks = np.zeros((len(features), len(rows)), dtype=np.float32)
    for place, feature in enumerate(features):
        values = feature.values[rows]
        if len(feature.categories or ()) <= 2 and (is_known := ~np.isnan(values)).any():
            ranks[place, is_known] = rankdata(values[is_known]) - (is_known.sum() + 1) / 2
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    found: dict[object, tuple[object, float]] = {}
    members = [(name, column) for name, columns in sets.items() for column in columns]
    for start in range(0, len(members), _BLOCK):
        block = members[start : start + _BLOCK]
        for (name, _), correlations in zip(block, ranks[[column for _, column in block]] @ ranks.T, strict=True):
            correlations[list(sets[name])] = 0
            other = int(np.abs(correlations).argmax())
            if abs(correlations[other]) >= max(STRONG_CORRELATION, abs(found.get(name, ("", 0.0))[1])):
                found[name] = features[other].name, float(correlations[other])
    return found


def constant_in_test_rows(features: Sequence[Feature], sets: ColumnSets, splits: Splits) -> list[object]:
    """The sets that vary between the splits, but that no permutation within a split's test rows can change."""

    def varies(feature: Feature, starts: Sequence[int]) -> bool:
        values = np.nan_to_num(feature.values, nan=np.inf)[splits.rows]
        return bool((np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts)).any())

    return [
        name
        for name, columns in sets.items()
        if not any(varies(features[column], splits.bounds[:-1].tolist()) for column in columns)
        and any(varies(features[column], [0]) for column in columns)
    ]
