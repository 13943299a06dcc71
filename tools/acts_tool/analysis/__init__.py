"""Everything that only reads tests: lint, fmt, diff, coverage and new."""
