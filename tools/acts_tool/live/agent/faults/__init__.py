"""The seeded faults: deliberate departures from A2A v1.0.1, switched on one at a time."""

from pkgutil import iter_modules

from acts_tool.live.agent.registry import SeededFault, declared_in

FAULTS = declared_in((each.name for each in iter_modules(__path__, f"{__name__}.")), SeededFault)
