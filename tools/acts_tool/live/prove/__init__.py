"""Find which seeded faults a corpus catches, and which variants it fails. Needs acts-tool[run]."""
