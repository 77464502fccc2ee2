"""Kinds of target and of response."""
