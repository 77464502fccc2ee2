"""Follow rows through a user's own code."""
