"""The fold runner, and the validation schemes that stand on it."""

from ._audit import LeakageAudit, audit_leakage
from ._bootstrap import BootstrapValidation, bootstrap_validate
from ._case_mix import CaseMix, case_mix
from ._check_leakage import check_leakage
from ._complexity import ComplexityCurve, complexity_curve
from ._evaluate import evaluate
from ._importance import feature_importance
from ._learning import LearningCurve, learning_curve
from ._permutation import PermutationResult, permutation_test
from ._resamples import BootstrapEstimates

__all__ = [
    "BootstrapEstimates",
    "BootstrapValidation",
    "CaseMix",
    "ComplexityCurve",
    "LeakageAudit",
    "LearningCurve",
    "PermutationResult",
    "audit_leakage",
    "bootstrap_validate",
    "case_mix",
    "check_leakage",
    "complexity_curve",
    "evaluate",
    "feature_importance",
    "learning_curve",
    "permutation_test",
]
