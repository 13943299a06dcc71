"""Agent Cards: read, check, verify and migrate. Only `fetch` needs the run extra."""
