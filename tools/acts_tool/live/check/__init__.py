"""The commands that work on any agent, scripted or not: `check`, `watch` and `card`."""
