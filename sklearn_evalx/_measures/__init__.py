"""The measure record, the registry, and a measure with its options settled."""
