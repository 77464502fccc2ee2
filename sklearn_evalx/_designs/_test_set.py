"""One fit, and one set of rows to test it."""

from .._table import Advice
from ._scheme import Scheme


class TestSet(Scheme):
    """The models came fitted."""

    kind, refits, subject = "test set", False, "each model as it is"
    note_on_comparing = Advice(
        "With one run of each model, this tests these two fits, not the recipes: another seed may differ."
    )

    def __str__(self) -> str:
        return "a test set"


class HoldOut(Scheme):
    kind, has_past = "hold-out", True
    note_on_comparing = "One split compares the two fitted models. To compare the procedures, use repeated splits."

    def __str__(self) -> str:
        return "one hold-out split"


TEST_SET = TestSet((0,), 1, 0.0, 1.0)
