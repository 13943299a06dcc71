"""Building blocks that know neither A2A nor ACTS files: values, assertions, YAML and git."""
