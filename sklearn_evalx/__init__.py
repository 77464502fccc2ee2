"""How good is the model, really? Measures, splitters, intervals and leak detection for scikit-learn."""

import importlib as _importlib
import typing as _typing

from ._version import __version__

if _typing.TYPE_CHECKING:
    from . import curves, exceptions, metrics, plot, stats
    from ._table import Table
    from .results import Evaluation, Finding
    from .scoring import get_scorer, get_scorers, list_measures
    from .selection import PipelineSafeSelector
    from .splitters import BootstrapOOB, FiveByTwoCV, RepeatedStratifiedCV, train_validation_test_split
    from .validation import audit_leakage, bootstrap_validate, complexity_curve, evaluate, permutation_test

__all__ = [
    "BootstrapOOB",
    "Evaluation",
    "Finding",
    "FiveByTwoCV",
    "PipelineSafeSelector",
    "RepeatedStratifiedCV",
    "Table",
    "__version__",
    "audit_leakage",
    "bootstrap_validate",
    "complexity_curve",
    "curves",
    "evaluate",
    "exceptions",
    "get_scorer",
    "get_scorers",
    "list_measures",
    "metrics",
    "permutation_test",
    "plot",
    "stats",
    "train_validation_test_split",
]

# Each part loads on first use, so a script or a worker that needs one does not wait for all.
_PARTS = {
    "_table": ("Table",),
    "results": ("Evaluation", "Finding"),
    "scoring": ("get_scorer", "get_scorers", "list_measures"),
    "selection": ("PipelineSafeSelector",),
    "splitters": ("BootstrapOOB", "FiveByTwoCV", "RepeatedStratifiedCV", "train_validation_test_split"),
    "validation": ("audit_leakage", "bootstrap_validate", "complexity_curve", "evaluate", "permutation_test"),
    **dict.fromkeys(("curves", "exceptions", "metrics", "plot", "stats"), ()),
}

if not _typing.TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        for part, names in _PARTS.items():
            if name == part or name in names:
                module = _importlib.import_module(f".{part}", __name__)
                globals()[name] = module if name == part else getattr(module, name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
