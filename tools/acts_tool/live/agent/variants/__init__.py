"""Other ways to be right: freedoms that A2A v1.0.1 and ACTS leave, taken one at a time."""

from acts_tool.live.agent.hooks import Variant, by_name

VARIANTS = by_name(Variant, __name__)
