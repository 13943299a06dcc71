"""The lawful variants: freedoms that A2A v1.0.1 and ACTS leave, taken one at a time."""

from acts_tool.live.agent.registry import Variant, declared_in

VARIANTS = declared_in(__name__, Variant)
