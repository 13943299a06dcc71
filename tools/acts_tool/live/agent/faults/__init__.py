"""Deliberate departures from A2A v1.0.1, to be switched on one at a time."""

from acts_tool.live.agent.hooks import SeededFault, by_name

FAULTS = by_name(SeededFault, __name__)
