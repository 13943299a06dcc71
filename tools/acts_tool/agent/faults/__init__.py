"""Deliberate departures from A2A v1.0.1, to be switched on one at a time."""

from acts_tool.agent.faults import errors, messages, push, security, streams, tasks, wire
from acts_tool.agent.hooks import SeededFault, by_name

FAULTS = by_name(SeededFault, errors, messages, push, security, streams, tasks, wire)
