"""The reference agent: the official A2A SDK on loopback, sound or with one fault switched on."""

import os

# The SDK reads this on import. Its tracing would cost a third of the agent's time.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

from acts_tool.agent.behaviors import BEHAVIORS
from acts_tool.agent.card import PROFILES, published_card
from acts_tool.agent.faults import FAULTS
from acts_tool.agent.faults.hooks import Fault
from acts_tool.agent.server import Agent, find_fault, serve

__all__ = [
    "BEHAVIORS",
    "FAULTS",
    "PROFILES",
    "Agent",
    "Fault",
    "find_fault",
    "published_card",
    "serve",
]
