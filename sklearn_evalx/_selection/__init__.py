"""Feature selection. Pickled selectors name this folder, so it keeps its name."""
