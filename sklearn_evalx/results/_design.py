"""Evaluations that release 0.1.0 pickled name this module, so it stays."""

from .._record._design import Design

__all__ = ["Design"]
