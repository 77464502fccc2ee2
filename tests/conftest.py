import matplotlib
import numpy as np
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(config, items):
    # Tracing slows the simulations most, and other tests reach their lines.
    for item in items if config.getoption("cov_source", None) else ():
        if item.get_closest_marker("simulation"):
            item.add_marker("no_cover")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
