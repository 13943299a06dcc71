"""The reference agent: the official A2A SDK on loopback, as it is, with a fault or as a variant."""

import os

# The SDK reads this on import. Its tracing would cost a third of the agent's time.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

from acts_tool.live.agent.faults import FAULTS
from acts_tool.live.agent.hooks import Hooks
from acts_tool.live.agent.registry import SeededFault, Variant
from acts_tool.live.agent.server import serve
from acts_tool.live.agent.variants import VARIANTS

__all__ = ["FAULTS", "VARIANTS", "Hooks", "SeededFault", "Variant", "serve"]
