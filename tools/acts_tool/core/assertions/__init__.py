"""One assertion tree, with `evaluate`, `describe` and `witness` over it."""
