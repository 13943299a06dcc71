"""Parse an assertion into a tree; then evaluate it, describe it or find a value that passes it."""
