"""A study's design has two independent parts, which are chosen once and then asked.

Its *dependence* says which rows move together, and its *scheme* how the predictions were made. Each kind of either is
one file of this folder.
"""

# Of the kinds of dependence that apply, the one that is imported last is taken.
from . import _groups, _crossed, _strata, _times  # noqa: F401, I001
from . import _replicates  # noqa: F401
from ._dependence import Dependence, dependence_of, units_of
from ._reading import read_design
from ._scheme import deviations, estimate_of, is_plain_test_set, pairable_deviations, pooled, scheme_of, variance

__all__ = [
    "Dependence",
    "dependence_of",
    "deviations",
    "estimate_of",
    "is_plain_test_set",
    "pairable_deviations",
    "pooled",
    "read_design",
    "scheme_of",
    "units_of",
    "variance",
]
