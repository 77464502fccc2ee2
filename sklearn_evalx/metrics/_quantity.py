"""Pickled scorers name this module, so it stays."""

from .._measures._quantity import find_quantity

find_quantity.__module__ = __name__
