import numpy as np
import pytest

from sklearn_evalx._samples._sorting import ascending

N = 140_000
KINDS = {
    "normal": lambda rng: rng.normal(size=N),
    "ties and signed zeros": lambda rng: rng.normal(size=N).round(1) * rng.choice([-1, 1], N),
    "equal but for the last bits": lambda rng: rng.choice([-1, 1], N) * (1 + rng.integers(2**19, size=N) * 2.0**-52),
    "extremes": lambda rng: rng.choice([np.finfo(float).min, -5e-324, 0.0, 5e-324, np.finfo(float).max], N),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_quick_order_is_numpys(kind):
    values = KINDS[kind](np.random.default_rng(0))
    before = values.copy()
    order, ordered = ascending(values)
    assert np.array_equal(ordered, np.sort(values)) and np.array_equal(values[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(N)) and np.array_equal(values, before)
