"""The seeded faults: deliberate departures from A2A v1.0.1, switched on one at a time."""

from acts_tool.live.agent.registry import SeededFault, declared_in

FAULTS = declared_in(__name__, SeededFault)
