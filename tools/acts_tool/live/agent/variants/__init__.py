"""The lawful variants: freedoms that A2A v1.0.1 and ACTS leave, taken one at a time."""

from acts_tool.live.agent.hooks import Variant, find_subclasses

VARIANTS = find_subclasses(Variant, __name__)
