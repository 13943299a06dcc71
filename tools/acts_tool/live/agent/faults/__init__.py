"""The seeded faults: deliberate departures from A2A v1.0.1, switched on one at a time."""

from acts_tool.live.agent.hooks import SeededFault, find_subclasses

FAULTS = find_subclasses(SeededFault, __name__)
