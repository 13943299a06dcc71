"""Read, check, verify and migrate Agent Cards. Nothing here needs the run extra."""
