"""The reference agent: the official A2A SDK on loopback, sound or with one fault switched on."""

from acts_tool.agent.behaviors import BEHAVIORS
from acts_tool.agent.card import PROFILES
from acts_tool.agent.faults import FAULTS
from acts_tool.agent.faults.hooks import Fault
from acts_tool.agent.server import Agent, serve

__all__ = ["BEHAVIORS", "FAULTS", "PROFILES", "Agent", "Fault", "serve"]
