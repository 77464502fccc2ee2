"""Draws splits, fits in parallel, caches, and assembles a record."""
