"""Questions of a record: estimates, comparisons, ranks, subgroups and thresholds."""
