"""A package, so that worker processes import these helpers and no installed namesake."""
