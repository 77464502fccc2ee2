"""Checked predictions, and the summaries that formulas work on."""
