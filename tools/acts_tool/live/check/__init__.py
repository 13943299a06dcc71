"""For any agent, scripted or not: `check`, `watch` and `card`."""
