import numpy as np
import pytest

from sklearn_evalx.exceptions import UndefinedMeasureWarning
from sklearn_evalx.metrics import fleiss_kappa


def test_counts_give_what_the_pairs_of_raters_give(rng):
    ratings = np.where(rng.random((30, 5)) < 0.8, rng.integers(3, size=(30, 1)), rng.integers(3, size=(30, 5)))
    agreement = np.mean([ratings[:, a] == ratings[:, b] for a in range(5) for b in range(a)])
    chance = np.square(np.bincount(ratings.ravel()) / ratings.size).sum()
    counts = np.array([np.bincount(row, minlength=4) for row in ratings])  # nobody chose the last category
    assert fleiss_kappa(counts, counts=True) == pytest.approx((agreement - chance) / (1 - chance))
    assert fleiss_kappa(ratings) == pytest.approx(fleiss_kappa(counts, counts=True))
    for form in (counts, counts.astype(float)):
        with pytest.raises(ValueError, match="sums to 5.*counts=True"):
            fleiss_kappa(form)
    assert fleiss_kappa(counts.astype(str)) == fleiss_kappa(counts, counts=False)


def test_one_category_is_undefined():
    with pytest.warns(UndefinedMeasureWarning, match="every rating is the same"):
        assert np.isnan(fleiss_kappa([[3, 0], [3, 0]], counts=True))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[3, 0], [1, 1]], "row 0 sums to 3 and row 1 to 2"),
        ([[0.5, 0.5], [1, 0]], "whole numbers"),
        ([[4, -1], [1, 2]], "0 or more"),
        ([[1, 0], [0, 1]], "2 or more raters"),
        ([3, 0], "column per category"),
    ],
)
def test_bad_counts(table, message):
    with pytest.raises(ValueError, match=message):
        fleiss_kappa(table, counts=True)
