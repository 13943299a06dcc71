"""YAML with positions, and edits to its text."""
