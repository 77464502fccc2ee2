"""The fold runner, and the validation schemes that stand on it."""

from ._audit import LeakageAudit, audit_leakage
from ._bootstrap import BootstrapValidation, bootstrap_validate
from ._complexity import ComplexityCurve, complexity_curve
from ._evaluate import evaluate
from ._leaks import check_leakage
from ._permutation import PermutationResult, permutation_test
from ._resamples import BootstrapEstimates

__all__ = [
    "BootstrapEstimates",
    "BootstrapValidation",
    "ComplexityCurve",
    "LeakageAudit",
    "PermutationResult",
    "audit_leakage",
    "bootstrap_validate",
    "check_leakage",
    "complexity_curve",
    "evaluate",
    "permutation_test",
]
