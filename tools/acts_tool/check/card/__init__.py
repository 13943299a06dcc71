"""Agent Cards: read, check, verify and migrate. None of it needs the run extra."""
